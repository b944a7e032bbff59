package git

import (
	"context"
	"slices"
	"strings"
)

// IgnoredFilesMatching lists the ignored files that a file of patterns, in the form of .gitignore, also names.
func (r *Repo) IgnoredFilesMatching(ctx context.Context, patterns string) ([]string, error) {
	paths, err := r.list(ctx, "ls-files", "-z", "--others", "--ignored", "--exclude-from="+patterns)
	paths = slices.DeleteFunc(paths, isRepository)
	if err != nil || len(paths) == 0 {
		return nil, err
	}
	ignored, err := r.Ignored(ctx, paths)
	return slices.DeleteFunc(paths, func(path string) bool { return !ignored[path] }), err
}

// IgnoredHooks lists the ignored files of a hooks folder inside the checkout, which a new worktree lacks.
func (r *Repo) IgnoredHooks(ctx context.Context) ([]string, error) {
	folder := r.hooksInCheckout()
	if folder == "" || folder == "." || r.WorkTree == "" {
		return nil, nil
	}
	paths, err := r.list(ctx, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--", ":(literal)"+folder)
	return slices.DeleteFunc(paths, isRepository), err
}

// isRepository takes a path as ls-files prints it.
func isRepository(path string) bool { return strings.HasSuffix(path, "/") }
