package workspace

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"

	"agentd/daemon/wire/problem"
)

// includeFile names, in the form of .gitignore, the ignored files that each worktree gets a copy of.
const includeFile = ".worktreeinclude"

// includePatterns returns the path of the project's includeFile, or "".
func (p Project) includePatterns() (string, error) {
	path := filepath.Join(p.Path, includeFile)
	info, err := os.Stat(path)
	switch {
	case err != nil || !info.Mode().IsRegular() || p.bare():
		return "", nil
	case info.Size() > maxCommandsFile:
		return "", problem.InvalidConfig.New("%s is over 1 MiB; name folders rather than each file", path)
	}
	return path, nil
}

// inherited lists the main checkout's ignored files that a worktree needs without a copy
// pattern: those that includeFile names, and the hooks that a tool such as husky has made.
func (c Checkout) inherited(ctx context.Context) ([]string, error) {
	if c.Main {
		return nil, nil
	}
	patterns, err := c.Project.includePatterns()
	if err != nil {
		return nil, err
	}
	main, err := c.Project.open(ctx)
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

var globCharacter = regexp.MustCompile(`[*?\[\]{}\\]`)

// includedAsGlobs lists the worktree's own files that includeFile names, each as a copy pattern.
func (c Checkout) includedAsGlobs(ctx context.Context) ([]string, error) {
	patterns, _ := c.Project.includePatterns() // one that is too long has copied nothing
	if patterns == "" {
		return nil, nil
	}
	names, err := c.repo.IgnoredFilesMatching(ctx, patterns)
	for i, name := range names {
		names[i] = globCharacter.ReplaceAllString(name, `\$0`)
	}
	return names, err
}

func (c Checkout) copyInherited(ctx context.Context, log io.Writer) error {
	if !c.Project.Trusted {
		return nil
	}
	names, err := c.inherited(ctx)
	if err != nil || len(names) == 0 {
		return err
	}
	target, err := os.OpenRoot(c.Path)
	if err != nil {
		return err
	}
	defer target.Close()
	for _, name := range names {
		if err := copyTree(ctx, os.DirFS(c.Project.Path), target, name); err != nil {
			return fmt.Errorf("copy %s: %w", name, err)
		}
	}
	_, _ = fmt.Fprintf(log, "Copied git's hooks and what %s names (%d found)\n", includeFile, len(names))
	return nil
}
