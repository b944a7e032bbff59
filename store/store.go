// Package store keeps everything in one SQLite file.
//
// One writer commits whatever is queued, so writers never see "database is locked" from
// each other, and readers never wait for it. Queries are methods of Tx, a file for each
// subject. An entry is JSON here; its meaning belongs to the packages above.
package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"sync"

	"golang.org/x/sync/semaphore"
	_ "modernc.org/sqlite" // registers the driver
)

const (
	maxReaders  = 8
	busyTimeout = "busy_timeout(2000)"
)

// ErrNotFound means that no row has the given key.
var ErrNotFound = errors.New("not found")

// ErrClosed means that the store was closed.
var ErrClosed = errors.New("the database is closed")

// Store is an open database.
type Store struct {
	path     string
	db       *sql.DB
	jobs     chan *job
	emptying chan chan error // asks the writer to empty the log
	closed   chan struct{}
	writer   sync.WaitGroup

	copying  sync.Mutex          // SQLite turns a second copy of the log away instead of letting it wait
	indexing *semaphore.Weighted // held by whoever writes the search index

	readSlots chan struct{}
	mu        sync.Mutex
	idle      []*Tx // a stack, so that a quiet daemon keeps using one connection
}

// Open opens or creates the database and brings its schema up to date.
// It refuses one that is damaged or newer than this binary, and leaves it as it is.
func Open(ctx context.Context, path string) (*Store, error) {
	if err := prepareFile(path); err != nil {
		return nil, err
	}
	db, err := openFile(path, pragmas.Encode())
	if err != nil {
		return nil, fmt.Errorf("open %s: %w", path, err)
	}
	s := &Store{
		path: path, db: db, jobs: make(chan *job), emptying: make(chan chan error), indexing: semaphore.NewWeighted(1),
		closed: make(chan struct{}), readSlots: make(chan struct{}, maxReaders),
	}
	var writer *Tx
	if err = s.migrate(ctx); err == nil {
		writer, err = s.connect(ctx)
	}
	if err != nil {
		return nil, errors.Join(s.explain(err), db.Close())
	}
	s.writer.Go(func() { s.writeLoop(writer) })
	return s, nil
}

var pragmas = url.Values{"_pragma": {
	busyTimeout, // first, since the others may have to wait for a lock
	"journal_mode(wal)",
	"synchronous(normal)",   // WriteSync raises it for one commit
	"wal_autocheckpoint(0)", // see wal.go
	"journal_size_limit(16777216)",
	"foreign_keys(on)",
	"temp_store(memory)",
	"secure_delete(on)", // what is deleted is gone from the file too
}}

func openFile(path, settings string) (*sql.DB, error) {
	return sql.Open("sqlite", (&url.URL{Scheme: "file", OmitHost: true, Path: path, RawQuery: settings}).String())
}

// Close waits for the commit and the reads that are under way.
func (s *Store) Close() error {
	close(s.closed)
	s.writer.Wait()
	for range maxReaders {
		s.readSlots <- struct{}{}
	}
	for _, tx := range s.idle {
		tx.close()
	}
	return s.db.Close()
}

// Read runs fn on one consistent view. Fn must not wait for a client, nor call Read again.
func (s *Store) Read(ctx context.Context, fn func(*Tx) error) error {
	select {
	case s.readSlots <- struct{}{}:
		defer func() { <-s.readSlots }()
	case <-s.closed:
		return ErrClosed
	case <-ctx.Done():
		return ctx.Err()
	}
	tx, err := s.takeReader(ctx)
	if err != nil {
		return s.explain(err)
	}
	defer s.returnReader(tx)
	if err := tx.exec("BEGIN"); err != nil {
		return s.explain(err)
	}
	defer tx.rollback()
	return s.explain(fn(tx))
}

// Get is Read for one result.
func Get[T any](ctx context.Context, s *Store, fn func(*Tx) (T, error)) (result T, err error) {
	err = s.Read(ctx, func(tx *Tx) (err error) {
		result, err = fn(tx)
		return err
	})
	return result, err
}

func (s *Store) takeReader(ctx context.Context) (*Tx, error) {
	s.mu.Lock()
	if last := len(s.idle) - 1; last >= 0 {
		tx := s.idle[last]
		s.idle = s.idle[:last]
		s.mu.Unlock()
		return tx, nil
	}
	s.mu.Unlock()
	tx, err := s.connect(ctx)
	if err != nil {
		return nil, err
	}
	// Every commit empties a reader's cache anyway.
	if _, err := tx.conn.ExecContext(ctx, "PRAGMA query_only = on; PRAGMA cache_size = -512"); err != nil {
		tx.close()
		return nil, err
	}
	return tx, nil
}

func (s *Store) returnReader(tx *Tx) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.idle = append(s.idle, tx)
}
