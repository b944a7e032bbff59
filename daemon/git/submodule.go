package git

import (
	"context"
	"path/filepath"
	"strings"
)

// HasSubmodules reports whether the checkout declares submodules.
func (r *Repo) HasSubmodules() bool { return exists(filepath.Join(r.WorkTree, ".gitmodules")) }

// InitSubmodules checks out the submodules that are not checked out yet, and leaves the others as they are.
func (r *Repo) InitSubmodules(ctx context.Context) error {
	entries, err := r.list(ctx, "ls-files", "-z", "--stage", "-t")
	if err != nil {
		return err
	}
	var paths []string
	for _, entry := range entries {
		// H marks an entry that no sparse checkout leaves out.
		if _, path, _ := strings.Cut(entry, "\t"); strings.HasPrefix(entry, "H "+submoduleMode) && !exists(filepath.Join(r.WorkTree, path, ".git")) {
			paths = append(paths, ":(literal)"+path)
		}
	}
	if len(paths) == 0 {
		return nil
	}
	if r.trusted {
		r = r.withConfig("protocol.file.allow", "always") // git keeps strangers' submodules from naming a local folder
	}
	return r.do(ctx, append([]string{"submodule", "--quiet", "update", "--init", "--recursive", "--checkout", "--"}, paths...)...)
}

// SubmodulesHoldWork reports whether a submodule may have changes, or commits that no remote of its own has.
// Finding out runs git inside them, as they configure it, so an untrusted repository's always may.
func (r *Repo) SubmodulesHoldWork(ctx context.Context) bool {
	if !exists(filepath.Join(r.GitDir, "modules")) && !r.HasSubmodules() {
		return false
	}
	if !r.trusted {
		return exists(filepath.Join(r.GitDir, "modules"))
	}
	const script = `git status --porcelain; git stash list; git rev-list -1 HEAD --branches --not --remotes --tags`
	out, err := r.run(ctx, "submodule", "--quiet", "foreach", "--recursive", script)
	return err != nil || out != ""
}
