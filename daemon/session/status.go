package session

import (
	"slices"
	"time"

	"agentd/daemon/session/decide"
	"agentd/daemon/session/record"
	"agentd/daemon/wire"
	"agentd/providers"
)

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
	a.rec.Status = decide.Situation{
		Asking: len(a.rec.Approvals) > 0, Working: a.atWork(), Queued: !a.rec.State.Paused && slices.ContainsFunc(a.messages, record.InState(wire.MessageQueued)),
		Held: hold != "", Alive: a.run != nil, Failed: a.rec.State.Failure != "",
	}.Status()
	a.rec.StatusReason, a.rec.TurnStartedAt, a.rec.NativeID = "", time.Time{}, a.rec.State.Memory.NativeID
	switch {
	case a.rec.Status == wire.SessionQueued:
		a.rec.StatusReason = hold
	case a.rec.Status == wire.SessionErrored:
		a.rec.StatusReason = a.rec.State.Failure
	case a.rec.State.Turn != nil:
		a.rec.TurnStartedAt = a.rec.State.Turn.StartedAt
	}
	if a.run != nil && a.rec.StatusReason == "" {
		a.rec.StatusReason = a.run.Trouble()
	}
}
