// Package files is what providers share about paths and edits. It writes nothing.
package files

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"agentd/beneath"
	"agentd/providers"
)

// RelativeTo returns path relative to root if it lies inside, and otherwise as it is.
func RelativeTo(root, path string) string {
	if inside, err := filepath.Rel(root, path); path != "" && root != "" && err == nil && filepath.IsLocal(inside) {
		return inside
	}
	return path
}

// Absolute returns a path, as seen from dir, in full and clean.
func Absolute(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// Folders lists the worktree's top and each folder down to where the agent works, relative to the top.
func Folders(o providers.Options) []string {
	dir, err := filepath.Rel(o.Worktree, o.Dir)
	if err != nil || !filepath.IsLocal(dir) {
		dir = "."
	}
	list := []string{dir}
	for dir != "." {
		dir = filepath.Dir(dir)
		list = append(list, dir)
	}
	slices.Reverse(list)
	return list
}

// Present returns the paths, relative to the worktree, that match any of patterns in any of its Folders.
func Present(o providers.Options, patterns []string) []string {
	var found []string
	top := os.DirFS(o.Worktree)
	if o.Confined { // where a link leads, it finds nothing, and must not learn the names
		top = beneath.Dir(o.Worktree)
	}
	for _, dir := range Folders(o) {
		folder, err := fs.Sub(top, dir)
		if err != nil {
			continue
		}
		for _, pattern := range patterns {
			matches, _ := fs.Glob(folder, pattern) // fails only for a bad pattern
			for _, name := range matches {
				found = append(found, filepath.Join(dir, name))
			}
		}
	}
	return found
}

// Hunks is the Diff of a providers.Change from one text to another.
func Hunks(before, after string) string {
	return strings.TrimPrefix(udiff.Unified("a", "b", before, after), "--- a\n+++ b\n")
}

// In returns the paths of names in a folder.
func In(folder string, names ...string) []string {
	paths := make([]string, len(names))
	for i, name := range names {
		paths[i] = filepath.Join(folder, name)
	}
	return paths
}

// OfUser returns one of the user's own files without a byte-order mark, or nothing.
func OfUser(path string) []byte {
	data, _ := os.ReadFile(path)
	return bytes.TrimPrefix(data, []byte("\uFEFF"))
}

// Digest is a short name for a path.
func Digest(path string) string { return fmt.Sprintf("%.8x", sha256.Sum256([]byte(path))) }
