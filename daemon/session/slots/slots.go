// Package slots bounds how many sessions are at work.
package slots

import (
	"context"
	"slices"
	"sync"
	"time"
)

// Pool hands out the slots. The oldest message is served first, also after a restart.
type Pool struct {
	Limit int // zero: no limit

	mu      sync.Mutex
	held    map[string]bool
	waiting []ticket
}

// New returns a pool of a size.
func New(limit int) *Pool { return &Pool{Limit: limit, held: map[string]bool{}} }

type ticket struct {
	id        string
	since     time.Time
	cancelled <-chan struct{}
	granted   chan struct{}
}

// Take returns nil if the session has a slot now, and otherwise a channel that is closed once it has.
func (s *Pool) Take(ctx context.Context, id string, since time.Time) <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.Limit == 0 || s.held[id] || ctx.Err() != nil {
		return nil
	}
	if len(s.held) < s.Limit {
		s.held[id] = true
		return nil
	}
	t := ticket{id: id, since: since, cancelled: ctx.Done(), granted: make(chan struct{})}
	s.waiting = append(s.waiting, t)
	slices.SortStableFunc(s.waiting, func(x, y ticket) int { return x.since.Compare(y.since) })
	return t.granted
}

// Keep updates a session's slot, and hands out those that are free. A session at work has one even over
// the limit, as when its agent starts a turn by itself. One that is starting a turn keeps the one that it has.
func (s *Pool) Keep(id string, atWork, starting bool) {
	if s.Limit == 0 {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if atWork {
		s.held[id] = true
	} else if !starting {
		delete(s.held, id)
	}
	s.waiting = slices.DeleteFunc(s.waiting, func(t ticket) bool {
		select {
		case <-t.cancelled:
			return true
		default:
		}
		if len(s.held) >= s.Limit {
			return false
		}
		s.held[t.id] = true
		close(t.granted)
		return true
	})
}
