package copies

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"agentd/daemon/system/git"
	"agentd/daemon/wire/problem"
	"agentd/lazy"
	"agentd/xslices"
)

// includeFile names, in the form of .gitignore, the ignored files that each worktree gets a copy of.
const includeFile = ".worktreeinclude"

// maxIncludeFile is in bytes.
const maxIncludeFile = 1 << 20

// includePatterns returns the path of the main checkout's includeFile, or "".
func includePatterns(main string) (string, error) {
	path := filepath.Join(main, includeFile)
	info, err := os.Stat(path)
	switch {
	case err != nil || !info.Mode().IsRegular() || main == "":
		return "", nil
	case info.Size() > maxIncludeFile:
		return "", problem.InvalidConfig.New("%s is over 1 MiB; name folders rather than each file", path)
	}
	return path, nil
}

// Inherited lists the main checkout's ignored files that a worktree needs without a copy
// pattern: those that includeFile names, and the hooks that a tool such as husky has made.
func Inherited(ctx context.Context, main *git.Repo) ([]string, error) {
	patterns, err := includePatterns(main.WorkTree)
	if err != nil {
		return nil, err
	}
	hooks, err := main.IgnoredHooks(ctx)
	if err != nil || patterns == "" {
		return hooks, err
	}
	included, err := main.IgnoredFilesMatching(ctx, patterns)
	return append(hooks, included...), err
}

var globCharacter = lazy.Regexp(`[*?\[\]{}\\]`)

// Included lists the worktree's own files that includeFile names, each as a copy pattern.
func Included(ctx context.Context, worktree *git.Repo, main string) ([]string, error) {
	patterns, _ := includePatterns(main) // one that is too long has copied nothing
	if patterns == "" {
		return nil, nil
	}
	names, err := worktree.IgnoredFilesMatching(ctx, patterns)
	return xslices.Map(names, func(name string) string { return globCharacter().ReplaceAllString(name, `\$0`) }), err
}

// Named copies what Inherited has listed.
func Named(ctx context.Context, from, to string, names []string, log io.Writer) error {
	if len(names) == 0 {
		return nil
	}
	target, err := os.OpenRoot(to)
	if err != nil {
		return err
	}
	defer target.Close()
	for _, name := range names {
		if err := copyTree(ctx, os.DirFS(from), target, name); err != nil {
			return fmt.Errorf("copy %s: %w", name, err)
		}
	}
	_, _ = fmt.Fprintf(log, "Copied git's hooks and what %s names (%d found)\n", includeFile, len(names))
	return nil
}
