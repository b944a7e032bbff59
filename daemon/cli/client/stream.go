package client

import (
	"context"
	"encoding/json"
	"errors"
	"iter"
	"slices"
	"strings"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"github.com/gorilla/websocket"

	"agentd/daemon/wire"
	"agentd/daemon/wire/route"
)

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

// Frame is one message of a stream of patches.
type Frame struct {
	Patch  jsonpatch.Patch `json:"JsonPatch"`
	Cursor string          `json:"cursor"`
	Ready  bool            `json:"Ready"`
}

// Frames yields those of one connection, and then the error that ended it.
func Frames[In any](ctx context.Context, c *Client, of route.Route[In, route.Socket], in In) iter.Seq2[Frame, error] {
	return func(yield func(Frame, error) bool) {
		conn, err := Socket(ctx, c, of, in)
		if err != nil {
			yield(Frame{}, err)
			return
		}
		defer conn.Close()
		defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
		for more := true; more; {
			var next Frame
			if err := conn.ReadJSON(&next); err != nil {
				yield(Frame{}, transportError(ctx, err))
				return
			}
			more = yield(next, nil)
		}
	}
}

// reconnecting yields what connect delivers, across restarts of the daemon, and offline once while that cannot be reached.
// connect reads one connection, and returns nil when the reader has had enough.
func reconnecting[T any](ctx context.Context, connect func(ctx context.Context, deliver func(T) bool) error, offline func() T) iter.Seq2[T, error] {
	const quietFailures = 3 // a connection that is replaced at once is not worth a word
	return func(yield func(T, error) bool) {
		var delay backoff
		for failures := 1; ; failures++ {
			err := connect(ctx, func(value T) bool {
				failures, delay = 1, backoff{}
				return yield(value, nil)
			})
			if err == nil || Transient(err) && failures == quietFailures && !yield(offline(), nil) {
				return
			} else if Transient(err) {
				err = delay.wait(ctx)
			}
			if err != nil {
				yield(*new(T), err)
				return
			}
		}
	}
}

// Members yields one of the overview's collections, by key, now and after each change, until the loop is left or ctx ends.
// It waits out a restart of the daemon, and yields nil once while that cannot be reached.
func Members[T any](ctx context.Context, c *Client, of *wire.Collection[T]) iter.Seq2[map[string]T, error] {
	elsewhere := func(op jsonpatch.Operation) bool {
		path, _ := op.Path() // one without a path is on no collection
		return !strings.HasPrefix(path+"/", "/"+of.Name+"/")
	}
	return reconnecting(ctx, func(ctx context.Context, deliver func(map[string]T) bool) error {
		overview := member{value: json.RawMessage("{}")}
		for next, err := range Frames(ctx, c, route.StreamOverview, route.None{}) {
			if err != nil {
				return err
			}
			overview.pending = slices.DeleteFunc(next.Patch, elsewhere)
			if len(overview.pending) == 0 {
				continue
			}
			var collections map[string]map[string]T
			if err := overview.decode(&collections); err != nil || !deliver(collections[of.Name]) {
				return err
			}
		}
		return nil
	}, func() map[string]T { return nil })
}
