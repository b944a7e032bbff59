package usage

import (
	"context"
	"fmt"
	"maps"
	"strings"
	"time"

	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/providers"
	"agentd/store"
)

const (
	// stoppedBy and a limit's id are the notice that a session has from the budget's interrupt until its next turn.
	stoppedBy = "stopped by "

	goOnPrompt = "A budget cut your last turn short, and the user has raised it. See what is already done, and go on with what was asked."
)

// Hold is why a budget keeps a session from working.
type Hold struct {
	Need   wire.Need
	Reason string
	Next   string // the command that ends it
}

func (l limit) hold() Hold { return Hold{Need: l.need, Reason: l.String(), Next: l.fix} }

// Holds returns, by session, the messages that wait for a budget and the turns that one has interrupted.
func (s *Service) Holds() map[string]Hold {
	s.mu.Lock()
	defer s.mu.Unlock()
	holds := maps.Clone(s.stopped)
	maps.Copy(holds, s.blocked)
	maps.DeleteFunc(holds, func(_ string, h Hold) bool { return h.Need == "" })
	return holds
}

// setHold takes nil to end one.
func (s *Service) setHold(holds map[string]Hold, id string, h *Hold) {
	s.mu.Lock()
	was := holds[id]
	if delete(holds, id); h != nil {
		holds[id] = *h
	}
	changed := holds[id] != was
	s.mu.Unlock()
	if changed {
		s.HoldChanged.Publish(id)
	}
}

// stop interrupts a turn, and remembers that it is to go on once the budget is raised.
func (s *Service) stop(ctx context.Context, id string, spent limit) error {
	if err := s.db.Write(ctx, func(tx *store.Tx) error { return tx.AddBudgetNotice(id, stoppedBy+spent.id) }); err != nil {
		return err
	}
	defer s.stops.Add(id)
	return s.sessions.InterruptWork(ctx, id)
}

func (s *Service) forgetStop(ctx context.Context, id string) error {
	stops, err := s.stopsOf(ctx, id)
	if len(stops) > 0 {
		err = s.db.Write(ctx, func(tx *store.Tx) error { return tx.DeleteBudgetNotices(id, stoppedBy) })
	}
	if err == nil {
		s.setHold(s.stopped, id, nil)
	}
	return err
}

func (s *Service) stopsOf(ctx context.Context, id string) ([]string, error) {
	return store.Get(ctx, s.db, func(tx *store.Tx) ([]string, error) { return tx.BudgetNotices(id, stoppedBy) })
}

// followStop has an interrupted turn go on once no budget is spent. The empty id is all sessions that have one.
func (s *Service) followStop(ctx context.Context, id string) error {
	if id == "" {
		ids, err := store.Get(ctx, s.db, func(tx *store.Tx) ([]string, error) { return tx.SessionsWithBudgetNotice(stoppedBy) })
		for _, id := range ids {
			s.stops.Add(id)
		}
		return err
	}
	stops, err := s.stopsOf(ctx, id)
	if err != nil {
		return err
	} else if len(stops) == 0 {
		return s.forgetStop(ctx, id)
	}
	s.watch(id)
	of, err := s.sessions.Get(ctx, id)
	switch {
	case problem.Is(err, problem.UnknownSession), err == nil && of.Archived:
		return s.forgetStop(ctx, id)
	case err != nil || of.Status.Busy():
		return err
	}
	last, err := s.sessions.LastTurn(ctx, id, of.EntryCount-1)
	if err != nil {
		return err
	} else if last.Outcome != providers.Interrupted { // it ended before the interrupt, or was rewound
		return s.forgetStop(ctx, id)
	}
	spent, err := s.enforce(ctx, id)
	switch by := strings.TrimPrefix(stops[0], stoppedBy); {
	case err != nil:
		return err
	case spent != nil:
		s.setHold(s.stopped, id, new(spent.hold()))
		s.stops.AddAfter(id, time.Until(midnight(1)))
	case by != sessionLimit && by != today(): // nobody raised it, and a turn that runs away must not spend each new day's
		s.setHold(s.stopped, id, &Hold{Need: wire.NeedMessage, Reason: "the budget of " + by + " interrupted its turn; send it a message to go on", Next: "agentd attach " + id})
	default:
		_, err = s.sessions.Send(ctx, id, wire.Prompt{ID: fmt.Sprint("budget-", last.At.UnixMicro()), Content: goOnPrompt})
		if err == nil || problem.Code(err) != "" {
			return s.forgetStop(ctx, id)
		}
	}
	return err
}

// watch has the changes of a session reach followStop.
func (s *Service) watch(id string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, watched := s.stopped[id]; !watched {
		s.stopped[id] = Hold{}
	}
}
