package session

import (
	"errors"
	"slices"
	"time"

	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/providers"
	"agentd/store"
)

// retryPause is how often a session that cannot store anything tries again.
const retryPause = time.Second

// actor is the goroutine that owns one session. It lives while the session has a process or
// anything else under way, and for the length of a command otherwise.
type actor struct {
	*Manager
	id      string
	calls   chan call
	callers int // guarded by Manager.mu

	loaded     bool
	faultSince time.Time // zero unless ingestion is paused
	starvedRun string    // the run that was stopped for want of disk space
	waiters    []waiter
	afterTurn  chan struct{} // closed when the hooks of state.Ended[0] have run
	timer      *time.Timer
	working
}

// working is the copy of a session that the loop changes. All of it can be loaded again.
type working struct {
	record
	stored   store.Session
	open     map[string]*openEntry
	keys     map[string]int
	messages []*message
	run      *run
	gate     *gate
	batch    batch
}

type call struct {
	fn   func(*actor) error
	done chan error
}

// waiter is a caller that waits for a condition, which is checked after each commit.
type waiter struct {
	holds func() bool
	done  chan struct{}
}

var errClosing error = problem.ShuttingDown.New("agentd is shutting down; try again once it is back")

// always is a channel that never blocks.
var always = func() chan struct{} {
	c := make(chan struct{})
	close(c)
	return c
}()

func (a *actor) loop() {
	defer a.unload()
	for {
		err := a.step()
		switch {
		case errors.Is(err, errClosing):
			return
		case err != nil:
			a.pause(err)
		}
		if a.atRest() && a.retire(a) {
			return
		}
	}
}

// step waits for one input, and stores and carries out all that follows from it.
func (a *actor) step() error {
	var output, exited, gateNews <-chan struct{}
	if a.run != nil {
		output, exited = a.run.signals()
	}
	if a.gate != nil {
		gateNews = a.gate.news
	}
	select {
	case c := <-a.calls:
		a.received(a)
		return a.serve(c)
	case <-output:
		return a.proceed(a.ingest())
	case <-exited:
		a.run.exited, a.run.behind = true, true
		return nil
	case <-gateNews:
		a.gate.readNews()
	case <-a.afterTurn:
		a.finishAfterTurn()
	case <-a.setTimer():
		return a.proceed(a.ring())
	case <-a.ctx.Done():
		return errClosing
	}
	return a.proceed(nil)
}

// proceed commits what an input changed, and only then starts on what that makes possible.
func (a *actor) proceed(err error) error {
	if err != nil || !a.loaded {
		return err
	}
	if err := a.commit(); err != nil {
		return err
	}
	return a.carryOn()
}

func (a *actor) carryOn() error {
	if err := a.resumeAfterFault(); err != nil {
		return err
	}
	for {
		a.slots.keep(a.id, a.atWork(), a.gate != nil)
		a.startAfterTurn()
		moved, err := a.dispatch()
		if err != nil {
			return err
		}
		if !moved {
			break
		}
		if err := a.commit(); err != nil {
			return err
		}
	}
	a.waiters = slices.DeleteFunc(a.waiters, func(w waiter) bool {
		if !w.holds() {
			return false
		}
		close(w.done)
		return true
	})
	return nil
}

// serve runs a command. One that is refused must not have changed anything.
func (a *actor) serve(c call) error {
	err := a.load()
	if err == nil {
		err = c.fn(a)
	}
	if err == nil && a.loaded {
		err = a.commit()
	}
	c.done <- err
	if problem.Code(err) != "" {
		return nil
	} else if err != nil || !a.loaded {
		return err
	}
	return a.carryOn()
}

// load reads the session and adopts its run. This is all that recovery consists of.
func (a *actor) load() error {
	if a.loaded {
		return nil
	}
	err := a.Store.Read(a.ctx, func(tx *store.Tx) (err error) {
		if a.record, err = readRecord(tx, a.id); err != nil {
			return err
		}
		a.stored = a.row(a.doc())
		return errors.Join(a.loadEntries(tx), a.loadMessages(tx), a.loadRun(tx))
	})
	if err == nil && a.run != nil {
		err = a.adopt()
	}
	if err != nil {
		a.unload()
		return err
	}
	a.loaded = true
	if a.run == nil {
		a.closeEntries(anyEntry) // left open by a feature whose work died with the last daemon
	}
	return nil
}

func (a *actor) unload() {
	a.closeGate()
	if a.run != nil {
		a.run.release()
	}
	a.working, a.loaded = working{}, false
}

// atRest reports whether nothing can happen to the session but a command.
func (a *actor) atRest() bool {
	return a.faultSince.IsZero() && a.afterTurn == nil && len(a.waiters) == 0 &&
		a.run == nil && a.gate == nil && len(a.open) == 0
}

// await returns a channel that is closed once a stored state satisfies the condition.
func (a *actor) await(holds func() bool) <-chan struct{} {
	w := waiter{holds: holds, done: make(chan struct{})}
	a.waiters = append(a.waiters, w)
	return w.done
}

// setTimer returns the channel of the next thing that is due, or nil: an idle loop never wakes.
func (a *actor) setTimer() <-chan time.Time {
	var wait time.Duration
	switch {
	case !a.faultSince.IsZero():
		wait = retryPause
	case a.run == nil || a.run.behind:
		return nil
	default:
		kind, due := nextAlarm(a.Session, a.run.runState, a.Config.StartTimeout.Duration, a.Config.ParkAfter.Duration)
		if kind == noAlarm {
			return nil
		}
		wait = time.Until(due)
	}
	if a.timer == nil {
		a.timer = time.NewTimer(wait)
	}
	a.timer.Reset(wait)
	return a.timer.C
}

func (a *actor) ring() error {
	if !a.faultSince.IsZero() {
		return a.retry()
	}
	switch kind, _ := nextAlarm(a.Session, a.run.runState, a.Config.StartTimeout.Duration, a.Config.ParkAfter.Duration); kind {
	case startOverdue:
		a.giveUpOnStart()
	case idleTooLong:
		a.stop(parked)
	case noAlarm:
	}
	return nil
}

// atWork reports whether the agent has anything to do.
func (a *actor) atWork() bool {
	return a.state.Turn != nil || slices.ContainsFunc(a.messages, inState(wire.MessageSent)) ||
		slices.ContainsFunc(a.Jobs, func(j providers.Job) bool { return j.Kind == providers.AgentJob })
}

// deriveStatus fills in the fields of the session that follow from the rest.
func (a *actor) deriveStatus() {
	a.Approvals = nil
	for _, open := range a.open {
		if !open.growing() {
			a.Approvals = append(a.Approvals, open.entry.Index)
		}
	}
	slices.Sort(a.Approvals)
	hold := a.holdReason()
	a.Status = situation{
		asking: len(a.Approvals) > 0, working: a.atWork(), queued: !a.state.Paused && slices.ContainsFunc(a.messages, inState(wire.MessageQueued)),
		held: hold != "", alive: a.run != nil, failed: a.state.Failure != "",
	}.status()
	a.StatusReason, a.TurnStartedAt, a.NativeID = "", time.Time{}, a.state.Memory.NativeID
	switch {
	case a.Status == wire.SessionQueued:
		a.StatusReason = hold
	case a.Status == wire.SessionErrored:
		a.StatusReason = a.state.Failure
	case a.state.Turn != nil:
		a.TurnStartedAt = a.state.Turn.StartedAt
	}
}
