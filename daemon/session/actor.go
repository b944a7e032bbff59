package session

import (
	"errors"
	"path/filepath"
	"slices"
	"time"

	"agentd/daemon/session/decide"
	"agentd/daemon/session/entrylog"
	"agentd/daemon/session/record"
	"agentd/daemon/session/run"
	"agentd/daemon/wire/problem"
	"agentd/store"
)

// retryPause is how often a session that cannot store anything tries again.
const retryPause = time.Second

// actor is the goroutine that owns one session. It lives while the session has a process or
// anything else under way, and for the length of a command otherwise.
type actor struct {
	mgr     *Manager
	id      string
	calls   chan call
	callers int // guarded by Manager.mu

	loaded      bool
	faultSince  time.Time // zero unless ingestion is paused
	diskFullRun string    // the run that was stopped for want of disk space
	waiters     []waiter
	afterTurn   chan struct{} // closed when the hooks of the oldest ended turn have run

	// The copy of the session that the loop changes. All of it can be loaded again.
	rec      record.Record
	lastRow  store.Session // rec as it was last committed
	entries  entrylog.Log
	messages []*record.Message
	run      *run.Run
	gate     *gate
	batch    record.Batch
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
		if a.atRest() && a.mgr.retire(a) {
			return
		}
	}
}

// step waits for one input, and stores and carries out all that follows from it.
func (a *actor) step() error {
	var output, exited, troubled <-chan struct{}
	var gateNews <-chan gateReport
	if a.run != nil {
		output, exited = a.run.Signals()
		troubled = a.run.Troubled()
	}
	if a.gate != nil {
		gateNews = a.gate.news
	}
	select {
	case c := <-a.calls:
		a.mgr.mu.Lock()
		a.callers--
		a.mgr.mu.Unlock()
		return a.serve(c)
	case <-output:
		return a.commitAndAdvance(a.ingest())
	case <-exited:
		a.run.Exited, a.run.Behind = true, true
		return nil
	case <-troubled:
		a.run.WatchedSince = store.Now() // the time without a link is not the agent's
	case report := <-gateNews:
		a.gate.known = report
	case <-a.afterTurn:
		a.finishAfterTurn()
	case <-a.timer():
		return a.commitAndAdvance(a.onTimer())
	case <-a.mgr.ctx.Done():
		return errClosing
	}
	return a.commitAndAdvance(nil)
}

// commitAndAdvance commits what an input changed, and only then starts on what that makes possible.
func (a *actor) commitAndAdvance(err error) error {
	if err != nil || !a.loaded {
		return err
	}
	if err := a.commit(); err != nil {
		return err
	}
	return a.advance()
}

func (a *actor) advance() error {
	if err := a.resumeAfterFault(); err != nil {
		return err
	}
	for {
		a.mgr.slots.Keep(a.rec.Place, a.id, a.atWork(), a.gate != nil)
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
	return a.advance()
}

// load reads the session and adopts its run. This is all that recovery consists of.
func (a *actor) load() error {
	if a.loaded {
		return nil
	}
	err := a.mgr.Store.Read(a.mgr.ctx, func(tx *store.Tx) (err error) {
		if a.rec, err = record.Read(tx, a.id); err != nil {
			return err
		}
		a.lastRow = a.rec.Row(a.rec.Doc())
		a.entries = entrylog.New(&a.rec, &a.batch)
		if a.messages, err = record.OpenMessages(tx, a.id); err != nil {
			return err
		}
		a.run, err = run.Load(tx, a.id, a.mgr.Agents.Protocol)
		return errors.Join(err, a.entries.Load(tx))
	})
	if err == nil && a.run != nil {
		err = a.run.Adopt(a.mgr.Workspace.Places, filepath.Join(a.mgr.Paths.Runs, a.run.ID), a.mgr.Watcher)
	}
	if err != nil {
		a.unload()
		return err
	}
	a.loaded = true
	if a.run == nil {
		a.entries.Close(nil) // left open by a feature whose work died with the last daemon
	}
	return nil
}

func (a *actor) unload() {
	a.closeGate()
	if a.run != nil {
		a.run.Release()
	}
	a.rec, a.lastRow, a.batch = record.Record{}, store.Session{}, record.Batch{}
	a.entries, a.messages, a.run, a.loaded = entrylog.Log{}, nil, nil, false
}

// atRest reports whether nothing can happen to the session but a command.
func (a *actor) atRest() bool {
	return a.faultSince.IsZero() && a.afterTurn == nil && len(a.waiters) == 0 &&
		a.run == nil && a.gate == nil && a.entries.Settled()
}

// await returns a channel that is closed once a stored state satisfies the condition.
func (a *actor) await(holds func() bool) <-chan struct{} {
	w := waiter{holds: holds, done: make(chan struct{})}
	a.waiters = append(a.waiters, w)
	return w.done
}

// timer returns the channel of the next thing that is due, or nil: an idle loop never wakes.
func (a *actor) timer() <-chan time.Time {
	if !a.faultSince.IsZero() {
		return time.After(retryPause)
	}
	if a.run == nil || a.run.Behind || a.run.Trouble() != "" {
		return nil
	}
	kind, due := decide.NextAlarm(a.rec.Session, a.run.State, a.mgr.Config.StartTimeout.Duration, a.mgr.Config.ParkAfter.Duration)
	if kind == decide.NoAlarm {
		return nil
	}
	return time.After(time.Until(due))
}

func (a *actor) onTimer() error {
	if !a.faultSince.IsZero() {
		return a.retry()
	}
	switch kind, _ := decide.NextAlarm(a.rec.Session, a.run.State, a.mgr.Config.StartTimeout.Duration, a.mgr.Config.ParkAfter.Duration); kind {
	case decide.StartOverdue:
		a.failStart()
	case decide.IdleTooLong:
		a.stop(run.Parked)
	case decide.NoAlarm:
	}
	return nil
}
