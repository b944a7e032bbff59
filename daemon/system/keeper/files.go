package keeper

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
)

// StderrTail is how many bytes of an agent's stderr are kept.
const StderrTail = 4 << 10

// Folder is the input and output of a run: its keeper's own, or a copy of those on another machine.
type Folder struct {
	dir        string
	reservedAt atomic.Int64 // the cursor of the last reservation
	roomTo     atomic.Int64 // the end of the byte that OutOfSpace last found room for
}

// NewFolder returns the one at dir, which need not exist.
func NewFolder(dir string) *Folder { return &Folder{dir: dir} }

// Made reports whether dir has had a run.
func Made(dir string) bool {
	_, err := os.Lstat(filepath.Join(dir, controlFIFO))
	return err == nil
}

// CreateCopy makes the files of a run whose keeper is elsewhere.
func (f *Folder) CreateCopy() error {
	err := os.MkdirAll(f.dir, 0o700)
	for _, name := range []string{inputFile, outputFile, stderrFile} {
		err = errors.Join(err, os.WriteFile(f.path(name), nil, 0o600))
	}
	_ = allocate(f.Output(), 0, reserve) // if the disk has any
	return err
}

// Delete removes the folder.
func (f *Folder) Delete() error { return os.RemoveAll(f.dir) }

func (f *Folder) path(name string) string { return filepath.Join(f.dir, name) }

// Output is the path of the agent's stdout. A run that was never spawned may lack the file.
func (f *Folder) Output() string { return f.path(outputFile) }

// Input is the path of the agent's input.
func (f *Folder) Input() string { return f.path(inputFile) }

// StderrFile is the path of the agent's stderr.
func (f *Folder) StderrFile() string { return f.path(stderrFile) }

// InputSize is how many bytes of input there are.
func (f *Folder) InputSize() int64 { return f.size(inputFile) }

// WriteInput puts bytes at an offset of the input, and tells nobody.
func (f *Folder) WriteInput(offset int64, data []byte) error { return writeAt(f.Input(), offset, data) }

// Stderr returns the last 4 KiB that the agent wrote to its stderr, as valid UTF-8.
func (f *Folder) Stderr() string {
	file, err := os.Open(f.StderrFile())
	if err != nil {
		return ""
	}
	defer file.Close()
	tail := make([]byte, StderrTail)
	n, _ := file.ReadAt(tail, max(0, f.size(stderrFile)-StderrTail))
	return strings.ToValidUTF8(string(tail[:n]), "")
}

func (f *Folder) size(name string) int64 {
	info, err := os.Stat(f.path(name))
	if err != nil {
		return 0
	}
	return info.Size()
}
