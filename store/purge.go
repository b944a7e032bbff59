package store

import (
	"context"
	"errors"
	"fmt"
	"slices"
)

// erasure is a deleted session that has yet to be purged.
type erasure struct {
	Seq                int64
	SessionID          string
	Indexed            bool
	EntryID, EntryTime *int64
}

func (tx *Tx) erasures() ([]erasure, error) {
	return all[erasure](tx, `SELECT seq, session_id, indexed, entry_id, entry_time FROM erasures ORDER BY seq`)
}

// Purge removes what deleting a session leaves of its words: in the search index, which only marks
// its rows as deleted; in the gaps of pages; in the log; and in the copy from before an upgrade.
// What is owed is stored with the deletion, so a purge that is cut off is finished by the next.
func (s *Store) Purge(ctx context.Context) error {
	if err := s.indexing.Acquire(ctx, 1); err != nil {
		return err
	}
	defer s.indexing.Release(1)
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
	return s.Write(ctx, func(tx *Tx) error { return tx.exec(`DELETE FROM erasures WHERE seq <= ?`, owed[len(owed)-1].Seq) })
}

func anyIndexed(owed []erasure) bool {
	return slices.ContainsFunc(owed, func(e erasure) bool { return e.Indexed })
}

// WriteIndex is Write for rows of the search index. It waits for a purge, which each new row would set back to its start.
func (s *Store) WriteIndex(ctx context.Context, fn func(*Tx) error) error {
	if err := s.indexing.Acquire(ctx, 1); err != nil {
		return err
	}
	defer s.indexing.Release(1)
	return s.Write(ctx, fn)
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
		ids, err := all[string](tx, `SELECT id FROM sessions WHERE id = ?
			UNION SELECT session_id FROM entries WHERE id = ? AND time = ?`, e.SessionID, e.EntryID, e.EntryTime)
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
