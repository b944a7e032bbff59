package queue

import (
	"context"

	"agentd/daemon/wire"
	"agentd/store"
)

// Tasks lists a project's tasks. With Settings and Landed, it is what a landing needs of the queue.
func (s *Service) Tasks(ctx context.Context, projectID string) ([]wire.Task, error) {
	return s.Board.Tasks(ctx, projectID)
}

// Settings returns those of a project's queue.
func (s *Service) Settings(ctx context.Context, projectID string) (wire.QueueSettings, error) {
	return store.Get(ctx, s.Store, func(tx *store.Tx) (wire.QueueSettings, error) { return settingsOf(tx, projectID) })
}

// Landed records that a task's work is on a target.
func (s *Service) Landed(ctx context.Context, taskID string, l wire.Landing) error {
	_, err := s.Board.EditTask(ctx, taskID, func(_ *store.Tx, t *wire.Task) error {
		t.Landed = &wire.TaskLanding{Into: l.Into, Commit: l.Commit, At: l.UpdatedAt}
		return nil
	})
	return err
}
