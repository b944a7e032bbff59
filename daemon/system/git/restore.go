package git

import (
	"bufio"
	"context"
	"crypto/sha1" //nolint:gosec // git's own name for a blob
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agentd/daemon/system/crash"
	"agentd/daemon/wire"
)

// Restore turns the checkout from one checkpoint into another. The first must be of the present, and a file
// that has changed since it was taken is left alone, so nothing is overwritten that it does not hold. Only files change.
// Ignored files stay, as does whatever either checkpoint omitted, and the folder cwd even if it ends up empty.
func (r *Repo) Restore(ctx context.Context, now, target wire.Checkpoint, cwd string) (wire.Restored, error) {
	done := wire.Restored{Written: []string{}, Removed: []string{}, Omitted: []wire.Omission{}}
	root, err := os.OpenRoot(r.WorkTree)
	if err != nil {
		return done, err
	}
	defer root.Close()
	changes, err := r.rawChanges(ctx, now.Tree, target.Tree)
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
	changes = slices.DeleteFunc(changes, func(c rawChange) bool { return within(omitted, c.path) })

	// The rules go back first: a file that was ignored then is in no checkpoint, yet it is not new.
	var rules, others []rawChange
	for _, c := range changes {
		if filepath.Base(c.path) == ".gitignore" {
			rules = append(rules, c)
		} else {
			others = append(others, c)
		}
	}
	w := restorer{repo: r, root: root, cwd: cwd, done: &done}
	blocked, err := w.apply(ctx, rules)
	if err == nil {
		blocked, err = w.apply(ctx, append(others, blocked...))
	}
	for _, c := range blocked {
		done.Omitted = append(done.Omitted, wire.Omission{Path: c.path, Reason: InTheWay})
	}
	return done, err
}

// within reports whether path, or a folder above it, is in the set.
func within(set map[string]bool, path string) bool {
	for ; path != "."; path = filepath.Dir(path) {
		if set[path] {
			return true
		}
	}
	return false
}

type restorer struct {
	repo *Repo
	root *os.Root
	cwd  string
	done *wire.Restored
}

// apply makes the changes, and returns those that something was in the way of.
func (w restorer) apply(ctx context.Context, changes []rawChange) (blocked []rawChange, err error) {
	var gone, writes []rawChange
	for _, c := range changes {
		if c.status == 'D' {
			gone = append(gone, c)
		} else {
			writes = append(writes, c)
		}
	}
	if err := w.remove(ctx, gone); err != nil {
		return nil, err
	}
	err = w.repo.readBlobs(ctx, writes, func(c rawChange, content []byte) error {
		if !w.clearWay(c.path) {
			blocked = append(blocked, c)
			return nil
		}
		if !w.asRecorded(c) {
			return nil
		}
		w.done.Written = append(w.done.Written, c.path)
		return w.write(c, content)
	})
	return blocked, err
}

// asRecorded reports whether a path holds nothing that the change would lose, and lists it as left alone otherwise.
func (w restorer) asRecorded(c rawChange) bool {
	link, err := w.root.Readlink(c.path)
	content := []byte(link)
	if err != nil {
		content, err = w.root.ReadFile(c.path)
	}
	hash := sha256.New()
	if len(c.oldID) == 2*sha1.Size {
		hash = sha1.New() //nolint:gosec // as above
	}
	_, _ = fmt.Fprintf(hash, "blob %d\x00%s", len(content), content)
	if errors.Is(err, fs.ErrNotExist) || err == nil && hex.EncodeToString(hash.Sum(nil)) == c.oldID {
		return true
	}
	w.done.Omitted = append(w.done.Omitted, wire.Omission{Path: c.path, Reason: ChangedSince})
	return false
}

func pathsOf(changes []rawChange) []string {
	paths := make([]string, len(changes))
	for i, c := range changes {
		paths[i] = c.path
	}
	return paths
}

func (w restorer) remove(ctx context.Context, changes []rawChange) error {
	ignored, err := w.repo.Ignored(ctx, pathsOf(changes))
	if err != nil {
		return err
	}
	for _, c := range changes {
		path := c.path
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
	entries, _ := os.ReadDir(filepath.Join(w.root.Name(), dir)) // if it fails, so does Remove
	for _, entry := range entries {
		if !entry.IsDir() || !w.removeEmpty(filepath.Join(dir, entry.Name())) {
			return false
		}
	}
	return w.root.Remove(dir) == nil
}

// HalfWritten is the name of a file until it is whole. No snapshot or checkpoint takes it in.
const HalfWritten = ".agentd-half-written"

// write replaces a file in one step. Git records only whether a file is executable,
// so one that is still there keeps its other permissions.
func (w restorer) write(c rawChange, content []byte) (err error) {
	temp := filepath.Join(filepath.Dir(c.path), HalfWritten)
	_ = w.root.Remove(temp) // as a crash may have left it
	defer crash.Point()
	defer func() {
		crash.Point()
		if err == nil {
			err = w.root.Rename(temp, c.path)
		}
		if err != nil {
			_ = w.root.Remove(temp) // the first error is the one that explains
		}
	}()
	if c.newMode == symlinkMode {
		return w.root.Symlink(string(content), temp)
	}
	perm := fs.FileMode(0o666)
	old, statErr := w.root.Lstat(c.path)
	keep := statErr == nil && old.Mode().IsRegular()
	if keep {
		perm = old.Mode().Perm() &^ 0o111
	}
	if c.newMode == executableMode {
		perm |= perm & 0o444 >> 2
	}
	if err := w.root.WriteFile(temp, content, perm); err != nil || !keep {
		return err
	}
	return w.root.Chmod(temp, perm) // past the umask
}

// Ignored returns those of the paths that git ignores.
func (r *Repo) Ignored(ctx context.Context, paths []string) (map[string]bool, error) {
	if len(paths) == 0 {
		return nil, nil
	}
	// The prefix keeps a name that starts with a colon from being read as a pattern.
	local := make([]string, len(paths))
	for i, path := range paths {
		local[i] = "./" + path
	}
	out, err := r.feed(ctx, pathList(local), "check-ignore", "-z", "--stdin")
	if err != nil && !exited(err, 1) {
		return nil, err
	}
	ignored := map[string]bool{}
	for _, path := range fields(out) {
		ignored[strings.TrimPrefix(path, "./")] = true
	}
	return ignored, nil
}

// readBlobs calls use with the new content of each change, one at a time.
func (r *Repo) readBlobs(ctx context.Context, changes []rawChange, use func(rawChange, []byte) error) error {
	if len(changes) == 0 {
		return nil
	}
	var ids strings.Builder
	for _, c := range changes {
		ids.WriteString(c.newID + "\n")
	}
	cmd := r.command("cat-file", "--batch=%(objectsize)")
	cmd.stdin = strings.NewReader(ids.String())
	return cmd.stream(ctx, func(out *bufio.Reader) error {
		for _, c := range changes {
			var size int
			if _, err := fmt.Fscanln(out, &size); err != nil {
				return fmt.Errorf("read the saved %s: %w", c.path, err)
			}
			content := make([]byte, size+1) // a newline follows
			if _, err := io.ReadFull(out, content); err != nil {
				return err
			}
			if err := use(c, content[:size]); err != nil {
				return err
			}
		}
		return nil
	})
}
