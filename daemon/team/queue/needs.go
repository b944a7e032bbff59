package queue

import (
	"slices"

	"agentd/daemon/wire"
)

// needOf is the one rule for whether a task needs the user. The report, the dashboard and the queue's rest all follow it.
func (p *project) needOf(row wire.QueuedTask) wire.Need {
	t, sess := p.task(row.TaskID), p.sessions[row.SessionID]
	if pull := p.pulls[t.ID]; p.proposes(t) && (row.State == wire.QueueNotLanded || row.State == wire.QueueProposed && pull.NeedsUser()) {
		return wire.NeedPull
	}
	switch row.State {
	case wire.QueueFailed:
		return wire.NeedRetry
	case wire.QueueNotLanded:
		return wire.NeedLanding
	case wire.QueueInReview:
		return wire.NeedReview
	case wire.QueueWaiting:
		switch {
		case p.checkHeld != "" && row.Reason == p.checkHeld:
			return p.heldFor
		case t.Status != wire.TaskInProgress, sess != nil && sess.Status == wire.SessionWaiting:
			return wire.NeedAnswer
		}
		return wire.NeedMessage
	case wire.QueuePaused:
		switch {
		case !row.ResumeAt.IsZero():
			return ""
		case sess != nil && sess.Status.Busy(): // a set-up or a slot ends by itself
			return p.budgetHolds[sess.ID].Need
		}
		return wire.NeedMessage
	case wire.QueueBlocked:
		// Any other dependency that is stuck needs the user itself.
		cancelled := func(id string) bool { return p.task(id).Status == wire.TaskCancelled }
		switch {
		case !p.Enabled:
		case t.Unapproved:
			return wire.NeedApproval
		case slices.ContainsFunc(t.BlockedBy, cancelled):
			return wire.NeedDependency
		case len(t.BlockedBy) == 0 && p.awaitsUser(t):
			return wire.NeedRelease
		}
	}
	return ""
}

// stuckBehind finds a task that this one waits for, directly or through others, and that will not get there by itself.
func (p *project) stuckBehind(t wire.Task) (found wire.Task) {
	if found, known := p.stuck[t.ID]; known {
		return found
	} else if p.stuck == nil {
		p.stuck = map[string]wire.Task{}
	}
	defer func() { p.stuck[t.ID] = found }()
	for _, id := range t.DependsOn {
		switch before := p.task(id); before.Status {
		case wire.TaskFailed, wire.TaskCancelled:
			return before
		case wire.TaskPending:
			if stuck := p.stuckBehind(before); stuck.ID != "" {
				return stuck
			}
		case wire.TaskDone:
			if state, _ := p.stateOf(before, nil); state == wire.QueueNotLanded {
				return before
			}
		}
	}
	return wire.Task{}
}
