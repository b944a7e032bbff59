package board

import (
	"context"
	"errors"
	"time"

	"agentd/daemon/session"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/daemon/worker"
	"agentd/store"
	"agentd/xslices"
)

// addWorkers keeps the board's workers in step with their sessions and their silence.
func (s *Service) addWorkers() {
	// The pauses let commits gather, so that streaming agents cost the board little however many there are.
	options := worker.Options{Name: "board", Pause: 200 * time.Millisecond, PausePerKey: 20 * time.Millisecond}
	s.sessions = worker.NewQueue(s.Background, options, s.syncSession)
	s.timeouts = worker.NewJob(s.Background, "board-timeouts", s.dropSilent)
	s.timeouts.Wake()
	worker.NewJob(s.Background, "board-start", func(ctx context.Context) error {
		workers, err := current[storedWorker](ctx, s, 0)
		for _, w := range workers {
			if w.SessionID != "" {
				s.sessions.Add(w.SessionID)
			}
		}
		return err
	}).Wake()
}

// SessionChanged has a session's worker brought up to date, and its edits compared with the claims.
func (s *Service) SessionChanged(id string) { s.sessions.Add(id) }

func (s *Service) syncSession(ctx context.Context, id string) error {
	sess, err := s.Sessions.Get(ctx, id)
	if problem.Is(err, problem.UnknownSession) {
		delete(s.editsSeen, id)
		return nil
	} else if err != nil || sess.ProjectID == "" {
		return err
	}
	if s.editsSeen[id], err = s.watchEdits(ctx, sess, s.editsSeen[id]); err != nil {
		return err
	}
	if !awake(sess) && sess.Source == wire.FromAgentd {
		delete(s.editsSeen, id)
	}
	w, err := store.Get(ctx, s.Store, func(tx *store.Tx) (storedWorker, error) { return find[storedWorker](tx, Agentd(), id) })
	if problem.Code(err) != "" || err == nil && w.Present == awake(sess) && w.Branch == sess.Branch {
		return nil
	}
	return s.do(ctx, func(c *change) error {
		w, err := find[storedWorker](c.Tx, Agentd(), id)
		if err != nil {
			return err
		}
		w.Branch = sess.Branch
		if !awake(sess) {
			return c.markAbsent(w)
		}
		_, err = c.markPresent(w)
		return err
	})
}

func awake(s wire.Session) bool {
	return s.Status != wire.SessionDormant && s.Status != wire.SessionErrored
}

// dropSilent removes the outside workers whose time is up, and runs again when the next one's is.
func (s *Service) dropSilent(ctx context.Context) error {
	workers, err := current[storedWorker](ctx, s, 0)
	for _, w := range xslices.Filter(workers, func(w storedWorker) bool { return w.Present && w.SessionID == "" }) {
		if wait := s.timeLeft(w); wait > 0 {
			s.timeouts.WakeAfter(wait)
			continue
		}
		err = errors.Join(err, s.do(ctx, func(c *change) error {
			w, err := find[storedWorker](c.Tx, Agentd(), w.ID)
			if err != nil || s.timeLeft(w) > 0 { // it has just called
				c.after = append(c.after, s.timeouts.Wake)
				return err
			}
			return c.markAbsent(w)
		}))
	}
	return err
}

// timeLeft does not count the time in which no daemon ran, since nobody could have called.
func (s *Service) timeLeft(w storedWorker) time.Duration {
	return s.Silence - min(time.Since(w.SeenAt), time.Since(s.startedAt))
}

// HandleEvent releases what a deleted session had taken.
func (s *Service) HandleEvent(ctx context.Context, e session.Event) error {
	if e.Kind != session.Deleted {
		return nil
	}
	return s.do(ctx, func(c *change) error {
		w, err := find[storedWorker](c.Tx, Agentd(), e.SessionID)
		if err != nil {
			return problem.Ignore(err) // it never was a worker
		}
		taken := func(t wire.Task) bool { return t.Assignee != nil && t.Assignee.Kind == wire.ByAgent }
		if _, _, err := c.release(w, "was deleted with its session", taken); err != nil {
			return err
		}
		return c.remove(w)
	})
}
