package board

import (
	"strings"
	"time"

	"agentd/daemon/wire/problem"
	"agentd/store"
)

// Move gives the task a status, and sets what follows from it. Use it in [Service.EditTask].
func (t *Task) Move(to TaskStatus, reason string) {
	t.Status, t.Reason, t.MarkedDone, t.AcceptedBy = to, reason, false, nil
	switch to {
	case Pending:
		t.Assignee, t.SessionID, t.StartedAt, t.FinishedAt = nil, "", time.Time{}, time.Time{}
	case InProgress:
		t.StartedAt, t.FinishedAt = now(), time.Time{}
	default:
		t.FinishedAt = now()
	}
}

// Finish moves the task to done, or to review if its project validates. Use it in [Service.EditTask].
func (t *Task) Finish(tx *store.Tx, reason string) error {
	settings, err := settingsOf(tx, t.ProjectID)
	t.Move(finished(settings.Validation), reason)
	return err
}

func finished(validation bool) TaskStatus {
	if validation {
		return Review
	}
	return Done
}

// Outside reports whether an agent that agentd does not run has taken the task. No turn can finish such a task.
func (t Task) Outside() bool {
	return t.Assignee != nil && t.Assignee.Kind == ByAgent && t.Assignee.SessionID == ""
}

func (t Task) heldBy(a Actor) bool {
	return a.SessionID != "" && a.SessionID == t.SessionID || a.WorkerID != "" && t.Assignee != nil && a.WorkerID == t.Assignee.WorkerID
}

func (t Task) taken() error {
	holder := "agentd"
	if t.Assignee != nil {
		holder = t.Assignee.Name
	} else if t.SessionID != "" {
		holder = "session " + t.SessionID
	}
	return problem.TaskTaken.New("%s is already in progress with %s; take another task", t.ID, holder).With(t)
}

// request is someone's wish to give a task a status.
type request struct {
	by         Actor
	branch     string // where by works, if agentd runs it
	to         TaskStatus
	validation bool
}

func (c *change) requestStatus(t *Task, by Actor, to TaskStatus) error {
	if err := to.check(); err != nil {
		return err
	}
	settings, err := settingsOf(c.Tx, t.ProjectID)
	if err != nil {
		return err
	}
	r := request{by: by, to: to, validation: settings.Validation}
	if by.Kind == ByAgent {
		w, err := presentWorker(c.Tx, by)
		if err != nil {
			return err
		}
		r.branch = w.Branch
	}
	return r.apply(t)
}

// apply holds the rules on who may give a task which status.
func (r request) apply(t *Task) error {
	switch {
	case r.by.Kind != ByAgent:
		return r.applyForUser(t)
	case t.Status == InProgress && !t.heldBy(r.by):
		return t.taken()
	case t.Status == r.to:
		return nil // a call that was repeated
	case t.Status == Review:
		return r.review(t)
	case !t.Status.Open() && r.to != Pending:
		return problem.TaskClosed.New("%s is %s; take another task, or set this one to pending to have it done again", t.ID, t.Status)
	case r.to == InProgress:
		return r.take(t)
	case r.to == Done || r.to == Review:
		return r.finish(t)
	}
	t.Move(r.to, "")
	return nil
}

func (r request) applyForUser(t *Task) error {
	switch {
	case r.to == InProgress && t.Status == InProgress:
		return t.taken()
	case r.to == InProgress && t.Status == Pending:
		return r.take(t)
	case r.to == Done && t.Status == Review:
		return r.review(t)
	case r.to != t.Status:
		t.Move(r.to, "")
	}
	return nil
}

func (r request) take(t *Task) error {
	if len(t.BlockedBy) > 0 {
		return problem.TaskBlocked.New("%s waits for %s to be done; work on that first, or take another task", t.ID, strings.Join(t.BlockedBy, ", "))
	}
	if r.by.SessionID != "" {
		if t.Branch != "" && t.Branch != r.branch {
			return problem.TaskElsewhere.New("%s is for the branch %s, and you work on %s; take another task", t.ID, t.Branch, r.branch)
		}
		t.Branch = r.branch
	}
	t.Move(InProgress, "")
	t.Assignee, t.SessionID = &r.by, r.by.SessionID
	return nil
}

// finish takes an outside agent's word. One of agentd's own has its turn and the project's check still to come.
func (r request) finish(t *Task) error {
	if t.Status == Pending {
		if err := r.take(t); err != nil {
			return err
		}
	}
	if r.by.SessionID != "" {
		t.MarkedDone = true
	} else {
		t.Move(finished(r.validation || r.to == Review), "")
	}
	return nil
}

func (r request) review(t *Task) error {
	switch {
	case r.to == Done && t.heldBy(r.by):
		return problem.OwnTask.New("you did %s, so the user or a different agent has to accept it; go on to the next task", t.ID)
	case r.to == Done:
		t.Move(Done, t.Reason)
		t.AcceptedBy = &r.by
	case r.to == InProgress && !t.heldBy(r.by):
		return problem.TaskInReview.New("%s is in review; accept it with the status done, or send it back with pending and a reason", t.ID)
	default:
		t.Move(r.to, "")
	}
	return nil
}
