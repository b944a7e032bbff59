package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"slices"
)

// erasure is a deleted session that has yet to be purged.
type erasure struct {
	seq                int64
	sessionID          string
	indexed            bool
	entryID, entryTime *int64
}

func (tx *Tx) erasures() ([]erasure, error) {
	return all(tx, func(row scanner) (e erasure, err error) {
		err = row.Scan(&e.seq, &e.sessionID, &e.indexed, &e.entryID, &e.entryTime)
		return e, err
	}, `SELECT seq, session_id, indexed, entry_id, entry_time FROM erasures ORDER BY seq`)
}

// Purge removes what deleting a session leaves of its words: in the search index, which only marks
// its rows as deleted; in the gaps of pages; in the log; and in the copy from before an upgrade.
// What is owed is stored with the deletion, so a purge that is cut off is finished by the next.
func (s *Store) Purge(ctx context.Context) error {
	unlock, err := s.lockIndex(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	owed, err := Get(ctx, s, (*Tx).erasures)
	if err != nil || len(owed) == 0 {
		return err
	}
	for more := anyIndexed(owed); more; {
		err := s.Write(ctx, func(tx *Tx) (err error) {
			more, err = tx.mergeIndex(-mergePages)
			return err
		})
		if err != nil {
			return err
		}
	}
	if err := clearAllGaps(ctx, s.Read, s.Write); err != nil {
		return err
	}
	if err := errors.Join(s.emptyWAL(ctx), s.purgeSafetyCopies(ctx, owed)); err != nil {
		return err
	}
	return s.Write(ctx, func(tx *Tx) error { return tx.exec(`DELETE FROM erasures WHERE seq <= ?`, owed[len(owed)-1].seq) })
}

func anyIndexed(owed []erasure) bool {
	return slices.ContainsFunc(owed, func(e erasure) bool { return e.indexed })
}

// WriteIndex is Write for rows of the search index. It waits for a purge, which each new row would set back to its start.
func (s *Store) WriteIndex(ctx context.Context, fn func(*Tx) error) error {
	unlock, err := s.lockIndex(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	return s.Write(ctx, fn)
}

func (s *Store) lockIndex(ctx context.Context) (unlock func(), err error) {
	select {
	case s.indexing <- struct{}{}:
		return func() { <-s.indexing }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (s *Store) purgeSafetyCopies(ctx context.Context, owed []erasure) (err error) {
	for _, path := range s.safetyCopies() {
		failure := editCopy(ctx, path, func(tx *Tx) error { return tx.deleteErased(owed) })
		if failure != nil {
			err = errors.Join(err, fmt.Errorf("a deleted conversation may remain in %s: %w; delete that file if this lasts", path, failure))
		}
	}
	return err
}

// deleteErased runs on a copy of an older format, so it may use only what the first release had.
func (tx *Tx) deleteErased(owed []erasure) error {
	found := false
	for _, e := range owed {
		ids, err := all(tx, column[string], `SELECT id FROM sessions WHERE id = ?
			UNION SELECT session_id FROM entries WHERE id = ? AND time = ?`, e.sessionID, e.entryID, e.entryTime)
		for _, id := range ids {
			found, err = true, errors.Join(err, tx.DeleteSession(id))
		}
		if err != nil {
			return err
		}
	}
	if !found {
		return nil
	}
	return tx.purgeCopy()
}

// purgeCopy does in one step what Purge does to a database that is in use.
func (tx *Tx) purgeCopy() error {
	if err := tx.exec(`INSERT INTO search (search) VALUES ('optimize')`); err != nil {
		return err
	}
	here := func(_ context.Context, fn func(*Tx) error) error { return fn(tx) }
	return clearAllGaps(context.Background(), here, here)
}

// purgeIfOwed purges a new backup, whose original may be behind with that, or from before there were purges.
func (tx *Tx) purgeIfOwed(tables []string) error {
	if !slices.Contains(tables, "search") {
		return nil
	}
	if slices.Contains(tables, "erasures") {
		if owed, err := tx.erasures(); err != nil || !anyIndexed(owed) {
			return err
		}
	}
	return tx.purgeCopy()
}

// editCopy changes, in one transaction, a copy of the database that nothing else has open.
func editCopy(ctx context.Context, path string, edit func(*Tx) error) error {
	const settings = "mode=rw&_pragma=foreign_keys(on)&_pragma=secure_delete(on)&_pragma=temp_store(memory)"
	db, err := sql.Open("sqlite", (&url.URL{Scheme: "file", OmitHost: true, Path: path, RawQuery: settings}).String())
	if err != nil {
		return err
	}
	defer db.Close()
	tx, err := (&Store{db: db}).connect(ctx)
	if err != nil {
		return err
	}
	defer tx.close()
	return commit(tx, []*job{{fn: edit}})
}
