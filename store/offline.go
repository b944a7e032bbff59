package store

import (
	"context"
	"database/sql"
	"net/url"
	"os"
)

// BackupFile is [Store.Backup] for a database that another process may have open.
// It does not migrate, so it also copies one of an older or a newer format.
func BackupFile(ctx context.Context, database, path string) error {
	return peek(database, func(s *Store) error { return s.explain(s.Backup(ctx, path)) })
}

// CheckFile is [Store.Check] for a database that another process may have open.
func CheckFile(ctx context.Context, database string) error {
	return peek(database, func(s *Store) error { return s.Check(ctx) })
}

// peek opens a database read-only, without the writer and the readers.
func peek(path string, use func(*Store) error) error {
	if _, err := os.Stat(path); err != nil {
		return err
	}
	source := url.URL{Scheme: "file", OmitHost: true, Path: path, RawQuery: "mode=ro&_pragma=busy_timeout(10000)"}
	db, err := sql.Open("sqlite", source.String())
	if err != nil {
		return err
	}
	defer db.Close()
	return use(&Store{path: path, db: db})
}

// RunIDsInFile is [Tx.RunIDs] for a database that another process may have open.
func RunIDsInFile(ctx context.Context, database string) ([]string, error) {
	return getFromFile(ctx, database, (*Tx).RunIDs)
}

// ProjectsInFile is [Tx.Projects] for a database that another process may have open.
func ProjectsInFile(ctx context.Context, database string) ([]Project, error) {
	return getFromFile(ctx, database, (*Tx).Projects)
}

func getFromFile[T any](ctx context.Context, database string, get func(*Tx) (T, error)) (value T, err error) {
	err = peek(database, func(s *Store) error {
		tx, err := s.connect(ctx)
		if err != nil {
			return err
		}
		defer tx.close()
		value, err = get(tx)
		return err
	})
	return value, err
}
