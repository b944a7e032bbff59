// Package rewind takes a checkout's files back to a checkpoint, and keeps what others have changed since.
package rewind

import (
	"context"
	"crypto/sha1" //nolint:gosec // git's own name for a blob
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"agentd/beneath"
	"agentd/daemon/system/crash"
	"agentd/daemon/system/git"
	"agentd/daemon/system/git/scan"
	"agentd/daemon/wire"
	"agentd/xslices"
)

// Restore turns the checkout from one checkpoint into another. The first must be of the present, and a file
// that has changed since it was taken is left alone, so nothing is overwritten that it does not hold. Only files change.
// Ignored files stay, as does whatever either checkpoint omitted, and the folder cwd even if it ends up empty.
func Restore(ctx context.Context, r *git.Repo, now, target wire.Checkpoint, cwd string) (wire.Restored, error) {
	done := wire.Restored{Written: []string{}, Removed: []string{}, Omitted: []wire.Omission{}}
	root, err := os.OpenRoot(r.WorkTree)
	if err != nil {
		return done, err
	}
	defer root.Close()
	changes, err := r.RawChanges(ctx, git.Span{From: now.Tree, To: target.Tree})
	if err != nil {
		return done, err
	}
	omitted := map[string]bool{}
	for _, omission := range slices.Concat(now.Omitted, target.Omitted) {
		if !omitted[omission.Path] {
			omitted[omission.Path] = true
			done.Omitted = append(done.Omitted, omission)
		}
	}
	changes = slices.DeleteFunc(changes, func(c git.RawChange) bool { return scan.Within(omitted, c.Path) })

	// The rules go back first: a file that was ignored then is in no checkpoint, yet it is not new.
	isRule := func(c git.RawChange) bool { return filepath.Base(c.Path) == ".gitignore" }
	rules := xslices.Filter(changes, isRule)
	others := slices.DeleteFunc(changes, isRule)
	w := restorer{repo: r, root: root, cwd: cwd, done: &done}
	blocked, err := w.apply(ctx, rules)
	if err == nil {
		blocked, err = w.apply(ctx, append(others, blocked...))
	}
	for _, c := range blocked {
		done.Omitted = append(done.Omitted, wire.Omission{Path: c.Path, Reason: scan.InTheWay})
	}
	return done, err
}

type restorer struct {
	repo *git.Repo
	root *os.Root
	cwd  string
	done *wire.Restored
}

func (w restorer) files() beneath.Dir { return beneath.Dir(w.repo.WorkTree) }

// apply makes the changes, and returns those that something was in the way of.
func (w restorer) apply(ctx context.Context, changes []git.RawChange) (blocked []git.RawChange, err error) {
	gone := xslices.Filter(changes, func(c git.RawChange) bool { return c.Status == 'D' })
	writes := xslices.Filter(changes, func(c git.RawChange) bool { return c.Status != 'D' })
	if err := w.remove(ctx, gone); err != nil {
		return nil, err
	}
	err = w.repo.ReadBlobs(ctx, writes, func(c git.RawChange, content []byte) error {
		if !w.clearWay(c.Path) {
			blocked = append(blocked, c)
			return nil
		}
		if !w.asRecorded(c) {
			return nil
		}
		w.done.Written = append(w.done.Written, c.Path)
		return w.write(c, content)
	})
	return blocked, err
}

// asRecorded reports whether a path holds nothing that the change would lose, and lists it as left alone otherwise.
func (w restorer) asRecorded(c git.RawChange) bool {
	link, err := w.root.Readlink(c.Path)
	content := []byte(link)
	if err != nil {
		content, err = w.files().Read(c.Path, scan.MaxFileSize)
	}
	hash := sha256.New()
	if len(c.OldID) == 2*sha1.Size {
		hash = sha1.New() //nolint:gosec // as above
	}
	_, _ = fmt.Fprintf(hash, "blob %d\x00%s", len(content), content)
	if errors.Is(err, fs.ErrNotExist) || err == nil && hex.EncodeToString(hash.Sum(nil)) == c.OldID {
		return true
	}
	w.done.Omitted = append(w.done.Omitted, wire.Omission{Path: c.Path, Reason: scan.ChangedSince})
	return false
}

func (w restorer) remove(ctx context.Context, changes []git.RawChange) error {
	ignored, err := w.repo.Ignored(ctx, git.PathsOf(changes))
	if err != nil {
		return err
	}
	for _, c := range changes {
		path := c.Path
		if ignored[path] || !w.asRecorded(c) {
			continue
		}
		crash.Point()
		if err := w.root.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		w.done.Removed = append(w.done.Removed, path)
		for dir := filepath.Dir(path); dir != "." && filepath.Join(w.root.Name(), dir) != w.cwd && w.root.Remove(dir) == nil; {
			dir = filepath.Dir(dir)
		}
	}
	return nil
}

// clearWay makes the folders above path, and removes empty ones at it. It destroys no file.
func (w restorer) clearWay(path string) bool {
	if info, err := w.root.Lstat(path); err == nil && info.IsDir() && w.makeFolder(filepath.Dir(path)) {
		return w.removeEmpty(path)
	}
	return w.makeFolder(filepath.Dir(path))
}

func (w restorer) makeFolder(dir string) bool {
	if dir == "." {
		return true
	}
	if !w.makeFolder(filepath.Dir(dir)) {
		return false
	}
	if info, err := w.root.Lstat(dir); err == nil {
		return info.IsDir()
	}
	return w.root.Mkdir(dir, 0o777) == nil
}

func (w restorer) removeEmpty(dir string) bool {
	entries, _ := fs.ReadDir(w.files(), dir) // if it fails, so does Remove
	for _, entry := range entries {
		if !entry.IsDir() || !w.removeEmpty(filepath.Join(dir, entry.Name())) {
			return false
		}
	}
	return w.root.Remove(dir) == nil
}

// write replaces a file in one step. Git records only whether a file is executable,
// so one that is still there keeps its other permissions.
func (w restorer) write(c git.RawChange, content []byte) (err error) {
	temp := filepath.Join(filepath.Dir(c.Path), scan.HalfWritten)
	_ = w.root.Remove(temp) // as a crash may have left it
	defer crash.Point()
	defer func() {
		crash.Point()
		if err == nil {
			err = w.root.Rename(temp, c.Path)
		}
		if err != nil {
			_ = w.root.Remove(temp) // the first error is the one that explains
		}
	}()
	if c.NewMode == git.SymlinkMode {
		return w.root.Symlink(string(content), temp)
	}
	perm := fs.FileMode(0o666)
	old, statErr := w.root.Lstat(c.Path)
	keep := statErr == nil && old.Mode().IsRegular()
	if keep {
		perm = old.Mode().Perm() &^ 0o111
	}
	if c.NewMode == git.ExecutableMode {
		perm |= perm & 0o444 >> 2
	}
	file, err := w.root.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm) // never a link or a pipe that has taken the name
	if err != nil {
		return err
	}
	if _, err = file.Write(content); err == nil && keep {
		err = file.Chmod(perm) // past the umask
	}
	return errors.Join(err, file.Close())
}
