package session

import (
	"slices"
	"time"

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

// nextMessage picks the message that can be sent now: during a turn one that steers it,
// and between turns the oldest, once the agent has read all that it was given.
func nextMessage(messages []*message, inTurn bool) *message {
	if !inTurn && slices.ContainsFunc(messages, inState(wire.MessageSent)) {
		return nil
	}
	for _, m := range messages {
		if m.State == wire.MessageQueued && (m.Steer || !inTurn) {
			return m
		}
	}
	return nil
}

// memory is where an agent keeps this conversation itself.
type memory struct {
	Agent string `json:"agent"`
	providers.Resume
	Lost string `json:"lost,omitempty"` // why the record cannot be resumed
}

// replayReason says why an agent cannot resume by itself, or "" if it can.
func replayReason(m memory, agent string, alwaysReplay bool) string {
	switch {
	case alwaysReplay:
		return `the configuration says resume = "replay"`
	case m.Agent != "" && m.Agent != agent:
		return "the agent changed from " + m.Agent + " to " + agent
	case m.Lost != "":
		return m.Lost
	case m.NativeID == "":
		return "the agent has no record of its own"
	}
	return ""
}

// alarm is the one thing that a session may have to do unprompted.
type alarm int

const (
	noAlarm alarm = iota
	startOverdue
	idleTooLong
)

func nextAlarm(s wire.Session, r runState, startTimeout, parkAfter time.Duration) (alarm, time.Time) {
	switch {
	case r.Stopping != "":
	case !r.Ready && startTimeout > 0:
		return startOverdue, r.watchedSince.Add(startTimeout)
	case s.Status == wire.SessionIdle && len(s.Jobs) == 0 && parkAfter > 0:
		return idleTooLong, s.UpdatedAt.Add(parkAfter)
	}
	return noAlarm, time.Time{}
}
