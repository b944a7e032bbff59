package board

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"agentd/daemon/session"
	"agentd/daemon/wire/problem"
	"agentd/daemon/worker/pace"
	"agentd/store"
)

const (
	// The pause after a look lets commits gather, so that streaming agents cost the board little however many there are.
	gatherPause = 200 * time.Millisecond
	pauseEach   = 20 * time.Millisecond
	retryPause  = 5 * time.Second
)

// stirred is the sessions that have changed since the board last looked.
type stirred struct {
	wake chan struct{}

	mu  sync.Mutex
	ids map[string]bool
}

func (s *stirred) add(id string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ids == nil {
		s.ids = map[string]bool{}
	}
	s.ids[id] = true
	s.poke()
}

func (s *stirred) poke() {
	select {
	case s.wake <- struct{}{}:
	default:
	}
}

func (s *stirred) take() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	ids := slices.Collect(maps.Keys(s.ids))
	s.ids = nil
	return ids
}

// Run keeps the workers in step with their sessions and their silence, and watches for edits to claimed files, until ctx ends.
func (s *Service) Run(ctx context.Context) error {
	var group sync.WaitGroup
	defer group.Wait()
	group.Go(func() { s.Sessions.Follow(ctx, "board", s.forgetDeleted) })

	workers, err := current[worker](ctx, s, 0)
	if err != nil {
		return err
	}
	for _, w := range filter(workers, func(w worker) bool { return w.SessionID != "" }) {
		s.stirred.add(w.SessionID)
	}
	watched := map[string]int64{} // by awake session: the revision up to which its edits were seen
	for ctx.Err() == nil {
		ids := s.stirred.take()
		pause := gatherPause + time.Duration(len(ids))*pauseEach
		for _, id := range ids {
			if err := s.look(ctx, id, watched); err != nil && ctx.Err() == nil {
				s.Log.Warn("the board cannot follow a session", "session", id, "error", err)
				s.stirred.add(id)
				pause = retryPause
			}
		}
		due := s.dropSilent(ctx)
		pace.Sleep(ctx, pause)
		select {
		case <-s.stirred.wake:
		case <-due:
		case <-ctx.Done():
		}
	}
	return nil
}

func (s *Service) look(ctx context.Context, id string, watched map[string]int64) error {
	sess, err := s.Sessions.Get(ctx, id)
	if problem.Is(err, problem.UnknownSession) {
		delete(watched, id)
		return nil
	} else if err != nil || sess.ProjectID == "" {
		return err
	}
	if watched[id], err = s.watchEdits(ctx, sess, watched[id]); err != nil {
		return err
	}
	if !awake(sess) && sess.Source == session.FromAgentd {
		delete(watched, id)
	}
	w, err := store.Get(ctx, s.Store, func(tx *store.Tx) (worker, error) { return find[worker](tx, Agentd(), id) })
	if problem.Code(err) != "" || err == nil && w.Present == awake(sess) && w.Branch == sess.Branch {
		return nil
	}
	return s.do(ctx, func(c *change) error {
		w, err := find[worker](c.Tx, Agentd(), id)
		if err != nil {
			return err
		}
		if w.Branch = sess.Branch; !awake(sess) {
			return c.gone(w)
		}
		_, err = c.seen(w)
		return err
	})
}

func awake(s session.Session) bool { return s.Status != session.Dormant && s.Status != session.Errored }

// dropSilent removes the outside workers whose time is up, and says when the next one's will be, if there is one.
func (s *Service) dropSilent(ctx context.Context) <-chan time.Time {
	workers, err := current[worker](ctx, s, 0)
	var waits []time.Duration
	for _, w := range filter(workers, func(w worker) bool { return w.Present && w.SessionID == "" }) {
		if wait := s.timeLeft(w); wait > 0 {
			waits = append(waits, wait)
			continue
		}
		err = s.do(ctx, func(c *change) error {
			w, err := find[worker](c.Tx, Agentd(), w.ID)
			if err != nil || s.timeLeft(w) > 0 { // it has just called
				c.after = append(c.after, s.stirred.poke)
				return err
			}
			return c.gone(w)
		})
		if err != nil {
			break
		}
	}
	if err != nil {
		waits = append(waits, retryPause)
	}
	if len(waits) == 0 {
		return nil
	}
	return time.After(slices.Min(waits))
}

// timeLeft does not count the time in which no daemon ran, since nobody could have called.
func (s *Service) timeLeft(w worker) time.Duration {
	return s.Silence - min(time.Since(w.SeenAt), time.Since(s.startedAt))
}

// forgetDeleted releases what a deleted session had taken.
func (s *Service) forgetDeleted(ctx context.Context, e session.Event) error {
	if e.Kind != session.Deleted {
		return nil
	}
	return s.do(ctx, func(c *change) error {
		w, err := find[worker](c.Tx, Agentd(), e.SessionID)
		if problem.Code(err) != "" {
			return nil
		} else if err != nil {
			return err
		}
		taken := func(t Task) bool { return t.Assignee != nil && t.Assignee.Kind == ByAgent }
		if _, err := c.releaseTasks(w, "was deleted with its session", taken); err != nil {
			return err
		}
		if _, err := c.releaseClaims(w.Actor(), nil); err != nil {
			return err
		}
		return c.remove(w)
	})
}
