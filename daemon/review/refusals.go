package review

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize/english"

	"agentd/daemon/system/git"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/daemon/workspace"
)

// settledWork is the snapshot of a checkout that is not in the middle of anything, and what that is measured against.
func settledWork(ctx context.Context, c workspace.Checkout) (git.Snapshot, workspace.Baseline, error) {
	if err := requireSettled(ctx, c); err != nil {
		return git.Snapshot{}, workspace.Baseline{}, err
	}
	return workOf(ctx, c)
}

func workOf(ctx context.Context, c workspace.Checkout) (work git.Snapshot, base workspace.Baseline, err error) {
	if work, err = c.Git().Snapshot(ctx); err == nil {
		base, err = c.Baseline(ctx, work.Commit)
	}
	return work, base, err
}

func requireSettled(ctx context.Context, c workspace.Checkout) error {
	operation, err := c.Git().Unfinished(ctx)
	if operation != "" {
		return problem.UnfinishedOperation.New("a %s is not finished in %s; finish or abort it there first", operation, c.Path)
	}
	return err
}

func wouldMerge(ctx context.Context, repo *git.Repo, commit string, base workspace.Baseline) error {
	if shared, err := repo.MergeBase(ctx, commit, base.Line.Whole); err != nil {
		return err
	} else if shared == "" {
		return problem.UnrelatedHistories.New("the branch shares no history with %s; merge it by hand", base.Branch)
	}
	trial, err := repo.TryMerge(ctx, base.Line.Whole, commit)
	if err == nil && !trial.Clean {
		return &git.ConflictError{Paths: trial.Conflicts}
	}
	return err
}

// wouldLand is wouldMerge, for work that must also be free of conflict markers.
func wouldLand(ctx context.Context, repo *git.Repo, commit string, base workspace.Baseline) error {
	if err := wouldMerge(ctx, repo, commit, base); err != nil {
		return err
	}
	return requireNoMarkers(ctx, repo, commit, base)
}

func droppedBy(base workspace.Baseline, dropped []string) string {
	return fmt.Sprintf("%s no longer has %s that the branch started from", base.Branch, english.Plural(len(dropped), "commit", ""))
}

// requireNothingDropped keeps a push from publishing what the user took off the base, such as a secret.
func requireNothingDropped(ctx context.Context, c workspace.Checkout) error {
	base, err := c.Baseline(ctx, "HEAD")
	if err != nil {
		return err
	}
	dropped, err := base.Dropped(ctx, c.Git(), "HEAD")
	if err == nil {
		dropped, err = c.Git().Commits(ctx, dropped, base.Commit, "--remotes")
	}
	if err == nil && len(dropped) > 0 {
		return problem.BaseMoved.New("%s, and a push would publish that; leave it out with `agentd update %s --rebase`", droppedBy(base, dropped), c.Name())
	}
	return err
}

// markersError is work that holds a conflict which nobody resolved.
type markersError struct{ paths []string }

func (e *markersError) Error() string { return "conflict markers in " + some(e.paths) }

func requireNoMarkers(ctx context.Context, repo *git.Repo, commit string, base workspace.Baseline) error {
	fork, err := repo.ForkPoint(ctx, base.Line, commit)
	if err != nil {
		return err
	}
	paths, err := repo.Markers(ctx, cmp.Or(fork, base.Commit), commit)
	if len(paths) > 0 {
		return &markersError{paths}
	}
	return err
}

func explainConflict(err error, sub subject, base string, strategy wire.Strategy) error {
	clash := wire.Clash{Branches: []string{sub.checkout.Name(), base}}
	advice := fmt.Sprintf("hand it to the agent with `agentd fix %s`", sub.ID)
	if markers, ok := errors.AsType[*markersError](err); ok {
		clash.Paths, clash.Markers = markers.paths, true
		return problem.MergeConflict.New("%s has %v; %s, or if they belong there, give those files a conflict-marker-size in .gitattributes",
			sub.checkout.Name(), markers, advice).With(clash)
	}
	conflict, ok := errors.AsType[*git.ConflictError](err)
	if !ok {
		return err
	}
	if clash.Paths = conflict.Paths; strategy == wire.StrategyRebase {
		advice += ", or if the branch has already merged " + base + ", squash it instead"
	}
	return problem.MergeConflict.New("%s conflicts with %s in %s; %s", sub.checkout.Name(), base, some(conflict.Paths), advice).With(clash)
}

// inTheWay explains why a branch could not be moved: for what is uncommitted in its checkout, or because someone else moved it.
func inTheWay(err error, dirty, moved problem.Kind, branch, path string) error {
	if errors.Is(err, git.ErrMoved) {
		return moved.New("%s has moved meanwhile; try again", branch)
	}
	what := err.Error()
	if blocked, ok := errors.AsType[*git.InTheWayError](err); ok {
		what = some(blocked.Paths)
	} else if refusal, ok := errors.AsType[*git.Error](err); ok && path != "" {
		what = refusal.Output
	} else {
		return err
	}
	return dirty.New("%s cannot be moved in %s; commit or move aside what is in the way:\n%s", branch, path, what)
}

// some lists the first few of what may be thousands.
func some(names []string) string {
	const most = 20
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}
