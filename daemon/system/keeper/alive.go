package keeper

import (
	"errors"
	"path/filepath"
	"syscall"
)

// Alive reports whether the run in dir has a keeper, without adopting it.
func Alive(dir string) bool {
	fd, err := syscall.Open(filepath.Join(dir, aliveFIFO), syscall.O_RDONLY|syscall.O_NONBLOCK|syscall.O_CLOEXEC, 0)
	if err != nil {
		return false
	}
	defer syscall.Close(fd)
	_, err = syscall.Read(fd, make([]byte, 1)) // the end of the file, unless a writer holds it
	return errors.Is(err, syscall.EAGAIN)
}
