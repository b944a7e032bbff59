package queue

import (
	"context"
	"errors"
	"slices"

	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/daemon/worker"
	"agentd/store"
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

// workIntent is there from when a project's queue begins to work until it has come to rest.
const workIntent = "queue-work"

// noteRest publishes the end of the queue's own work. A task that the user works on by hand is not that.
func (s *Service) noteRest(ctx context.Context, p *project, q wire.Queue) error {
	switch {
	case q.Resting && p.worked:
		defer s.Rested.Publish(p.id)
		return s.Store.Write(ctx, func(tx *store.Tx) error { return errors.Join(tx.DeleteIntent(workIntent, p.id), s.StoreRest(tx, p.id)) })
	case !p.worked && slices.ContainsFunc(q.Tasks, func(row wire.QueuedTask) bool { return goesOn(row) && byQueue(p.task(row.TaskID)) }):
		return s.Store.Write(ctx, func(tx *store.Tx) error { return tx.PutIntent(workIntent, p.id, "{}") })
	}
	return nil
}

// park ends the process of an agent that the queue has no more use for, once its turn is over.
func (s *Service) park(ctx context.Context, sessionID string) error {
	sess, err := s.Sessions.Park(ctx, sessionID)
	if err == nil && sess.Status == wire.SessionRunning {
		return worker.Later(busyPause)
	}
	return problem.Ignore(err)
}
