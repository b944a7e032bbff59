package git

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"agentd/daemon/system/git/scan"
)

// Fill writes the files of a worktree that was added without them. It can be done twice.
func (r *Repo) Fill(ctx context.Context) error {
	if err := r.CanWrite(ctx, "HEAD"); err != nil {
		return err
	}
	if err := r.ShareKeys(); err != nil {
		return err
	}
	return r.do(ctx, "reset", "--quiet", "--hard")
}

// ShareKeys lets git-crypt find the repository's keys, for which it looks in each worktree's own
// git folder. With a link, locking the repository takes them from its worktrees too.
func (r *Repo) ShareKeys() error {
	const keys = "git-crypt"
	if !r.trusted || !scan.Exists(filepath.Join(r.CommonDir, keys)) {
		return nil
	}
	err := os.Symlink(filepath.Join("..", "..", keys), filepath.Join(r.GitDir, keys))
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	return err
}

// Overwrite gives a worktree that holds nobody's work exactly the files of a commit, on no branch. Its ignored files stay.
func (r *Repo) Overwrite(ctx context.Context, commit string) error {
	if err := r.CanWrite(ctx, commit); err != nil {
		return err
	}
	if err := r.do(ctx, "checkout", "--quiet", "--force", "--detach", commit, "--"); err != nil {
		return err
	}
	return r.do(ctx, "clean", "--quiet", "--force", "--force", "-d")
}

// IgnoredTops lists the ignored files, and in place of those in an ignored folder that folder.
func (r *Repo) IgnoredTops(ctx context.Context) ([]string, error) {
	return r.List(ctx, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
}
