package session

import (
	"context"

	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/daemon/workspace"
	"agentd/store"
)

// Begin adds a repository, gets or creates the session and sends it the message. A refusal takes back
// the project and the session that were added for it. With the same message id, it can be repeated.
func (m *Manager) Begin(ctx context.Context, r wire.RunRequest) (result wire.RunResult, err error) {
	if err := r.Message.Validate(); err != nil {
		return result, err
	}
	here, err := workspace.Locate(ctx, r.Path)
	if err != nil {
		return result, err
	}
	if r.Branch == "" && here.Worktree != here.ProjectPath {
		if here.Branch == "" {
			return result, problem.DetachedHead.New("this worktree is not on a branch; check one out, or name one with -b")
		}
		r.Branch = here.Branch
	}
	project, added, err := m.Workspace.AddLocated(ctx, here)
	if err != nil {
		return result, err
	}
	if earlier, found, err := m.begunBefore(ctx, project.ID, r); found || err != nil {
		return earlier, err
	}
	result.Session, result.Created, err = m.Open(ctx, wire.OpenRequest{
		ProjectID: project.ID, Dir: here.Dir, Branch: r.Branch, Base: r.Base, Place: r.Place, Agent: r.Agent, Model: r.Model,
		Effort: r.Effort, Mode: r.Mode, Title: r.Title, New: r.New, Ephemeral: r.Ephemeral,
	})
	if err == nil {
		result.Message, err = m.Send(ctx, result.Session.ID, r.Message)
	}
	if problem.Code(err) != "" && result.Created {
		m.discardSession(context.WithoutCancel(ctx), result.Session)
	}
	if problem.Code(err) != "" && added {
		m.discardProject(context.WithoutCancel(ctx), project.ID)
	}
	return result, err
}

// begunBefore finds the session that a repeated request has made already, where Open would make another.
func (m *Manager) begunBefore(ctx context.Context, projectID string, r wire.RunRequest) (_ wire.RunResult, found bool, err error) {
	if r.Message.ID == "" || !r.New && !r.Ephemeral {
		return wire.RunResult{}, false, nil
	}
	const newest = 200
	recent, err := m.List(ctx, store.SessionFilter{ProjectID: projectID, Branch: r.Branch, Source: wire.FromAgentd, Limit: newest})
	for _, s := range recent {
		message, err := m.Message(ctx, s.ID, r.Message.ID)
		if !problem.Is(err, problem.UnknownMessage, problem.UnknownSession) {
			return wire.RunResult{Session: s, Created: true, Message: message}, true, err
		}
	}
	return wire.RunResult{}, false, err
}

// discardSession deletes a session, unless it has found a use meanwhile.
func (m *Manager) discardSession(ctx context.Context, made wire.Session) {
	if s, err := m.Get(ctx, made.ID); err == nil && s.EntryCount == made.EntryCount && !s.Status.Busy() {
		_ = m.Delete(ctx, s.ID) // the refusal that led here is the error to report
	}
}

// discardProject forgets a project, unless it has found a use meanwhile.
func (m *Manager) discardProject(ctx context.Context, id string) {
	if used, err := m.List(ctx, store.SessionFilter{ProjectID: id, Source: wire.FromAgentd, Limit: 1}); err == nil && len(used) == 0 {
		_ = m.Workspace.RemoveProject(ctx, id) // as above
	}
}
