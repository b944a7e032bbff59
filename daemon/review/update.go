package review

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/dustin/go-humanize/english"

	"agentd/daemon/review/branch"
	"agentd/daemon/system/git"
	"agentd/daemon/system/git/merging"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/daemon/workspace"
)

// fetchLimit is how long an update waits for the remote.
const fetchLimit = time.Minute

// Update fetches, and merges the base into a session's branch or rebases that onto it.
// Uncommitted work stays uncommitted, and a conflict changes nothing.
func (s *Service) Update(ctx context.Context, id string, req wire.UpdateRequest) (wire.UpdateResult, error) {
	return branch.Exclusively(ctx, s.Subjects, id, func(sub branch.Owned) (wire.UpdateResult, error) {
		tx := sub.Lease.Begin()
		result, err := update(ctx, sub.Checkout, tx, cmp.Or(req.Strategy, wire.StrategyMerge))
		if err != nil {
			return result, tx.Refuse(ctx, branch.ExplainConflict(err, sub.ID, sub.Checkout.Name(), result.Base))
		}
		if result.Commits > 0 {
			result.Warnings = append(result.Warnings, sub.Checkout.Git().SkippedHooks(ctx, "post-merge")...)
			s.Subjects.Note(ctx, id, CodeUpdated, fmt.Sprintf("Updated %s with %s from %s.", result.Branch, english.Plural(result.Commits, "commit", ""), result.Base))
		}
		return result, nil
	})
}

func update(ctx context.Context, c workspace.Checkout, tx *workspace.Transaction, strategy wire.Strategy) (wire.UpdateResult, error) {
	repo, result := c.Git(), wire.UpdateResult{Branch: c.Name(), Warnings: []string{}}
	if err := c.FetchBase(ctx, fetchLimit); err != nil {
		result.Warnings = append(result.Warnings, "the remote could not be fetched: "+err.Error())
	}
	if err := branch.RequireSettled(ctx, c); err != nil {
		return result, err
	}
	work, base, err := branch.Work(ctx, c)
	if err != nil {
		return result, err
	}
	result.Base, result.Commit = base.Branch, work.Head
	if base.Caveat != "" {
		result.Warnings = append(result.Warnings, base.Caveat)
	}
	dropped, err := base.Dropped(ctx, repo, work.Head)
	if err != nil {
		return result, err
	}
	if len(dropped) > 0 {
		advice := "they stay in the branch's history until an update with --rebase"
		if strategy == wire.StrategyRebase {
			advice = "the branch was rebased without them"
		}
		result.Warnings = append(result.Warnings, branch.DroppedBy(base, dropped)+"; "+advice)
	}
	_, result.Commits, err = repo.Divergence(ctx, work.Head, base.Commit)
	if err != nil || result.Commits == 0 && (len(dropped) == 0 || strategy != wire.StrategyRebase) {
		return result, err
	}
	if err := cmp.Or(repo.CanMerge(ctx, base.Commit, work.Commit), branch.WouldMerge(ctx, repo, work.Commit, base.Branch, base.Line)); err != nil {
		return result, err
	}
	line, err := c.LineOnto(ctx, base, base.Commit, work.Commit)
	if err != nil {
		return result, err
	}
	if strategy == wire.StrategyRebase {
		result.Commit, err = branch.Rebase(ctx, repo, line, work.Head)
	} else {
		result.Commit, err = merging.Merge(ctx, repo, merging.At(work.Head), line, fmt.Sprintf("Merge branch '%s' into %s", base.Branch, c.Name()))
	}
	if err != nil {
		return result, err
	}
	result.Warnings = append(result.Warnings, repo.BypassedHooks(ctx, result.Commit, work.Head, base.Commit)...)
	news := workspace.BranchNews{Branch: c.Branch}
	if news.Starts, err = base.StartsAt(ctx, repo, base.Commit); err != nil {
		return result, err
	}
	return result, moveUnder(ctx, c, tx, work, result.Commit, news)
}

// moveUnder takes a checkout's branch to a commit, and ends the transaction. What was staged stays staged, and the rest of the work uncommitted.
func moveUnder(ctx context.Context, c workspace.Checkout, tx *workspace.Transaction, work git.Snapshot, to string, news workspace.BranchNews) error {
	repo := c.Git()
	if repo.Merging() {
		return problem.UnfinishedOperation.New("a merge is not committed in %s; commit or abort it there first", c.Path)
	}
	ref, err := repo.HeadRef(ctx)
	if err != nil {
		return err
	}
	move := git.Move{Ref: ref, Head: git.Span{From: work.Head, To: to}, Files: git.Span{From: work.Commit}, Reason: "agentd: update"}
	if move.Index.From, err = repo.Staged(ctx, work.Head); err != nil {
		return err
	}
	if move.Index.To, err = merging.Carry(ctx, repo, move.Index.From, work.Head, to); err != nil {
		return err
	}
	if move.Files.To, err = merging.Carry(ctx, repo, move.Files.From, work.Head, to); err != nil {
		return err
	}
	change := workspace.Change{Steps: []workspace.Step{{Path: c.Path, Move: move}}, Branches: []workspace.BranchNews{news}, FromPlace: c.BaseIsPlaced(ctx)}
	if err := tx.Apply(ctx, change); err != nil {
		return branch.InTheWay(err, problem.WorktreeDirty, problem.WorktreeChanged, c.Name(), c.Path)
	}
	_, err = tx.End(ctx)
	return err
}

// TakeIn merges the committed work of another branch into a checkout. With the problem merge_conflict, nothing is changed.
func (s *Service) TakeIn(ctx context.Context, c workspace.Checkout, other string) error {
	return s.TakeInAt(ctx, c, other, git.Heads+other)
}

// TakeInAt is TakeIn for the other branch as it is at a commit.
func (s *Service) TakeInAt(ctx context.Context, c workspace.Checkout, other, commit string) error {
	lease, err := s.Workspace.Own(ctx, c.Project.ID, c.Path)
	if err != nil {
		return err
	}
	defer lease.Release()
	defer s.Subjects.Touch(c.Project.ID, c.Path)
	if lease.Branch != c.Branch {
		return problem.WorktreeChanged.New("%s is no longer on %s; switch it back", c.Path, c.Branch)
	}
	tx := lease.Begin()
	if err := takeIn(ctx, lease.Checkout, tx, other, commit); err != nil {
		return tx.Refuse(ctx, err)
	}
	return nil
}

func takeIn(ctx context.Context, c workspace.Checkout, tx *workspace.Transaction, other, at string) error {
	repo := c.Git()
	commit, err := repo.Resolve(ctx, at)
	if err != nil || commit == "" { // merged and deleted
		return err
	}
	work, err := repo.Snapshot(ctx)
	if err != nil {
		return err
	}
	ours, err := c.LineAt(ctx, work.Head, commit)
	if err != nil {
		return err
	}
	if merged, err := merging.Merged(ctx, repo, commit, ours.Whole); err != nil || merged {
		return err
	}
	if err := repo.CanMerge(ctx, work.Head, commit); err != nil {
		return err
	}
	tip, err := merging.Merge(ctx, repo, ours, merging.At(commit), fmt.Sprintf("Merge branch '%s' into %s", other, c.Name()))
	if conflict, ok := errors.AsType[*merging.ConflictError](err); ok {
		return problem.MergeConflict.New("%s cannot take in %s, which conflicts in %s; resolve that on one of the branches first", c.Name(), other, branch.Some(conflict.Paths)).
			With(wire.Clash{Branches: []string{c.Name(), other}, Paths: conflict.Paths})
	} else if err != nil {
		return err
	}
	news := workspace.BranchNews{Branch: c.Branch}
	if news.Starts, err = c.StartsWith(ctx, other); err != nil {
		return err
	}
	if err := moveUnder(ctx, c, tx, work, tip, news); err != nil {
		return err
	}
	return c.Advance(ctx, work.Head, tip)
}

// Check runs the project's check in a session's worktree. See [workspace.Service.Check].
func (s *Service) Check(ctx context.Context, id string, limit time.Duration) (*wire.CommandRun, error) {
	sub, err := s.Subjects.Open(ctx, id)
	if err != nil {
		return nil, err
	}
	return s.Workspace.Check(ctx, sub.Checkout, limit)
}
