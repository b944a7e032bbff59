// Package decide says, as pure functions, what a session's status is and what it must next do unprompted.
package decide

import (
	"time"

	"agentd/daemon/session/run"
	"agentd/daemon/wire"
)

// Situation is what a session's status follows from.
type Situation struct {
	Asking  bool // an approval waits
	Working bool // a turn or a sub-agent runs, or the agent has a message that it has not read
	Queued  bool // a message waits
	Held    bool // and a hook holds it back
	Alive   bool
	Failed  bool
}

// Status is the one that clients see.
func (s Situation) Status() wire.SessionStatus {
	switch {
	case s.Asking:
		return wire.SessionWaiting
	case s.Working:
		return wire.SessionRunning
	case s.Queued && s.Held:
		return wire.SessionQueued
	case s.Queued:
		return wire.SessionRunning // about to be: a client that waits for the turn must not see a gap
	case s.Alive:
		return wire.SessionIdle
	case s.Failed:
		return wire.SessionErrored
	}
	return wire.SessionDormant
}

// Alarm is the one thing that a session may have to do unprompted.
type Alarm int

// The alarms.
const (
	NoAlarm Alarm = iota
	StartOverdue
	IdleTooLong
)

// NextAlarm says which alarm is next, and when. A limit of zero is none.
func NextAlarm(s wire.Session, r run.State, startTimeout, parkAfter time.Duration) (Alarm, time.Time) {
	switch {
	case r.Stopping != "":
	case !r.Ready && startTimeout > 0:
		return StartOverdue, r.WatchedSince.Add(startTimeout)
	case s.Status == wire.SessionIdle && len(s.Jobs) == 0 && parkAfter > 0:
		return IdleTooLong, s.UpdatedAt.Add(parkAfter)
	}
	return NoAlarm, time.Time{}
}
