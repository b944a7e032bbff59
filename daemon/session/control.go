package session

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"slices"
	"sync/atomic"
	"time"

	"agentd/daemon/session/decide"
	"agentd/daemon/session/record"
	"agentd/daemon/session/run"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/providers"
	"agentd/store"
)

// Interrupt ends the running turn, or fails the message that was about to begin one. The process lives on.
func (m *Manager) Interrupt(ctx context.Context, id string) (wire.Session, error) {
	return m.change(ctx, id, func(a *actor) error {
		if next := record.NextMessage(a.messages, false); next != nil && !a.atWork() {
			a.move(next, wire.MessageFailed, "it was interrupted before it was sent")
		}
		if a.atWork() || a.rec.Status == wire.SessionWaiting {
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
	if a.rec.State.Turn != nil {
		a.rec.State.Turn.Interrupting = true
	}
	if a.run != nil && a.run.Stopping == "" {
		a.applyStep(a.run.Machine.Interrupt())
	}
}

// StopJob ends one piece of the agent's background work.
func (m *Manager) StopJob(ctx context.Context, id, jobID string) (wire.Session, error) {
	return m.change(ctx, id, func(a *actor) error {
		if a.run == nil || !slices.ContainsFunc(a.rec.Jobs, func(j providers.Job) bool { return j.ID == jobID }) {
			return problem.UnknownJob.New("session %s has no background job %q; it may have ended", id, jobID)
		}
		a.applyStep(a.run.Machine.StopJob(jobID))
		return nil
	})
}

// Stop returns once the session's whole process tree is gone, or soon if its place is silent. An ephemeral session is then erased.
func (m *Manager) Stop(ctx context.Context, id string) (wire.Session, error) {
	return m.stop(ctx, id, run.ByUser)
}

// Park does now what park_after would do later: it ends the process of a session that is idle.
func (m *Manager) Park(ctx context.Context, id string) (wire.Session, error) {
	return m.change(ctx, id, func(a *actor) error {
		if a.run == nil || a.run.Behind {
			return nil
		}
		if kind, _ := decide.NextAlarm(a.rec.Session, a.run.State, 0, m.Config.ParkAfter.Duration); kind == decide.IdleTooLong {
			a.stop(run.Parked)
		}
		return nil
	})
}

// stop ends the current process only: a message that comes while it exits starts a new one.
func (m *Manager) stop(ctx context.Context, id string, reason run.StopReason) (s wire.Session, err error) {
	ctx = context.WithoutCancel(ctx)
	var stopped <-chan struct{}
	var worktree string
	err = m.do(ctx, id, func(a *actor) error {
		stopped, worktree = a.askToStop(reason), a.rec.Worktree
		return nil
	})
	if err == nil && stopped != nil {
		err = m.awaitStop(ctx, worktree, stopped, stopPatience)
	}
	if errors.Is(err, errSilent) {
		return m.Get(ctx, id)
	} else if err != nil {
		return wire.Session{}, err
	}
	s, err = m.change(ctx, id, func(a *actor) error {
		a.rec.State.Failure = ""
		return nil
	})
	if err == nil && s.Ephemeral {
		err = m.Delete(ctx, id)
	}
	return s, err
}

// askToStop returns a channel that is closed once the session has no process and no AfterTurn hook left to run, or nil if that is so now.
func (a *actor) askToStop(reason run.StopReason) <-chan struct{} {
	if reason == run.ByUser {
		a.failMessages(wire.MessageQueued, "the session was stopped before it was sent")
	}
	a.closeGate() // or its message could start the next process before anyone saw this one gone
	quiet := func() bool { return a.run == nil && len(a.rec.State.Ended) == 0 }
	if quiet() {
		return nil
	}
	if a.run != nil {
		a.stop(reason)
		a.run.Process.Stop() // now, so that it works even if nothing can be stored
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
			_, err = m.stop(ctx, id, run.WithDaemon)
		}
		return err
	})
	return int(stopped.Load())
}

func (m *Manager) awakeIDs() []string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Collect(maps.Keys(m.actors))
}

// whenStopped ends the session's process, and runs then at a moment when it has none and no hook left to run.
// It goes on if the client leaves, so that nothing is left half done.
func (m *Manager) whenStopped(ctx context.Context, id string, reason run.StopReason, then func(*actor) error) error {
	ctx = context.WithoutCancel(ctx)
	for {
		var stopped <-chan struct{}
		var worktree string
		var refusal error // not the command's own, since what askToStop did has to be stored either way
		err := m.do(ctx, id, func(a *actor) (err error) {
			stopped, worktree = a.askToStop(reason), a.rec.Worktree
			if stopped == nil {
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
		if err := m.awaitStop(ctx, worktree, stopped, changePatience); err != nil {
			return err
		}
	}
}

// stopAndChange is whenStopped for a user's command. It stops nothing for one that check refuses.
func (m *Manager) stopAndChange(ctx context.Context, id string, check, then func(*actor) error) (wire.Session, error) {
	if err := m.do(ctx, id, check); err != nil {
		return wire.Session{}, err
	}
	if err := m.whenStopped(ctx, id, run.ByUser, then); err != nil {
		return wire.Session{}, err
	}
	return m.Get(ctx, id)
}

// AwaitHooks returns once the AfterTurn hooks of every turn that has ended have run.
func (m *Manager) AwaitHooks(ctx context.Context, id string) error {
	var done <-chan struct{}
	err := m.do(ctx, id, func(a *actor) error {
		done = a.await(func() bool { return len(a.rec.State.Ended) == 0 })
		return nil
	})
	if err != nil {
		return err
	}
	return m.wait(ctx, done)
}

// Delete stops a session and removes its conversation. Its worktree stays, and so does what it cost.
func (m *Manager) Delete(ctx context.Context, id string) error {
	return m.whenStopped(ctx, id, run.ByUser, (*actor).erase)
}

func (a *actor) erase() error {
	a.batch = record.Batch{Sync: true}
	a.announce(Deleted, 0)
	a.batch.Save(func(tx *store.Tx) error { return tx.DeleteSession(a.id) })
	if err := a.batch.Commit(a.mgr.Store); err != nil {
		return err
	}
	a.unload()
	for _, w := range a.waiters {
		close(w.done)
	}
	a.waiters = nil
	a.mgr.slots.Keep("", a.id, false, false)
	wire.Sessions.Remove(a.mgr.Feed, a.id)
	a.mgr.hub.Invalidate(a.id)
	a.mgr.newEvents.Publish(a.id)
	_ = os.Remove(a.lockFile()) // there is none if it never ran
	a.mgr.Erased.Publish(a.id)
	return nil
}

// openElsewhere reports whether another process has the conversation open. The session must have none itself.
func (a *actor) openElsewhere() bool {
	m := a.rec.State.Memory
	agent, err := a.mgr.Agents.Get(m.Agent)
	transcripts, keepsThem := agent.Protocol.(providers.Transcripts)
	return err == nil && keepsThem && m.NativeID != "" && !m.Fork &&
		(transcripts.InUse(agent.Getenv, m.NativeID) || a.mgr.InTerminal != nil && a.mgr.InTerminal(a.id))
}

// HandOver ends a session's process so that a terminal can have its conversation, and returns the session.
func (m *Manager) HandOver(ctx context.Context, id string) (wire.Session, error) {
	check := func(a *actor) error {
		switch memory := a.rec.State.Memory; {
		case a.rec.Ephemeral:
			return problem.Ephemeral.New("an ephemeral session leaves no record that %s could open", a.rec.Agent)
		case memory.NativeID == "" || memory.Fork || memory.Agent != a.rec.Agent:
			return problem.NoNativeConversation.New(
				"%s has no record of this conversation as it is now; send the session a message first", a.rec.Agent)
		case a.run == nil && a.openElsewhere():
			return problem.ConversationInUse.New("another %s has this conversation open; go on there, or close it first", a.rec.Agent)
		}
		return nil
	}
	return m.stopAndChange(ctx, id, check, check)
}

// inUse reports whether anyone would miss the session now.
func (a *actor) inUse() bool {
	return a.rec.Pinned || !a.atRest() || len(a.rec.State.Ended) > 0 || a.rec.Status.Busy() || a.mgr.hub.Watched(a.id) || a.openElsewhere()
}

// Expire deletes a session that was last active before a time and is not awake, open or pinned.
// It reports whether it did, or with dryRun would have.
func (m *Manager) Expire(ctx context.Context, id string, before time.Time, dryRun bool) (expired bool, err error) {
	err = m.do(ctx, id, func(a *actor) error {
		expired = a.rec.UpdatedAt.Before(before) && a.rec.State.KeptSince.Before(before) && !a.inUse()
		if !expired || dryRun {
			return nil
		}
		return a.erase()
	})
	return expired && err == nil, err
}
