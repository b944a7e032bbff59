package git

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"agentd/daemon/system/git/scan"
	"agentd/xslices"
)

// HasSubmodules reports whether the checkout declares submodules.
func (r *Repo) HasSubmodules() bool { return scan.Exists(filepath.Join(r.WorkTree, ".gitmodules")) }

// InitSubmodules checks out the submodules that are not checked out yet, and leaves the others as they are.
func (r *Repo) InitSubmodules(ctx context.Context) error {
	all, err := r.submodules(ctx)
	if err != nil {
		return err
	}
	missing := xslices.Filter(all, func(path string) bool { return !scan.Exists(filepath.Join(r.WorkTree, path, ".git")) })
	paths := xslices.Map(missing, func(path string) string { return ":(literal)" + path })
	if len(paths) == 0 {
		return nil
	}
	args := append([]string{"submodule", "--quiet", "update", "--init", "--recursive", "--checkout", "--"}, paths...)
	if r.Placed() { // its .gitmodules could name any repository that the user can read
		_, err := r.inPlace(ctx, "submodule", "git "+shellescape.QuoteCommand(args))
		return err
	}
	if r.trusted {
		r = r.WithConfig("protocol.file.allow", "always") // git keeps strangers' submodules from naming a local folder
	}
	return r.do(ctx, args...)
}

// submodules lists the paths where the index has another repository's commit, declared or not.
func (r *Repo) submodules(ctx context.Context) (paths []string, err error) {
	entries, err := r.List(ctx, "ls-files", "-z", "--stage", "-t")
	for _, entry := range entries {
		// H marks an entry that no sparse checkout leaves out.
		if _, path, _ := strings.Cut(entry, "\t"); strings.HasPrefix(entry, "H "+SubmoduleMode) {
			paths = append(paths, path)
		}
	}
	return paths, err
}

// holdsRepository reports whether a submodule has its history in its own folder, as after `git init` and `git add`.
func (r *Repo) holdsRepository(path string) bool {
	info, err := os.Lstat(filepath.Join(r.WorkTree, path, ".git"))
	return err == nil && info.IsDir()
}

// SubmodulesHoldWork reports whether a submodule may have changes, or commits that no remote of its own has.
// Finding out runs git inside them, as they configure it, so an untrusted repository's always may.
func (r *Repo) SubmodulesHoldWork(ctx context.Context) bool {
	if paths, err := r.submodules(ctx); err != nil || slices.ContainsFunc(paths, r.holdsRepository) {
		return true
	}
	if left, err := r.leftInSubmodules(ctx); err != nil || len(left) > 0 {
		return true
	}
	if !scan.Exists(filepath.Join(r.GitDir, "modules")) && !r.HasSubmodules() {
		return false
	}
	if !r.trusted {
		return scan.Exists(filepath.Join(r.GitDir, "modules"))
	}
	const script = `git status --porcelain; git stash list; git rev-list -1 HEAD --branches --not --remotes --tags`
	args := []string{"submodule", "--quiet", "foreach", "--recursive", script}
	if r.Placed() {
		out, err := r.inPlace(ctx, "submodule", "git "+shellescape.QuoteCommand(args))
		return err != nil || out != ""
	}
	out, err := r.Run(ctx, args...)
	return err != nil || out != ""
}
