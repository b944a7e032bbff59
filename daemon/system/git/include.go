package git

import (
	"context"
	"slices"
	"strings"

	"agentd/daemon/system/git/scan"
	"agentd/xslices"
)

// IgnoredFilesMatching lists the ignored files that a file of patterns, in the form of .gitignore, also names.
func (r *Repo) IgnoredFilesMatching(ctx context.Context, patterns string) ([]string, error) {
	paths, err := r.List(ctx, "ls-files", "-z", "--others", "--ignored", "--exclude-from="+patterns)
	paths = slices.DeleteFunc(paths, isRepository)
	if err != nil || len(paths) == 0 {
		return nil, err
	}
	ignored, err := r.Ignored(ctx, paths)
	return slices.DeleteFunc(paths, func(path string) bool { return !ignored[path] }), err
}

// IgnoredHooks lists the ignored files of a hooks folder inside the checkout, which a new worktree lacks.
func (r *Repo) IgnoredHooks(ctx context.Context) ([]string, error) {
	folder := r.HooksInCheckout()
	if folder == "" || folder == "." || r.WorkTree == "" {
		return nil, nil
	}
	paths, err := r.List(ctx, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--", ":(literal)"+folder)
	return slices.DeleteFunc(paths, isRepository), err
}

// isRepository takes a path as ls-files prints it.
func isRepository(path string) bool { return strings.HasSuffix(path, "/") }

// Ignored returns those of the paths that git ignores.
func (r *Repo) Ignored(ctx context.Context, paths []string) (map[string]bool, error) {
	if len(paths) == 0 {
		return nil, nil
	}
	// The prefix keeps a name that starts with a colon from being read as a pattern.
	local := xslices.Map(paths, func(path string) string { return "./" + path })
	out, err := r.Feed(ctx, PathList(local), "check-ignore", "-z", "--stdin")
	if err != nil && !Exited(err, 1) {
		return nil, err
	}
	return scan.SetOf(xslices.Map(Fields(out), func(path string) string { return strings.TrimPrefix(path, "./") })), nil
}
