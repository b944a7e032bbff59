package store

import (
	"context"
	"database/sql"
	"errors"
	"time"
)

// Tx is a transaction, valid only during the function that was given it.
// Its statements take no context: they are short, and cancelling one could undo a whole group.
type Tx struct {
	conn       *sql.Conn
	statements map[string]*sql.Stmt
}

// scanner is a row that can be read.
type scanner interface{ Scan(dest ...any) error }

func (s *Store) connect(ctx context.Context) (*Tx, error) {
	conn, err := s.db.Conn(ctx)
	if err != nil {
		return nil, err
	}
	return &Tx{conn: conn, statements: map[string]*sql.Stmt{}}, nil
}

func (tx *Tx) close() {
	for _, statement := range tx.statements {
		_ = statement.Close()
	}
	_ = tx.conn.Close()
}

// rollback may find that SQLite has already rolled back by itself.
func (tx *Tx) rollback() { _ = tx.exec("ROLLBACK") }

// prepare keeps each statement for good, so values belong in args and never in query.
func (tx *Tx) prepare(query string) (*sql.Stmt, error) {
	if statement, ok := tx.statements[query]; ok {
		return statement, nil
	}
	statement, err := tx.conn.PrepareContext(context.Background(), query)
	if err == nil {
		tx.statements[query] = statement
	}
	return statement, err
}

// pragma is not kept, because a pragma takes effect when it is prepared.
func (tx *Tx) pragma(setting string) error {
	_, err := tx.conn.ExecContext(context.Background(), "PRAGMA "+setting)
	return err
}

func (tx *Tx) exec(query string, args ...any) error {
	_, err := tx.change(query, args...)
	return err
}

// change runs a statement and returns how many rows it changed.
func (tx *Tx) change(query string, args ...any) (int64, error) {
	statement, err := tx.prepare(query)
	if err != nil {
		return 0, err
	}
	result, err := statement.ExecContext(context.Background(), args...)
	if err != nil {
		return 0, err
	}
	return result.RowsAffected()
}

// errEnough ends each early, without an error.
var errEnough = errors.New("enough rows")

func (tx *Tx) each(visit func(scanner) error, query string, args ...any) error {
	statement, err := tx.prepare(query)
	if err != nil {
		return err
	}
	rows, err := statement.QueryContext(context.Background(), args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := visit(rows); errors.Is(err, errEnough) {
			return nil
		} else if err != nil {
			return err
		}
	}
	return rows.Err()
}

// all returns every row of a query, and never nil.
func all[T any](tx *Tx, scan func(scanner) (T, error), query string, args ...any) ([]T, error) {
	items := []T{}
	err := tx.each(func(row scanner) error {
		item, err := scan(row)
		items = append(items, item)
		return err
	}, query, args...)
	return items, err
}

// one returns the only row of a query, or ErrNotFound.
func one[T any](tx *Tx, scan func(scanner) (T, error), query string, args ...any) (item T, err error) {
	items, err := all(tx, scan, query, args...)
	switch {
	case err != nil:
		return item, err
	case len(items) == 0:
		return item, ErrNotFound
	}
	return items[0], nil
}

// column scans a row of one column.
func column[T any](row scanner) (value T, err error) {
	err = row.Scan(&value)
	return value, err
}

func fromMicros(micros int64) time.Time { return time.UnixMicro(micros).UTC() }
