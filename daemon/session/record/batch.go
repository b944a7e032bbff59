package record

import (
	"context"

	"agentd/patch"
	"agentd/store"
)

// Batch is what has changed in memory since the last commit.
type Batch struct {
	Writes  []func(*store.Tx) error
	Ops     patch.Ops
	Hints   [][]byte
	Effects []func() error // what may only happen once the batch is stored
	Sync    bool           // someone will be told that it is stored
	Events  bool           // followers have something new
	Reread  bool           // subscribers must go back to the store
}

// Save adds a write.
func (b *Batch) Save(write func(*store.Tx) error) { b.Writes = append(b.Writes, write) }

// AfterCommit adds an effect.
func (b *Batch) AfterCommit(effect func() error) { b.Effects = append(b.Effects, effect) }

// AddEvent adds an event for followers.
func (b *Batch) AddEvent(sessionID, kind string, index int) {
	b.Events = true
	b.Save(func(tx *store.Tx) error {
		return tx.AddEvent(store.Event{SessionID: sessionID, Kind: kind, Index: index})
	})
}

// Commit runs the writes in one transaction.
func (b *Batch) Commit(db *store.Store) error {
	if len(b.Writes) == 0 {
		return nil
	}
	write := db.Write
	if b.Sync {
		write = db.WriteSync
	}
	// A commit that has begun is finished, whoever stops waiting for it.
	return write(context.Background(), func(tx *store.Tx) error {
		for _, write := range b.Writes {
			if err := write(tx); err != nil {
				return err
			}
		}
		return nil
	})
}
