package session

import (
	"cmp"
	"context"
	"os"
	"slices"
	"sync/atomic"

	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/providers"
	"agentd/store"
)

// Interrupt ends the running turn, or fails the message that was about to begin one. The process lives on.
func (m *Manager) Interrupt(ctx context.Context, id string) (wire.Session, error) {
	return m.change(ctx, id, func(a *actor) error {
		if next := nextMessage(a.messages, false); next != nil && !a.atWork() {
			a.move(next, wire.MessageFailed, "it was interrupted before it was sent")
		}
		if a.atWork() || a.Status == wire.SessionWaiting {
			a.interrupt()
		}
		return nil
	})
}

// InterruptWork is Interrupt for a supervisor: it touches no queued message, and no plan that waits.
func (m *Manager) InterruptWork(ctx context.Context, id string) error {
	return m.do(ctx, id, func(a *actor) error {
		if a.atWork() {
			a.interrupt()
		}
		return nil
	})
}

func (a *actor) interrupt() {
	if a.state.Turn != nil {
		a.state.Turn.Interrupting = true
	}
	if a.run != nil && a.run.Stopping == "" {
		a.take(a.run.Machine.Interrupt())
	}
}

// StopJob ends one piece of the agent's background work.
func (m *Manager) StopJob(ctx context.Context, id, jobID string) (wire.Session, error) {
	return m.change(ctx, id, func(a *actor) error {
		if a.run == nil || !slices.ContainsFunc(a.Jobs, func(j providers.Job) bool { return j.ID == jobID }) {
			return problem.UnknownJob.New("session %s has no background job %q; it may have ended", id, jobID)
		}
		a.take(a.run.Machine.StopJob(jobID))
		return nil
	})
}

// Stop returns once the session's whole process tree is gone. An ephemeral session is then erased.
func (m *Manager) Stop(ctx context.Context, id string) (wire.Session, error) {
	return m.stop(ctx, id, byUser)
}

// stop asks only once, so that a message that comes while the process exits wakes the session again.
func (m *Manager) stop(ctx context.Context, id string, reason stopReason) (s wire.Session, err error) {
	ctx = context.WithoutCancel(ctx)
	var stopped <-chan struct{}
	err = m.do(ctx, id, func(a *actor) error {
		stopped = a.askToStop(reason)
		return nil
	})
	if err == nil && stopped != nil {
		err = m.wait(ctx, stopped)
	}
	if err != nil {
		return wire.Session{}, err
	}
	s, err = m.change(ctx, id, func(a *actor) error {
		a.state.Failure = ""
		return nil
	})
	if err == nil && s.Ephemeral {
		err = m.Delete(ctx, id)
	}
	return s, err
}

// askToStop returns a channel that is closed once the session has no process and owes no hook, or nil if that is so now.
func (a *actor) askToStop(reason stopReason) <-chan struct{} {
	if reason == byUser {
		a.failMessages(wire.MessageQueued, "the session was stopped before it was sent")
	}
	a.closeGate() // or its message could start the next process before anyone saw this one gone
	quiet := func() bool { return a.run == nil && len(a.state.Ended) == 0 }
	if quiet() {
		return nil
	}
	if a.run != nil {
		a.stop(reason)
		a.run.process.Stop() // now, so that it works even if nothing can be stored
	}
	return a.await(quiet)
}

// StopAll stops every agent, and returns how many there were. Queued messages wait for the next daemon.
func (m *Manager) StopAll(ctx context.Context) int {
	m.draining.Store(true)
	var stopped atomic.Int64
	m.forEach(m.awakeIDs(), func(id string) error {
		alive := false
		err := m.do(ctx, id, func(a *actor) error {
			alive = a.run != nil
			return nil
		})
		if alive {
			stopped.Add(1)
			_, err = m.stop(ctx, id, withDaemon)
		}
		return err
	})
	return int(stopped.Load())
}

// Alive counts the sessions that have a process.
func (m *Manager) Alive(ctx context.Context) (int, error) {
	runs, err := store.Get(ctx, m.Store, (*store.Tx).RunIDs)
	return len(runs), err
}

func (m *Manager) awakeIDs() (ids []string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for id := range m.actors {
		ids = append(ids, id)
	}
	return ids
}

// whenStopped ends the session's process, and runs then at a moment when it has none and owes no hook.
// It goes on if the client leaves, so that nothing is left half done.
func (m *Manager) whenStopped(ctx context.Context, id string, reason stopReason, then func(*actor) error) error {
	ctx = context.WithoutCancel(ctx)
	for {
		var stopped <-chan struct{}
		var refusal error // not the command's own, since what askToStop did has to be stored either way
		err := m.do(ctx, id, func(a *actor) (err error) {
			if stopped = a.askToStop(reason); stopped == nil {
				err = then(a)
			}
			if problem.Code(err) != "" {
				refusal, err = err, nil
			}
			return err
		})
		if err != nil || stopped == nil {
			return cmp.Or(err, refusal)
		}
		if err := m.wait(ctx, stopped); err != nil {
			return err
		}
	}
}

// AwaitHooks returns once the AfterTurn hooks of every turn that has ended have run.
func (m *Manager) AwaitHooks(ctx context.Context, id string) error {
	var done <-chan struct{}
	err := m.do(ctx, id, func(a *actor) error {
		done = a.await(func() bool { return len(a.state.Ended) == 0 })
		return nil
	})
	if err != nil {
		return err
	}
	return m.wait(ctx, done)
}

// Delete stops a session and removes its conversation. Its worktree stays, and so does what it cost.
func (m *Manager) Delete(ctx context.Context, id string) error {
	return m.whenStopped(ctx, id, byUser, (*actor).erase)
}

func (a *actor) erase() error {
	a.batch = batch{sync: true}
	a.announce(Deleted, 0)
	a.save(func(tx *store.Tx) error { return tx.DeleteSession(a.id) })
	if err := a.store(&a.batch); err != nil {
		return err
	}
	a.unload()
	for _, w := range a.waiters {
		close(w.done)
	}
	a.waiters = nil
	a.slots.keep(a.id, false, false)
	a.Feed.Remove("sessions", a.id)
	a.hub.Invalidate(a.id)
	a.newEvents.Publish(a.id)
	_ = os.Remove(a.lockFile()) // there is none if it never ran
	a.Erased.Publish(a.id)
	return nil
}
