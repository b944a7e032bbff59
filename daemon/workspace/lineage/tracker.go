package lineage

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"agentd/daemon/system/git"
	"agentd/daemon/system/git/merging"
	"agentd/store"
	"agentd/xslices"
)

// Tracker follows the branch of one checkout against its base.
type Tracker struct {
	db        *store.Store
	repo      *git.Repo
	projectID string
	branch    string
	base      string // "" is the default branch
}

// Track returns the tracker of the checkout that repo runs in.
func Track(db *store.Store, repo *git.Repo, projectID, branch, base string) Tracker {
	return Tracker{db, repo, projectID, branch, base}
}

// Against returns the tracker with another base, unless that is "".
func (t Tracker) Against(base string) Tracker {
	t.base = cmp.Or(base, t.base)
	return t
}

// Base returns the base of the checkout.
func (t Tracker) Base(ctx context.Context) (Base, error) {
	base, err := Named(ctx, t.repo, t.base)
	return base, git.Explain(err)
}

// Baseline is a checkout's base as its branch sees it.
//
// A branch's work is what it added since its recorded start. Git's merge base is not that once the base
// has been rewritten, or has taken in by a squash a branch that this one builds on.
type Baseline struct {
	Base
	Line   merging.Line
	Starts []string // the commits of the base that the branch started from or was updated to

	lost         []string // the commits up to those that the base no longer has
	unreconciled []string // the lost starts whose changes the files may still hold
}

// Baseline returns what the work at tip, a commit of this checkout's, is measured against.
func (t Tracker) Baseline(ctx context.Context, tip string) (b Baseline, err error) {
	if b.Base, err = t.Base(ctx); err != nil {
		return b, err
	}
	b.Line = merging.At(b.Commit)
	if t.branch == b.Branch {
		return b, nil
	}
	if b.Starts, err = t.startsOf(ctx, t.branch); err != nil {
		return b, err
	}
	// What the remote has and the local branch lacks was not dropped: it is yet to be pulled.
	if b.lost, err = t.repo.Commits(ctx, b.Starts, strings.Fields(b.Commit+" "+b.diverged)...); err != nil {
		return b, err
	}
	if len(b.lost) > 0 {
		lacking, err := t.repo.Commits(ctx, b.Starts, tip)
		if err != nil {
			return b, err
		}
		// The update to a start has reconciled the files with those before it, unless tip is from before that update.
		last := len(b.Starts) - 1
		for last > 0 && slices.Contains(lacking, b.Starts[last]) {
			last--
		}
		b.unreconciled = among(b.Starts[last:], b.lost)
	}
	b.Line, err = t.LineAt(ctx, b.Commit, tip, b.unreconciled...)
	return b, err
}

// among returns those of the commits that are in a set, in their own order.
func among(commits, set []string) []string {
	return xslices.Filter(commits, func(commit string) bool { return slices.Contains(set, commit) })
}

// LineOnto returns the line at a commit of any target, with every start that the base has lost: no commit that it has is the branch's own.
func (t Tracker) LineOnto(ctx context.Context, b Baseline, commit, tip string) (line merging.Line, err error) {
	if line = b.Line; commit != b.Commit {
		line, err = t.LineAt(ctx, commit, tip, b.unreconciled...)
	}
	line.Former = slices.Concat(line.Former, among(b.Starts, b.lost))
	return line, err
}

// LineAt returns the line at a commit, with the squashes and rebases in it that tip lacks, and any other former commits.
func (t Tracker) LineAt(ctx context.Context, commit, tip string, former ...string) (merging.Line, error) {
	news, err := t.repo.Commits(ctx, []string{commit}, tip)
	if err != nil {
		return merging.Line{}, err
	}
	merged, err := store.Get(ctx, t.db, func(tx *store.Tx) ([]string, error) { return tx.MergedTips(t.projectID, news) })
	if err != nil {
		return merging.Line{}, err
	}
	return merging.LineOf(ctx, t.repo, commit, append(merged, former...))
}

func (t Tracker) startsOf(ctx context.Context, name string) ([]string, error) {
	branch, err := store.Get(ctx, t.db, func(tx *store.Tx) (store.Branch, error) { return tx.Branch(t.projectID, name) })
	return branch.Starts, err
}

// StartsWith returns the starts of the checkout's branch once it has taken in another branch, whose history comes with it.
// One that the base has dropped goes last, so that merges go on leaving it out.
func (t Tracker) StartsWith(ctx context.Context, other string) ([]string, error) {
	ours, err := t.startsOf(ctx, t.branch)
	if err != nil {
		return nil, err
	}
	theirs, err := t.startsOf(ctx, other)
	if err != nil {
		return nil, err
	}
	base, err := t.Base(ctx)
	if err != nil {
		return nil, err
	}
	lost, err := t.repo.Commits(ctx, theirs, append(ours, base.Commit)...)
	return append(ours, among(theirs, lost)...), err
}

// Dropped lists the commits in tip's history that came from the base, and that the base no longer has.
func (b Baseline) Dropped(ctx context.Context, repo *git.Repo, tip string) ([]string, error) {
	if len(b.lost) == 0 {
		return nil, nil
	}
	ahead, err := repo.Commits(ctx, []string{tip}, b.Commit)
	return among(ahead, b.lost), err
}

// StartsAt returns the branch's starts once it has taken in a commit of its base.
func (b Baseline) StartsAt(ctx context.Context, repo *git.Repo, commit string) ([]string, error) {
	lost, err := repo.Commits(ctx, b.Starts, commit)
	return append(among(b.Starts, lost), commit), err
}

// Advance moves the branch's start on if it took in commits of its base between two of its own, by other means than an update.
// If the base was rewritten and the branch still has its old start, that start stays, since only an update removes what was dropped.
func (t Tracker) Advance(ctx context.Context, from, to string) error {
	if from == to || from == "" || to == "" {
		return nil
	}
	b, err := t.Baseline(ctx, to)
	if err != nil || t.branch == b.Branch {
		return err
	}
	was, err := t.repo.MergeBase(ctx, b.Commit, from)
	if err != nil {
		return err
	}
	is, err := t.repo.MergeBase(ctx, b.Commit, to)
	if err != nil || is == was || is == "" || slices.Contains(b.Starts, is) {
		return err
	}
	own, err := store.Get(ctx, t.db, func(tx *store.Tx) ([]string, error) { return tx.MergedTipsOf(t.projectID, t.branch) })
	if err != nil || slices.Contains(own, is) { // it was the base that took in the branch
		return err
	}
	if dropped, err := b.Dropped(ctx, t.repo, to); err != nil || len(dropped) > 0 {
		return err
	}
	starts, err := b.StartsAt(ctx, t.repo, is)
	if err != nil {
		return err
	}
	return t.setStarts(ctx, starts)
}

// Inherit gives the checkout's branch the starts of the one that it was made from, unless it has its own.
func (t Tracker) Inherit(ctx context.Context, from string) error {
	return t.db.Write(ctx, func(tx *store.Tx) error {
		own, err := tx.Branch(t.projectID, t.branch)
		if err != nil || len(own.Starts) > 0 {
			return err
		}
		other, err := tx.Branch(t.projectID, from)
		if err != nil {
			return err
		}
		other.Name = t.branch
		return tx.PutBranch(other)
	})
}

// NoteStart records where a branch that agentd did not make stands when it is first used.
func (t Tracker) NoteStart(ctx context.Context) error {
	if starts, err := t.startsOf(ctx, t.branch); err != nil || len(starts) > 0 {
		return err
	}
	base, err := t.Base(ctx)
	if err != nil || base.Branch == t.branch {
		return nil //nolint:nilerr // with no base there is no start, and whatever needs one says so
	}
	start, err := t.repo.MergeBase(ctx, base.Commit, "HEAD")
	if err != nil || start == "" {
		return err
	}
	return t.setStarts(ctx, []string{start})
}

func (t Tracker) setStarts(ctx context.Context, starts []string) error {
	return t.db.Write(ctx, func(tx *store.Tx) error { return SetStarts(tx, t.projectID, t.branch, starts) })
}

// SetStarts records the starts of a branch. A detached checkout has none.
func SetStarts(tx *store.Tx, projectID, name string, starts []string) error {
	if name == "" || starts == nil {
		return nil
	}
	branch, err := tx.Branch(projectID, name)
	if err != nil {
		return err
	}
	branch.Starts = starts
	return tx.PutBranch(branch)
}

// Untouched reports whether a branch has never had a commit of its own.
func (t Tracker) Untouched(ctx context.Context, b Baseline, head string) (bool, error) {
	if len(b.Starts) == 0 {
		return false, nil
	}
	merged, err := store.Get(ctx, t.db, func(tx *store.Tx) ([]string, error) { return tx.MergedTipsOf(t.projectID, t.branch) })
	if err != nil || len(merged) > 0 {
		return false, err
	}
	own, err := t.repo.Commits(ctx, []string{head}, b.Starts...)
	return len(own) == 0, err
}
