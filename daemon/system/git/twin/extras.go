package twin

import (
	"archive/tar"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"agentd/daemon/system/git"
	"agentd/daemon/system/git/scan"
)

// Extras are the files that a copy needs and that no checkpoint holds: ignored ones that the project
// copies, large ones and those of submodules. They only go out.

// Stamps has the size and time of each file, by its path in the worktree.
type Stamps map[string]string

func stampOf(info fs.FileInfo) string { return fmt.Sprint(info.Size(), " ", info.ModTime().UnixNano()) }

// Unrecorded lists the files at and below some paths that a checkpoint has omitted, less those that their own repository ignores.
func Unrecorded(ctx context.Context, r *git.Repo, omitted []string) (files []string, err error) {
	folders := map[string]bool{}
	for _, name := range omitted {
		full := filepath.Join(r.WorkTree, name)
		if info, err := os.Lstat(full); err != nil || !info.IsDir() {
			files = append(files, name)
		} else if !scan.Exists(filepath.Join(full, ".git")) {
			folders[name] = true
		} else if inner, err := innerFiles(ctx, r, full); err == nil { // one that git cannot read has nothing to send
			for _, file := range inner {
				files = append(files, path.Join(name, file))
			}
		}
	}
	if len(folders) == 0 {
		return files, nil
	}
	all, err := r.Files(ctx)
	return append(files, slices.DeleteFunc(all, func(file string) bool { return !scan.Within(folders, file) || strings.HasSuffix(file, "/") })...), err
}

// innerFiles opens a repository inside a placed worktree, which is safe for a copy's: no file named .git comes home.
func innerFiles(ctx context.Context, outer *git.Repo, top string) ([]string, error) {
	gitDir, err := outer.Run(ctx, "rev-parse", "--resolve-git-dir", filepath.Join(top, ".git"))
	if err != nil {
		return nil, err
	}
	gitDir = strings.TrimSuffix(gitDir, "\n")
	r, err := git.Open(ctx, git.Folders{WorkTree: top, GitDir: gitDir, CommonDir: gitDir}, false, nil)
	if err != nil {
		return nil, err
	}
	files, err := r.Files(ctx)
	if err != nil {
		return nil, err
	}
	return Unrecorded(ctx, r, files)
}

// Survey finds the files at and below some paths. It follows no link.
func Survey(worktree *os.Root, paths []string) Stamps {
	found := Stamps{}
	note := func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return nil // what cannot be read here cannot be needed there
		}
		if entry.Name() == ".git" && entry.IsDir() {
			return fs.SkipDir
		}
		if info, err := entry.Info(); err == nil && entry.Name() != ".git" && entry.Type()&^fs.ModeSymlink == 0 {
			found[name] = stampOf(info)
		}
		return nil
	}
	for _, top := range paths {
		if info, err := worktree.Lstat(top); err == nil && info.IsDir() {
			_ = fs.WalkDir(worktree.FS(), top, note)
		} else if err == nil {
			_ = note(top, fs.FileInfoToDirEntry(info), nil)
		}
	}
	return found
}

// Since lists the files that are new or have changed.
func (s Stamps) Since(before Stamps) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s)), func(name string) bool { return s[name] == before[name] })
}

// Archive writes files for [Copy.Extract].
func Archive(worktree *os.Root, names []string, to io.Writer) error {
	archive := tar.NewWriter(to)
	for _, name := range names {
		if err := add(archive, worktree, name); err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrPermission) {
			return fmt.Errorf("send %s: %w", name, err)
		}
	}
	return archive.Close()
}

func add(archive *tar.Writer, worktree *os.Root, name string) error {
	if target, err := worktree.Readlink(name); err == nil {
		return archive.WriteHeader(&tar.Header{Typeflag: tar.TypeSymlink, Name: name, Linkname: target})
	}
	file, err := worktree.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if err := archive.WriteHeader(&tar.Header{Name: name, Size: info.Size(), Mode: int64(info.Mode().Perm())}); err != nil {
		return err
	}
	_, err = io.CopyN(archive, file, info.Size())
	return err
}

// Extract writes extras. It replaces only what it wrote itself, and nobody has changed since.
func (c Copy) Extract(from io.Reader) (err error) {
	worktree, err := os.OpenRoot(c.WorkTree)
	if err != nil {
		return err
	}
	defer worktree.Close()
	record, written := filepath.Join(c.Dir, extrasFile), Stamps{}
	Load(record, &written)
	defer func() { err = cmp.Or(err, Store(record, written)) }()
	for archive := tar.NewReader(from); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if info, err := worktree.Lstat(header.Name); err == nil && stampOf(info) != written[header.Name] {
			continue
		}
		info, err := extract(worktree, header, archive)
		if err != nil {
			return err
		}
		written[header.Name] = stampOf(info)
	}
}

func extract(worktree *os.Root, header *tar.Header, content io.Reader) (_ fs.FileInfo, err error) {
	temp := path.Join(path.Dir(header.Name), scan.HalfWritten)
	if err := cmp.Or(worktree.MkdirAll(path.Dir(temp), 0o777), worktree.RemoveAll(temp)); err != nil {
		return nil, err
	}
	if header.Typeflag == tar.TypeSymlink {
		err = worktree.Symlink(header.Linkname, temp)
	} else {
		var file *os.File
		if file, err = worktree.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, header.FileInfo().Mode().Perm()); err == nil {
			_, err = io.Copy(file, content)
			err = cmp.Or(err, file.Close())
		}
	}
	if err == nil {
		err = worktree.Rename(temp, header.Name)
	}
	if err != nil {
		return nil, err
	}
	return worktree.Lstat(header.Name)
}
