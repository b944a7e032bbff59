package review

import (
	"context"
	"errors"

	"agentd/daemon/session"
	"agentd/daemon/workspace"
)

// Worktree says how a session's checkout stands against its base.
func (s *Service) Worktree(ctx context.Context, id string) (workspace.Worktree, error) {
	sub, err := s.subject(ctx, id)
	if err != nil {
		return workspace.Worktree{}, err
	}
	return sub.checkout.Describe(ctx)
}

// FindFiles completes the name of a file, relative to the folder that a session works in.
func (s *Service) FindFiles(ctx context.Context, id, query string) ([]string, error) {
	sub, err := s.subject(ctx, id)
	if err != nil {
		return nil, err
	}
	return sub.checkout.FindFiles(ctx, sub.Cwd, query)
}

// RemoveWorktree removes a worktree in which no agent is at work, and stops the idle ones.
func (s *Service) RemoveWorktree(ctx context.Context, worktreeID string, force bool) (workspace.Removal, error) {
	projectID, path, err := s.Workspace.WorktreePath(ctx, worktreeID)
	if err != nil {
		return workspace.Removal{}, err
	}
	release, err := s.reserve(ctx, projectID, path)
	if err != nil {
		return workspace.Removal{}, err
	}
	defer release()
	return s.removeReserved(ctx, projectID, path, force)
}

func (s *Service) removeReserved(ctx context.Context, projectID, path string, force bool) (workspace.Removal, error) {
	return s.Workspace.RemoveWorktree(ctx, projectID, path, workspace.RemoveOptions{Force: force, Vacate: func(ctx context.Context) error {
		sessions, err := s.sessionsIn(ctx, projectID, path)
		for _, sess := range sessions {
			if sess.Status == session.Idle {
				_, stopErr := s.Sessions.Stop(ctx, sess.ID)
				err = errors.Join(err, stopErr)
			}
		}
		return err
	}})
}

// Pruning is what became of a project's finished worktrees.
type Pruning struct {
	Removed []workspace.Removal `json:"removed" doc:"In a dry run, those that would be"`
	Skipped []Skipped           `json:"skipped"`
}

// Skipped is a finished worktree that could not be removed.
type Skipped struct {
	Path   string `json:"path"`
	Branch string `json:"branch"`
	Reason string `json:"reason"`
}

// Prune removes those of agentd's worktrees that hold nothing but merged work, or whose folder is gone.
func (s *Service) Prune(ctx context.Context, projectID string, dryRun bool) (Pruning, error) {
	done := Pruning{Removed: []workspace.Removal{}, Skipped: []Skipped{}}
	worktrees, err := s.Workspace.Worktrees(ctx, projectID, false)
	if err != nil {
		return done, err
	}
	for _, w := range worktrees {
		if finished := w.Missing || w.Merged && !w.Dirty; !w.Managed || !finished {
			continue
		}
		removal := workspace.Removal{ID: w.ID, Path: w.Path, Branch: w.Branch}
		release, err := s.reserve(ctx, projectID, w.Path)
		if err == nil {
			if !dryRun {
				removal, err = s.removeReserved(ctx, projectID, w.Path, false)
			}
			release()
		}
		if err != nil {
			done.Skipped = append(done.Skipped, Skipped{w.Path, w.Branch, err.Error()})
		} else {
			done.Removed = append(done.Removed, removal)
		}
	}
	return done, ctx.Err()
}
