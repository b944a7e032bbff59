package keeper

import (
	"errors"
	"os"
	"syscall"
)

// reserve is how much disk space is set aside ahead of an agent's output,
// so that it can finish an ordinary turn after the disk has filled.
const reserve = 2 << 20

// Reserve keeps space set aside beyond cursor, if the disk has any. It is cheap enough to call after every read.
func (f *Folder) Reserve(cursor int64) {
	if cursor-f.reservedAt.Load() >= reserve/4 {
		f.reservedAt.Store(cursor)
		_ = allocate(f.Output(), cursor, reserve)
	}
}

// OutOfSpace reports whether the output has used up its reserve on a full disk,
// so that whatever the agent writes now is lost.
func (f *Folder) OutOfSpace() bool {
	end := f.size(outputFile)
	if end%blockSize != 0 { // a write that does not fit first fills its block
		return false
	}
	if end < f.roomTo.Load() { // taking space wakes whoever watches the file, who would then ask again
		return false
	}
	err := allocate(f.Output(), end, 1)
	if err == nil {
		f.roomTo.Store(end + 1)
	}
	return errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT)
}

// allocate takes space for a file to grow into, without changing its size.
func allocate(path string, offset, length int64) error {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	return errors.Join(preallocate(file, offset, length), file.Close())
}

// Trim frees the space of the output below cursor, which must be stored safely,
// and of all but the tail of stderr. The keeper frees the input as it feeds it.
func (f *Folder) Trim(cursor int64) error {
	return errors.Join(free(f.Output(), cursor), free(f.path(stderrFile), f.size(stderrFile)-StderrTail))
}

// free gives back the space of a file's whole blocks below end. Offsets stay as
// they are, so it cannot race a writer, as truncating would.
func free(path string, end int64) error {
	end -= end % blockSize
	if end <= 0 {
		return nil
	}
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	if err = punchHole(file, end); errors.Is(err, errors.ErrUnsupported) {
		err = nil // the space comes back when the run is removed
	}
	return errors.Join(err, file.Close())
}
