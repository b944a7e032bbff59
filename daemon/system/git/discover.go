package git

import (
	"context"
	"path/filepath"
	"strings"

	"agentd/daemon/system/fspath"
)

// Discover finds the checkout that holds dir. Inside a git folder, or a bare repository,
// WorkTree is empty. If dir is in no repository, the error is an *Error.
func Discover(ctx context.Context, dir string) (Folders, error) {
	if found, placed := PlacedAround(dir); placed {
		return found, nil
	}
	ask := func(question string) (string, error) {
		out, err := command{dir: dir, args: []string{"rev-parse", "--path-format=absolute", question}}.run(ctx)
		return chomp(out), err
	}
	var found Folders
	inside, err := ask("--is-inside-work-tree")
	if err != nil {
		return found, err
	}
	if found.GitDir, err = ask("--git-dir"); err != nil {
		return found, err
	}
	if found.CommonDir, err = ask("--git-common-dir"); err != nil {
		return found, err
	}
	if inside == "true" {
		found.WorkTree, err = ask("--show-toplevel")
	}
	return found, err
}

// MainWorkTree returns the top of the repository's main checkout, or "" if it is bare.
func (r *Repo) MainWorkTree(ctx context.Context) (string, error) {
	if r.GitDir == r.CommonDir && r.WorkTree != "" {
		return r.WorkTree, nil
	}
	// A submodule's git folder is not inside its checkout, and says where that is.
	shared := r.shared()
	if path := shared.Config(ctx, "core.worktree"); path != "" {
		return filepath.EvalSymlinks(fspath.From(r.CommonDir, path))
	}
	if shared.Config(ctx, "core.bare") == "true" || filepath.Base(r.CommonDir) != ".git" {
		return "", nil
	}
	return filepath.Dir(r.CommonDir), nil
}

// MainBranch returns the branch that the main checkout is on, or "".
func (r *Repo) MainBranch(ctx context.Context) string {
	branch, _ := r.shared().Branch(ctx)
	return branch
}

// shared is the repository without any checkout, for reading.
func (r *Repo) shared() *Repo {
	return &Repo{Folders: Folders{GitDir: r.CommonDir, CommonDir: r.CommonDir}, base: r.base}
}

// ValidBranch reports whether git takes name for a branch, and as nothing else.
func ValidBranch(ctx context.Context, name string) bool {
	if name == "HEAD" || name == "@" || strings.HasPrefix(name, "-") || strings.HasPrefix(name, "refs/") {
		return false
	}
	_, err := command{dir: "/", args: []string{"check-ref-format", Heads + name}}.run(ctx)
	return err == nil
}
