package keeper

import (
	"errors"
	"io"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// inheritsOrphans says that a keeper becomes the parent of each descendant that loses its own.
const inheritsOrphans = true

func becomeKeeper() error {
	_ = os.WriteFile("/proc/self/comm", []byte("agentd-keeper"), 0) // ps would call it "exe"
	return os.NewSyscallError("prctl", unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0))
}

func preallocate(file *os.File, offset, length int64) error {
	return os.NewSyscallError("fallocate", unix.Fallocate(int(file.Fd()), unix.FALLOC_FL_KEEP_SIZE, offset, length))
}

func punchHole(file *os.File, end int64) error {
	return os.NewSyscallError("fallocate", unix.Fallocate(int(file.Fd()), unix.FALLOC_FL_PUNCH_HOLE|unix.FALLOC_FL_KEEP_SIZE, 0, end))
}

// awaitHangUp waits until a FIFO has no writer, and returns false if it is
// interrupted first. It waits in Go's poller, and so holds no thread.
func awaitHangUp(fifo *os.File, _ <-chan struct{}) bool {
	_, err := io.Copy(io.Discard, fifo)
	return !errors.Is(err, os.ErrDeadlineExceeded)
}

func interruptAwait(fifo *os.File) { _ = fifo.SetReadDeadline(time.Now()) }
