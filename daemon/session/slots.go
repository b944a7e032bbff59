package session

import (
	"context"
	"slices"
	"sync"
	"time"
)

// slots bounds how many sessions are at work. The oldest message is served first, also after a restart.
type slots struct {
	limit int // zero: no limit

	mu      sync.Mutex
	held    map[string]bool
	waiting []ticket
}

type ticket struct {
	id        string
	since     time.Time
	cancelled <-chan struct{}
	granted   chan struct{}
}

// take returns nil if the session has a slot now, and otherwise a channel that is closed once it has.
func (s *slots) take(ctx context.Context, id string, since time.Time) <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.limit == 0 || s.held[id] || ctx.Err() != nil {
		return nil
	}
	if len(s.held) < s.limit {
		s.held[id] = true
		return nil
	}
	t := ticket{id: id, since: since, cancelled: ctx.Done(), granted: make(chan struct{})}
	s.waiting = append(s.waiting, t)
	slices.SortStableFunc(s.waiting, func(x, y ticket) int { return x.since.Compare(y.since) })
	return t.granted
}

// keep makes the slots agree with a session. One that is at work has a slot, even over the limit,
// as when its agent starts a turn by itself. One that is about to be keeps what it has.
func (s *slots) keep(id string, atWork, starting bool) {
	if s.limit == 0 {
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
		if len(s.held) >= s.limit {
			return false
		}
		s.held[t.id] = true
		close(t.granted)
		return true
	})
}
