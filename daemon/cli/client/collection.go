package client

import (
	"context"
	"encoding/json"
	"iter"
	"strings"

	jsonpatch "github.com/evanphx/json-patch/v5"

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

	encoded, decoded := members{}, map[string]T{}
	for {
		var next struct {
			Ops jsonpatch.Patch `json:"JsonPatch"`
		}
		if err := conn.ReadJSON(&next); err != nil {
			return transportError(ctx, err)
		}
		changed, err := encoded.applyAt(path, next.Ops)
		if err != nil {
			return err
		}
		for key := range changed {
			var value T
			if encoded[key] == nil {
				delete(decoded, key)
			} else if err := encoded[key].decode(&value); err != nil {
				return err
			} else {
				decoded[key] = value
			}
		}
		if changed != nil && !deliver(decoded) {
			return nil
		}
	}
}

// applyAt performs those operations that are on the collection at path. It returns the keys that they touched, or nil if there was none.
func (all members) applyAt(path string, ops jsonpatch.Patch) (keys map[string]bool, err error) {
	for _, op := range ops {
		at, _ := op.Path() // one without a path is on no collection
		inner, ours := strings.CutPrefix(at+"/", path+"/")
		if !ours {
			continue
		} else if keys == nil {
			keys = map[string]bool{}
		}
		var snapshot map[string]json.RawMessage // which comes once, and first
		if key, _, _ := strings.Cut(inner, "/"); key != "" {
			keys[key], err = true, all.apply(op, strings.TrimSuffix(inner, "/"))
		} else {
			err = json.Unmarshal(valueOf(op), &snapshot)
		}
		if err != nil {
			return nil, err
		}
		for key, value := range snapshot {
			keys[key], all[key] = true, &member{value: value}
		}
	}
	return keys, nil
}
