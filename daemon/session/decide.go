package session

import (
	"slices"
	"time"

	"agentd/daemon/session/record"
	"agentd/daemon/session/run"
	"agentd/daemon/wire"
	"agentd/providers"
)

// situation is what a session's status follows from.
type situation struct {
	asking  bool // an approval waits
	working bool // a turn or a sub-agent runs, or the agent has a message that it has not read
	queued  bool // a message waits
	held    bool // and a hook holds it back
	alive   bool
	failed  bool
}

func (s situation) status() wire.SessionStatus {
	switch {
	case s.asking:
		return wire.SessionWaiting
	case s.working:
		return wire.SessionRunning
	case s.queued && s.held:
		return wire.SessionQueued
	case s.queued:
		return wire.SessionRunning // about to be: a client that waits for the turn must not see a gap
	case s.alive:
		return wire.SessionIdle
	case s.failed:
		return wire.SessionErrored
	}
	return wire.SessionDormant
}

// alarm is the one thing that a session may have to do unprompted.
type alarm int

const (
	noAlarm alarm = iota
	startOverdue
	idleTooLong
)

func nextAlarm(s wire.Session, r run.State, startTimeout, parkAfter time.Duration) (alarm, time.Time) {
	switch {
	case r.Stopping != "":
	case !r.Ready && startTimeout > 0:
		return startOverdue, r.WatchedSince.Add(startTimeout)
	case s.Status == wire.SessionIdle && len(s.Jobs) == 0 && parkAfter > 0:
		return idleTooLong, s.UpdatedAt.Add(parkAfter)
	}
	return noAlarm, time.Time{}
}

// atWork reports whether the agent has anything to do.
func (a *actor) atWork() bool {
	return a.rec.State.Turn != nil || slices.ContainsFunc(a.messages, record.InState(wire.MessageSent)) ||
		slices.ContainsFunc(a.rec.Jobs, func(j providers.Job) bool { return j.Kind == providers.AgentJob })
}

// deriveStatus fills in the fields of the session that follow from the rest.
func (a *actor) deriveStatus() {
	a.rec.Approvals = nil
	for _, request := range a.entries.Requests() {
		a.rec.Approvals = append(a.rec.Approvals, request.Index)
	}
	hold := a.holdReason()
	a.rec.Status = situation{
		asking: len(a.rec.Approvals) > 0, working: a.atWork(), queued: !a.rec.State.Paused && slices.ContainsFunc(a.messages, record.InState(wire.MessageQueued)),
		held: hold != "", alive: a.run != nil, failed: a.rec.State.Failure != "",
	}.status()
	a.rec.StatusReason, a.rec.TurnStartedAt, a.rec.NativeID = "", time.Time{}, a.rec.State.Memory.NativeID
	switch {
	case a.rec.Status == wire.SessionQueued:
		a.rec.StatusReason = hold
	case a.rec.Status == wire.SessionErrored:
		a.rec.StatusReason = a.rec.State.Failure
	case a.rec.State.Turn != nil:
		a.rec.TurnStartedAt = a.rec.State.Turn.StartedAt
	}
}
