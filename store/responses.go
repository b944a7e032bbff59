package store

import (
	"context"
	"maps"
	"slices"
)

// fileAtOnce is how many names one commit files.
const fileAtOnce = 2000

// Responses finds the spend that was stored for a response, by the response's name.
//
// Names are random, so in a large index each new one would rewrite a page of its own. The newest are held here
// instead, and filed many at a time. They are read from committed rows, so a crash loses none.
// The zero value is ready, and is for one goroutine at a time.
type Responses struct {
	unfiled     map[string]int64
	filed, seen int64 // the last rows of spend that the table and the map cover
}

// CatchUp takes in what was spent since the last call.
func (r *Responses) CatchUp(tx *Tx) (err error) {
	if r.unfiled == nil {
		if r.filed, err = one[int64](tx, `SELECT spend_id FROM responses_filed`); err != nil {
			return err
		}
		r.unfiled, r.seen = map[string]int64{}, r.filed
	}
	return each(tx, func(s Spend) error {
		if r.seen = s.ID; s.Key != "" {
			r.unfiled[s.Key] = s.ID
		}
		return nil
	}, `SELECT id, coalesce(key, '') AS key FROM spend WHERE id > ? ORDER BY id`, r.seen)
}

// Find returns what was stored for a response by the last CatchUp, or ErrNotFound.
func (r *Responses) Find(tx *Tx, key string) (Spend, error) {
	if id, ok := r.unfiled[key]; ok {
		return tx.Spend(id)
	}
	return one[Spend](tx, selectSpend+`WHERE id = (SELECT spend_id FROM responses WHERE key = ?)`, key)
}

// File stores the names that are held, once they are those of at least so many rows.
func (r *Responses) File(ctx context.Context, s *Store, rows int64) error {
	if r.seen-r.filed < rows {
		return nil
	}
	for keys := range slices.Chunk(slices.Sorted(maps.Keys(r.unfiled)), fileAtOnce) {
		err := s.Write(ctx, func(tx *Tx) error {
			for _, key := range keys {
				if err := tx.exec(`INSERT OR IGNORE INTO responses VALUES (?, ?)`, key, r.unfiled[key]); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	err := s.Write(ctx, func(tx *Tx) error { return tx.exec(`UPDATE responses_filed SET spend_id = ?`, r.seen) })
	if err == nil {
		*r = Responses{}
	}
	return err
}
