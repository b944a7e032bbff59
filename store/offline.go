package store

import (
	"context"
	"os"
)

// The settings of withFile.
const (
	readOnly   = "mode=ro&_pragma=busy_timeout(10000)"
	forEditing = "mode=rw&_pragma=foreign_keys(on)&_pragma=secure_delete(on)&_pragma=temp_store(memory)"
)

// GetFromFile is [Get] for a database that another process may have open.
func GetFromFile[T any](ctx context.Context, database string, get func(*Tx) (T, error)) (value T, err error) {
	err = withFile(ctx, database, readOnly, func(_ *Store, tx *Tx) error {
		value, err = get(tx)
		return err
	})
	return value, err
}

// editCopy changes, in one transaction, a copy of the database that nothing else has open.
func editCopy(ctx context.Context, path string, edit func(*Tx) error) error {
	return withFile(ctx, path, forEditing, func(_ *Store, tx *Tx) error { return commit(tx, []*job{{fn: edit}}) })
}

// withFile opens a database as it is, with one connection in place of the writer and the readers.
func withFile(ctx context.Context, path, settings string, use func(*Store, *Tx) error) error {
	if _, err := os.Stat(path); err != nil {
		return err
	}
	db, err := openFile(path, settings)
	if err != nil {
		return err
	}
	defer db.Close()
	s := &Store{path: path, db: db}
	tx, err := s.connect(ctx)
	if err != nil {
		return s.explain(err)
	}
	defer tx.close()
	return use(s, tx)
}
