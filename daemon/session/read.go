package session

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"

	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/providers"
	"agentd/store"
)

// Get returns a session as it is stored. No read waits for a session's loop.
func (m *Manager) Get(ctx context.Context, id string) (wire.Session, error) {
	r, err := store.Get(ctx, m.Store, func(tx *store.Tx) (record, error) { return readRecord(tx, id) })
	return m.shown(r), err
}

func (m *Manager) shown(r record) wire.Session {
	r.Fault = m.fault(r.ID)
	return r.Session
}

// List returns the sessions that match, newest first.
func (m *Manager) List(ctx context.Context, filter store.SessionFilter) ([]wire.Session, error) {
	return m.list(ctx, func(tx *store.Tx) ([]store.Session, error) { return tx.Sessions(filter) })
}

// Awake returns the sessions that have a process or a message on its way.
func (m *Manager) Awake(ctx context.Context) ([]wire.Session, error) {
	return m.list(ctx, (*store.Tx).AwakeSessions)
}

func (m *Manager) list(ctx context.Context, query func(*store.Tx) ([]store.Session, error)) ([]wire.Session, error) {
	rows, err := store.Get(ctx, m.Store, query)
	sessions := make([]wire.Session, len(rows))
	for i, row := range rows {
		r, err := recordOf(row)
		if err != nil {
			return nil, err
		}
		sessions[i] = m.shown(r)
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
func (m *Manager) Entries(ctx context.Context, id string, w Window) ([]json.RawMessage, error) {
	return store.Get(ctx, m.Store, func(tx *store.Tx) ([]json.RawMessage, error) {
		r, err := readRecord(tx, id)
		if err != nil {
			return nil, err
		}
		from, to := w.bounds(r.EntryCount)
		rows, err := tx.Entries(id, from, to)
		entries := make([]json.RawMessage, len(rows))
		for i, row := range rows {
			entries[i] = row.Data
		}
		return entries, err
	})
}

// Entry returns one entry, uncut.
func (m *Manager) Entry(ctx context.Context, id string, index int) (json.RawMessage, error) {
	return store.Get(ctx, m.Store, func(tx *store.Tx) (json.RawMessage, error) {
		row, err := tx.Entry(id, index)
		if errors.Is(err, store.ErrNotFound) {
			r, err := readRecord(tx, id)
			if err != nil {
				return nil, err
			}
			return nil, problem.UnknownEntry.New("session %s has no entry %d; it has %d, counted from 0", id, index, r.EntryCount)
		} else if err != nil {
			return nil, err
		}
		return wholeEntry(tx, id, row)
	})
}

// ReadEntries is Entries, decoded.
func (m *Manager) ReadEntries(ctx context.Context, id string, w Window) ([]providers.Entry, error) {
	encoded, err := m.Entries(ctx, id, w)
	entries := make([]providers.Entry, len(encoded))
	for i, data := range encoded {
		err = errors.Join(err, wire.Decode(data, &entries[i]))
	}
	return entries, err
}

// ReadEntry is Entry, decoded.
func (m *Manager) ReadEntry(ctx context.Context, id string, index int) (e providers.Entry, err error) {
	data, err := m.Entry(ctx, id, index)
	if err == nil {
		err = wire.Decode(data, &e)
	}
	return e, err
}

// wholeEntry undoes the cut of a row.
func wholeEntry(tx *store.Tx, id string, row store.Entry) ([]byte, error) {
	if !bytes.Contains(row.Data, []byte(`"truncated":true`)) {
		return row.Data, nil
	}
	var cut providers.Entry
	if err := wire.Decode(row.Data, &cut); err != nil || !cut.Truncated {
		return row.Data, err
	}
	if row.Phase == store.Growing {
		chunks, err := tx.Chunks(id, row.Index)
		cut.Truncated, cut.Chunks = false, make([]string, len(chunks))
		for i, chunk := range chunks {
			err = errors.Join(err, wire.Decode(chunk, &cut.Chunks[i]))
		}
		return encodeEntry(cut, true), err
	}
	whole, err := tx.WholeEntry(id, row.Index)
	if err == nil && cut.Undone { // a rewind marks only the row
		whole = append(whole[:len(whole)-1], `,"undone":true}`...)
	}
	return whole, err
}
