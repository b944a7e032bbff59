package radar

import (
	"cmp"
	"context"
	"path"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"agentd/daemon/system/git"
	"agentd/daemon/system/git/merging"
	"agentd/daemon/wire"
	"agentd/daemon/workspace/lineage"
)

// maxPairPaths bounds the paths that one pair lists.
const maxPairPaths = 200

// work is the snapshot of one worktree.
type work struct {
	branch, worktree, sessionID string
	commit, tree                string
	base                        lineage.Baseline

	paths     footprint // what it changed since it left its base
	basePaths footprint // what the base changed since then
	baseTree  string
	clashes   []string // its conflicts with the base
	merged    bool
}

// footprint is a set of changed files, and of the folders above them, which no other work may make a file.
type footprint struct{ files, folders map[string]bool }

func footprintOf(paths []string) footprint {
	f := footprint{files: map[string]bool{}, folders: map[string]bool{}}
	for _, name := range paths {
		f.files[name] = true
		for dir := path.Dir(name); dir != "." && !f.folders[dir]; dir = path.Dir(dir) {
			f.folders[dir] = true
		}
	}
	return f
}

func (f footprint) shared(g footprint) (paths []string) {
	for name := range f.files {
		if g.files[name] || g.folders[name] {
			paths = append(paths, name)
		}
	}
	for name := range g.files {
		if f.folders[name] && !f.files[name] {
			paths = append(paths, name)
		}
	}
	slices.Sort(paths)
	return paths
}

// candidate is a pair with a path in common. Without b, the other side is a's base.
type candidate struct {
	a, b   *work
	shared []string
	trial  merging.Trial
}

// compare tries to merge only the pairs that have a path in common.
func compare(ctx context.Context, repo *git.Repo, projectID string, works []*work) (wire.Radar, error) {
	report := wire.Radar{Conflicts: []wire.BranchPair{}, Overlaps: []wire.BranchPair{}}
	slices.SortFunc(works, func(a, b *work) int { return strings.Compare(a.branch, b.branch) })
	if err := inParallel(ctx, works, func(ctx context.Context, w *work) error { return w.measure(ctx, repo) }); err != nil {
		return report, err
	}

	var withBases, withPeers []*candidate
	for _, w := range works {
		if shared := w.paths.shared(w.basePaths); len(shared) > 0 {
			withBases = append(withBases, &candidate{a: w, shared: shared})
		}
	}
	if err := tryAll(ctx, repo, withBases); err != nil {
		return report, err
	}
	for _, c := range withBases {
		c.a.clashes, c.a.merged = c.trial.Conflicts, c.trial.Clean && c.trial.Tree == c.a.baseTree
	}
	for i, a := range works {
		for _, b := range works[i+1:] {
			if shared := a.paths.shared(b.paths); len(shared) > 0 && !a.merged && !b.merged {
				withPeers = append(withPeers, &candidate{a: a, b: b, shared: shared})
			}
		}
	}
	if err := tryAll(ctx, repo, withPeers); err != nil {
		return report, err
	}

	for _, c := range slices.Concat(withBases, withPeers) {
		if conflicts := c.conflicts(); len(conflicts) > 0 {
			report.Conflicts = append(report.Conflicts, c.pair(projectID, conflicts))
		} else if !c.oneContainsOther() {
			report.Overlaps = append(report.Overlaps, c.pair(projectID, c.shared))
		}
	}
	return report, nil
}

func (w *work) measure(ctx context.Context, repo *git.Repo) error {
	fork, err := merging.ForkPoint(ctx, repo, w.base.Line, w.commit)
	if err != nil || fork == "" || fork == w.commit {
		return err
	}
	paths, err := repo.ChangedPaths(ctx, fork, w.commit)
	if w.paths = footprintOf(paths); err != nil || fork == w.base.Commit {
		return err
	}
	if paths, err = repo.ChangedPaths(ctx, fork, w.base.Commit); err != nil {
		return err
	}
	w.basePaths = footprintOf(paths)
	w.baseTree, err = repo.Tree(ctx, w.base.Commit)
	return err
}

// tryAll shares the merges among as many git processes as there are cores.
func tryAll(ctx context.Context, repo *git.Repo, candidates []*candidate) error {
	batches := slices.Collect(slices.Chunk(candidates, len(candidates)/runtime.NumCPU()+1))
	return inParallel(ctx, batches, func(ctx context.Context, batch []*candidate) error {
		pairs := make([][2]string, len(batch))
		for i, c := range batch {
			if pairs[i] = [2]string{c.a.commit, c.a.base.Line.Whole}; c.b != nil {
				pairs[i][1] = c.b.commit
			}
		}
		trials, err := merging.TryMerges(ctx, repo, pairs)
		for i, trial := range trials {
			batch[i].trial = trial
		}
		return err
	})
}

func inParallel[T any](ctx context.Context, items []T, do func(context.Context, T) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.NumCPU())
	for _, item := range items {
		group.Go(func() error { return do(ctx, item) })
	}
	return group.Wait()
}

// conflicts leaves out those that one side has with the base, and the other merely brings along.
func (c *candidate) conflicts() []string {
	switch {
	case !c.trial.Clean && len(c.trial.Conflicts) == 0: // about a folder
		return c.shared
	case c.b == nil:
		return c.trial.Conflicts
	}
	return slices.DeleteFunc(slices.Clone(c.trial.Conflicts), func(name string) bool {
		return !slices.Contains(c.shared, name) && (slices.Contains(c.a.clashes, name) || slices.Contains(c.b.clashes, name))
	})
}

func (c *candidate) oneContainsOther() bool {
	if c.b == nil {
		return c.a.merged
	}
	return c.trial.Tree == c.a.tree || c.trial.Tree == c.b.tree
}

func (c *candidate) pair(projectID string, paths []string) wire.BranchPair {
	p := wire.BranchPair{
		ProjectID: projectID, Branches: []string{c.a.branch, c.a.base.Branch}, Base: c.b == nil,
		Worktrees: []string{c.a.worktree}, Sessions: []string{c.a.sessionID}, Paths: paths[:min(len(paths), maxPairPaths)],
	}
	var other string
	if c.b != nil {
		p.Branches[1], p.Worktrees, p.Sessions = c.b.branch, append(p.Worktrees, c.b.worktree), append(p.Sessions, c.b.sessionID)
		other = wire.WorktreeID(c.b.worktree)
	}
	p.ID = wire.WorktreeID(c.a.worktree) + "-" + cmp.Or(other, "base")
	return p
}
