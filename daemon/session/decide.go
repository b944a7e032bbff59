package session

import (
	"slices"
	"time"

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

func (s situation) status() Status {
	switch {
	case s.asking:
		return Waiting
	case s.working:
		return Running
	case s.queued && s.held:
		return Queued
	case s.queued:
		return Running // about to be: a client that waits for the turn must not see a gap
	case s.alive:
		return Idle
	case s.failed:
		return Errored
	}
	return Dormant
}

// nextMessage picks the message that can be sent now: during a turn one that steers it,
// and between turns the oldest, once the agent has read all that it was given.
func nextMessage(messages []*message, inTurn bool) *message {
	if !inTurn && slices.ContainsFunc(messages, inState(MessageSent)) {
		return nil
	}
	for _, m := range messages {
		if m.State == MessageQueued && (m.Steer || !inTurn) {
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

func nextAlarm(s Session, r runState, startTimeout, parkAfter time.Duration) (alarm, time.Time) {
	switch {
	case r.Stopping != "":
	case !r.Ready && startTimeout > 0:
		return startOverdue, r.watchedSince.Add(startTimeout)
	case s.Status == Idle && len(s.Jobs) == 0 && parkAfter > 0:
		return idleTooLong, s.UpdatedAt.Add(parkAfter)
	}
	return noAlarm, time.Time{}
}
