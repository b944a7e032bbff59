package git

import (
	"context"
	"os"
	"path/filepath"

	"agentd/daemon/system/fspath"

	"strings"

	"github.com/google/renameio/v2"
)

// Relink ties the worktrees, and their submodules, to a repository that has moved. It takes
// a function that gives the present place of an old path. It can be done twice.
func (r *Repo) Relink(ctx context.Context, moved func(string) string) error {
	for recorded, gitDir := range LinkedGitDirs(r.CommonDir) {
		top := moved(recorded)
		if info, err := os.Lstat(filepath.Join(top, ".git")); err != nil || info.IsDir() {
			continue // it is gone, or is no worktree any more
		}
		if err := r.do(ctx, "worktree", "repair", "--", top); err != nil {
			return err
		}
		if top != recorded {
			continue // it moved with the repository, and a submodule's links are relative
		}
		if err := r.relinkSubmodules(ctx, Folders{top, gitDir, r.CommonDir}, moved); err != nil {
			return err
		}
	}
	return nil
}

// relinkSubmodules does for a checkout's submodules what git worktree repair leaves undone.
func (r *Repo) relinkSubmodules(ctx context.Context, folders Folders, moved func(string) string) error {
	parent, err := Open(ctx, folders, false, r.base)
	if err != nil || parent.Placed() { // whose submodules are its place's
		return err
	}
	paths, err := parent.submodules(ctx)
	if err != nil {
		return err
	}
	for _, path := range paths {
		top := filepath.Join(folders.WorkTree, path)
		dotGit := filepath.Join(top, ".git")
		link, _ := os.ReadFile(dotGit) // one that is not checked out has none
		gitDir, linked := strings.CutPrefix(chomp(string(link)), "gitdir: ")
		if gitDir = moved(filepath.Clean(fspath.From(top, gitDir))); !linked || !strings.HasPrefix(gitDir, filepath.Join(folders.GitDir, "modules")+"/") {
			continue
		}
		if err := r.do(ctx, "config", "--file", filepath.Join(gitDir, "config"), "core.worktree", top); err != nil {
			return err
		}
		if err := renameio.WriteFile(dotGit, []byte("gitdir: "+gitDir+"\n"), 0o600, renameio.WithTempDir(top)); err != nil {
			return err
		}
		if err := r.relinkSubmodules(ctx, Folders{top, gitDir, gitDir}, moved); err != nil {
			return err
		}
	}
	return nil
}
