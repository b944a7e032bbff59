package client

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strconv"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"github.com/gorilla/websocket"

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
	return func(yield func(Update, error) bool) {
		f := follower{client: c, id: sessionID, seen: progress{next: from}, doc: document{top: members{}, entries: members{}}}
		for {
			err := f.connect(ctx, func(update Update) bool { return yield(update, nil) })
			if err == nil {
				return
			}
			if Transient(err) {
				// A connection that is replaced at once is not worth a word.
				f.failures++
				if f.failures == quietFailures && !yield(Update{Session: f.session, Messages: f.messages, Offline: true}, nil) {
					return
				}
				err = f.delay.wait(ctx)
			}
			if err != nil {
				yield(Update{}, err)
				return
			}
		}
	}
}

const quietFailures = 3

type frame struct {
	Patch  jsonpatch.Patch `json:"JsonPatch"`
	Cursor string          `json:"cursor"`
	Ready  bool            `json:"Ready"`
}

type follower struct {
	client   *Client
	id       string
	failures int
	delay    backoff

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

// connect reads one connection. It returns nil when the reader has had enough.
func (f *follower) connect(ctx context.Context, deliver func(Update) bool) error {
	conn, err := Socket(ctx, f.client, route.StreamSession, route.StreamQuery{ID: f.id, Since: f.cursor})
	if err != nil {
		return err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()

	for live := false; ; {
		var next frame
		if err := conn.ReadJSON(&next); err != nil {
			return transportError(ctx, err)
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
		f.failures, f.delay = 0, backoff{}
		if !deliver(update) {
			return nil
		}
	}
}

func (f *follower) apply(next frame) error {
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
	if next.Cursor != "" {
		f.cursor = next.Cursor
	}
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

// Socket opens a WebSocket to a route.
func Socket[In any](ctx context.Context, c *Client, to route.Route[In, route.Socket], in In) (*websocket.Conn, error) {
	dialer := websocket.Dialer{NetDialContext: c.dial.dialContext}
	conn, response, err := dialer.DialContext(ctx, "ws://"+apiRoot+target(to.Path, in), nil)
	if response != nil {
		defer response.Body.Close()
	}
	if errors.Is(err, websocket.ErrBadHandshake) {
		return nil, refusal(response)
	}
	if err != nil {
		return nil, transportError(ctx, err)
	}
	return conn, nil
}
