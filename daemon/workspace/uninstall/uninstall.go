// Package uninstall takes agentd out of every repository that it was ever given, also the removed projects.
package uninstall

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agentd/daemon/system/fspath"
	"agentd/daemon/system/git"
	"agentd/daemon/workspace"
	"agentd/patch"
	"agentd/store"
)

// keptBranches is where the work of removed worktrees goes when agentd leaves a repository.
const keptBranches = "agentd-kept/"

// Footprint is what agentd has put into one repository.
type Footprint struct {
	Repository string   `json:"repository"`
	Worktrees  []string `json:"worktrees"`
	Refs       int      `json:"refs"`
	Kept       []string `json:"kept_branches"` // made of the refs that hold removed worktrees' work
	Unsaved    []string `json:"unsaved"`       // why it cannot be removed

	projectID string
}

// Uninstaller finds and removes footprints.
type Uninstaller struct {
	db *store.Store
	s  *workspace.Service
}

// New is for a process that runs no daemon.
func New(db *store.Store, opts workspace.Options) Uninstaller {
	opts.SeesRemoved = true
	return Uninstaller{db, workspace.New(db, patch.NewFeed(), opts)}
}

// Survey lists the footprints. A repository that is gone has none.
func (u Uninstaller) Survey(ctx context.Context) ([]Footprint, error) {
	if err := u.s.Recover(ctx); err != nil {
		return nil, err
	}
	rows, err := store.Get(ctx, u.db, (*store.Tx).AllProjects)
	if err != nil {
		return nil, err
	}
	footprints := []Footprint{}
	for _, row := range rows {
		if _, err := os.Stat(row.CommonDir); errors.Is(err, fs.ErrNotExist) {
			continue
		}
		f := Footprint{Repository: row.Path, Worktrees: []string{}, Kept: []string{}, Unsaved: []string{}, projectID: row.ID}
		if err := u.survey(ctx, &f); err != nil {
			return nil, fmt.Errorf("%s: %w", row.Path, err)
		}
		if len(f.Worktrees)+f.Refs > 0 {
			footprints = append(footprints, f)
		}
	}
	return footprints, nil
}

func (u Uninstaller) survey(ctx context.Context, f *Footprint) error {
	repo, err := u.s.Repo(ctx, f.projectID)
	if err != nil {
		return err
	}
	refs, err := repo.Refs(ctx, workspace.OwnRefs)
	if err != nil {
		return err
	}
	f.Refs = len(refs)
	for _, ref := range refs {
		if name, ok := strings.CutPrefix(ref.Name, workspace.KeptRefs); ok {
			f.Kept = append(f.Kept, keptBranches+name)
		}
	}
	trees, err := repo.Worktrees(ctx)
	for _, tree := range trees {
		if !u.s.Manages(tree.WorkTree) {
			continue
		}
		f.Worktrees = append(f.Worktrees, tree.WorkTree)
		if reason := u.s.Unsaved(ctx, f.projectID, tree); reason != "" {
			f.Unsaved = append(f.Unsaved, tree.WorkTree+" "+reason)
		}
	}
	return err
}

// Remove removes a footprint. Branches stay, and work that has appeared since the survey becomes one.
func (u Uninstaller) Remove(ctx context.Context, f Footprint) error {
	for _, path := range f.Worktrees {
		if c, missing := u.s.CheckoutAt(ctx, f.projectID, path); missing == nil {
			if err := c.Fetch(ctx); err != nil { // a forced removal would go on without it
				return fmt.Errorf("%s may have work that has not come home: %w", path, err)
			}
		}
		if _, err := u.s.RemoveWorktree(ctx, f.projectID, path, true); err != nil {
			return err
		}
	}
	repo, err := u.s.Repo(ctx, f.projectID)
	if err != nil {
		return err
	}
	kept, err := repo.Refs(ctx, workspace.KeptRefs)
	if err != nil {
		return err
	}
	for _, ref := range kept {
		branch := keptBranches + strings.TrimPrefix(ref.Name, workspace.KeptRefs)
		if repo.FullName(ctx, git.Heads+branch) != "" {
			continue // an uninstall that was cut short made it
		}
		if err := repo.CreateBranch(ctx, branch, ref.Commit); err != nil {
			return err
		}
	}
	return repo.DeleteRefs(ctx, workspace.OwnRefs)
}

// Sweep removes what is left on other machines.
func (u Uninstaller) Sweep(ctx context.Context) error {
	if err := u.s.Places.Sweep(ctx); err != nil {
		return fmt.Errorf("%w; try again once it can be reached, or take it out of config.toml", err)
	}
	return nil
}

// Unaccounted lists the folders under dir that hold files but are no worktree of the
// footprints: those of a repository that is gone, and those that were moved aside.
func Unaccounted(dir string, footprints []Footprint) (folders []string, err error) {
	dir = fspath.Real(dir)
	err = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		known := func(f Footprint) bool { return slices.Contains(f.Worktrees, path) }
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return nil
		case err != nil:
			return err
		case path == filepath.Join(dir, ".cache"), slices.ContainsFunc(footprints, known):
			return fs.SkipDir
		case !entry.IsDir():
			folders = append(folders, filepath.Dir(path))
			return fs.SkipDir
		}
		return nil
	})
	return folders, err
}
