package session

import (
	"fmt"
	"strconv"
	"time"

	"agentd/daemon/session/record"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/patch"
	"agentd/store"
)

// commit stores the batch, the session and the run in one transaction, and then makes them known.
// If it fails, memory is ahead of the store and has to be loaded again.
func (a *actor) commit() error {
	a.deriveStatus()
	before, doc := a.lastRow, a.rec.Doc()
	docChanged, headChanged := doc != before.Doc, a.rec.Head() != before.SessionHead
	visible := docChanged || headChanged || !a.batch.Ops.Empty() || a.batch.Reread
	if visible {
		a.rec.AdvanceRevision(a.mgr.boot)
	}
	row := a.rec.Row(doc)
	switch {
	case docChanged || row.State != before.State:
		a.batch.Writes = append([]func(*store.Tx) error{func(tx *store.Tx) error { return tx.PutSession(row) }}, a.batch.Writes...)
	case headChanged:
		a.batch.Save(func(tx *store.Tx) error { return tx.PutSessionHead(row.SessionHead) })
	case visible:
		a.batch.Save(func(tx *store.Tx) error { return tx.PutSessionRev(a.id, a.rec.Rev) })
	}
	if a.run != nil {
		a.run.RecordActivity(&a.batch, a.atWork(), a.rec.State.Turn)
		a.run.Save(&a.batch, a.mgr.Log)
	}
	done := a.batch
	a.batch = record.Batch{}
	if err := done.Commit(a.mgr.Store); err != nil {
		return err
	}
	a.lastRow = row

	if visible {
		a.publish(&done, docChanged, headChanged)
	}
	if done.Events {
		a.mgr.newEvents.Publish(a.id)
	}
	for _, effect := range done.Effects {
		if err := effect(); err != nil {
			return err
		}
	}
	return nil
}

func (a *actor) publish(b *record.Batch, docChanged, headChanged bool) {
	if docChanged || headChanged {
		a.mgr.showInFeed(a.rec.Session)
	}
	a.mgr.Changed.Publish(a.id)
	if b.Reread {
		a.mgr.hub.Invalidate(a.id)
		return
	}
	if !a.mgr.hub.Watched(a.id) {
		return
	}
	switch {
	case docChanged:
		b.Ops.Add("/session", wire.Encode(a.rec.Session))
	case headChanged:
		b.Ops.Add("/session/entry_count", strconv.AppendInt(nil, int64(a.rec.EntryCount), 10))
		b.Ops.Add("/session/updated_at", patch.AppendString(nil, a.rec.UpdatedAt.Format(time.RFC3339Nano)))
		b.Ops.Add("/session/activity", patch.AppendString(nil, a.rec.Activity))
	}
	a.mgr.hub.Publish(a.id, patch.Frame{Rev: a.rec.Rev, Data: b.Ops.Frame(a.rec.Cursor())})
	for _, hint := range b.Hints {
		a.mgr.hub.Publish(a.id, patch.Frame{Data: hint})
	}
}

// pause throws away what could not be stored. The agent's output is still in its file,
// so loading the session again, and reading on from the stored cursor, loses nothing.
func (a *actor) pause(cause error) {
	hadWork := !a.loaded || a.run != nil || a.lastRow.Status != string(wire.SessionDormant) && a.lastRow.Status != string(wire.SessionErrored)
	a.stopIfDiskFull()
	a.unload()
	if a.mgr.ctx.Err() != nil || !a.faultSince.IsZero() {
		return
	}
	a.mgr.Log.Error("cannot store a session's changes", "session", a.id, "error", cause)
	if hadWork || len(a.waiters) > 0 {
		a.faultSince = store.Now()
		a.mgr.SetFault(a.id, cause.Error())
	}
}

// stopIfDiskFull ends an agent whose output is being lost to a full disk. It would go on working
// unseen, and a request or the end of its turn would never arrive. That cannot be stored first.
func (a *actor) stopIfDiskFull() {
	if r := a.run; r != nil && r.Process != nil && r.Process.OutOfSpace() {
		a.diskFullRun = r.ID
		r.Process.Stop()
	}
}

func (a *actor) retry() error {
	err := a.load()
	if problem.Is(err, problem.UnknownSession) {
		a.clearFault()
		return nil
	}
	return err
}

// resumeAfterFault ends the pause once a commit goes through.
func (a *actor) resumeAfterFault() error {
	if a.faultSince.IsZero() {
		return nil
	}
	a.entries.Note(CodeStorage, fmt.Sprintf("Nothing could be stored for %s: %s. What the agent could write meanwhile follows.",
		time.Since(a.faultSince).Round(time.Second), a.mgr.Fault(a.id)))
	if err := a.commit(); err != nil {
		return err
	}
	a.clearFault()
	return nil
}

func (a *actor) clearFault() {
	a.faultSince = time.Time{}
	a.mgr.SetFault(a.id, "")
}
