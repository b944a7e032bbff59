package git

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"

	"agentd/daemon/wire"
)

// findings sorts paths by what is there now.
type findings struct {
	files      []sizedFile // regular files and symbolic links
	submodules []string    // repositories that the index knows
	absent     []string
	omitted    []wire.Omission
}

type sizedFile struct {
	path string
	size int64
}

func (f findings) paths() []string {
	paths := make([]string, len(f.files))
	for i, file := range f.files {
		paths[i] = file.path
	}
	return paths
}

// inspect looks at paths as ls-files prints them, where an untracked repository ends in a slash.
func inspect(top string, paths []string) findings {
	var f findings
	folders := folderCheck{top: top, known: map[string]bool{}}
	for _, path := range paths {
		if name, nested := strings.CutSuffix(path, "/"); nested {
			f.omitted = append(f.omitted, wire.Omission{Path: name, Reason: Repository})
			continue
		}
		full := filepath.Join(top, path)
		info, err := os.Lstat(full)
		switch {
		case errors.Is(err, fs.ErrPermission):
			f.omitted = append(f.omitted, wire.Omission{Path: path, Reason: Unreadable})
		case err != nil || !folders.real(filepath.Dir(path)) || filepath.Base(path) == HalfWritten:
			f.absent = append(f.absent, path)
		case info.IsDir() && exists(filepath.Join(full, ".git")):
			f.submodules = append(f.submodules, path)
		case info.Mode()&fs.ModeSymlink != 0:
			f.files = append(f.files, sizedFile{path: path})
		case !info.Mode().IsRegular():
			f.absent = append(f.absent, path)
		case info.Size() > MaxFileSize:
			f.omitted = append(f.omitted, wire.Omission{Path: path, Reason: TooLarge})
		case unix.Access(full, unix.R_OK) != nil:
			f.omitted = append(f.omitted, wire.Omission{Path: path, Reason: Unreadable})
		default:
			f.files = append(f.files, sizedFile{path, info.Size()})
		}
	}
	return f
}

// folderCheck tells real folders from those that are reached through a symbolic link.
type folderCheck struct {
	top   string
	known map[string]bool
}

func (c folderCheck) real(dir string) bool {
	if dir == "." {
		return true
	}
	answer, ok := c.known[dir]
	if !ok {
		info, err := os.Lstat(filepath.Join(c.top, dir))
		answer = err == nil && info.IsDir() && c.real(filepath.Dir(dir))
		c.known[dir] = answer
	}
	return answer
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
