package workspace

import (
	"context"
	"io/fs"
	"path/filepath"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"agentd/daemon/system/git"
	"agentd/daemon/system/git/merging"
	"agentd/daemon/wire"
)

// Worktrees lists a project's checkouts, the main one first. Measuring their size reads every folder.
func (s *Service) Worktrees(ctx context.Context, projectID string, measure bool) ([]wire.Worktree, error) {
	repo, err := s.Repo(ctx, projectID)
	if err != nil {
		return nil, err
	}
	trees, err := repo.Checkouts(ctx)
	if err != nil {
		return nil, git.Explain(err)
	}
	trees = slices.DeleteFunc(trees, func(t git.Worktree) bool { return s.Manages(t.WorkTree) && isBench(t.WorkTree) })
	list := make([]wire.Worktree, len(trees))
	var work errgroup.Group
	work.SetLimit(runtime.NumCPU())
	for i, tree := range trees {
		work.Go(func() error {
			list[i] = s.survey(ctx, projectID, tree)
			if measure && !list[i].Main && !tree.Missing {
				list[i].SizeBytes = new(sizeOf(ctx, tree.WorkTree))
			}
			return ctx.Err()
		})
	}
	return list, work.Wait()
}

// survey reports a checkout that cannot be read instead of failing, so that it hides no other.
func (s *Service) survey(ctx context.Context, projectID string, tree git.Worktree) wire.Worktree {
	w := wire.Worktree{
		ID: wire.WorktreeID(tree.WorkTree), ProjectID: projectID, Path: tree.WorkTree, Branch: tree.Branch,
		Head: tree.Head, Managed: s.Manages(tree.WorkTree), Missing: tree.Missing,
	}
	w.Place = s.PlaceAt(ctx, w.Path)
	if w.Missing {
		return w
	}
	c, err := s.CheckoutAt(ctx, projectID, w.Path)
	if err == nil {
		w, err = c.Describe(ctx)
	}
	if err != nil {
		w.Error = err.Error()
	}
	return w
}

// Describe says how the checkout stands against its base.
func (c Checkout) Describe(ctx context.Context) (wire.Worktree, error) {
	state, err := c.describe(ctx)
	return state.Worktree, git.Explain(err)
}

// standing is a Worktree with what it was read from.
type standing struct {
	wire.Worktree
	work     git.Snapshot
	unmerged bool // it has commits whose work the base lacks
}

func (c Checkout) describe(ctx context.Context) (s standing, err error) {
	s.Worktree = wire.Worktree{
		ID: c.ID, ProjectID: c.Project.ID, Path: c.Path, Branch: c.Branch,
		Main: c.Main, Managed: c.Managed, Port: c.row.Port, Setup: c.row.Setup, Place: c.Place,
	}
	if s.work, err = c.repo.Snapshot(ctx); err != nil {
		return s, err
	}
	base, err := c.Baseline(ctx, s.work.Head)
	if err != nil {
		return s, err
	}
	s.Base, s.Head, s.Dirty = base.Branch, s.work.Head, s.work.Dirty()
	if s.Ahead, s.Behind, err = c.repo.Divergence(ctx, s.Head, base.Commit); err != nil {
		return s, err
	}
	if s.Merged, err = merging.Merged(ctx, c.repo, s.Head, base.Line.Whole); err != nil || !s.Merged {
		s.unmerged = true
		return s, err
	}
	untouched, err := c.Untouched(ctx, base, s.Head)
	s.Merged = !untouched
	return s, err
}

func sizeOf(ctx context.Context, top string) (bytes int64) {
	_ = filepath.WalkDir(top, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() { // what cannot be read is not counted
			if info, err := entry.Info(); err == nil {
				bytes += info.Size()
			}
		}
		return ctx.Err()
	})
	return bytes
}
