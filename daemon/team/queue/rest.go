package queue

import (
	"context"
	"slices"

	"agentd/daemon/wire"
	"agentd/daemon/worker"
)

// resting reports whether nothing more happens until the user acts.
func (p *project) resting(rows []wire.QueuedTask) bool {
	ending := slices.ContainsFunc(p.attempts, func(a attempt) bool { return p.nextStep(a) != nothing })
	return !ending && len(p.startable(p.tasks)) == 0 && !slices.ContainsFunc(rows, goesOn)
}

// goesOn reports whether a task moves on by itself.
func goesOn(row wire.QueuedTask) bool {
	switch row.State {
	case wire.QueueStarting, wire.QueueWorking, wire.QueueChecking, wire.QueueReviewing, wire.QueueLanding:
		return true
	case wire.QueuePaused:
		return row.Need == ""
	}
	return false
}

// noteRest publishes the end of the queue's own work. A task that the user works on by hand is not that.
func (s *Service) noteRest(p *project, q wire.Queue) {
	switch {
	case q.Resting && s.working[p.id]:
		delete(s.working, p.id)
		s.Rested.Publish(p.id)
	case slices.ContainsFunc(q.Tasks, func(row wire.QueuedTask) bool { return goesOn(row) && byQueue(p.task(row.TaskID)) }):
		s.working[p.id] = true
	}
}

// park ends the process of an agent that the queue has no more use for, once its turn is over.
func (s *Service) park(ctx context.Context, sessionID string) error {
	sess, err := s.Sessions.Park(ctx, sessionID)
	if err == nil && sess.Status == wire.SessionRunning {
		return worker.Later(busyPause)
	}
	return ignoreRefusal(err)
}
