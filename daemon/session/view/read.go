// Package view is the read side of sessions: lists, entries and streams, all from what is stored.
package view

import (
	"context"
	"encoding/json"
	"errors"
	"sync"

	"agentd/daemon/session/entrylog"
	"agentd/daemon/session/record"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/patch"
	"agentd/providers"
	"agentd/store"
	"agentd/xslices"
)

// feedSessions is how many sessions that are neither awake nor pinned the overview starts with.
const feedSessions = 100

const storageAlert = "storage"

// Reader answers from the store. It is safe for concurrent use.
type Reader struct {
	db   *store.Store
	feed *patch.Feed
	hub  *patch.Hub

	mu     sync.Mutex
	faults map[string]string // by session
}

// New returns a reader, which also fills the overview's sessions. Streams get their live changes from hub.
func New(db *store.Store, feed *patch.Feed, hub *patch.Hub) *Reader {
	v := &Reader{db: db, feed: feed, hub: hub, faults: map[string]string{}}
	wire.Sessions.Provide(feed, func(ctx context.Context) ([]wire.Session, error) {
		return v.list(ctx, func(tx *store.Tx) ([]store.Session, error) { return tx.CurrentSessions(feedSessions) })
	})
	return v
}

// SetFault shows why a session is paused. It is kept in memory, since it cannot be stored.
func (v *Reader) SetFault(id, reason string) {
	v.mu.Lock()
	delete(v.faults, id)
	if reason != "" {
		v.faults[id] = reason
		v.feed.SetAlert(storageAlert, "Conversations are paused, and the agents go on: "+reason)
	} else if len(v.faults) == 0 {
		v.feed.SetAlert(storageAlert, "")
	}
	v.mu.Unlock()
	v.hub.Invalidate(id)
}

// Fault says why nothing can be stored for a session, or "".
func (v *Reader) Fault(id string) string {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.faults[id]
}

// Get returns a session as it is stored.
func (v *Reader) Get(ctx context.Context, id string) (wire.Session, error) {
	r, err := store.Get(ctx, v.db, func(tx *store.Tx) (record.Record, error) { return record.Read(tx, id) })
	return v.shown(r), err
}

func (v *Reader) shown(r record.Record) wire.Session {
	r.Fault = v.Fault(r.ID)
	return r.Session
}

// List returns the sessions that match, newest first.
func (v *Reader) List(ctx context.Context, filter store.SessionFilter) ([]wire.Session, error) {
	return v.list(ctx, func(tx *store.Tx) ([]store.Session, error) { return tx.Sessions(filter) })
}

// Awake returns the sessions that have a process or a message on its way.
func (v *Reader) Awake(ctx context.Context) ([]wire.Session, error) {
	return v.list(ctx, (*store.Tx).AwakeSessions)
}

func (v *Reader) list(ctx context.Context, query func(*store.Tx) ([]store.Session, error)) ([]wire.Session, error) {
	rows, err := store.Get(ctx, v.db, query)
	sessions := make([]wire.Session, len(rows))
	for i, row := range rows {
		r, err := record.FromRow(row)
		if err != nil {
			return nil, err
		}
		sessions[i] = v.shown(r)
	}
	return sessions, err
}

// Window selects entries by exclusive bounds. With no After, it is the newest that fit.
type Window struct {
	After, Before *int
	Limit         int
}

func (w Window) bounds(count int) (from, to int) {
	to = count
	if w.Before != nil {
		to = min(to, *w.Before)
	}
	if w.After == nil {
		return max(0, to-w.Limit), to
	}
	from = max(0, min(*w.After, count)+1)
	return from, min(to, from+w.Limit)
}

// Entries returns a window of a conversation in order, as lists carry it.
func (v *Reader) Entries(ctx context.Context, id string, w Window) ([]json.RawMessage, error) {
	return store.Get(ctx, v.db, func(tx *store.Tx) ([]json.RawMessage, error) {
		r, err := record.Read(tx, id)
		if err != nil {
			return nil, err
		}
		from, to := w.bounds(r.EntryCount)
		rows, err := tx.Entries(id, from, to)
		return xslices.Map(rows, func(row store.Entry) json.RawMessage { return row.Data }), err
	})
}

// Entry returns one entry, uncut.
func (v *Reader) Entry(ctx context.Context, id string, index int) (json.RawMessage, error) {
	return store.Get(ctx, v.db, func(tx *store.Tx) (json.RawMessage, error) {
		row, err := tx.Entry(id, index)
		if errors.Is(err, store.ErrNotFound) {
			r, err := record.Read(tx, id)
			if err != nil {
				return nil, err
			}
			return nil, problem.UnknownEntry.New("session %s has no entry %d; it has %d, counted from 0", id, index, r.EntryCount)
		} else if err != nil {
			return nil, err
		}
		return entrylog.Whole(tx, id, row)
	})
}

// ReadEntries is Entries, decoded.
func (v *Reader) ReadEntries(ctx context.Context, id string, w Window) ([]providers.Entry, error) {
	encoded, err := v.Entries(ctx, id, w)
	entries := make([]providers.Entry, len(encoded))
	for i, data := range encoded {
		err = errors.Join(err, wire.Decode(data, &entries[i]))
	}
	return entries, err
}

// ReadEntry is Entry, decoded.
func (v *Reader) ReadEntry(ctx context.Context, id string, index int) (e providers.Entry, err error) {
	data, err := v.Entry(ctx, id, index)
	if err == nil {
		err = wire.Decode(data, &e)
	}
	return e, err
}

// UserEntry returns the entry at an index, and refuses unless it is a message of the user's that still counts.
func (v *Reader) UserEntry(ctx context.Context, id string, index int) (providers.Entry, error) {
	e, err := v.ReadEntry(ctx, id, index)
	switch {
	case err != nil:
		return e, err
	case e.Type != providers.User || e.ParentID != "":
		return e, problem.NotAMessage.New("entry %d is of the type %s; give the index of one of your messages", index, e.Type)
	case e.Undone:
		return e, problem.AlreadyUndone.New("message %d was already undone by a rewind; choose an earlier one, or undo the rewind", index)
	}
	return e, nil
}

// Message returns a message in any state.
func (v *Reader) Message(ctx context.Context, id, messageID string) (found wire.Message, err error) {
	err = v.db.Read(ctx, func(tx *store.Tx) error {
		doc, err := tx.Message(id, messageID)
		if errors.Is(err, store.ErrNotFound) {
			if _, err := record.Read(tx, id); err != nil {
				return err
			}
			return problem.UnknownMessage.New("session %s has no message %q", id, messageID)
		} else if err != nil {
			return err
		}
		return wire.Decode(doc, &found)
	})
	return found, err
}

// Messages lists those that are queued or have failed, oldest first.
func (v *Reader) Messages(ctx context.Context, id string) ([]wire.Message, error) {
	return store.Get(ctx, v.db, func(tx *store.Tx) ([]wire.Message, error) {
		if _, err := record.Read(tx, id); err != nil {
			return nil, err
		}
		return listedMessages(tx, id)
	})
}

func listedMessages(tx *store.Tx, id string) (listed []wire.Message, err error) {
	open, err := record.OpenMessages(tx, id)
	for _, m := range open {
		if m.State.Listed() {
			listed = append(listed, m.Message)
		}
	}
	return listed, err
}
