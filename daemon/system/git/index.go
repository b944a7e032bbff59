package git

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"agentd/daemon/system/crash"
)

// Entry is what a tree or an index holds at a path. The zero entry is nothing.
type Entry struct{ Mode, ID string }

// Exists reports whether there is anything.
func (e Entry) Exists() bool { return e.Mode != "" }

func entryOf(mode, id string) Entry {
	if mode == "000000" {
		return Entry{}
	}
	return Entry{mode, id}
}

func (r *Repo) indexPath() string { return filepath.Join(r.GitDir, "index") }

// copyIndex replaces an index under git's own lock. It keeps the file's time, by which git knows the entries that it must not believe.
func copyIndex(from, to string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	info, err := source.Stat()
	if err != nil {
		return err
	}
	lock, err := os.OpenFile(to+".lock", os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(lock, source)
	if err = errors.Join(err, lock.Close(), os.Chtimes(lock.Name(), info.ModTime(), info.ModTime())); err != nil {
		return errors.Join(err, os.Remove(lock.Name()))
	}
	return os.Rename(lock.Name(), to)
}

// scratch is a checkout with an index of its own, so that the user's is not touched.
type scratch struct {
	*Repo
	index string
}

func (r *Repo) emptyIndex() (scratch, error) {
	dir, err := os.MkdirTemp("", "agentd-index-")
	index := filepath.Join(dir, "index")
	return scratch{r.withEnv("GIT_INDEX_FILE="+index).WithConfig("core.splitIndex", "false"), index}, err
}

func (r *Repo) copyOfIndex() (scratch, error) {
	s, err := r.emptyIndex()
	if err != nil {
		return s, err
	}
	if err := copyIndex(r.indexPath(), s.index); err != nil && !errors.Is(err, fs.ErrNotExist) {
		s.close()
		return s, err
	}
	return s, nil
}

func (s scratch) close() { _ = os.RemoveAll(filepath.Dir(s.index)) }

func (r *Repo) updateIndex(ctx context.Context, add, remove []string) error {
	if len(remove) > 0 {
		if _, err := r.Feed(ctx, PathList(remove), "update-index", "--force-remove", "-z", "--stdin"); err != nil {
			return err
		}
	}
	if len(add) == 0 {
		return nil
	}
	// With --remove, a file that an agent deletes meanwhile is no error.
	_, err := r.Feed(ctx, PathList(add), "update-index", "--add", "--remove", "--replace", "-z", "--stdin")
	return err
}

// Entries reads the index, or with a tree that tree.
func (r *Repo) Entries(ctx context.Context, tree string) (map[string]Entry, error) {
	args, id := []string{"ls-files", "-z", "--stage"}, 1
	if tree != "" {
		args, id = []string{"ls-tree", "-r", "-z", tree}, 2
	}
	lines, err := r.List(ctx, args...)
	found := make(map[string]Entry, len(lines))
	for _, line := range lines {
		about, path, _ := strings.Cut(line, "\t")
		f := strings.Fields(about)
		found[path] = Entry{f[0], f[id]}
	}
	return found, err
}

func (r *Repo) setEntries(ctx context.Context, entries map[string]Entry, zeroID string) error {
	if len(entries) == 0 {
		return nil
	}
	var gone, put []string
	for path, e := range entries {
		if e.Exists() {
			put = append(put, fmt.Sprintf("%s %s\t%s", e.Mode, e.ID, path))
		} else {
			gone = append(gone, fmt.Sprintf("0 %s\t%s", zeroID, path))
		}
	}
	_, err := r.Feed(ctx, PathList(append(gone, put...)), "update-index", "-z", "--index-info")
	return err
}

func zeroLike(id string) string { return strings.Repeat("0", len(id)) }

// TreeWith returns the tree of a commit, with some entries replaced.
func (r *Repo) TreeWith(ctx context.Context, commit string, entries map[string]Entry) (string, error) {
	s, err := r.emptyIndex()
	if err != nil {
		return "", err
	}
	defer s.close()
	if err := s.do(ctx, "read-tree", commit); err != nil {
		return "", err
	}
	if err := s.setEntries(ctx, entries, zeroLike(commit)); err != nil {
		return "", err
	}
	return s.line(ctx, "write-tree")
}

// Staged returns a commit after head that holds what the index does, or head if nothing is staged.
func (r *Repo) Staged(ctx context.Context, head string) (string, error) {
	if err := r.do(ctx, "diff-index", "--cached", "--quiet", "--ita-invisible-in-index", head, "--"); !Exited(err, 1) {
		return head, err
	}
	s, err := r.copyOfIndex()
	if err != nil {
		return "", err
	}
	defer s.close()
	tree, err := s.line(ctx, "write-tree")
	if err != nil {
		return "", err
	}
	return r.SaveTree(ctx, tree, "Staged work", head)
}

// adopt makes this index the checkout's.
func (s scratch) adopt() error {
	defer crash.Point()
	return copyIndex(s.index, s.indexPath())
}
