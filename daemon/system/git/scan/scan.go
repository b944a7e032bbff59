// Package scan looks at the files of a checkout, and says which of them a snapshot or a checkpoint can hold. It runs no git.
package scan

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"agentd/daemon/wire"
	"agentd/xslices"
)

// MaxFileSize is the size, in bytes, of the largest file that a snapshot or checkpoint takes in.
const MaxFileSize = 32 << 20

// Why a path is left out.
const (
	TooLarge   = "too_large"
	Repository = "repository" // a submodule or other nested repository
	Unreadable = "unreadable"
	InTheWay   = "in_the_way" // restoring it would destroy something that no checkpoint holds

	ChangedSince = "changed_since" // someone else has changed the same lines
	MergedIn     = "merged_in"     // the turn brought it in with another's commits
	Shared       = "shared"        // someone else may have made the change
)

// HalfWritten is the name of a file until it is whole. No snapshot or checkpoint takes it in.
const HalfWritten = ".agentd-half-written"

// Findings sorts paths by what is there now.
type Findings struct {
	Files      []File   // regular files and symbolic links
	Submodules []string // repositories that the index knows
	Absent     []string
	Omitted    []wire.Omission
}

// File is one that can be recorded.
type File struct {
	Path string
	size int64
}

// Paths lists those of the files.
func (f Findings) Paths() []string {
	return xslices.Map(f.Files, func(file File) string { return file.Path })
}

// Inspect looks at paths as ls-files prints them, where an untracked repository ends in a slash.
func Inspect(top string, paths []string) Findings {
	var f Findings
	folders := folderCheck{top: top, known: map[string]bool{}}
	for _, path := range paths {
		if name, nested := strings.CutSuffix(path, "/"); nested {
			f.Omitted = append(f.Omitted, wire.Omission{Path: name, Reason: Repository})
			continue
		}
		full := filepath.Join(top, path)
		info, err := os.Lstat(full)
		switch {
		case errors.Is(err, fs.ErrPermission):
			f.Omitted = append(f.Omitted, wire.Omission{Path: path, Reason: Unreadable})
		case err != nil || !folders.real(filepath.Dir(path)) || filepath.Base(path) == HalfWritten:
			f.Absent = append(f.Absent, path)
		case info.IsDir() && Exists(filepath.Join(full, ".git")):
			f.Submodules = append(f.Submodules, path)
		case info.Mode()&fs.ModeSymlink != 0:
			f.Files = append(f.Files, File{Path: path})
		case !info.Mode().IsRegular():
			f.Absent = append(f.Absent, path)
		case info.Size() > MaxFileSize:
			f.Omitted = append(f.Omitted, wire.Omission{Path: path, Reason: TooLarge})
		case unix.Access(full, unix.R_OK) != nil:
			f.Omitted = append(f.Omitted, wire.Omission{Path: path, Reason: Unreadable})
		default:
			f.Files = append(f.Files, File{path, info.Size()})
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

// What one snapshot or checkpoint copies into the repository that git would not have put there itself.
const (
	bulkBytes = 256 << 20
	bulkFiles = 20000
)

// Weight is a share of that budget, of which the whole is 1.
func (f File) Weight() float64 { return max(float64(f.size)/bulkBytes, 1.0/bulkFiles) }

// Weigh sums the weights.
func Weigh(files []File) (total float64) {
	for _, file := range files {
		total += file.Weight()
	}
	return total
}

// Omit leaves out files and whole folders for their size.
func (f *Findings) Omit(paths map[string]bool) {
	f.Files = slices.DeleteFunc(f.Files, func(file File) bool { return Within(paths, file.Path) })
	for _, path := range slices.Sorted(maps.Keys(paths)) {
		f.Omitted = append(f.Omitted, wire.Omission{Path: path, Reason: TooLarge})
	}
}

// Within reports whether path, or a folder above it, is in the set.
func Within(set map[string]bool, path string) bool {
	for ; path != "."; path = filepath.Dir(path) {
		if set[path] {
			return true
		}
	}
	return false
}

// SetOf makes a set of paths.
func SetOf(paths []string) map[string]bool {
	set := make(map[string]bool, len(paths))
	for _, path := range paths {
		set[path] = true
	}
	return set
}

// Exists reports whether anything is at a path, even a link that leads nowhere.
func Exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
