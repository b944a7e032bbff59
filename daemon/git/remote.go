package git

import (
	"context"
	"os"
	"path/filepath"
	"strings"
)

// RemoteURL returns the address of a remote, as the user wrote it.
func (r *Repo) RemoteURL(ctx context.Context, remote string) string {
	return r.Config(ctx, "remote."+remote+".url")
}

// Push sends a branch to the remote under its own name, and makes it follow that.
// With force it replaces only commits that the branch once had.
func (r *Repo) Push(ctx context.Context, remote, branch string, force bool) error {
	args := []string{"push", "--quiet", "--set-upstream"}
	if force {
		args = append(args, "--force-with-lease", "--force-if-includes")
	}
	return r.do(ctx, append(args, "--", remote, Heads+branch+":"+Heads+branch)...)
}

// HasSubmodules reports whether the checkout declares submodules.
func (r *Repo) HasSubmodules() bool { return exists(filepath.Join(r.WorkTree, ".gitmodules")) }

// SubmoduleWork lists the submodules that hold changes, or commits that no remote of theirs has.
// It runs git inside them, as they configure it.
func (r *Repo) SubmoduleWork(ctx context.Context) ([]string, error) {
	if _, err := os.Stat(filepath.Join(r.GitDir, "modules")); err != nil {
		return nil, nil // no submodule was ever checked out
	}
	const script = `test -z "$(git status --porcelain)$(git rev-list -1 HEAD --branches --not --remotes --tags)" || printf '%s\n' "$displaypath"`
	out, err := r.run(ctx, "submodule", "--quiet", "foreach", "--recursive", script)
	return strings.FieldsFunc(out, func(c rune) bool { return c == '\n' }), err
}
