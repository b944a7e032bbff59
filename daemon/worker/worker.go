// Package worker runs the daemon's background work.
//
// A service publishes its changes on a [Topic]. A subscriber marks a key on its [Queue], and the
// queue's handler then brings that key up to date. Marks live in memory, so a handler works from
// what is stored, and its service marks at the start whatever the last daemon may have left.
package worker

import (
	"context"
	"log/slog"
	"slices"
	"sync"

	"agentd/patch"
)

// Group is the workers that start and stop together.
type Group struct {
	Log  *slog.Logger
	Feed *patch.Feed // shows the alerts

	loops []func(context.Context)
}

// Go adds a loop that runs from Start until its context ends. Call it before Start.
func (g *Group) Go(loop func(context.Context)) { g.loops = append(g.loops, loop) }

// Start runs the workers. Stop cancels them, and returns once they have all returned.
func (g *Group) Start() (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	for _, loop := range g.loops {
		running.Go(func() { loop(ctx) })
	}
	return func() { cancel(); running.Wait() }
}

// Alert shows a problem on the feed, and logs it when it is new. An empty message ends it.
func (g *Group) Alert(id, message string) {
	if message != "" && !slices.ContainsFunc(g.Feed.Alerts(), func(a patch.Alert) bool { return a.ID == id }) {
		g.Log.Warn("alert", "id", id, "message", message)
	}
	g.Feed.SetAlert(id, message)
}

// Topic tells subscribers of changes that have been committed. The zero value is ready.
type Topic[T any] struct{ subscribers []func(T) }

// Subscribe has notify called on the publisher's goroutine, so it must do no more than mark a key.
// Call it before anything is published.
func (t *Topic[T]) Subscribe(notify func(T)) { t.subscribers = append(t.subscribers, notify) }

// Publish tells every subscriber.
func (t *Topic[T]) Publish(change T) {
	for _, notify := range t.subscribers {
		notify(change)
	}
}
