package review

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/dustin/go-humanize/english"

	"agentd/daemon/system/git"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/daemon/workspace"
)

// fetchLimit is how long an update waits for the remote.
const fetchLimit = time.Minute

// Update fetches, and merges the base into a session's branch or rebases that onto it.
// Uncommitted work stays uncommitted, and a conflict changes nothing.
func (s *Service) Update(ctx context.Context, id string, req wire.UpdateRequest) (wire.UpdateResult, error) {
	return exclusively(ctx, s, id, func(sub subject) (wire.UpdateResult, error) {
		result, err := update(ctx, sub.checkout, cmp.Or(req.Strategy, wire.StrategyMerge))
		if err == nil && result.Commits > 0 {
			s.note(ctx, id, CodeUpdated, fmt.Sprintf("Updated %s with %s from %s.", result.Branch, english.Plural(result.Commits, "commit", ""), result.Base))
		}
		return result, explainConflict(err, sub, result.Base, req.Strategy)
	})
}

func update(ctx context.Context, c workspace.Checkout, strategy wire.Strategy) (wire.UpdateResult, error) {
	repo, result := c.Git(), wire.UpdateResult{Branch: c.Name(), Warnings: []string{}}
	if err := c.FetchBase(ctx, fetchLimit); err != nil {
		result.Warnings = append(result.Warnings, "the remote could not be fetched: "+err.Error())
	}
	base, err := c.Base(ctx)
	if err != nil {
		return result, err
	}
	if base.Caveat != "" {
		result.Warnings = append(result.Warnings, base.Caveat)
	}
	work, err := settledWork(ctx, c)
	if err != nil {
		return result, err
	}
	result.Base, result.Commit = base.Branch, work.Head
	if _, result.Commits, err = repo.Divergence(ctx, work.Head, base.Commit); err != nil || result.Commits == 0 {
		return result, err
	}
	if err := cmp.Or(repo.CanMerge(ctx, base.Commit, work.Commit), wouldMerge(ctx, repo, work.Commit, base)); err != nil {
		return result, err
	}

	ctx = context.WithoutCancel(ctx)
	move := repo.WithHooks().FastForwardUnder
	if len(work.Omitted) > 0 {
		move = repo.WithHooks().FastForward // what the trial merge left out is not known to merge
	}
	if strategy == wire.StrategyRebase {
		result.Commit, err = repo.Rebase(ctx, base.Commit, work.Head)
		move = repo.Reset
	} else {
		result.Commit, err = repo.Merge(ctx, work.Head, base.Commit, fmt.Sprintf("Merge branch '%s' into %s", base.Branch, c.Name()))
	}
	if err != nil {
		return result, err
	}
	if err := repo.CanWrite(ctx, result.Commit); err != nil {
		return result, err
	}
	return result, inTheWay(move(ctx, result.Commit), problem.WorktreeDirty, c)
}

// TakeIn merges the committed work of another branch into a checkout. With the problem merge_conflict, nothing is changed.
func (s *Service) TakeIn(ctx context.Context, c workspace.Checkout, other string) error {
	ctx = context.WithoutCancel(ctx)
	release, err := s.reserve(ctx, c.Project.ID, c.Path)
	if err != nil {
		return err
	}
	defer release()
	return workspace.Explain(takeIn(ctx, c, other))
}

func takeIn(ctx context.Context, c workspace.Checkout, other string) error {
	repo := c.Git()
	commit, err := repo.Resolve(ctx, git.Heads+other)
	if err != nil || commit == "" { // merged and deleted
		return err
	}
	tip, err := repo.Resolve(ctx, "HEAD")
	if err != nil {
		return err
	}
	if merged, err := repo.Merged(ctx, commit, tip); err != nil || merged {
		return err
	}
	if err := repo.CanMerge(ctx, tip, commit); err != nil {
		return err
	}
	tip, err = repo.Merge(ctx, tip, commit, fmt.Sprintf("Merge branch '%s' into %s", other, c.Name()))
	if conflict, ok := errors.AsType[*git.ConflictError](err); ok {
		return problem.MergeConflict.New("%s cannot take in %s, which conflicts in %s; resolve that on one of the branches first", c.Name(), other, some(conflict.Paths)).
			With(wire.Clash{Branches: []string{c.Name(), other}, Paths: conflict.Paths})
	} else if err != nil {
		return err
	}
	if err := repo.CanWrite(ctx, tip); err != nil {
		return err
	}
	return inTheWay(repo.FastForward(ctx, tip), problem.WorktreeDirty, c)
}

// Commit commits all of a session's uncommitted work, and returns where its branch is then.
// The message defaults to the session's title.
func (s *Service) Commit(ctx context.Context, id, message string) (string, error) {
	return exclusively(ctx, s, id, func(sub subject) (string, error) {
		if err := cmp.Or(requireSettled(ctx, sub.checkout), sub.checkout.Git().CanCommit(ctx)); err != nil {
			return "", err
		}
		if _, err := commitAll(context.WithoutCancel(ctx), sub, message); err != nil {
			return "", err
		}
		return sub.checkout.Git().Resolve(ctx, "HEAD")
	})
}

// Check runs the project's check in a session's worktree. Without a check command, the result is nil.
func (s *Service) Check(ctx context.Context, id string) (*wire.CommandRun, error) {
	sub, err := s.subject(ctx, id)
	if err != nil {
		return nil, err
	}
	return s.Workspace.Check(ctx, sub.checkout)
}
