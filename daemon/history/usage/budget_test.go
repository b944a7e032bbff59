package usage

import (
	"context"
	"errors"
	"slices"
	"testing"

	"agentd/daemon/session"
	"agentd/daemon/session/record"
	"agentd/daemon/session/sessiontest"
	"agentd/daemon/wire"
	"agentd/daemon/worker/workertest"
	"agentd/providers"
)

// spenders shows its sessions as running, at a dollar each so far. The one named stuck cannot be interrupted.
type spenders struct {
	*session.Manager
	ids, interrupted []string
	stuck            string
}

func (s *spenders) Awake(context.Context) (awake []wire.Session, _ error) {
	for _, id := range s.ids {
		awake = append(awake, wire.Session{ID: id, Status: wire.SessionRunning, AccruedUSD: 1})
	}
	return awake, nil
}

func (s *spenders) InterruptWork(_ context.Context, id string) error {
	if id == s.stuck {
		return errors.New("cannot interrupt")
	}
	s.interrupted = append(s.interrupted, id)
	return nil
}

// overBudget has two sessions that have spent 2 dollars of the day's 1.
func overBudget(t *testing.T) (*Service, *spenders, *workertest.Rig) {
	rig := workertest.New(t)
	sessions := &spenders{Manager: sessiontest.New(t, rig)}
	for range 2 {
		sessions.ids = append(sessions.ids, sessiontest.Add(t, sessions.Manager, wire.Session{}).ID)
	}
	return New(rig.Store, rig.Group, sessions, providers.BuiltinPrices(), 1), sessions, rig
}

func TestFailedInterruptSparesNoOtherAndIsRetried(t *testing.T) {
	s, sessions, rig := overBudget(t)
	first, spent := sessions.ids[0], session.Event{SessionID: sessions.ids[0], Kind: session.Spent}
	sessions.stuck = first
	if err := s.HandleEvent(t.Context(), spent); err == nil || !slices.Equal(sessions.interrupted, sessions.ids[1:]) {
		t.Errorf("got %v with %v interrupted; want an error, and the second session", err, sessions.interrupted)
	}
	sessions.stuck = ""
	rig.Must(s.HandleEvent(t.Context(), spent))
	told, err := sessions.Get(t.Context(), first)
	if err != nil || !slices.Contains(sessions.interrupted, first) || told.EntryCount != 1 {
		t.Errorf("after the retry: %v, with %v interrupted and %d entries; want it interrupted, and told once", err, sessions.interrupted, told.EntryCount)
	}
}

func TestBudgetThatCannotBeReadLetsNoTurnStart(t *testing.T) {
	s, sessions, rig := overBudget(t)
	published := false
	s.DailyChanged.Subscribe(func(float64) { published = true })
	rig.Break("settings")
	if _, err := s.SetDailyBudget(t.Context(), 10); err == nil || published {
		t.Errorf("raising it returned %v, and published is %v", err, published)
	}
	hold := func(reason string) { t.Fatalf("the turn is held: %s", reason) }
	if err := s.BeforeTurn(t.Context(), wire.Session{ID: sessions.ids[0]}, record.TurnInfo{}, hold); err == nil {
		t.Error("the turn may start")
	}
}
