package review

import (
	"context"

	"agentd/daemon/wire"
	"agentd/daemon/workspace"
	"agentd/daemon/workspace/suggest"
)

// Worktree says how a session's checkout stands against its base.
func (s *Service) Worktree(ctx context.Context, id string) (wire.Worktree, error) {
	sub, err := s.Subjects.Open(ctx, id)
	if err != nil {
		return wire.Worktree{}, err
	}
	w, err := sub.Checkout.Describe(ctx)
	if err == nil {
		w.Unfinished, err = unfinished(ctx, sub.Checkout)
	}
	return w, err
}

// unfinished names the git operation that a checkout is in the middle of. A merge counts until it is committed.
func unfinished(ctx context.Context, c workspace.Checkout) (string, error) {
	operation, err := c.Git().Unfinished(ctx)
	if operation == "" && c.Git().Merging() {
		operation = "merge"
	}
	return operation, err
}

// RemakeWorktree makes a session's worktree again from its branch, if it is gone.
func (s *Service) RemakeWorktree(ctx context.Context, id string) (wire.Worktree, error) {
	if err := s.Sessions.EnsureFolder(ctx, id); err != nil {
		return wire.Worktree{}, err
	}
	sub, err := s.Subjects.Open(ctx, id)
	if err != nil {
		return wire.Worktree{}, err
	}
	s.Subjects.StartSetup(ctx, sub)
	s.Subjects.Touch(sub.ProjectID, sub.Worktree)
	return sub.Checkout.Describe(ctx)
}

// FindFiles completes the name of a file, relative to the folder that a session works in.
func (s *Service) FindFiles(ctx context.Context, id, query string) ([]string, error) {
	sub, err := s.Subjects.Open(ctx, id)
	if err != nil {
		return nil, err
	}
	return suggest.Files(ctx, sub.Checkout.Git(), sub.Cwd, query)
}

// RemoveWorktree removes a worktree in which no agent is at work, and stops the idle ones.
func (s *Service) RemoveWorktree(ctx context.Context, worktreeID string, force bool) (wire.WorktreeRemoval, error) {
	projectID, path, err := s.Workspace.WorktreePath(ctx, worktreeID)
	if err != nil {
		return wire.WorktreeRemoval{}, err
	}
	defer s.Subjects.Touch(projectID, path)
	return s.Workspace.RemoveWorktree(ctx, projectID, path, force)
}

// Prune removes those of agentd's worktrees that hold nothing but merged work, or whose folder is gone.
func (s *Service) Prune(ctx context.Context, projectID string, dryRun bool) (wire.PruneResult, error) {
	done := wire.PruneResult{Removed: []wire.WorktreeRemoval{}, Skipped: []wire.SkippedWorktree{}}
	worktrees, err := s.Workspace.Worktrees(ctx, projectID, false)
	if err != nil {
		return done, err
	}
	for _, w := range worktrees {
		if finished := w.Missing || w.Merged && !w.Dirty; !w.Managed || !finished {
			continue
		}
		removal := wire.WorktreeRemoval{ID: w.ID, Path: w.Path, Branch: w.Branch}
		if dryRun {
			err = s.Workspace.RequireIdle(ctx, projectID, w.Path)
		} else {
			removal, err = s.Workspace.RemoveWorktree(ctx, projectID, w.Path, false)
			s.Subjects.Touch(projectID, w.Path)
		}
		if err != nil {
			done.Skipped = append(done.Skipped, wire.SkippedWorktree{Path: w.Path, Branch: w.Branch, Reason: err.Error()})
		} else {
			done.Removed = append(done.Removed, removal)
		}
	}
	return done, ctx.Err()
}
