package session

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"agentd/daemon/session/record"
	"agentd/daemon/wire"
	"agentd/daemon/workspace"
)

// gate is what a message passes before it may begin a turn: the checkout, the hooks and a slot.
// All of that can take long, so it has a goroutine, which reports to the loop.
type gate struct {
	message *record.Message
	cancel  context.CancelFunc
	news    chan gateReport // holds only the latest
	known   gateReport      // the last that the loop has read
}

type gateReport struct {
	hold     string // why it waits
	finished bool
	checkout workspace.Checkout
	err      error
}

func (g *gate) report(r gateReport) {
	for {
		select {
		case g.news <- r:
			return
		case <-g.news:
		}
	}
}

func (a *actor) openGate(m *record.Message) {
	ctx, cancel := context.WithCancel(a.mgr.ctx)
	g := &gate{message: m, cancel: cancel, news: make(chan gateReport, 1)}
	a.gate = g
	manager, s, turn, since := a.mgr, a.rec.Session, record.TurnInfo{MessageID: m.ID}, m.CreatedAt
	a.mgr.goroutines.Go(func() {
		checkout, err := manager.admit(ctx, s, turn, since, func(reason string) { g.report(gateReport{hold: reason}) })
		if ctx.Err() == nil {
			g.report(gateReport{finished: true, checkout: checkout, err: err})
		}
	})
}

func (a *actor) closeGate() {
	if a.gate != nil {
		a.gate.cancel()
		a.gate = nil
	}
}

func (a *actor) holdReason() string {
	switch {
	case a.mgr.draining.Load():
		return "agentd was stopped; the message is sent when it starts again"
	case a.gate != nil:
		return a.gate.known.hold
	}
	return ""
}

func (m *Manager) admit(ctx context.Context, s wire.Session, turn record.TurnInfo, since time.Time, hold func(string)) (workspace.Checkout, error) {
	if err := m.wait(ctx, m.recovered); err != nil {
		return workspace.Checkout{}, err
	}
	holdWithoutSlot := func(reason string) {
		if ctx.Err() == nil {
			m.slots.keep(s.ID, false, false)
			hold(reason)
		}
	}
	for {
		checkout, err := m.checkoutOf(ctx, s)
		if err != nil {
			return checkout, err
		}
		for _, hook := range m.hooks {
			if err := hook.BeforeTurn(ctx, s, turn, holdWithoutSlot); err != nil {
				return checkout, err
			}
		}
		granted := m.slots.take(ctx, s.ID, since)
		if granted == nil {
			return checkout, nil
		}
		hold(fmt.Sprintf("waiting for a slot: max_running is %d", m.slots.limit))
		if err := m.wait(ctx, granted); err != nil {
			return checkout, err
		}
		// Go round again: what the hooks saw may be hours old.
	}
}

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

// keep updates a session's slot, and hands out those that are free. A session at work has one even over
// the limit, as when its agent starts a turn by itself. One that is starting a turn keeps the one that it has.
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
