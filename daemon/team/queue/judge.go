package queue

import (
	"context"
	"fmt"
	"slices"
	"time"

	"agentd/daemon/review"
	"agentd/daemon/system/git"
	"agentd/daemon/system/git/merging"
	"agentd/daemon/team/board"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/providers"
	"agentd/store"
)

// judge acts on the turns that an idle session has ended since the last verdict.
func (s *Service) judge(ctx context.Context, p *project, a attempt, sess wire.Session) error {
	e, err := s.collectEvidence(ctx, a, sess)
	if err != nil {
		return err
	}
	found, why := decide(a, e)
	if found == verify && a.Queued { // otherwise the check would pass, and the commit be refused, over and over
		if err := s.Workspace.RequireIdle(ctx, sess.ProjectID, sess.Worktree); err != nil {
			return s.explainDelay(ctx, a, err)
		}
	}
	if found == verify && (a.State != wire.QueueChecking || a.Reason != "") {
		a.State, a.Reason = wire.QueueChecking, ""
		return s.save(ctx, a) // and the next pass comes back, if the check may run
	}
	a.SeenEntries = sess.EntryCount
	if e.turn != nil {
		a.Judged, a.Changed = e.turn.At, (a.Changed || e.changed) && found != askUser
		a.RetryAt, a.RedBase, a.CaughtUp = time.Time{}, "", false
		if found != backOff {
			a.FailedTurns = 0
		}
	}
	switch found {
	case verify:
		a.Changed = true
		return s.verify(ctx, p, a, sess)
	case continueTurn:
		a.followUp(continueTurnPrompt)
		return s.save(ctx, a)
	case resend:
		if _, err := s.Sessions.EditMessage(ctx, sess.ID, e.message.ID, wire.MessageChange{}); err != nil {
			return err
		}
		return s.save(ctx, a)
	case askUser:
		if p.Unattended && a.Queued && e.turn != nil && e.turn.Outcome == providers.Succeeded {
			return s.urge(ctx, a, sess, e.turn.Reply)
		}
		return s.suspend(ctx, a, wire.QueueWaiting, why)
	case pause:
		if err := s.recordLimit(ctx, sess, *e.turn); err != nil { // so that the pause never shows without its end
			return err
		}
		return s.suspend(ctx, a, wire.QueuePaused, why)
	case backOff:
		return s.backOff(ctx, p, a, why)
	case giveUp:
		return s.giveUp(ctx, a, why)
	}
	return s.Store.Write(ctx, a.put)
}

func (s *Service) collectEvidence(ctx context.Context, a attempt, sess wire.Session) (e evidence, err error) {
	if e.message, err = s.Sessions.Message(ctx, sess.ID, a.messageID()); problem.Ignore(err) != nil {
		return e, err
	}
	ending, err := s.Sessions.LastTurn(ctx, sess.ID, sess.EntryCount-1)
	if err != nil || !ending.At.After(a.Judged) {
		return e, err
	}
	t, err := s.Board.Task(ctx, board.Agentd(), a.TaskID)
	if err != nil {
		return e, err
	}
	e.turn, e.marked = &ending, t.MarkedDone
	e.changed, err = s.changedSince(ctx, sess.ID, a.Judged)
	return e, err
}

func (s *Service) changedSince(ctx context.Context, sessionID string, since time.Time) (bool, error) {
	turns, err := s.Review.Checkpoints.List(ctx, sessionID)
	for _, turn := range slices.Backward(turns) {
		end, err := s.Sessions.ReadEntry(ctx, sessionID, turn.EndIndex)
		if err != nil || !end.Time.After(since) {
			return false, problem.Ignore(err) // the conversation was restarted
		}
		if turn.FilesChanged > 0 && !end.Undone {
			return true, nil
		}
	}
	return false, err
}

// giveUp fails a task, and takes back its message if that was never sent.
func (s *Service) giveUp(ctx context.Context, a attempt, why string) error {
	if err := s.fail(ctx, a, fmt.Sprintf("%s\nSend its session a message to go on, or %s.", why, retryAdvice(a.TaskID))); err != nil {
		return err
	}
	_, err := s.Sessions.Withdraw(ctx, a.SessionID, a.messageID())
	return problem.Ignore(err)
}

// objection is what keeps work from being done, in words for the user and for the agent.
type objection struct{ reason, prompt string }

// verify finishes a task whose work passes, and otherwise hands the objection to its agent.
func (s *Service) verify(ctx context.Context, p *project, a attempt, sess wire.Session) error {
	run, err := s.Review.Check(ctx, sess.ID, time.Duration(p.CheckTimeoutMinutes*float64(time.Minute)))
	if err == nil {
		err = s.requireNoNewTurn(ctx, sess.ID, a.Judged)
	}
	var found *objection
	switch {
	case err != nil:
		return err
	case run != nil && run.Status == wire.RunStopped:
		return s.suspend(ctx, a, wire.QueueWaiting, "its check was stopped; send its session a message, and the check runs after that turn")
	case run != nil && run.Status != wire.RunSucceeded:
		if excused, err := s.excuse(ctx, a, sess, run); err != nil || excused {
			return err
		}
		found = &objection{failureOf(*run), review.FailurePrompt(*run)}
	case a.Queued:
		if found, err = s.commit(ctx, a, p.task(a.TaskID), sess); err != nil {
			return err
		}
	}
	if found == nil {
		return s.finish(ctx, a, sess, run != nil)
	}
	a.FailedChecks++
	if a.FailedChecks > p.CheckRetries {
		return s.giveUp(ctx, a, found.reason)
	}
	a.followUp(found.prompt)
	return s.save(ctx, a, func(t *wire.Task) { t.MarkedDone = false })
}

// requireNoNewTurn refuses a verdict on files that another turn may have changed meanwhile.
func (s *Service) requireNoNewTurn(ctx context.Context, sessionID string, judged time.Time) error {
	sess, err := s.session(ctx, sessionID)
	if err != nil {
		return err
	} else if sess == nil || sess.Status.Busy() {
		return errStale
	}
	ending, err := s.Sessions.LastTurn(ctx, sessionID, sess.EntryCount-1)
	if err == nil && !ending.At.Equal(judged) {
		return errStale
	}
	return err
}

func (s *Service) commit(ctx context.Context, a attempt, t wire.Task, sess wire.Session) (*objection, error) {
	tip, err := s.Review.Commit(ctx, sess.ID, t.Title)
	if problem.Is(err, problem.CommitFailed, problem.UnfinishedOperation) {
		return &objection{err.Error(), commitPrompt(err)}, nil
	} else if err != nil || len(a.Unmerged) == 0 {
		return nil, err
	}
	repo, err := s.Workspace.Repo(ctx, a.ProjectID)
	if err != nil {
		return nil, err
	}
	for _, m := range a.Unmerged {
		if merged, err := merging.Merged(ctx, repo, m.Commit, tip); err != nil {
			return nil, git.Explain(err)
		} else if !merged {
			return &objection{fmt.Sprintf("its agent did not merge %s, which it depends on and which conflicts in %s", m.Branch, quoted(m.Paths)), mergePrompt(m)}, nil
		}
	}
	return nil, nil
}

func (s *Service) finish(ctx context.Context, a attempt, sess wire.Session, checked bool) error {
	how := "the project has no check"
	if checked {
		how = "the check passed"
	}
	if a.Queued {
		how += ", and the work is committed on " + sess.Branch
	}
	_, err := s.Board.EditTask(ctx, a.TaskID, func(tx *store.Tx, t *wire.Task) error {
		if !a.isCurrent(*t) {
			return errStale
		}
		if err := board.FinishTask(t, tx, how); err != nil {
			return err
		}
		t.Branch = sess.Branch // the agent may have switched
		a.State, a.Requeued = over, 0
		if t.Status == wire.TaskInReview {
			a.setNotice(CodeTaskDone, "Task %s is ready for review: %s.", t.ID, how)
		} else {
			a.setNotice(CodeTaskDone, "Task %s is done: %s.", t.ID, how)
		}
		return a.put(tx)
	})
	return err
}
