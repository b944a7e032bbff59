package store

import (
	"context"
	"errors"
	"time"
)

// The log is copied into the database from walLong pages on. At walTooLong, writers wait for that.
const (
	walLong    = 2000
	walTooLong = 4 * walLong
)

// measureEvery spaces out the looks at the log's length, each of which costs a tenth of a small commit.
const measureEvery = 20 * time.Millisecond

// wal keeps the write-ahead log short. SQLite would copy it, and wait for the disk, in the middle
// of whichever commit made it long, and so stall every conversation. Here another connection copies
// it while commits go on, and the writer is left only the last few pages, after which the log starts over.
//
// A copy that fails loses nothing, and the next commit tries again. Only the writer's goroutine uses a wal.
type wal struct {
	store    *Store
	writer   *Tx
	copied   chan struct{} // nil unless a copy is under way
	base     int           // pages that do not count, so that a log which a reader keeps long is not copied at every commit
	measured time.Time
}

func (w *wal) copyIfLong() {
	if time.Since(w.measured) < measureEvery {
		return
	}
	w.measured = time.Now()
	_, pages, _ := w.checkpoint("noop")
	if pages < w.base {
		w.base = 0
	}
	switch pages -= w.base; {
	case pages >= walTooLong && w.copied != nil:
		w.wait()
		w.finishCopy()
	case pages >= walLong && w.copied == nil:
		w.copied = make(chan struct{})
		go w.store.copyWAL(w.copied)
	}
}

func (s *Store) copyWAL(done chan<- struct{}) {
	defer close(done)
	s.copying.Lock()
	defer s.copying.Unlock()
	// The second pass takes what was committed while the first waited for the disk.
	_, _ = s.db.ExecContext(context.Background(), "PRAGMA wal_checkpoint(passive); PRAGMA wal_checkpoint(passive)")
}

func (w *wal) finishCopy() {
	const retryAfter = walLong / 8
	w.store.copying.Lock()
	defer w.store.copying.Unlock()
	_, pages, _ := w.checkpoint("passive")
	w.copied, w.base = nil, max(0, pages-walLong+retryAfter)
}

func (w *wal) wait() {
	if w.copied != nil {
		<-w.copied
	}
}

// checkpoint reports whether a reader was in the way, and the length of the log in pages, or 0 if it cannot tell.
func (w *wal) checkpoint(mode string) (busy bool, pages int, err error) {
	row, err := one[struct{ Busy, Log, Checkpointed int }](w.writer, "PRAGMA wal_checkpoint("+mode+")")
	return row.Busy != 0, max(row.Log, 0), err
}

// emptyWAL moves the log into the database and cuts it to nothing, so that no old page stays in it.
func (s *Store) emptyWAL(ctx context.Context) error {
	s.copyWAL(make(chan struct{})) // most of it, while commits go on
	emptied := make(chan error, 1)
	select {
	case s.emptying <- emptied:
		return s.explain(<-emptied)
	case <-s.closed:
		return ErrClosed
	case <-ctx.Done():
		return ctx.Err()
	}
}

var errLogInUse = errors.New("a deleted conversation stays in the database's log for as long as another program reads that")

// empty holds up every commit, so it does not wait long for a reader.
func (w *wal) empty() error {
	w.store.copying.Lock()
	defer w.store.copying.Unlock()
	if err := w.writer.pragma("busy_timeout = 250"); err != nil {
		return err
	}
	busy, _, err := w.checkpoint("truncate")
	if busy {
		err = errLogInUse
	}
	return errors.Join(err, w.writer.pragma(busyTimeout))
}
