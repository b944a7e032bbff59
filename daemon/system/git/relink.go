package git

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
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
		link, _ := os.ReadFile(filepath.Join(top, ".git")) // one that is not checked out has none
		gitDir, linked := strings.CutPrefix(chomp(string(link)), "gitdir: ")
		if !filepath.IsAbs(gitDir) {
			gitDir = filepath.Join(top, gitDir)
		}
		if gitDir = moved(filepath.Clean(gitDir)); !linked || !strings.HasPrefix(gitDir, filepath.Join(folders.GitDir, "modules")+"/") {
			continue
		}
		if err := r.do(ctx, "config", "--file", filepath.Join(gitDir, "config"), "core.worktree", top); err != nil {
			return err
		}
		if err := writeGitFile(top, gitDir); err != nil {
			return err
		}
		if err := r.relinkSubmodules(ctx, Folders{top, gitDir, gitDir}, moved); err != nil {
			return err
		}
	}
	return nil
}

func writeGitFile(top, gitDir string) error {
	file, err := os.CreateTemp(top, ".git-")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = file.WriteString("gitdir: " + gitDir + "\n")
	if err = errors.Join(err, file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), filepath.Join(top, ".git"))
}
