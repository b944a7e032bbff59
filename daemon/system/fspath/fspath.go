// Package fspath answers the questions about a path that the standard library leaves to its callers.
package fspath

import (
	"os"
	"path/filepath"
)

// Exists reports whether a path leads to anything.
func Exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// IsFolder reports whether a path leads to a folder.
func IsFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// From returns a path as seen from a folder. An absolute one stays as it is.
func From(folder, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(folder, path)
}

// Within reports whether a path is the folder or lies in it, going by their names alone.
func Within(folder, path string) bool {
	_, inside := Below(folder, path)
	return inside
}

// Below is Within, with the rest of the path.
func Below(folder, path string) (rest string, inside bool) {
	if rest, err := filepath.Rel(folder, path); err == nil && folder != "" && filepath.IsLocal(rest) {
		return rest, true
	}
	return "", false
}

// Real resolves the symbolic links in as much of path as exists, since git prints paths that way.
func Real(path string) string {
	path = filepath.Clean(path)
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(Real(parent), filepath.Base(path))
	}
	return path
}
