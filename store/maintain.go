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

// Backup writes a consistent copy to path while writers go on, with nothing of what was deleted.
// It returns fs.ErrExist if there is a file already, and leaves none if it fails.
func (s *Store) Backup(ctx context.Context, path string) error {
	if _, err := os.Lstat(path); err == nil {
		return &fs.PathError{Op: "back up to", Path: path, Err: fs.ErrExist}
	}
	return s.copyTo(ctx, path)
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
	tables, err := all(tx, column[string], `SELECT name FROM sqlite_schema WHERE type = 'table'`)
	if err == nil && slices.Contains(tables, "tokens") {
		err = tx.exec(`DELETE FROM tokens`)
	}
	if err != nil {
		return err
	}
	return tx.purgeIfOwed(tables)
}

// Check reads the whole database and reports the first damage that it finds.
func (s *Store) Check(ctx context.Context) error {
	var verdict string
	if err := s.db.QueryRowContext(ctx, "PRAGMA quick_check(1)").Scan(&verdict); err != nil {
		return s.explain(err)
	}
	if verdict != "ok" {
		return damaged(s.path, errors.New(verdict))
	}
	return nil
}
