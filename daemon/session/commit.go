package session

import (
	"context"
	"strconv"
	"time"

	"agentd/daemon/wire"
	"agentd/patch"
	"agentd/store"
)

// batch is what has changed in memory since the last commit.
type batch struct {
	writes  []func(*store.Tx) error
	ops     patch.Ops
	hints   [][]byte
	effects []func() error // what may only happen once the batch is stored
	sync    bool           // someone will be told that it is stored
	events  bool           // followers have something new
	reread  bool           // subscribers must go back to the store
}

func (a *actor) save(write func(*store.Tx) error) { a.batch.writes = append(a.batch.writes, write) }

func (a *actor) afterCommit(effect func() error) { a.batch.effects = append(a.batch.effects, effect) }

// commit stores the batch, the session and the run in one transaction, and then makes them known.
// If it fails, memory is ahead of the store and has to be loaded again.
func (a *actor) commit() error {
	a.deriveStatus()
	before, doc := a.stored, a.doc()
	docChanged, headChanged := doc != before.Doc, a.head() != before.SessionHead
	visible := docChanged || headChanged || !a.batch.ops.Empty() || a.batch.reread
	if visible {
		a.advanceRevision(a.boot)
	}
	row := a.row(doc)
	switch {
	case docChanged || row.State != before.State:
		a.batch.writes = append([]func(*store.Tx) error{func(tx *store.Tx) error { return tx.PutSession(row) }}, a.batch.writes...)
	case headChanged:
		a.save(func(tx *store.Tx) error { return tx.PutSessionHead(row.SessionHead) })
	case visible:
		a.save(func(tx *store.Tx) error { return tx.PutSessionRev(a.ID, a.rev) })
	}
	if a.run != nil {
		a.recordProcessState()
		a.saveRun()
	}
	done := a.batch
	a.batch = batch{}
	if err := a.store(&done); err != nil {
		return err
	}
	a.stored = row

	if visible {
		a.publish(&done, docChanged, headChanged)
	}
	if done.events {
		a.newEvents.Publish(a.id)
	}
	for _, effect := range done.effects {
		if err := effect(); err != nil {
			return err
		}
	}
	return nil
}

func (a *actor) store(b *batch) error {
	if len(b.writes) == 0 {
		return nil
	}
	write := a.Store.Write
	if b.sync {
		write = a.Store.WriteSync
	}
	// A commit that has begun is finished, whoever stops waiting for it.
	return write(context.Background(), func(tx *store.Tx) error {
		for _, write := range b.writes {
			if err := write(tx); err != nil {
				return err
			}
		}
		return nil
	})
}

func (a *actor) publish(b *batch, docChanged, headChanged bool) {
	if docChanged || headChanged {
		a.showInFeed(a.Session)
	}
	a.Changed.Publish(a.ID)
	if b.reread {
		a.hub.Invalidate(a.ID)
		return
	}
	if !a.hub.Watched(a.ID) {
		return
	}
	switch {
	case docChanged:
		b.ops.Add("/session", wire.Encode(a.Session))
	case headChanged:
		b.ops.Add("/session/entry_count", strconv.AppendInt(nil, int64(a.EntryCount), 10))
		b.ops.Add("/session/updated_at", patch.AppendString(nil, a.UpdatedAt.Format(time.RFC3339Nano)))
		b.ops.Add("/session/activity", patch.AppendString(nil, a.Activity))
	}
	a.hub.Publish(a.ID, patch.Frame{Rev: a.rev, Data: b.ops.Frame(a.cursor())})
	for _, hint := range b.hints {
		a.hub.Publish(a.ID, patch.Frame{Data: hint})
	}
}
