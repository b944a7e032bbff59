package view

import (
	"context"
	"errors"
	"math"
	"slices"
	"strconv"

	"agentd/daemon/session/entrylog"
	"agentd/daemon/session/record"
	"agentd/daemon/wire"
	"agentd/patch"
	"agentd/store"
)

const (
	// tooFarBehind is how many changed entries make a snapshot the better answer to a reconnect.
	tooFarBehind = 5000
	catchUpBytes = 512 << 10
)

// StreamOptions says where a stream starts.
type StreamOptions struct {
	Tail  int    // how many entries a snapshot has, besides the unsettled ones
	Since string // the cursor of a client that kept its document
}

// stream is one client's place in a session.
type stream struct {
	from *Reader
	id   string
	tail int
	send func([]byte) error
	rev  int64 // the revision that the client has; zero for none
}

// Stream sends a snapshot or a catch-up, Ready, and then every change, until ctx ends, send fails
// or the session is deleted. Send may block for as long as it likes: it holds up nobody else.
func (v *Reader) Stream(ctx context.Context, id string, o StreamOptions, send func([]byte) error) error {
	subscriber := v.hub.Subscribe(id)
	defer subscriber.Close()
	s := &stream{from: v, id: id, tail: o.Tail, send: send}
	if err := s.start(ctx, o.Since); err != nil {
		return err
	}
	for {
		frames, err := subscriber.Next(ctx)
		if errors.Is(err, patch.ErrBehind) {
			err = s.catchUp(ctx)
		}
		if err != nil {
			return err
		}
		for _, frame := range frames {
			if frame.Rev != 0 && frame.Rev <= s.rev {
				continue // the store already had it
			}
			if err := send(frame.Data); err != nil {
				return err
			}
			s.rev = max(s.rev, frame.Rev)
		}
	}
}

func (s *stream) start(ctx context.Context, since string) error {
	upToDate := false
	err := s.from.db.Read(ctx, func(tx *store.Tx) error {
		r, err := record.Read(tx, s.id)
		rev, known := r.RevisionOf(since)
		if err != nil || !known {
			return err
		}
		changed, err := tx.CountChangedEntries(s.id, rev, tooFarBehind)
		if changed < tooFarBehind {
			s.rev, upToDate = rev, rev == r.Rev && s.from.Fault(s.id) == ""
		}
		return err
	})
	if err == nil && !upToDate {
		err = s.catchUp(ctx)
	}
	if err != nil {
		return err
	}
	return s.send([]byte(patch.Ready))
}

// position is a place in the order in which entries changed.
type position struct {
	rev   int64
	index int
}

// catchUp brings the client to the stored revision. Each page is a read of its own, so that a slow
// client holds no transaction; an entry that changes meanwhile just moves to a later page.
func (s *stream) catchUp(ctx context.Context) error {
	for at, more := (position{s.rev, math.MaxInt}), true; more; {
		var frame []byte
		err := s.from.db.Read(ctx, func(tx *store.Tx) error {
			r, err := record.Read(tx, s.id)
			if err != nil {
				return err
			}
			var ops patch.Ops
			more = false
			if s.rev == 0 || s.rev < r.State.Epochs.Floor {
				err = s.snapshot(tx, &r, &ops)
			} else {
				more, err = s.changes(tx, &r, &at, &ops)
			}
			if err != nil {
				return err
			}
			if more {
				r.Rev = s.rev // a client that drops now has to start this catch-up again
			}
			frame, s.rev = ops.Frame(r.Cursor()), r.Rev
			return nil
		})
		if err == nil {
			err = s.send(frame)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *stream) snapshot(tx *store.Tx, r *record.Record, ops *patch.Ops) error {
	from := max(0, r.EntryCount-s.tail)
	window, err := tx.Entries(s.id, from, r.EntryCount)
	if err != nil {
		return err
	}
	unsettled, err := tx.UnsettledEntries(s.id)
	if err != nil {
		return err
	}
	var entries patch.Object
	for _, row := range append(slices.DeleteFunc(unsettled, func(row store.Entry) bool { return row.Index >= from }), window...) {
		entries.Set(strconv.Itoa(row.Index), row.Data)
	}
	err = s.addSession(tx, r, ops)
	ops.Add("/entries", entries.JSON())
	return err
}

func (s *stream) changes(tx *store.Tx, r *record.Record, at *position, ops *patch.Ops) (more bool, err error) {
	page, more, err := tx.ChangedEntries(s.id, at.rev, at.index, catchUpBytes)
	if err != nil {
		return false, err
	}
	if more {
		*at = position{page[len(page)-1].Rev, page[len(page)-1].Index}
	} else {
		// A chunk does not change its entry's row, so whatever grows is sent again.
		unsettled, err := tx.UnsettledEntries(s.id)
		if err != nil {
			return false, err
		}
		page = append(page, slices.DeleteFunc(unsettled, func(row store.Entry) bool { return row.Phase != store.Growing })...)
	}
	slices.SortFunc(page, func(x, y store.Entry) int { return x.Index - y.Index })
	for _, row := range slices.CompactFunc(page, func(x, y store.Entry) bool { return x.Index == y.Index }) {
		ops.Add(entrylog.Path(row.Index), row.Data)
	}
	if more {
		return true, nil
	}
	return false, s.addSession(tx, r, ops)
}

func (s *stream) addSession(tx *store.Tx, r *record.Record, ops *patch.Ops) error {
	listed, err := listedMessages(tx, s.id)
	var messages patch.Object
	for _, m := range listed {
		messages.Set(m.ID, wire.Encode(m))
	}
	ops.Add("/session", wire.Encode(s.from.shown(*r)))
	ops.Add("/messages", messages.JSON())
	return err
}
