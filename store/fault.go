package store

import (
	"errors"
	"fmt"
	"io"
	"os"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// FaultError is a failure of the storage and not of a query. Its text says what to do.
type FaultError struct {
	Advice string
	Cause  error
}

func (f *FaultError) Error() string { return fmt.Sprintf("%s (%v)", f.Advice, f.Cause) }
func (f *FaultError) Unwrap() error { return f.Cause }

func (s *Store) explain(err error) error {
	failure, ok := errors.AsType[*sqlite.Error](err)
	if !ok {
		return err
	}
	const primaryCode = 0xff
	switch failure.Code() & primaryCode {
	case sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED:
		return &FaultError{s.path + " is locked by another program; close that program", err}
	case sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY:
		return &FaultError{s.path + " cannot be written; free some disk space, and check its permissions", err}
	case sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB:
		return damaged(s.path, err)
	}
	return err
}

func damaged(path string, cause error) error {
	return &FaultError{path + " is damaged, and was left as it is; restore a copy made by `agentd backup`, " +
		"salvage it with sqlite3's .recover, or move it and its -wal file away to start empty", cause}
}

// prepareFile creates the file as private. It looks at the header before SQLite does,
// which would copy a leftover WAL over a file that is no database.
func prepareFile(path string) error {
	file, err := os.OpenFile(path, os.O_RDONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	defer file.Close()
	const magic = "SQLite format 3\x00"
	header, err := io.ReadAll(io.LimitReader(file, int64(len(magic))))
	if err == nil && len(header) > 0 && string(header) != magic {
		return damaged(path, errors.New("it has no SQLite header"))
	}
	return err
}
