package queue

import (
	"context"
	"errors"
	"fmt"

	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/store"
)

// An agent must not get round its own mode by having the queue do the work. So a task that it wrote
// in a stricter mode than the queue's waits until the user has had the chance to see it.

func (p *project) awaitsUser(t wire.Task) bool {
	return t.Status == wire.TaskPending && t.AuthorMode.Stricter(p.Mode)
}

func (p *project) awaitsUserReason(t wire.Task) string {
	return fmt.Sprintf("an agent wrote it in %s mode, and the queue would run it in %s mode; read it, then run `agentd queue start`", t.AuthorMode, p.Mode)
}

// releaseTasks lets the queue start the tasks that agents have written so far.
func (s *Service) releaseTasks(ctx context.Context, projectID string) error {
	tasks, err := s.Board.Tasks(ctx, projectID, wire.TaskPending)
	for _, seen := range tasks {
		if seen.AuthorMode == "" {
			continue
		}
		_, failure := s.Board.EditTask(ctx, seen.ID, func(_ *store.Tx, t *wire.Task) error {
			t.AuthorMode = ""
			return nil
		})
		err = errors.Join(err, problem.Ignore(failure))
	}
	return err
}
