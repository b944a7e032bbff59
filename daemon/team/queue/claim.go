package queue

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"agentd/daemon/session/view"
	"agentd/daemon/team/board"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/providers"
	"agentd/store"
)

// maxRequeues stops an agent that keeps setting its task to pending from being paid for it all night.
const maxRequeues = 3

// claim begins an attempt at each task that a session has taken, and at those that the queue has room for.
// A task whose last attempt is still being ended has to wait for that.
func (s *Service) claim(ctx context.Context, p *project) (err error) {
	candidates := slices.DeleteFunc(slices.Clone(p.tasks), func(t wire.Task) bool {
		_, busy := s.stepping.Load(t.ID)
		return busy || p.attempted(t.ID)
	})
	for _, t := range candidates {
		if t.Status == wire.TaskInProgress && t.SessionID != "" {
			err = errors.Join(err, s.track(ctx, t))
		}
	}
	for _, t := range p.startable(candidates) {
		err = errors.Join(err, s.start(ctx, p, t.ID))
	}
	return err
}

// track begins an attempt at a task that a session has taken.
func (s *Service) track(ctx context.Context, t wire.Task) error {
	err := s.Store.Write(ctx, func(tx *store.Tx) error {
		last, err := lastAttempt(tx, t.ID)
		a := attemptAt(t)
		if err != nil {
			return err
		} else if last.SessionID == t.SessionID {
			a.Unmerged = last.Unmerged // a failed task that the user took up again still owes these
		}
		return a.put(tx)
	})
	if err == nil {
		s.RecheckProject(t.ProjectID)
	}
	return err
}

func (s *Service) start(ctx context.Context, p *project, taskID string) error {
	s.claiming.Lock()
	defer s.claiming.Unlock()
	_, err := s.Board.EditTask(ctx, taskID, func(tx *store.Tx, t *wire.Task) error {
		settings, errSettings := settingsOf(tx, p.id)
		last, err := lastAttempt(tx, t.ID)
		switch {
		case err != nil || errSettings != nil:
			return errors.Join(err, errSettings)
		case !t.Ready() || p.awaitsUser(*t) || settings != p.QueueSettings:
			return errStale
		case last.Requeued >= maxRequeues:
			board.MoveTask(t, wire.TaskFailed, fmt.Sprintf("it was set back to pending %d times while its agent was at work; %s", last.Requeued, retryAdvice(t.ID)))
			last.Requeued = 0
			return last.put(tx)
		}
		board.MoveTask(t, wire.TaskInProgress, t.Reason)
		t.Assignee, t.Branch = new(board.Agentd()), branchFor(*t)
		a := attemptAt(*t)
		a.State, a.Requeued, a.Rejections = wire.QueueStarting, last.Requeued, last.Rejections
		return a.put(tx)
	})
	return ignoreStale(err)
}

// adopt gives a session the task that is assigned to its branch, once a turn there has changed files.
// The next pass then treats it like any other that a session has taken.
func (s *Service) adopt(ctx context.Context, sess wire.Session, ending view.TurnResult) error {
	if ending.Outcome != providers.Succeeded {
		return nil
	}
	tasks, err := s.Board.Tasks(ctx, sess.ProjectID)
	if !slices.ContainsFunc(tasks, func(t wire.Task) bool { return t.Branch == sess.Branch }) {
		return problem.Ignore(err)
	}
	turn, err := s.Review.Checkpoints.Turn(ctx, sess.ID, ending.Index)
	found, ok := toAdopt(tasks, sess, turn.CreatedAt)
	if err != nil || !ok || turn.FilesChanged == 0 {
		return problem.Ignore(err)
	}
	_, err = s.Board.EditTask(ctx, found.ID, func(_ *store.Tx, t *wire.Task) error {
		if t.Status != found.Status || t.SessionID != found.SessionID {
			return errStale
		}
		board.MoveTask(t, wire.TaskInProgress, "")
		t.SessionID, t.StartedAt = sess.ID, turn.CreatedAt
		return nil
	})
	return ignoreStale(err)
}

func ignoreStale(err error) error {
	if errors.Is(err, errStale) {
		return nil
	}
	return problem.Ignore(err)
}
