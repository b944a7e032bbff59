package queue

import (
	"slices"

	"agentd/daemon/wire"
)

// resting reports whether nothing more happens until the user acts.
func (p *project) resting(rows []wire.QueuedTask) bool {
	ending := slices.ContainsFunc(p.attempts, func(a attempt) bool { return p.nextStep(a) != nothing })
	return !ending && len(p.startable(p.tasks)) == 0 && !slices.ContainsFunc(rows, p.goesOn)
}

// goesOn reports whether a task moves on by itself.
func (p *project) goesOn(row wire.QueuedTask) bool {
	switch row.State {
	case wire.QueueStarting, wire.QueueWorking, wire.QueueChecking:
		return true
	case wire.QueuePaused:
		sess := p.sessions[row.SessionID]
		return !row.ResumeAt.IsZero() || sess != nil && sess.Status.Busy()
	}
	return false
}

// noteRest publishes the end of the queue's own work. A task that the user works on by hand is not that.
func (s *Service) noteRest(p *project, resting bool) {
	switch {
	case resting && s.working[p.id]:
		delete(s.working, p.id)
		s.Rested.Publish(p.id)
	case slices.ContainsFunc(p.attempts, func(a attempt) bool { return a.Queued }) && !resting:
		s.working[p.id] = true
	}
}
