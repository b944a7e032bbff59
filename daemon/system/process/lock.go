package process

import (
	"context"
	"errors"
	"os"
	"syscall"
	"time"
)

// Lock waits for the flock on a file, by which a process shows that it lives. It retries, because a blocking
// flock cannot be cancelled. If the lock is not free in time, the error is held.
func Lock(ctx context.Context, path string, patience time.Duration, held error) (*os.File, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, patience, held)
	defer cancel()
	for {
		if err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err == nil {
			return file, nil
		} else if !errors.Is(err, syscall.EWOULDBLOCK) {
			return nil, errors.Join(err, file.Close())
		}
		select {
		case <-time.After(Recheck):
		case <-ctx.Done():
			return nil, errors.Join(context.Cause(ctx), file.Close())
		}
	}
}
