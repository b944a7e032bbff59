package session

import (
	"context"
	"sync"
	"time"

	"agentd/store"
)

// EventKind is what happened.
type EventKind string

// The kinds of event. Index is the entry that the comment names.
const (
	TurnEnded     EventKind = "turn_ended"     // turn_end; every AfterTurn hook has run
	ApprovalAsked EventKind = "approval_asked" // approval_request
	Failed        EventKind = "failed"         // error: the process failed, or a message could not be sent
	TaskChanged   EventKind = "task_changed"   // system: the session's task is done, has failed, or waits
	Spent         EventKind = "spent"          // a process of the session has cost something
	Restarted     EventKind = "restarted"      // the conversation was emptied
	Archived      EventKind = "archived"       // or brought back
	Deleted       EventKind = "deleted"
)

// Event is what a follower is told. The session may have moved on, or be gone.
type Event struct {
	SessionID string
	Kind      EventKind
	Index     int
}

func (a *actor) announce(kind EventKind, index int) {
	a.batch.events = true
	a.save(func(tx *store.Tx) error {
		return tx.AddEvent(store.Event{SessionID: a.id, Kind: string(kind), Index: index})
	})
}

// Follow hands every event to handle, in order, until ctx ends. Its place is stored under name,
// so a crash drops no event, though it may repeat one. An error of handle is logged.
func (m *Manager) Follow(ctx context.Context, name string, handle func(context.Context, Event) error) {
	for added := false; ctx.Err() == nil; {
		more := m.newEvents.next()
		var err error
		if !added {
			err = m.Store.Write(ctx, func(tx *store.Tx) error { return tx.AddFollower(name) })
			added = err == nil
		}
		if err == nil {
			err = m.handleUnseen(ctx, name, handle)
		}
		var retry <-chan time.Time
		if err != nil {
			more, retry = nil, time.After(retryPause)
		}
		select {
		case <-more:
		case <-retry:
		case <-ctx.Done():
		}
	}
}

func (m *Manager) handleUnseen(ctx context.Context, name string, handle func(context.Context, Event) error) error {
	for {
		const page = 100
		events, err := store.Get(ctx, m.Store, func(tx *store.Tx) ([]store.Event, error) { return tx.UnseenEvents(name, page) })
		if err != nil || len(events) == 0 {
			return err
		}
		for _, e := range events {
			err := handle(ctx, Event{SessionID: e.SessionID, Kind: EventKind(e.Kind), Index: e.Index})
			if ctx.Err() != nil {
				return ctx.Err() // it may have been cut short, so the next daemon does it again
			} else if err != nil {
				m.Log.Warn("an event was not handled", "follower", name, "session", e.SessionID, "kind", e.Kind, "error", err)
			}
			if err := m.Store.Write(ctx, func(tx *store.Tx) error { return tx.MarkEventSeen(name, e.Seq) }); err != nil {
				return err
			}
		}
	}
}

// signal wakes any number of goroutines. The zero value is ready.
type signal struct {
	mu      sync.Mutex
	waiting chan struct{}
}

// next returns a channel that the next broadcast closes.
func (s *signal) next() <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.waiting == nil {
		s.waiting = make(chan struct{})
	}
	return s.waiting
}

func (s *signal) broadcast() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.waiting != nil {
		close(s.waiting)
		s.waiting = nil
	}
}
