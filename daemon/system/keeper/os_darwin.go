package keeper

import (
	"errors"
	"io"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// inheritsOrphans is false because macOS has no subreaper. A descendant that
// loses its parent is found by its environment alone.
const inheritsOrphans = false

func becomeKeeper() error { return nil }

// preallocate is not offered: F_PREALLOCATE adds space with each call, and takes no range.
func preallocate(*os.File, int64, int64) error { return errors.ErrUnsupported }

func punchHole(file *os.File, end int64) error {
	// F_PUNCHHOLE's argument is laid out like the start of an fstore_t: two words, an offset, a length.
	return os.NewSyscallError("fcntl", unix.FcntlFstore(file.Fd(), unix.F_PUNCHHOLE, &unix.Fstore_t{Length: end}))
}

// awaitHangUp waits until a FIFO has no writer, and returns false if it is
// interrupted first. It holds a thread, since kqueue does not report the end of a FIFO.
func awaitHangUp(fifo *os.File, closing <-chan struct{}) bool {
	_ = syscall.SetNonblock(int(fifo.Fd()), false)
	for {
		if _, err := fifo.Read(make([]byte, 1)); errors.Is(err, io.EOF) {
			return true
		}
		select {
		case <-closing:
			return false
		default: // a byte that was meant for an earlier daemon
		}
	}
}

// interruptAwait writes a byte to the FIFO, as nothing else ends a blocking read.
func interruptAwait(fifo *os.File) {
	if writer, err := os.OpenFile(fifo.Name(), os.O_WRONLY|syscall.O_NONBLOCK, 0); err == nil {
		_, _ = writer.Write([]byte{0})
		_ = writer.Close()
	}
}
