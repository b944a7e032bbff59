package git

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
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
	if !r.trusted || !exists(filepath.Join(r.CommonDir, keys)) {
		return nil
	}
	err := os.Symlink(filepath.Join("..", "..", keys), filepath.Join(r.GitDir, keys))
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	return err
}
