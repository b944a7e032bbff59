package mirror

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"

	"agentd/daemon/place"
	"agentd/daemon/session/record"
	"agentd/daemon/system/fspath"
	"agentd/daemon/system/process"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/providers"
	"agentd/store"
)

// CatchUp returns once a session has all that its conversation's known files hold.
func (m *Service) CatchUp(ctx context.Context, s wire.Session) error {
	if !m.Enabled || s.NativeID == "" {
		return nil
	}
	rows, err := store.Get(ctx, m.Store, func(tx *store.Tx) ([]store.Transcript, error) { return tx.Transcripts(s.NativeID) })
	if err != nil || !slices.ContainsFunc(rows, hasChanged) {
		return err
	}
	return m.lockAndRead(ctx, job{nativeID: s.NativeID}, func(int64) {})
}

func (m *Service) lockAndRead(ctx context.Context, j job, advanced func(bytes int64)) error {
	unlock, err := m.reading.Lock(ctx, j.nativeID)
	if err != nil {
		return err
	}
	defer unlock()
	return m.readOrWait(ctx, j, advanced)
}

// BeforeTurn implements session.TurnHook. It puts what was said in a terminal before the new message, and gives the session a project.
func (m *Service) BeforeTurn(ctx context.Context, s wire.Session, _ record.TurnInfo, _ func(string)) error {
	if err := m.CatchUp(ctx, s); err != nil && ctx.Err() == nil {
		m.Log.Warn("cannot mirror a conversation before its turn", "session", s.ID, "error", err)
	}
	if s.ProjectID != "" || s.Source != wire.FromTerminal || !fspath.IsFolder(s.Cwd) {
		return ctx.Err()
	}
	// A home that is a repository holds its dotfiles, and a checkpoint there would copy all else.
	top := checkoutTop(s.Cwd)
	if userHome, _ := os.UserHomeDir(); top == "" || top == fspath.Real(userHome) {
		return ctx.Err()
	}
	project, _, err := m.Workspace.AddProject(ctx, top)
	if err != nil {
		return cmp.Or(problem.Ignore(err), ctx.Err()) // if refused, it goes on without one, as it did in the terminal
	}
	return errors.Join(m.assignProject(ctx, s.ID, location{projectID: project.ID, worktree: top}), ctx.Err())
}

// AfterTurn implements session.TurnHook.
func (*Service) AfterTurn(context.Context, wire.Session, record.TurnInfo) error { return nil }

// Takeover ends the session's process, so that a terminal can have its conversation.
// For a session in a place, the command is agentd's own, since the agent's would run on the host.
func (m *Service) Takeover(ctx context.Context, id string) (wire.Takeover, error) {
	t, err := m.takeover(ctx, id)
	if err == nil && t.Session.Place != wire.Host {
		t.Command, t.Env = []string{m.Agents.Executable, "takeover", id}, map[string]string{}
	}
	return t, err
}

// TakeoverJob is Takeover for a terminal of the daemon's.
func (m *Service) TakeoverJob(ctx context.Context, id string) (place.Job, error) {
	t, err := m.takeover(ctx, id)
	if err != nil {
		return place.Job{}, err
	}
	agent, err := m.Agents.Resolve(t.Session.Agent)
	return place.Job{Spec: process.Spec{Command: t.Command, Env: agent.Env}, Agent: agent.Name}, err
}

func (m *Service) takeover(ctx context.Context, id string) (wire.Takeover, error) {
	s, err := m.Sessions.Get(ctx, id)
	if err != nil {
		return wire.Takeover{}, err
	}
	agent, err := m.Agents.Resolve(s.Agent)
	if err != nil {
		return wire.Takeover{}, err
	}
	format, keepsThem := agent.Protocol.(providers.Transcripts)
	switch {
	case !keepsThem || agent.Scripted:
		return wire.Takeover{}, problem.TakeoverUnsupported.New(
			"agentd cannot open %s in a terminal of its own; use `agentd attach %s`", s.Agent, id)
	case !fspath.IsFolder(s.Cwd):
		return wire.Takeover{}, problem.FolderMissing.New("the folder %s is gone; put it back first", s.Cwd)
	}
	if s, err = m.Sessions.HandOver(ctx, id); err != nil {
		return wire.Takeover{}, err
	}
	t := wire.Takeover{
		Session: s, Command: slices.Concat(agent.Command, format.TakeoverArgs(s.NativeID)), Dir: s.Cwd,
		Env: map[string]string{}, Mirrored: m.Enabled && !m.excluded.cover(s.Cwd),
	}
	format.Roots(func(name string) string { // only what it asks for: the rest may be secret
		t.Env[name] = agent.Getenv(name)
		return t.Env[name]
	})
	return t, nil
}
