package git

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// savedIndex is an index file with its time, by which git knows the entries that it must not believe.
type savedIndex struct {
	content []byte
	info    fs.FileInfo
}

func (r *Repo) indexPath() string { return filepath.Join(r.GitDir, "index") }

func readIndex(path string) (saved savedIndex, err error) {
	file, err := os.Open(path)
	if err != nil {
		return saved, err
	}
	defer file.Close()
	if saved.info, err = file.Stat(); err == nil {
		saved.content, err = io.ReadAll(file)
	}
	return saved, err
}

// write replaces the index at path, under git's own lock.
func (s savedIndex) write(path string) error {
	lock, err := os.OpenFile(path+".lock", os.O_WRONLY|os.O_CREATE|os.O_EXCL, s.info.Mode().Perm())
	if err != nil {
		return err
	}
	_, err = lock.Write(s.content)
	if err = errors.Join(err, lock.Close(), os.Chtimes(lock.Name(), s.info.ModTime(), s.info.ModTime())); err != nil {
		return errors.Join(err, os.Remove(lock.Name()))
	}
	return os.Rename(lock.Name(), path)
}

func (r *Repo) updateIndex(ctx context.Context, add, remove []string) error {
	if len(remove) > 0 {
		if _, err := r.feed(ctx, pathList(remove), "update-index", "--force-remove", "-z", "--stdin"); err != nil {
			return err
		}
	}
	if len(add) == 0 {
		return nil
	}
	// With --remove, a file that an agent deletes meanwhile is no error.
	_, err := r.feed(ctx, pathList(add), "update-index", "--add", "--remove", "--replace", "-z", "--stdin")
	return err
}
