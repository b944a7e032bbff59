package git

import (
	"cmp"
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"agentd/daemon/wire"
)

// What one snapshot or checkpoint copies into the repository that git would not have put there itself.
const (
	bulkBytes = 256 << 20
	bulkFiles = 20000
)

// weight is a share of that budget, of which the whole is 1.
func (f sizedFile) weight() float64 { return max(float64(f.size)/bulkBytes, 1.0/bulkFiles) }

func weigh(files []sizedFile) (total float64) {
	for _, file := range files {
		total += file.weight()
	}
	return total
}

// omitFloods leaves out the heaviest untracked folders, such as a data set that nobody ignored, until the rest fits.
func (r *Repo) omitFloods(ctx context.Context, found *findings) error {
	if weigh(found.files) <= 1 {
		return nil
	}
	untracked, err := r.list(ctx, "ls-files", "-z", "--others", "--exclude-standard", "--directory")
	if err != nil {
		return err
	}
	weights, total := map[string]float64{}, 0.0
	for _, top := range untracked {
		weights[strings.TrimSuffix(top, "/")] = 0
	}
	for _, file := range found.files {
		for top := file.path; top != "."; top = filepath.Dir(top) {
			if _, ok := weights[top]; ok {
				weights[top], total = weights[top]+file.weight(), total+file.weight()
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
	found.omit(floods)
	return nil
}

// omitBulkyLFS leaves out all the files that Git LFS manages, if together they do not fit.
func (r *Repo) omitBulkyLFS(ctx context.Context, found *findings) error {
	if weigh(found.files) <= 1 {
		return nil
	}
	out, err := r.feed(ctx, pathList(found.paths()), "check-attr", "-z", "--stdin", "filter")
	if err != nil {
		return err
	}
	managed := map[string]bool{}
	for answer := range slices.Chunk(fields(out), 3) {
		if answer[2] == "lfs" {
			managed[answer[0]] = true
		}
	}
	if weigh(slices.DeleteFunc(slices.Clone(found.files), func(f sizedFile) bool { return !managed[f.path] })) > 1 {
		found.omit(managed)
	}
	return nil
}

// omit leaves out files and whole folders for their size.
func (f *findings) omit(paths map[string]bool) {
	f.files = slices.DeleteFunc(f.files, func(file sizedFile) bool { return within(paths, file.path) })
	for _, path := range slices.Sorted(maps.Keys(paths)) {
		f.omitted = append(f.omitted, wire.Omission{Path: path, Reason: TooLarge})
	}
}
