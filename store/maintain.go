package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// BackupFile writes a consistent copy of a database to path while writers go on, with nothing of what was deleted.
// It does not migrate, so it also copies one of an older or a newer format.
// It returns fs.ErrExist if there is a file already, and leaves none if it fails.
func BackupFile(ctx context.Context, database, path string) error {
	return withFile(ctx, database, readOnly, func(s *Store, _ *Tx) error {
		if _, err := os.Lstat(path); err == nil {
			return &fs.PathError{Op: "back up to", Path: path, Err: fs.ErrExist}
		}
		return s.explain(s.copyTo(ctx, path))
	})
}

// copyTo replaces the file at path, if there is one, once the copy is whole.
func (s *Store) copyTo(ctx context.Context, path string) error {
	partial, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+".partial-*")
	if err != nil {
		return err
	}
	defer os.Remove(partial.Name())
	defer partial.Close()
	if _, err := s.db.ExecContext(ctx, "VACUUM INTO ?", partial.Name()); err != nil {
		return fmt.Errorf("write %s: %w", path, err)
	}
	if err := editCopy(ctx, partial.Name(), (*Tx).finishCopy); err != nil {
		return fmt.Errorf("write %s: %w", path, err)
	}
	if err := partial.Sync(); err != nil {
		return err
	}
	return os.Rename(partial.Name(), path)
}

// finishCopy drops the issued tokens, or a restore would bring back those that are revoked from now on.
func (tx *Tx) finishCopy() error {
	tables, err := all[string](tx, `SELECT name FROM sqlite_schema WHERE type = 'table'`)
	if err == nil && slices.Contains(tables, "tokens") {
		err = tx.exec(`DELETE FROM tokens`)
	}
	if err != nil {
		return err
	}
	return tx.purgeIfOwed(tables)
}

// CheckFile reads a whole database, which another process may have open, and reports the first damage that it finds.
func CheckFile(ctx context.Context, database string) error {
	return withFile(ctx, database, readOnly, func(s *Store, _ *Tx) error {
		var verdict string
		err := s.db.QueryRowContext(ctx, "PRAGMA quick_check(1)").Scan(&verdict)
		if err == nil && verdict != "ok" {
			return damaged(database, errors.New(verdict))
		}
		return s.explain(err)
	})
}
