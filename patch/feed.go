package patch

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"
)

// feedPause lets changes gather after a frame, so that busy agents cost an overview little.
const feedPause = 50 * time.Millisecond

// maxWhole is the size, in bytes, up to which a member that has changed is simply sent again.
const maxWhole = 4 << 10

// feedCursor is constant: a feed is small, so every connection starts with a snapshot.
const feedCursor = "feed"

// Source reads a collection for a snapshot, by id.
type Source func(context.Context) (map[string]any, error)

// Alert is a trouble of the daemon as a whole, shown until it is over.
type Alert struct {
	ID      string `json:"id"`
	Message string `json:"message"`
}

// Feed is the overview: a document of collections whose members are published whole. Clients get only what has changed in a large one.
// Callers publish the changes to one member in the order in which they were committed.
type Feed struct {
	mu        sync.Mutex
	sources   map[string]Source
	alerts    map[string]Alert
	followers map[*follower]struct{}
}

type follower struct {
	changed map[string]any // by path; nil removes; guarded by Feed.mu
	wake    chan struct{}
}

// held is the members that a client has, by path, with the value of each large one.
type held map[string][]byte

func (h held) note(path string, value []byte) {
	if len(value) <= maxWhole {
		value = nil
	}
	h[path] = value
}

// NewFeed returns a feed that has only the collection of alerts.
func NewFeed() *Feed {
	f := &Feed{sources: map[string]Source{}, alerts: map[string]Alert{}, followers: map[*follower]struct{}{}}
	f.Provide("alerts", func(context.Context) (map[string]any, error) {
		return ByID(f.Alerts(), func(a Alert) string { return a.ID }), nil
	})
	return f
}

// ByID turns a list into what a Source returns.
func ByID[T any](items []T, id func(T) string) map[string]any {
	members := make(map[string]any, len(items))
	for _, item := range items {
		members[id(item)] = item
	}
	return members
}

// Provide adds a collection. Call it before clients connect.
func (f *Feed) Provide(collection string, source Source) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.sources[collection] = source
}

// Put publishes a member. It is encoded later, so it must not be changed afterwards.
func (f *Feed) Put(collection, id string, value any) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.put(collection, id, value)
}

// Remove takes a member from the clients that have it.
func (f *Feed) Remove(collection, id string) { f.Put(collection, id, nil) }

func (f *Feed) put(collection, id string, value any) {
	for client := range f.followers {
		client.changed[Path(collection, id)] = value
		notify(client.wake)
	}
}

// SetAlert raises or changes an alert. An empty message ends it.
func (f *Feed) SetAlert(id, message string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	switch {
	case f.alerts[id].Message == message:
	case message == "":
		delete(f.alerts, id)
		f.put("alerts", id, nil)
	default:
		f.alerts[id] = Alert{ID: id, Message: message}
		f.put("alerts", id, f.alerts[id])
	}
}

// Alerts lists those that are raised, and is never nil.
func (f *Feed) Alerts() []Alert {
	f.mu.Lock()
	defer f.mu.Unlock()
	alerts := slices.AppendSeq([]Alert{}, maps.Values(f.alerts))
	slices.SortFunc(alerts, func(a, b Alert) int { return strings.Compare(a.ID, b.ID) })
	return alerts
}

// Stream sends a snapshot, Ready, and then changes, until ctx ends or send fails.
func (f *Feed) Stream(ctx context.Context, send func([]byte) error) error {
	client := &follower{changed: map[string]any{}, wake: make(chan struct{}, 1)}
	f.mu.Lock()
	f.followers[client] = struct{}{}
	sources := maps.Clone(f.sources)
	f.mu.Unlock()
	defer func() {
		f.mu.Lock()
		defer f.mu.Unlock()
		delete(f.followers, client)
	}()

	has := held{}
	frame, err := snapshot(ctx, sources, has)
	if err != nil {
		return err
	}
	if err := send(frame); err != nil {
		return err
	}
	if err := send([]byte(Ready)); err != nil {
		return err
	}
	for {
		select {
		case <-client.wake:
		case <-ctx.Done():
			return ctx.Err()
		}
		if err := f.sendChanges(client, has, send); err != nil {
			return err
		}
		time.Sleep(feedPause)
	}
}

func snapshot(ctx context.Context, sources map[string]Source, has held) ([]byte, error) {
	var ops Ops
	for _, collection := range slices.Sorted(maps.Keys(sources)) {
		members, err := sources[collection](ctx)
		if err != nil {
			return nil, err
		}
		var object Object
		for id, member := range members {
			encoded, err := json.Marshal(member)
			if err != nil {
				return nil, err
			}
			object.Set(id, encoded)
			has.note(Path(collection, id), encoded)
		}
		ops.Add("/"+collection, object.JSON())
	}
	return ops.Frame(feedCursor), nil
}

func (f *Feed) sendChanges(client *follower, has held, send func([]byte) error) error {
	f.mu.Lock()
	changed := client.changed
	client.changed = map[string]any{}
	f.mu.Unlock()

	var ops Ops
	for _, path := range slices.Sorted(maps.Keys(changed)) {
		if changed[path] == nil {
			if _, known := has[path]; known {
				ops.Remove(path)
			}
			delete(has, path)
			continue
		}
		encoded, err := json.Marshal(changed[path])
		if err != nil {
			return err
		}
		if old := has[path]; old != nil && len(encoded) > maxWhole {
			ops.Change(path, old, encoded)
		} else {
			ops.Add(path, encoded)
		}
		has.note(path, encoded)
	}
	if ops.Empty() {
		return nil
	}
	return send(ops.Frame(feedCursor))
}
