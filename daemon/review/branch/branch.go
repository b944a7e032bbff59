// Package branch says whether a branch's work can be merged, and if not, why: in words for its user and for its agent.
package branch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize/english"

	"agentd/daemon/system/git"
	"agentd/daemon/system/git/merging"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/daemon/wire/quote"
	"agentd/daemon/workspace"
	"agentd/daemon/workspace/lineage"
	"agentd/xslices"
)

// Work is the snapshot of a checkout, and what that is measured against.
func Work(ctx context.Context, c workspace.Checkout) (work git.Snapshot, base lineage.Baseline, err error) {
	if work, err = c.Git().Snapshot(ctx); err == nil {
		base, err = c.Baseline(ctx, work.Commit)
	}
	return work, base, err
}

// RequireSettled refuses a checkout that is in the middle of a merge, a rebase or the like.
func RequireSettled(ctx context.Context, c workspace.Checkout) error {
	operation, err := c.Git().Unfinished(ctx)
	if operation != "" {
		return problem.UnfinishedOperation.New("a %s is not finished in %s; finish or abort it there first", operation, c.Path)
	}
	return err
}

// Pending is a checkout's uncommitted work, before a push or a merge.
type Pending struct {
	NewFiles []string // those that the commit will add
	UsersOwn []string // all of it, if it is not agentd's to commit
	Warnings []string // of hooks that will not hear of the commit
}

// PendingWork refuses if the work is to be committed and cannot be, whole. In a checkout of the
// user's own, an agent's edits cannot be told from theirs, so it is committed only when they ask.
func PendingWork(ctx context.Context, c workspace.Checkout, asked bool) (Pending, error) {
	added, all, err := c.Git().Uncommitted(ctx)
	if err != nil || !c.Managed && !asked {
		return Pending{NewFiles: []string{}, UsersOwn: all}, err
	}
	work := Pending{NewFiles: append([]string{}, added...)}
	if len(all) > 0 {
		work.Warnings = c.Git().SkippedHooks(ctx, "post-commit")
	}
	return work, c.Git().CanCommit(ctx)
}

// WouldMerge returns a *merging.ConflictError if a commit does not merge with a target.
func WouldMerge(ctx context.Context, repo *git.Repo, commit, target string, line merging.Line) error {
	if shared, err := repo.MergeBase(ctx, commit, line.Whole); err != nil {
		return err
	} else if shared == "" {
		return problem.UnrelatedHistories.New("the branch shares no history with %s; merge it by hand", target)
	}
	trial, err := merging.TryMerge(ctx, repo, line.Whole, commit)
	if err == nil && !trial.Clean {
		return &merging.ConflictError{Paths: trial.Conflicts}
	}
	return err
}

// DroppedBy says that a base has dropped commits of a branch.
func DroppedBy(base lineage.Baseline, dropped []string) string {
	return fmt.Sprintf("%s no longer has %s that the branch started from", base.Branch, english.Plural(len(dropped), "commit", ""))
}

// RequireNothingDropped keeps a push from publishing what the user took off the base, such as a secret.
func RequireNothingDropped(ctx context.Context, sub Subject) error {
	c := sub.Checkout
	base, err := c.Baseline(ctx, "HEAD")
	if err != nil {
		return err
	}
	dropped, err := base.Dropped(ctx, c.Git(), "HEAD")
	if err == nil {
		dropped, err = c.Git().Commits(ctx, dropped, base.Commit, "--remotes")
	}
	if err == nil && len(dropped) > 0 {
		return problem.BaseMoved.New("%s, and a push would publish that", DroppedBy(base, dropped)).Offer(problem.Rebase(sub.ID))
	}
	return err
}

// markersError is work that holds a conflict which nobody resolved.
type markersError struct{ paths []string }

func (e *markersError) Error() string { return "conflict markers in " + Some(e.paths) }

// RequireNoMarkers refuses a commit that adds conflict markers to a line.
func RequireNoMarkers(ctx context.Context, repo *git.Repo, commit string, line merging.Line) error {
	fork, err := merging.ForkPoint(ctx, repo, line, commit)
	if err != nil {
		return err
	}
	paths, err := merging.Markers(ctx, repo, cmp.Or(fork, line.Tip), commit)
	if len(paths) > 0 {
		return &markersError{paths}
	}
	return err
}

// replayError is a conflict that only a rebase has, such as one that a merge in the branch has resolved.
type replayError struct{ error }

func (e replayError) Unwrap() error { return e.error }

// Rebase is [git.Repo.Rebase], with an error that [ExplainConflict] can tell from a conflict of the work as a whole.
func Rebase(ctx context.Context, repo *git.Repo, onto merging.Line, commit string) (string, error) {
	rebased, err := merging.Rebase(ctx, repo, onto, commit)
	if _, conflicts := errors.AsType[*merging.ConflictError](err); conflicts {
		if trial, failed := merging.TryMerge(ctx, repo, onto.Whole, commit); failed == nil && trial.Clean {
			return "", replayError{err}
		}
	}
	return rebased, err
}

// ExplainConflict turns a conflict, or its markers, into the problem merge_conflict.
func ExplainConflict(err error, sessionID, name, base string) error {
	clash := wire.Clash{Branches: []string{name, base}}
	if markers, ok := errors.AsType[*markersError](err); ok {
		clash.Paths, clash.Markers = markers.paths, true
		return problem.MergeConflict.New("%s has %v; they may stay only in files that have a conflict-marker-size in .gitattributes",
			name, markers).With(clash).Offer(problem.FixConflict(sessionID))
	}
	conflict, ok := errors.AsType[*merging.ConflictError](err)
	if !ok {
		return err
	}
	clash.Paths = conflict.Paths
	if _, clash.Replay = errors.AsType[replayError](err); clash.Replay {
		return problem.MergeConflict.New("%s merges cleanly with %s, but a rebase replays its commits one by one, and they clash in %s; merge or squash it instead",
			name, base, Some(clash.Paths)).With(clash)
	}
	return problem.MergeConflict.New("%s conflicts with %s in %s", name, base, Some(clash.Paths)).With(clash).Offer(problem.FixConflict(sessionID))
}

// InTheWay explains why a branch could not be moved: for what is uncommitted in its checkout, or because someone else moved it.
func InTheWay(err error, dirty, moved problem.Kind, branch, path string) error {
	if errors.Is(err, git.ErrMoved) {
		return moved.New("%s has moved meanwhile; try again", branch)
	}
	var what string
	if blocked, ok := errors.AsType[*git.InTheWayError](err); ok {
		what = Some(blocked.Paths)
	} else if refusal, ok := errors.AsType[*git.Error](err); ok && path != "" {
		what = refusal.Output
	} else {
		return err
	}
	return dirty.New("%s cannot be moved in %s; commit or move aside what is in the way:\n%s", branch, path, what)
}

// Some lists the first few of what may be thousands.
func Some(names []string) string { return quote.Some(names, 20) }

// ConflictPrompt asks an agent to resolve a clash with a target, which is at a commit and has dropped some of the branch's.
func ConflictPrompt(clash wire.Clash, commit string, dropped []string, strategy wire.Strategy) string {
	if clash.Markers {
		return fmt.Sprintf("Your work still has conflict markers in:\n\n%s\n\n"+
			"Resolve each conflict so that the intent of both sides is kept, and remove the markers.", Bullets(clash.Paths))
	}
	command, end := "git merge "+commit, "commit the merge"
	if len(dropped) > 0 { // a merge would keep them
		command, end = "git rebase --onto "+commit+" "+dropped[0], "finish the rebase"
	} else if strategy == wire.StrategyRebase { // which would drop the merge, and its resolution with it
		command, end = "git rebase "+commit, "finish the rebase"
	}
	return fmt.Sprintf("Your work conflicts with its base, %s, in:\n\n%s\n\nCommit what you have, run `%s`, "+
		"resolve each conflict so that the intent of both sides is kept, and %s.", quote.Span(clash.Branches[1]), Bullets(clash.Paths), command, end)
}

// Bullets lists up to 200 paths for a prompt.
func Bullets(paths []string) string {
	const most = 200
	lines := xslices.Map(paths[:min(len(paths), most)], func(path string) string { return "- " + quote.Span(path) })
	return strings.Join(lines, "\n")
}
