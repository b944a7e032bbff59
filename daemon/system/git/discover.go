package git

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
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
	// Git repeats an option that it does not know, which parts the answers: a path may hold a line break.
	mark := "--" + rand.Text()
	out, err := command{dir: dir, args: []string{
		"rev-parse", "--path-format=absolute", "--git-dir", mark, "--git-common-dir", mark, "--is-inside-work-tree", mark, "--show-toplevel",
	}}.run(ctx)
	switch answers := strings.Split(out, "\n"+mark+"\n"); {
	case len(answers) != 4:
		return Folders{}, cmp.Or(err, fmt.Errorf("git rev-parse: cannot understand %q", out))
	case answers[2] != "true": // so the last question may have failed
		return Folders{GitDir: answers[0], CommonDir: answers[1]}, nil
	default:
		return Folders{GitDir: answers[0], CommonDir: answers[1], WorkTree: chomp(answers[3])}, err
	}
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
