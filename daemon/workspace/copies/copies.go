// Package copies gives a worktree the ignored files of the main checkout that it needs, and finds those that were edited since.
package copies

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/bmatcuk/doublestar/v4"

	"agentd/beneath"
	"agentd/daemon/system/crash"
	"agentd/daemon/system/git"
	"agentd/daemon/system/git/scan"
)

// Globs copies what the globs match. It overwrites nothing, and writes nothing outside the worktree.
func Globs(ctx context.Context, from, to string, globs []string, log io.Writer) error {
	source := os.DirFS(from)
	target, err := os.OpenRoot(to)
	if err != nil {
		return err
	}
	defer target.Close()
	for _, glob := range globs {
		pattern := path.Clean(glob)
		if !fs.ValidPath(pattern) || !doublestar.ValidatePattern(pattern) {
			return fmt.Errorf(`copy: %q is not a glob inside the repository; write one like ".env" or "config/**/*.local"`, glob)
		}
		matches, err := doublestar.Glob(source, pattern, doublestar.WithNoFollow())
		if err != nil {
			return fmt.Errorf("copy %s: %w", glob, err)
		}
		for _, match := range matches {
			if err := copyTree(ctx, source, target, match); err != nil {
				return fmt.Errorf("copy %s: %w", match, err)
			}
		}
		_, _ = fmt.Fprintf(log, "Copied %s (%d found)\n", glob, len(matches))
	}
	return nil
}

// copyTree follows a link at the top, whose target may be relative to the main checkout, and keeps those below it.
func copyTree(ctx context.Context, source fs.FS, target *os.Root, top string) error {
	return fs.WalkDir(source, top, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return nil
		case err != nil:
			return err
		case slices.Contains(strings.Split(name, "/"), ".git"), entry.IsDir():
			return ctx.Err()
		}
		if err := target.MkdirAll(path.Dir(name), 0o777); err != nil {
			return err
		}
		if err := copyEntry(source, target, name, entry); !errors.Is(err, fs.ErrExist) {
			return err
		}
		return nil
	})
}

func copyEntry(source fs.FS, target *os.Root, name string, entry fs.DirEntry) error {
	info, err := entry.Info()
	switch {
	case err != nil:
		return err
	case info.Mode()&fs.ModeSymlink != 0:
		link, err := fs.ReadLink(source, name)
		if err != nil {
			return err
		}
		return target.Symlink(link, name)
	case !info.Mode().IsRegular():
		return nil
	}
	in, err := source.Open(name)
	if err != nil {
		return err
	}
	defer in.Close()
	if _, err := target.Lstat(name); err == nil {
		return fs.ErrExist
	}
	// It gets its name last, since half a file would pass for a whole one next time.
	temp := path.Join(path.Dir(name), scan.HalfWritten)
	_ = target.Remove(temp)   // as a crash may have left it
	defer target.Remove(temp) //nolint:errcheck // no snapshot takes it in
	out, err := target.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	if err = errors.Join(err, out.Close()); err != nil {
		return err
	}
	crash.Point()
	return target.Rename(temp, name)
}

// Matching lists the files and folders that the globs match.
func Matching(worktree fs.FS, globs []string) (names []string) {
	for _, glob := range globs {
		matches, _ := doublestar.Glob(worktree, path.Clean(glob), doublestar.WithNoFollow()) // a bad pattern has copied nothing
		names = append(names, matches...)
	}
	return names
}

// Edited lists the files that the globs match in a worktree, and that the main checkout lacks or has otherwise.
func Edited(top, mainTop string, globs []string) (edited []string) {
	worktree := beneath.Dir(top)
	note := func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return nil
		}
		theirs, err := os.ReadFile(path.Join(mainTop, name))
		ours, failure := worktree.Read(name, len(theirs))
		if err != nil || failure != nil || !bytes.Equal(ours, theirs) {
			edited = append(edited, name)
		}
		return nil
	}
	for _, match := range Matching(worktree, globs) {
		if info, err := fs.Lstat(worktree, match); err == nil && info.Mode()&fs.ModeSymlink == 0 {
			_ = fs.WalkDir(worktree, match, note)
		}
	}
	slices.Sort(edited)
	return slices.Compact(edited)
}

// DropEdited removes the copies that differ from the main checkout's files, since a copy overwrites nothing.
func DropEdited(ctx context.Context, worktree *git.Repo, mainTop string, globs []string) error {
	root, err := os.OpenRoot(worktree.WorkTree)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, name := range Edited(worktree.WorkTree, mainTop, globs) {
		if ignored, _ := worktree.Ignored(ctx, []string{name}); ignored[name] {
			_ = root.Remove(name)
		}
	}
	return nil
}

// LinkOut gives a file of a worktree a second name outside it. It follows no link that leads out.
func LinkOut(top, name, to string) error {
	if err := os.MkdirAll(filepath.Dir(to), 0o700); err != nil {
		return err
	}
	folder, err := beneath.Dir(top).File(filepath.Dir(name))
	if err != nil {
		return err
	}
	defer folder.Close()
	return os.NewSyscallError("link "+name, unix.Linkat(int(folder.Fd()), filepath.Base(name), unix.AT_FDCWD, to, 0))
}
