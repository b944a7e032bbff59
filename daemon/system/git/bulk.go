package git

import (
	"cmp"
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"agentd/daemon/system/git/scan"
)

// omitFloods leaves out the heaviest untracked folders, such as a data set that nobody ignored, until the rest fits.
func (r *Repo) omitFloods(ctx context.Context, found *scan.Findings) error {
	if scan.Weigh(found.Files) <= 1 {
		return nil
	}
	untracked, err := r.List(ctx, "ls-files", "-z", "--others", "--exclude-standard", "--directory")
	if err != nil {
		return err
	}
	weights, total := map[string]float64{}, 0.0
	for _, top := range untracked {
		weights[strings.TrimSuffix(top, "/")] = 0
	}
	for _, file := range found.Files {
		for top := file.Path; top != "."; top = filepath.Dir(top) {
			if _, ok := weights[top]; ok {
				weights[top], total = weights[top]+file.Weight(), total+file.Weight()
				break
			}
		}
	}
	heaviestFirst := func(a, b string) int { return cmp.Or(cmp.Compare(weights[b], weights[a]), strings.Compare(a, b)) }
	floods := map[string]bool{}
	for _, top := range slices.SortedFunc(maps.Keys(weights), heaviestFirst) {
		if total <= 1 {
			break
		}
		floods[top], total = true, total-weights[top]
	}
	found.Omit(floods)
	return nil
}

// omitBulkyLFS leaves out all the files that Git LFS manages, if together they do not fit.
func (r *Repo) omitBulkyLFS(ctx context.Context, found *scan.Findings) error {
	if scan.Weigh(found.Files) <= 1 {
		return nil
	}
	_, paths, err := r.pathsUsing(ctx, "", found.Paths(), "filter", []string{"lfs"})
	if err != nil {
		return err
	}
	managed := scan.SetOf(paths)
	if scan.Weigh(slices.DeleteFunc(slices.Clone(found.Files), func(f scan.File) bool { return !managed[f.Path] })) > 1 {
		found.Omit(managed)
	}
	return nil
}
