package land

import (
	"context"
	"fmt"

	"agentd/daemon/session"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/daemon/workspace"
	"agentd/providers"
	"agentd/store"
)

// tidied is what followed a landing.
type tidied struct {
	lease    *workspace.Lease // a merge still holds its worktree's
	archived bool
	removal  *wire.WorktreeRemoval
	deleted  bool
}

// tidy does what follows the end of a landing, and tells its conversation. Until that is stored, it can be done again.
func (s *Service) tidy(ctx context.Context, r *record, done *tidied) error {
	s.awaited.Delete(r.SessionID)
	entry := providers.Entry{Type: providers.System, Code: CodeNotLanded, Content: fmt.Sprintf("%s did not land on %s: %s", r.Branch, r.Into, r.Reason)}
	switch r.State {
	case wire.LandingLanded:
		if err := s.markTasks(ctx, r); err != nil {
			return err
		}
		s.cleanUp(ctx, r, done)
		entry.Code, entry.Content = CodeMerged, fmt.Sprintf("Merged %s into %s (%s), which is now at %.12s.", r.Branch, r.Into, r.Strategy, r.Commit)
	case wire.LandingCancelled:
		_, _ = s.Sessions.Withdraw(ctx, r.SessionID, r.messageID()) // there may be none, or it has been read
	}
	r.Tidied = true
	// Whoever waited for a merge has heard why it was refused, and nothing happened if there was nothing to land.
	if r.State == wire.LandingFailed && !r.Merge || r.State == wire.LandingLanded && r.Candidate != "" {
		err := s.Sessions.Edit(ctx, r.SessionID, func(d session.Draft) error {
			d.Add(entry)
			d.Also(r.put)
			return nil
		})
		if problem.Ignore(err) != nil {
			return err
		}
	}
	return s.save(ctx, r)
}

// markTasks marks the tasks of the branch, and those that it depends on and whose work therefore came with it.
func (s *Service) markTasks(ctx context.Context, r *record) error {
	tasks, err := s.Tasks.Tasks(ctx, r.ProjectID)
	if err != nil {
		return problem.Ignore(err) // the project may be gone
	}
	landed := tasksOn(tasks, r.Branch)
	for _, t := range wire.Dependencies(tasks, r.Branch) {
		if t.Landed == nil && s.Workspace.IsMerged(ctx, r.ProjectID, t.Branch, r.Into) {
			landed = append(landed, t)
		}
	}
	for _, t := range landed {
		if t.Landed != nil || t.Status == wire.TaskInProgress || t.Status == wire.TaskPending {
			continue
		}
		if err := s.Tasks.Landed(ctx, t.ID, r.Landing); problem.Ignore(err) != nil {
			return err
		}
	}
	return nil
}

// cleanUp puts away what the user asked to have put away. What fails is a warning, since the work has landed.
func (s *Service) cleanUp(ctx context.Context, r *record, done *tidied) {
	warn := func(what string, err error) bool {
		if err != nil {
			r.warn("%s: %v", what, err)
		}
		return err == nil
	}
	if r.Options.Archive {
		done.archived = warn("the session was not archived", s.archive(ctx, r))
	}
	if !r.Options.RemoveWorktree && !r.Options.DeleteBranch {
		return
	}
	var err error
	if done.removal, err = s.remove(ctx, r, done.lease); !warn("the worktree was not removed", err) {
		return
	}
	if done.removal != nil && len(done.removal.KeptFiles) > 0 && !r.Merge {
		r.warn("edited copies of the worktree's are kept in %s", done.removal.KeptFolder)
	}
	if r.Options.DeleteBranch {
		done.deleted = warn("the branch was not deleted", s.Workspace.DeleteMerged(ctx, r.ProjectID, r.Branch, r.Into))
	}
}

func (s *Service) archive(ctx context.Context, r *record) error {
	sessions, err := s.Sessions.List(ctx, store.SessionFilter{ProjectID: r.ProjectID, Archived: new(false)})
	for _, sess := range sessions {
		if err == nil && (sess.ID == r.SessionID || sess.ReviewOf == r.SessionID) {
			_, err = s.Sessions.Update(ctx, sess.ID, wire.SessionChange{Archived: new(true)})
		}
	}
	return err
}

// remove returns nil if the branch has no worktree any more.
func (s *Service) remove(ctx context.Context, r *record, lease *workspace.Lease) (*wire.WorktreeRemoval, error) {
	if lease == nil {
		c, found, err := s.Workspace.CheckoutOf(ctx, r.ProjectID, r.Branch)
		if err != nil || !found {
			return nil, err
		}
		owned, err := s.Workspace.Own(ctx, r.ProjectID, c.Path)
		if err != nil {
			return nil, err
		}
		defer owned.Release()
		lease = &owned
	}
	removal, err := lease.Remove(ctx, r.Into)
	if err != nil {
		return nil, err
	}
	return &removal, nil
}
