package session

import (
	"fmt"
	"time"

	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
)

const storageAlert = "storage"

// pause throws away what could not be stored. The agent's output is still in its file,
// so loading the session again, and reading on from the stored cursor, loses nothing.
func (a *actor) pause(cause error) {
	hadWork := !a.loaded || a.run != nil || a.stored.Status != string(wire.SessionDormant) && a.stored.Status != string(wire.SessionErrored)
	a.stopIfStarved()
	a.unload()
	if a.ctx.Err() != nil || !a.faultSince.IsZero() {
		return
	}
	a.Log.Error("cannot store a session's changes", "session", a.id, "error", cause)
	if hadWork || len(a.waiters) > 0 {
		a.faultSince = now()
		a.setFault(a.id, cause.Error())
	}
}

// stopIfStarved ends an agent whose output is being lost to a full disk. It would go on working
// unseen, and a request or the end of its turn would never arrive. That cannot be stored first.
func (a *actor) stopIfStarved() {
	if r := a.run; r != nil && r.process != nil && r.process.OutOfSpace() {
		a.starvedRun = r.id
		r.process.Stop()
	}
}

func (a *actor) retry() error {
	err := a.load()
	if problem.Is(err, problem.UnknownSession) {
		a.clearFault()
		return nil
	}
	return err
}

// resumeAfterFault ends the pause once a commit goes through.
func (a *actor) resumeAfterFault() error {
	if a.faultSince.IsZero() {
		return nil
	}
	a.note(CodeStorage, fmt.Sprintf("Nothing could be stored for %s: %s. What the agent could write meanwhile follows.",
		time.Since(a.faultSince).Round(time.Second), a.fault(a.id)))
	if err := a.commit(); err != nil {
		return err
	}
	a.clearFault()
	return nil
}

func (a *actor) clearFault() {
	a.faultSince = time.Time{}
	a.setFault(a.id, "")
}

// setFault shows why a session is paused. It is kept in memory, since it cannot be stored.
func (m *Manager) setFault(id, reason string) {
	m.mu.Lock()
	if m.faults[id] = reason; reason == "" {
		delete(m.faults, id)
	}
	switch {
	case reason != "":
		m.Feed.SetAlert(storageAlert, "Conversations are paused, and the agents go on: "+reason)
	case len(m.faults) == 0:
		m.Feed.SetAlert(storageAlert, "")
	}
	m.mu.Unlock()
	m.hub.Invalidate(id)
}

func (m *Manager) fault(id string) string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.faults[id]
}
