package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strconv"

	"agentd/daemon/wire"
	"agentd/daemon/wire/route"
	"agentd/providers"
)

// Update is one step of a followed session.
type Update struct {
	Session  wire.Session            // as it is after Changes
	Messages map[string]wire.Message // those queued or failed, by id
	Changes  []Change

	Restarted bool // the conversation so far is gone, and Changes begin at index 0
	Offline   bool // the daemon cannot be reached; the next update means that it is back
}

// Advance tells a turn of the update.
func (u Update) Advance(t *wire.Turn) {
	for _, change := range u.Changes {
		if change.Entry != nil {
			t.Note(*change.Entry)
		}
	}
	t.Judge(u.Session, u.Messages, u.Restarted)
}

// Change is a whole entry, or more text for one that was given before.
// An entry may be given again unchanged after a reconnection.
type Change struct {
	Index int
	Entry *providers.Entry
	Chunk string
}

// Follow yields every entry of a session from index from on, and any earlier one that is
// unsettled or changes, until the loop is left, ctx ends or the session is deleted.
// The first update brings the reader up to date.
func (c *Client) Follow(ctx context.Context, sessionID string, from int) iter.Seq2[Update, error] {
	f := follower{client: c, id: sessionID, seen: progress{next: from}, doc: document{top: members{}, entries: members{}}}
	return reconnecting(ctx, f.connect, func() Update { return Update{Session: f.session, Messages: f.messages, Offline: true} })
}

type follower struct {
	client *Client
	id     string

	doc    document
	cursor string
	seen   progress

	// What happened to the document since the last update.
	effects  []effect
	snapshot bool
	topStale bool

	session  wire.Session
	messages map[string]wire.Message
}

func (f *follower) connect(ctx context.Context, deliver func(Update) bool) error {
	live := false
	for next, err := range Frames(ctx, f.client, route.StreamSession, route.StreamQuery{ID: f.id, Since: f.cursor}) {
		if err != nil {
			return err
		}
		if err := f.apply(next); err != nil {
			return fmt.Errorf("cannot apply a patch to session %s: %w", f.id, err)
		}
		live = live || next.Ready // a catch-up may span frames, and is only consistent at its end
		if !live || len(next.Patch) == 0 && !next.Ready {
			continue
		}
		update, err := f.update(ctx)
		if err != nil {
			return err
		}
		if !deliver(update) {
			break
		}
	}
	return nil
}

func (f *follower) apply(next Frame) error {
	for _, op := range next.Patch {
		did, err := f.doc.apply(op)
		switch {
		case err != nil:
			return err
		case did.snapshot:
			f.snapshot, f.effects = true, nil
		case did.entry != "":
			f.effects = append(f.effects, did)
		default:
			f.topStale = true
		}
	}
	f.cursor = cmp.Or(next.Cursor, f.cursor)
	return nil
}

// update turns what was applied since the last one into changes.
func (f *follower) update(ctx context.Context) (Update, error) {
	if err := f.readTop(); err != nil {
		return Update{}, err
	}
	update := Update{Session: f.session, Messages: f.messages}
	var err error
	if update.Changes, err = f.changes(); err != nil {
		return Update{}, err
	}
	if f.snapshot {
		if update.Changes, update.Restarted, err = f.fillGap(ctx, update.Changes); err != nil {
			return Update{}, err
		}
	}
	slices.SortStableFunc(update.Changes, func(a, b Change) int { return a.Index - b.Index })
	for _, change := range update.Changes {
		f.seen.note(change.Entry)
	}
	f.effects, f.snapshot = nil, false
	return update, nil
}

func (f *follower) readTop() error {
	if !f.topStale {
		return nil
	}
	f.session, f.messages, f.topStale = wire.Session{}, nil, false
	var err error
	for key, into := range map[string]any{sessionKey: &f.session, messagesKey: &f.messages} {
		if part := f.doc.top[key]; part != nil {
			err = errors.Join(err, part.decode(into))
		}
	}
	return err
}

// changes gives an entry that was replaced once, as it is now, and one that only grew as its chunks.
func (f *follower) changes() ([]Change, error) {
	effects := f.effects
	if f.snapshot {
		effects = nil
		for key := range f.doc.entries {
			effects = append(effects, effect{entry: key})
		}
	}
	replaced, given := map[string]bool{}, map[string]bool{}
	for _, did := range effects {
		replaced[did.entry] = replaced[did.entry] || did.chunk == ""
	}
	var changes []Change
	for _, did := range effects {
		index, err := strconv.Atoi(did.entry)
		switch {
		case err != nil:
			return nil, err
		case !replaced[did.entry]:
			changes = append(changes, Change{Index: index, Chunk: did.chunk})
		case !given[did.entry] && f.doc.entries[did.entry] != nil:
			given[did.entry] = true
			entry := new(providers.Entry)
			if err := f.doc.entries[did.entry].decode(entry); err != nil {
				return nil, err
			}
			changes = append(changes, Change{Index: index, Entry: entry})
		}
	}
	return changes, nil
}
