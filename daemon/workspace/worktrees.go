package workspace

import (
	"context"
	"io/fs"
	"path/filepath"
	"runtime"

	"golang.org/x/sync/errgroup"

	"agentd/daemon/system/git"
)

// Worktree is how a checkout stands against its base.
type Worktree struct {
	ID        string `json:"id"`
	ProjectID string `json:"project_id"`
	Path      string `json:"path"`
	Branch    string `json:"branch" doc:"What HEAD says now; empty if it is detached"`
	Base      string `json:"base"`
	Head      string `json:"head"`
	Main      bool   `json:"main" doc:"It is the main checkout"`
	Managed   bool   `json:"managed" doc:"agentd made it, and may remove it"`
	Missing   bool   `json:"missing" doc:"Its folder is gone"`
	Ahead     int    `json:"ahead"`
	Behind    int    `json:"behind"`
	Dirty     bool   `json:"dirty" doc:"It has uncommitted work"`
	Merged    bool   `json:"merged" doc:"The base has all of its commits' work, perhaps squashed"`
	SizeBytes *int64 `json:"size_bytes,omitempty" doc:"Only in lists, and not for the main checkout"`
	Port      int    `json:"port,omitempty" doc:"The first of its ten ports, once it has needed them"`
	Setup     string `json:"setup,omitempty" enum:"pending,done,failed"`
	Error     string `json:"error,omitempty" doc:"Why the rest could not be read"`
}

// Worktrees lists a project's checkouts, the main one first. Measuring their size reads every folder.
func (s *Service) Worktrees(ctx context.Context, projectID string, measure bool) ([]Worktree, error) {
	repo, err := s.Repo(ctx, projectID)
	if err != nil {
		return nil, err
	}
	trees, err := checkoutsOf(ctx, repo)
	if err != nil {
		return nil, Explain(err)
	}
	list := make([]Worktree, len(trees))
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
func (s *Service) survey(ctx context.Context, projectID string, tree git.Worktree) Worktree {
	w := Worktree{
		ID: WorktreeID(tree.WorkTree), ProjectID: projectID, Path: tree.WorkTree, Branch: tree.Branch,
		Head: tree.Head, Managed: s.manages(tree.WorkTree), Missing: tree.Missing,
	}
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
func (c Checkout) Describe(ctx context.Context) (Worktree, error) {
	w, _, err := c.describe(ctx)
	return w, Explain(err)
}

func (c Checkout) describe(ctx context.Context) (w Worktree, work git.Snapshot, err error) {
	w = Worktree{
		ID: c.ID, ProjectID: c.Project.ID, Path: c.Path, Branch: c.Branch,
		Main: c.Main, Managed: c.Managed, Port: c.row.Port, Setup: c.row.Setup,
	}
	base, err := c.Base(ctx)
	if err != nil {
		return w, work, err
	}
	if work, err = c.repo.Snapshot(ctx); err != nil {
		return w, work, err
	}
	w.Base, w.Head, w.Dirty = base.Branch, work.Head, work.Dirty()
	if w.Ahead, w.Behind, err = c.repo.Divergence(ctx, w.Head, base.Commit); err == nil {
		w.Merged, err = c.repo.Merged(ctx, w.Head, base.Commit)
	}
	return w, work, err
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
