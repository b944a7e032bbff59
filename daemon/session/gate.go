package session

import (
	"context"
	"fmt"
	"time"

	"agentd/daemon/config"
	"agentd/daemon/session/record"
	"agentd/daemon/session/slots"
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
	switch next := record.NextMessage(a.messages, false); {
	case a.mgr.draining.Load():
		return "agentd was stopped; the message is sent when it starts again"
	case next != nil && next.Held:
		return "its next message is held while it is edited"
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
			m.slots.Keep(s.Place, s.ID, false, false)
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
		pool := m.slots.Of(s.Place)
		granted := pool.Take(ctx, s.ID, since)
		if granted == nil {
			return checkout, nil
		}
		hold(fmt.Sprintf("waiting for a slot: max_running is %d", pool.Limit))
		if err := m.wait(ctx, granted); err != nil {
			return checkout, err
		}
		// Go round again: what the hooks saw may be hours old.
	}
}

// newSlots leaves the work on another machine out of this one's max_running.
func newSlots(c config.Config) slots.Places {
	pools := slots.Places{"": slots.New(c.MaxRunning)}
	for name, p := range c.Places {
		if p.Kind == config.SSH || p.Kind == config.Kubernetes {
			pools[name] = slots.New(p.MaxRunning)
		}
	}
	return pools
}
