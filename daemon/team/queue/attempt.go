package queue

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"agentd/daemon/session"
	"agentd/daemon/team/board"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/daemon/wire/quote"
	"agentd/providers"
	"agentd/store"
)

// over is the state of an attempt that has ended. No client sees it.
const over wire.QueueState = "over"

// attempt is one period in which a task is in progress in one of agentd's sessions. Its JSON is a stored format.
type attempt struct {
	TaskID    string          `json:"task_id"`
	ProjectID string          `json:"project_id"`
	StartedAt time.Time       `json:"started_at"`       // the task's, which tells this attempt from the next
	Queued    bool            `json:"queued,omitempty"` // the queue started it
	SessionID string          `json:"session_id,omitempty"`
	State     wire.QueueState `json:"state"`
	Reason    string          `json:"reason,omitempty"`

	Judged       time.Time `json:"judged"`            // turns that had ended by then have been acted on
	SeenEntries  int       `json:"looked,omitempty"`  // how many entries the session had at the last verdict
	Changed      bool      `json:"changed,omitempty"` // files were changed by a turn that the next one continues
	FailedChecks int       `json:"failed_checks,omitempty"`
	Unmerged     []merge   `json:"unmerged,omitempty"`
	Requeued     int       `json:"handed_back,omitempty"` // how many attempts in a row ended with the task pending
	Rejections   int       `json:"rejections,omitempty"`  // how many in a row the reviewer sent back

	FailedTurns int       `json:"failed_turns,omitempty"` // in a row
	RetryAt     time.Time `json:"retry_at,omitzero"`
	RedBase     string    `json:"red_base,omitempty"`  // the commit of its base that failed the check by itself
	CaughtUp    bool      `json:"caught_up,omitempty"` // its base was merged in since the last turn
	Urged       bool      `json:"urged,omitempty"`     // it was told once to go on without an answer
	Sequel      sequel    `json:"sequel,omitzero"`

	// Messages and notices are stored with the decision, and sent after it.
	FollowUps int     `json:"follow_ups,omitempty"` // messages after the opening one
	Unsent    string  `json:"unsent,omitempty"`     // the latest message
	Notice    *notice `json:"untold,omitempty"`
}

// merge is a dependency's work that the agent has to take in, because it conflicts.
type merge struct {
	Branch string   `json:"branch"`
	Commit string   `json:"commit"`
	Paths  []string `json:"paths"`
}

// notice is a system entry for the task's conversation.
type notice struct {
	Code string `json:"code"`
	Text string `json:"text"`
}

func attemptAt(t wire.Task) attempt {
	return attempt{
		TaskID: t.ID, ProjectID: t.ProjectID, StartedAt: t.StartedAt, Judged: t.StartedAt, SessionID: t.SessionID,
		State: wire.QueueWorking, Queued: byQueue(t),
	}
}

func byQueue(t wire.Task) bool { return t.Assignee != nil && t.Assignee.Kind == wire.ByAgentd }

// isCurrent reports whether the task is still in progress, and has not been restarted since this attempt began.
func (a attempt) isCurrent(t wire.Task) bool {
	return t.Status == wire.TaskInProgress && t.StartedAt.Equal(a.StartedAt)
}

const (
	messagePrefix = "task-"
	openingSuffix = "-0"
)

// messageID names the latest message, so that sending it twice is sending it once.
func (a attempt) messageID() string {
	return fmt.Sprintf("%s%s-%d-%d", messagePrefix, a.TaskID, a.StartedAt.UnixMicro(), a.FollowUps)
}

func (a *attempt) followUp(text string) {
	a.State, a.Reason, a.Unsent = wire.QueueWorking, "", text
	a.FollowUps++
}

func (a *attempt) setNotice(code, format string, args ...any) {
	if a.SessionID != "" {
		a.Notice = &notice{code, fmt.Sprintf(format, args...)}
	}
}

func (a attempt) put(tx *store.Tx) error {
	return tx.PutAttempt(a.TaskID, a.ProjectID, a.State != over || a.Notice != nil, wire.EncodeString(a))
}

// lastAttempt returns the zero attempt if there was none.
func lastAttempt(tx *store.Tx, taskID string) (attempt, error) {
	return store.Decode[attempt](tx.Attempt(taskID))
}

// errStale means that someone else has changed the task meanwhile. The next pass sees how.
var errStale = errors.New("the task has moved on")

// save stores an attempt together with its task, which edit may change further.
func (s *Service) save(ctx context.Context, a attempt, edit ...func(*wire.Task)) error {
	_, err := s.Board.EditTask(ctx, a.TaskID, func(tx *store.Tx, t *wire.Task) error {
		if !a.isCurrent(*t) {
			return errStale
		}
		t.Reason, t.SessionID = a.Reason, a.SessionID
		for _, change := range edit {
			change(t)
		}
		return a.put(tx)
	})
	if problem.Is(err, problem.UnknownTask) {
		return errStale
	}
	return err
}

const maxReason = 12_000 // characters; the board takes 64 KiB

func (s *Service) fail(ctx context.Context, a attempt, why string) error {
	why = quote.Excerpt(why, maxReason)
	a.State, a.Unsent, a.Requeued = over, "", 0
	a.setNotice(CodeTaskFailed, "Task %s failed: %s", a.TaskID, why)
	return s.save(ctx, a, func(t *wire.Task) { board.MoveTask(t, wire.TaskFailed, why) })
}

// suspend leaves a task in progress until its session has another turn.
func (s *Service) suspend(ctx context.Context, a attempt, state wire.QueueState, why string) error {
	a.State, a.Reason = state, quote.Excerpt(why, maxReason)
	if a.Queued && state == wire.QueueWaiting { // in a session of the user's own, most turns are not meant to end the task
		a.setNotice(CodeTaskWaiting, "Task %s waits for you: %s", a.TaskID, a.Reason)
	}
	return s.save(ctx, a)
}

func (s *Service) send(ctx context.Context, a attempt) error {
	if _, err := s.Sessions.Send(ctx, a.SessionID, wire.Prompt{ID: a.messageID(), Content: a.Unsent}); err != nil {
		return err
	}
	a.Unsent = ""
	return s.save(ctx, a)
}

func (s *Service) deliverNotice(ctx context.Context, a attempt) error {
	entry := providers.Entry{Type: providers.System, Code: a.Notice.Code, Content: a.Notice.Text}
	a.Notice = nil
	if a.Queued {
		defer s.parks.Add(a.SessionID)
	}
	err := s.Sessions.Edit(ctx, a.SessionID, func(d session.Draft) error {
		d.Announce(session.TaskChanged, d.Add(entry))
		d.Also(a.put)
		return nil
	})
	if problem.Is(err, problem.UnknownSession) {
		return s.Store.Write(ctx, a.put)
	}
	return err
}

// release ends an attempt whose task someone else has moved, and the work that the queue asked for.
func (s *Service) release(ctx context.Context, a attempt, t wire.Task) error {
	if t.Status == wire.TaskFailed { // its agent may have given up, and be about to say why
		a.setNotice(CodeTaskFailed, "Task %s failed: %s", t.ID, cmp.Or(t.Reason, "no reason was given"))
	} else if a.Queued && a.SessionID != "" {
		_, err := s.Sessions.Withdraw(ctx, a.SessionID, a.messageID())
		if problem.Code(err) != "" && a.State == wire.QueueWorking {
			err = s.stopWork(ctx, a.SessionID)
		}
		if problem.Ignore(err) != nil {
			return err
		}
		if t.Status != wire.TaskPending && t.Status != wire.TaskInProgress {
			s.parks.Add(a.SessionID)
		}
	}
	a.Requeued++
	if t.Status != wire.TaskPending || a.State != wire.QueueWorking {
		a.Requeued = 0
	}
	a.State, a.Unsent = over, ""
	return s.Store.Write(ctx, a.put)
}

func (s *Service) stopWork(ctx context.Context, sessionID string) error {
	sess, err := s.session(ctx, sessionID)
	if sess != nil && (sess.Status == wire.SessionRunning || sess.Status == wire.SessionWaiting) {
		_, err = s.Sessions.Interrupt(ctx, sessionID)
	}
	return err
}

// abandon ends an attempt whose session is gone. The queue does not start again what the user has archived or deleted.
func (s *Service) abandon(ctx context.Context, a attempt, how string) error {
	why := "its session was " + how + " before it was done"
	if a.Queued {
		return s.fail(ctx, a, why+"; "+retryAdvice(a.TaskID))
	}
	a.State, a.Unsent = over, ""
	return s.save(ctx, a, func(t *wire.Task) { board.MoveTask(t, wire.TaskPending, why) })
}

func retryAdvice(taskID string) string {
	return "`agentd task retry " + taskID + "` starts it again"
}

// session returns nil for one that is gone.
func (s *Service) session(ctx context.Context, id string) (*wire.Session, error) {
	sess, err := s.Sessions.Get(ctx, id)
	if err != nil {
		return nil, problem.Ignore(err)
	}
	return &sess, nil
}
