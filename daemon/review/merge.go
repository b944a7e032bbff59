package review

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"agentd/daemon/system/git"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/daemon/workspace"
)

// Merge commits what is uncommitted, runs the check, and lands the branch on its base.
// The problems merge_conflict, check_failed and base_dirty leave everything as it was.
func (s *Service) Merge(ctx context.Context, id string, req wire.MergeRequest) (wire.MergeResult, error) {
	req.Strategy = cmp.Or(req.Strategy, wire.StrategyMerge)
	return exclusively(ctx, s, id, func(sub subject) (wire.MergeResult, error) {
		result, err := s.merge(ctx, sub, req)
		if err != nil {
			return result, explainConflict(err, sub, result.Base, req.Strategy)
		}
		s.tidyUp(context.WithoutCancel(ctx), sub, req, &result)
		return result, nil
	})
}

func (s *Service) merge(ctx context.Context, sub subject, req wire.MergeRequest) (result wire.MergeResult, err error) {
	c, repo := sub.checkout, sub.checkout.Git()
	base, err := c.Base(ctx)
	if err != nil {
		return result, err
	}
	result = wire.MergeResult{Branch: c.Name(), Base: base.Branch, Strategy: req.Strategy, Commit: base.Commit, Warnings: []string{}}
	if c.Branch == base.Branch {
		return result, problem.OnBase.New("the session works on %s itself, so there is nothing to merge it into; commit there, or use a branch with `agentd run -b`", base.Branch)
	}
	work, err := settledWork(ctx, c)
	if err != nil {
		return result, err
	}
	if err := cmp.Or(repo.CanCommit(ctx), repo.CanMerge(ctx, base.Commit, work.Commit)); err != nil {
		return result, err
	}
	if result.UpToDate, err = repo.Merged(ctx, work.Commit, base.Commit); err != nil || result.UpToDate && len(work.Omitted) == 0 {
		return result, err
	}
	if err := wouldMerge(ctx, repo, work.Commit, base); err != nil {
		return result, err // before anything is committed or checked
	}

	lasting := context.WithoutCancel(ctx)
	undo, err := commitAll(lasting, sub, req.Message)
	if err != nil {
		return result, err
	}
	tip, err := repo.Resolve(ctx, "HEAD")
	if err == nil && !req.SkipCheck {
		result.Checked, err = s.mustPassCheck(ctx, sub)
	}
	if err == nil {
		result.Commit, err = s.land(lasting, sub, req, tip)
	}
	if err != nil {
		return result, errors.Join(err, undo(lasting))
	}
	result.UpToDate = false
	if err := catchUp(lasting, c, req.Strategy, tip, result); err != nil {
		result.Warnings = append(result.Warnings, fmt.Sprintf("%s could not be moved on to the result: %v", c.Name(), err))
	}
	s.note(ctx, sub.ID, CodeMerged, fmt.Sprintf("Merged %s into %s (%s), which is now at %.12s.", c.Name(), result.Base, req.Strategy, result.Commit))
	return result, nil
}

// settledWork is the snapshot of a checkout that is not in the middle of anything.
func settledWork(ctx context.Context, c workspace.Checkout) (git.Snapshot, error) {
	if err := requireSettled(ctx, c); err != nil {
		return git.Snapshot{}, err
	}
	return c.Git().Snapshot(ctx)
}

func requireSettled(ctx context.Context, c workspace.Checkout) error {
	operation, err := c.Git().Unfinished(ctx)
	if operation != "" {
		return problem.UnfinishedOperation.New("a %s is not finished in %s; finish or abort it there first", operation, c.Path)
	}
	return err
}

func wouldMerge(ctx context.Context, repo *git.Repo, commit string, base workspace.Base) error {
	if shared, err := repo.MergeBase(ctx, commit, base.Commit); err != nil {
		return err
	} else if shared == "" {
		return problem.UnrelatedHistories.New("the branch shares no history with %s; merge it by hand", base.Branch)
	}
	trial, err := repo.TryMerge(ctx, base.Commit, commit)
	if err == nil && !trial.Clean {
		return &git.ConflictError{Paths: trial.Conflicts}
	}
	return err
}

func explainConflict(err error, sub subject, base string, strategy wire.Strategy) error {
	conflict, ok := errors.AsType[*git.ConflictError](err)
	if !ok {
		return err
	}
	advice := fmt.Sprintf("hand it to the agent with `agentd fix %s`", sub.ID)
	if strategy == wire.StrategyRebase {
		advice += ", or if the branch has already merged " + base + ", merge or squash instead"
	}
	return problem.MergeConflict.New("%s conflicts with %s in %s, so nothing was changed; %s", sub.checkout.Name(), base, some(conflict.Paths), advice).
		With(wire.Clash{Branches: []string{sub.checkout.Name(), base}, Paths: conflict.Paths})
}

func (sub subject) commitMessage(given string) string {
	return cmp.Or(strings.TrimSpace(given), strings.TrimSpace(sub.Title), "Work on "+sub.checkout.Name())
}

func commitAll(ctx context.Context, sub subject, message string) (undo func(context.Context) error, err error) {
	_, undo, err = sub.checkout.Git().WithHooks().CommitAll(ctx, sub.commitMessage(message))
	if refusal, ok := errors.AsType[*git.Error](err); ok {
		err = problem.CommitFailed.New("the uncommitted work could not be committed, so nothing was changed: %s", cmp.Or(refusal.Output, "a hook refused it"))
	}
	return undo, err
}

func (s *Service) mustPassCheck(ctx context.Context, sub subject) (ran bool, err error) {
	run, err := s.Workspace.Check(ctx, sub.checkout)
	if run != nil && run.Status != wire.RunSucceeded {
		err = problem.CheckFailed.New("the check %s, so nothing was changed; hand it to the agent with `agentd fix %s --check`:\n%s",
			run.Outcome(), sub.ID, run.Ending()).With(run)
	}
	return run != nil, err
}

// land builds the result among git's objects, and only then moves the base.
func (s *Service) land(ctx context.Context, sub subject, req wire.MergeRequest, tip string) (commit string, err error) {
	unlock, err := s.landing.Lock(ctx, sub.ProjectID)
	if err != nil {
		return "", err
	}
	defer unlock()
	repo := sub.checkout.Git()
	base, err := sub.checkout.Base(ctx) // it may have moved during the check
	if err != nil {
		return "", err
	}
	old, err := repo.Resolve(ctx, git.Heads+base.Branch)
	if err != nil {
		return "", err
	}
	switch req.Strategy {
	case wire.StrategySquash:
		commit, err = repo.Squash(ctx, base.Commit, tip, sub.commitMessage(req.Message))
	case wire.StrategyRebase:
		commit, err = repo.Rebase(ctx, base.Commit, tip)
	default:
		commit, err = repo.Merge(ctx, base.Commit, tip, fmt.Sprintf("Merge branch '%s'", sub.checkout.Name()))
	}
	if err != nil {
		return "", err
	}

	home, checkedOut, err := s.Workspace.CheckoutOf(ctx, sub.ProjectID, base.Branch)
	if err != nil {
		return "", err
	} else if !checkedOut {
		return commit, moveIfLater(ctx, repo, base.Branch, old, commit)
	}
	if err := cmp.Or(requireSettled(ctx, home), home.Git().CanWrite(ctx, commit)); err != nil {
		return "", err
	}
	s.radar.touch(sub.ProjectID, home.Path)
	return commit, inTheWay(home.Git().WithHooks().FastForward(ctx, commit), problem.BaseDirty, home)
}

// moveIfLater moves a branch that is not checked out, and never drops a commit from it.
func moveIfLater(ctx context.Context, repo *git.Repo, branch, old, commit string) error {
	if old != "" {
		if later, err := repo.Contains(ctx, commit, old); err != nil {
			return err
		} else if !later {
			return problem.BaseMoved.New("%s moved during the merge, so nothing was changed; try again", branch)
		}
	}
	return repo.MoveRef(ctx, git.Heads+branch, old, commit, "agentd: merge")
}

func inTheWay(err error, kind problem.Kind, c workspace.Checkout) error {
	if refusal, ok := errors.AsType[*git.Error](err); ok {
		return kind.New("git would not move %s in %s, so nothing was changed; commit or move aside what is in the way:\n%s", c.Name(), c.Path, refusal.Output)
	}
	return err
}

// catchUp tells the branch that its work has landed, so that more work on the same lines does not conflict with it.
func catchUp(ctx context.Context, c workspace.Checkout, strategy wire.Strategy, tip string, result wire.MergeResult) error {
	switch repo := c.Git(); strategy {
	case wire.StrategyRebase:
		return repo.Reset(ctx, result.Commit)
	case wire.StrategySquash:
		joined, err := repo.NewCommit(ctx, result.Commit+"^{tree}", fmt.Sprintf("Merge branch '%s' into %s", result.Base, c.Name()), tip, result.Commit)
		if err != nil {
			return err
		}
		return repo.FastForward(ctx, joined)
	}
	return nil
}

func (s *Service) tidyUp(ctx context.Context, sub subject, req wire.MergeRequest, result *wire.MergeResult) {
	if req.Archive {
		_, err := s.Sessions.Update(ctx, sub.ID, wire.SessionChange{Archived: new(true)})
		if result.Archived = err == nil; err != nil {
			result.Warnings = append(result.Warnings, "the session was not archived: "+err.Error())
		}
	}
	if req.RemoveWorktree {
		if removal, err := s.removeReserved(ctx, sub.ProjectID, sub.Worktree, false); err != nil {
			result.Warnings = append(result.Warnings, "the worktree was not removed: "+err.Error())
		} else {
			result.Removal = &removal
		}
	}
}
