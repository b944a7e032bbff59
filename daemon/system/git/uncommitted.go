package git

import (
	"context"
	"slices"

	"agentd/daemon/system/git/scan"
)

// Uncommitted lists the paths that a commit of everything would add, and all that hold work which is not committed, submodules included.
func (r *Repo) Uncommitted(ctx context.Context) (added, all []string, err error) {
	changed, err := r.changedPaths(ctx)
	if err != nil {
		return nil, nil, err
	}
	left, err := r.leftInSubmodules(ctx)
	if err != nil {
		return nil, nil, err
	}
	for _, submodule := range left {
		changed = append(changed, submodule.path)
	}
	staged, err := r.List(ctx, "diff-index", "-z", "--cached", "--name-only", "--no-renames", "HEAD", "--")
	all = slices.Compact(slices.Sorted(slices.Values(append(changed, staged...))))
	if err != nil || len(all) == 0 {
		return nil, nil, err
	}
	committed, err := r.List(ctx, "ls-tree", "-z", "-r", "--name-only", "HEAD")
	known, absent := scan.SetOf(committed), scan.SetOf(scan.Inspect(r.WorkTree, all).Absent)
	return slices.DeleteFunc(slices.Clone(all), func(path string) bool { return known[path] || absent[path] }), all, err
}
