package git

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agentd/daemon/system/fspath"
	"agentd/daemon/system/git/scan"
)

// Worktree is a checkout as the repository lists it.
type Worktree struct {
	Folders
	Branch  string // "" if HEAD is detached
	Head    string
	Locked  bool
	Missing bool // its folder is gone
}

// Worktrees lists the linked worktrees: every checkout but the main one.
func (r *Repo) Worktrees(ctx context.Context) ([]Worktree, error) {
	lines, err := r.List(ctx, "worktree", "list", "--porcelain", "-z")
	if err != nil {
		return nil, err
	}
	gitDirs := LinkedGitDirs(r.CommonDir)
	var all []Worktree
	var w Worktree
	for _, line := range lines {
		switch key, value, _ := strings.Cut(line, " "); key {
		case "worktree":
			w = Worktree{Folders: Folders{WorkTree: value, GitDir: gitDirs[value], CommonDir: r.CommonDir}}
			_, err := os.Stat(value)
			w.Missing = errors.Is(err, fs.ErrNotExist)
		case "HEAD":
			w.Head = value
		case "branch":
			w.Branch = strings.TrimPrefix(value, Heads)
		case "detached":
			w.Branch = rebasing(w.GitDir)
		case "locked":
			w.Locked = true
		case "":
			if w.GitDir != "" {
				all = append(all, w)
			}
		}
	}
	return all, nil
}

// WorkTreeOf returns the folder in which a branch is checked out, or "". Call it in the main checkout.
func (r *Repo) WorkTreeOf(ctx context.Context, branch string) (string, error) {
	if r.WorkTree != "" {
		if own, err := r.Branch(ctx); err != nil || own == branch {
			return r.WorkTree, err
		}
	}
	trees, err := r.Worktrees(ctx)
	if i := slices.IndexFunc(trees, func(t Worktree) bool { return t.Branch == branch && !t.Missing }); i >= 0 {
		return trees[i].WorkTree, nil
	}
	return "", err
}

// LinkedGitDirs maps each linked worktree to its git folder, by the repository's record
// rather than the worktree's own .git file.
func LinkedGitDirs(commonDir string) map[string]string {
	dirs := map[string]string{}
	entries, _ := os.ReadDir(filepath.Join(commonDir, "worktrees")) // absent until there is one
	for _, entry := range entries {
		gitDir := filepath.Join(commonDir, "worktrees", entry.Name())
		if record, err := os.ReadFile(filepath.Join(gitDir, "gitdir")); err == nil {
			dirs[filepath.Dir(fspath.From(gitDir, chomp(string(record))))] = gitDir
		}
	}
	return dirs
}

// CheckedOut reports whether git got as far as writing a checkout's files. It writes the index last.
func (f Folders) CheckedOut() bool {
	return f.GitDir != "" && scan.Exists(filepath.Join(f.GitDir, "index"))
}

// AddWorktree checks a branch out at path. A sparse checkout's patterns carry over from r.
// With an exposure it is placed, and its post-checkout hook is left to the caller.
func (r *Repo) AddWorktree(ctx context.Context, path, branch string, exposure Exposure) error {
	// In two steps, because a conditional include can name programs that only the new worktree sees.
	if err := r.do(ctx, "worktree", "add", "--quiet", "--no-checkout", "--", path, branch); err != nil {
		return err
	}
	folders := Folders{WorkTree: path, GitDir: LinkedGitDirs(r.CommonDir)[path], CommonDir: r.CommonDir}
	if err := folders.MarkPlaced(exposure); err != nil {
		return err
	}
	added, err := Open(ctx, folders, r.trusted, r.base)
	if err == nil {
		err = added.Fill(ctx)
	}
	if err != nil {
		return err
	}
	added.hooks = r.hooks
	return added.AnnounceCheckout(ctx)
}

// ForgetWorktree drops the repository's record of a worktree whose folder is gone, if it has one.
func (r *Repo) ForgetWorktree(ctx context.Context, path string) error {
	if LinkedGitDirs(r.CommonDir)[path] == "" {
		return nil
	}
	// Twice, because git locks a worktree while it makes it.
	return r.do(ctx, "worktree", "remove", "--force", "--force", "--", path)
}

// Checkouts lists the main checkout, if there is one, and then the worktrees. The repository must be open in the main one.
func (r *Repo) Checkouts(ctx context.Context) ([]Worktree, error) {
	trees, err := r.Worktrees(ctx)
	if err != nil || r.WorkTree == "" {
		return trees, err
	}
	branch, err := r.Branch(ctx)
	return append([]Worktree{{Folders: r.Folders, Branch: branch}}, trees...), err
}
