// Package beneath reads a folder that someone else may be writing, such as a sandbox.
//
// No name leads out of the folder, and nothing but a file or a folder is opened, so that a pipe cannot
// make a reader wait. Both hold while names are being swapped.
package beneath

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"syscall"
)

var (
	// ErrSpecial is for a pipe, a socket or a device.
	ErrSpecial = errors.New("not a regular file")
	// ErrTooLarge comes with as much of a file as was allowed.
	ErrTooLarge = errors.New("the file is too large")
)

// Dir is the path of such a folder, and an fs.FS. Links in the path itself are followed.
type Dir string

// Root opens the folder, for changes. Opening a file through the result can wait on a pipe.
func (d Dir) Root() (*os.Root, error) {
	if d == "" {
		return nil, fs.ErrNotExist
	}
	return os.OpenRoot(string(d) + "/") // the slash refuses a pipe
}

func inRoot[T any](d Dir, do func(*os.Root, string) (T, error), name string) (none T, err error) {
	root, err := d.Root()
	if err != nil {
		return none, err
	}
	defer root.Close()
	return do(root, name)
}

// File opens a regular file or a folder for reading.
func (d Dir) File(name string) (*os.File, error) {
	return inRoot(d, func(root *os.Root, name string) (*os.File, error) {
		file, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK|syscall.O_NOCTTY, 0)
		if err != nil {
			return nil, err
		}
		info, err := file.Stat()
		if err == nil && !info.Mode().IsRegular() && !info.IsDir() {
			err = &fs.PathError{Op: "open", Path: name, Err: ErrSpecial}
		}
		if err != nil {
			return nil, errors.Join(err, file.Close())
		}
		return file, nil
	}, name)
}

// Read returns a file's content, up to limit bytes.
func (d Dir) Read(name string, limit int) ([]byte, error) {
	file, err := d.File(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, int64(limit)+1))
	if err == nil && len(data) > limit {
		return data[:limit], &fs.PathError{Op: "read", Path: name, Err: ErrTooLarge}
	}
	return data, err
}

// Open implements fs.FS.
func (d Dir) Open(name string) (fs.File, error) {
	file, err := d.File(name)
	if err != nil {
		return nil, err
	}
	return file, nil
}

// Stat implements fs.StatFS.
func (d Dir) Stat(name string) (fs.FileInfo, error) { return inRoot(d, (*os.Root).Stat, name) }

// Lstat implements fs.ReadLinkFS.
func (d Dir) Lstat(name string) (fs.FileInfo, error) { return inRoot(d, (*os.Root).Lstat, name) }

// ReadLink implements fs.ReadLinkFS.
func (d Dir) ReadLink(name string) (string, error) { return inRoot(d, (*os.Root).Readlink, name) }
