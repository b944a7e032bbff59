package queue

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"agentd/daemon/session/view"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/providers"
	"agentd/store"
)

// recordLimit keeps a turn that a usage limit ended.
func (s *Service) recordLimit(ctx context.Context, sess wire.Session, ending view.TurnResult) error {
	if ending.Outcome != providers.Failed || ending.Error.Code != providers.CodeUsageLimit {
		return nil
	}
	return s.Store.Write(ctx, func(tx *store.Tx) error {
		return tx.AddLimitedTurn(store.LimitedTurn{
			SessionID: sess.ID, ProjectID: sess.ProjectID, Agent: sess.Agent, EndedAt: ending.At, ResetsAt: resetTime(sess.Quotas, ending.At),
		})
	})
}

// resumeLimited resumes each session whose usage limit has reset, and forgets those that nothing waits for.
func (s *Service) resumeLimited(ctx context.Context, p *project) (err error) {
	for _, turn := range p.limited {
		at, agent := afterLimit(p.QueueSettings, turn)
		forTask := slices.ContainsFunc(p.attempts, func(a attempt) bool { return a.SessionID == turn.SessionID })
		stalled, failure := s.stillLimited(ctx, turn, p.sessions[turn.SessionID])
		switch {
		case failure != nil:
		case !stalled, at.IsZero() && !forTask: // a setting that is turned on later wakes only tasks
			failure = s.forgetLimit(ctx, turn)
		case at.IsZero():
		case time.Now().Before(at):
			s.recheckAt(p.id, at)
		default:
			failure = s.resumeSession(ctx, turn, agent)
		}
		err = errors.Join(err, failure)
	}
	return err
}

// stillLimited reports whether nothing has happened in a session since the turn.
func (s *Service) stillLimited(ctx context.Context, turn store.LimitedTurn, sess *wire.Session) (bool, error) {
	if sess == nil || sess.Archived || sess.Status.Busy() {
		return false, nil
	}
	last, err := s.Sessions.LastTurn(ctx, sess.ID, sess.EntryCount-1)
	return last.At.UnixMicro() == turn.EndedAt.UnixMicro(), err
}

func (s *Service) forgetLimit(ctx context.Context, turn store.LimitedTurn) error {
	return s.Store.Write(ctx, func(tx *store.Tx) error { return tx.DeleteLimitedTurns(turn.SessionID, turn.EndedAt) })
}

func (s *Service) resumeSession(ctx context.Context, turn store.LimitedTurn, agent string) (err error) {
	note := "Going on, since the usage limit should have reset."
	if agent != "" {
		note = fmt.Sprintf("%s hit a usage limit, so the fallback agent %s goes on.", turn.Agent, agent)
		_, err = s.Sessions.Update(ctx, turn.SessionID, wire.SessionChange{Agent: &agent})
	}
	if problem.Code(err) != "" {
		note = fmt.Sprintf("The fallback agent cannot take over: %v.", err)
	} else if err != nil {
		return err
	}
	refused := err != nil
	err = s.Sessions.Note(ctx, turn.SessionID, providers.Entry{Type: providers.System, Code: CodeUsageResumed, Content: note})
	if err == nil && !refused {
		_, err = s.Sessions.Send(ctx, turn.SessionID, wire.Prompt{ID: fmt.Sprint("limit-", turn.EndedAt.UnixMicro()), Content: afterLimitPrompt})
	}
	if err = problem.Ignore(err); err != nil {
		return err
	}
	return s.forgetLimit(ctx, turn)
}
