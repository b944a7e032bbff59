package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
)

// Tx is a transaction, valid only during the function that was given it.
// Its statements take no context: they are short, and cancelling one could undo a whole group.
type Tx struct {
	conn       *sql.Conn
	statements map[string]*sql.Stmt
}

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

// exec runs a statement, or several that take the same numbered arguments.
func (tx *Tx) exec(query string, args ...any) error {
	statement, err := tx.prepare(query)
	if err == nil {
		_, err = statement.ExecContext(context.Background(), args...)
	}
	return err
}

// errEnough ends each early, without an error.
var errEnough = errors.New("enough rows")

// each visits the rows of a query. See destinations for how one becomes a T.
func each[T any](tx *Tx, visit func(T) error, query string, args ...any) error {
	statement, err := tx.prepare(query)
	if err != nil {
		return err
	}
	rows, err := statement.QueryContext(context.Background(), args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	var item T
	fields, err := destinations(&item, rows)
	for err == nil && rows.Next() {
		if err = rows.Scan(fields...); err == nil {
			err = visit(item)
		}
	}
	if errors.Is(err, errEnough) {
		return nil
	}
	return cmp.Or(err, rows.Err())
}

// all returns every row of a query, and never nil.
func all[T any](tx *Tx, query string, args ...any) ([]T, error) {
	items := []T{}
	err := each(tx, func(item T) error {
		items = append(items, item)
		return nil
	}, query, args...)
	return items, err
}

// one returns the only row of a query, or ErrNotFound.
func one[T any](tx *Tx, query string, args ...any) (item T, err error) {
	items, err := all[T](tx, query, args...)
	if err != nil || len(items) == 0 {
		return item, cmp.Or(err, ErrNotFound)
	}
	return items[0], nil
}
