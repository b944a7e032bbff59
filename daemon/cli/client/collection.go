package client

import (
	"context"
	"encoding/json"
	"iter"
	"strings"

	"agentd/daemon/wire"
	"agentd/daemon/wire/route"
)

// Members yields one of the overview's collections, by key, now and after each change, until the loop is left or ctx ends.
// It waits out a restart of the daemon, and yields nil once while that cannot be reached. The map is only lent.
func Members[T any](ctx context.Context, c *Client, of *wire.Collection[T]) iter.Seq2[map[string]T, error] {
	return func(yield func(map[string]T, error) bool) {
		var delay backoff
		for failures := 1; ; failures++ {
			err := readMembers(ctx, c, "/"+of.Name, func(members map[string]T) bool {
				failures, delay = 1, backoff{}
				return yield(members, nil)
			})
			if err == nil || Transient(err) && failures == quietFailures && !yield(nil, nil) {
				return
			} else if Transient(err) {
				err = delay.wait(ctx)
			}
			if err != nil {
				yield(nil, err)
				return
			}
		}
	}
}

// readMembers reads one connection. It returns nil when the reader has had enough.
func readMembers[T any](ctx context.Context, c *Client, path string, deliver func(map[string]T) bool) error {
	conn, err := Socket(ctx, c, route.StreamOverview, route.None{})
	if err != nil {
		return err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()

	members := map[string]T{}
	for {
		var next struct {
			Ops []struct {
				Op, Path string
				Value    json.RawMessage
			} `json:"JsonPatch"`
		}
		if err := conn.ReadJSON(&next); err != nil {
			return transportError(ctx, err)
		}
		changed := false
		for _, op := range next.Ops {
			key, isMember := strings.CutPrefix(op.Path, path+"/")
			switch {
			case op.Path == path:
				clear(members)
				err = json.Unmarshal(op.Value, &members)
			case !isMember:
				continue
			case op.Op == "remove":
				delete(members, key)
			default:
				var member T
				err = json.Unmarshal(op.Value, &member)
				members[key] = member
			}
			if changed = true; err != nil {
				return err
			}
		}
		if changed && !deliver(members) {
			return nil
		}
	}
}
