package board

import (
	"strings"
	"time"

	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/store"
)

// MoveTask gives the task a status, and sets what follows from it. Use it in [Service.EditTask].
func MoveTask(t *wire.Task, to wire.TaskStatus, reason string) {
	t.Status, t.Reason, t.MarkedDone, t.AcceptedBy, t.Reopened = to, reason, false, nil, false
	t.Unapproved = t.Unapproved && to != wire.TaskInProgress // only the user can start such a one
	switch to {
	case wire.TaskPending:
		t.Assignee, t.SessionID, t.StartedAt, t.FinishedAt = nil, "", time.Time{}, time.Time{}
		t.Landed = nil
	case wire.TaskInProgress:
		t.StartedAt, t.FinishedAt, t.Landed = store.Now(), time.Time{}, nil
	default:
		t.FinishedAt = store.Now()
	}
}

// FinishTask moves the task to done, or to review if its project validates. Use it in [Service.EditTask].
func FinishTask(t *wire.Task, tx *store.Tx, reason string) error {
	settings, err := settingsOf(tx, t.ProjectID)
	MoveTask(t, finished(settings.Validation), reason)
	return err
}

func finished(validation bool) wire.TaskStatus {
	if validation {
		return wire.TaskInReview
	}
	return wire.TaskDone
}

func taskTaken(t wire.Task) error {
	holder := "agentd"
	if t.Assignee != nil {
		holder = t.Assignee.Name
	} else if t.SessionID != "" {
		holder = "session " + t.SessionID
	}
	return problem.TaskTaken.New("%s is already in progress with %s; take another task", t.ID, holder).With(t)
}

// request asks for a task to be given a status.
type request struct {
	by         wire.Actor
	branch     string // where by works, if agentd runs it
	to         wire.TaskStatus
	validation bool
}

func (c *change) requestStatus(t *wire.Task, by wire.Actor, to wire.TaskStatus) error {
	if err := checkStatus(to); err != nil {
		return err
	}
	settings, err := settingsOf(c.Tx, t.ProjectID)
	if err != nil {
		return err
	}
	r := request{by: by, to: to, validation: settings.Validation}
	if by.Kind == wire.ByAgent {
		w, err := presentWorker(c.Tx, by)
		if err != nil {
			return err
		}
		r.branch = w.Branch
	}
	return r.apply(t)
}

// apply holds the rules on who may give a task which status.
func (r request) apply(t *wire.Task) error {
	switch {
	case r.by.Kind != wire.ByAgent:
		return r.applyForUser(t)
	case t.Status == wire.TaskInProgress && !t.HeldBy(r.by):
		return taskTaken(*t)
	case t.Status == r.to:
		return nil // a call that was repeated
	case t.Status == wire.TaskInReview:
		return r.review(t)
	case !t.Status.Open() && r.to != wire.TaskPending:
		return problem.TaskClosed.New("%s is %s; take another task, or set this one to pending to have it done again", t.ID, t.Status)
	case r.to == wire.TaskInProgress:
		return r.take(t)
	case r.to == wire.TaskDone || r.to == wire.TaskInReview:
		return r.finish(t)
	}
	MoveTask(t, r.to, "")
	return nil
}

func (r request) applyForUser(t *wire.Task) error {
	switch {
	case r.to == wire.TaskInProgress && t.Status == wire.TaskInProgress:
		return taskTaken(*t)
	case r.to == wire.TaskInProgress && t.Status == wire.TaskPending:
		return r.take(t)
	case r.to == wire.TaskDone && t.Status == wire.TaskInReview:
		return r.review(t)
	case r.to == wire.TaskInReview && t.Status == wire.TaskDone:
		MoveTask(t, r.to, t.Reason)
		t.Reopened = true
	case r.to != t.Status:
		MoveTask(t, r.to, "")
	}
	return nil
}

func (r request) take(t *wire.Task) error {
	if len(t.BlockedBy) > 0 {
		return problem.TaskBlocked.New("%s waits for %s to be done; work on that first, or take another task", t.ID, strings.Join(t.BlockedBy, ", "))
	}
	if r.by.SessionID != "" {
		if t.Branch != "" && t.Branch != r.branch {
			return problem.TaskElsewhere.New("%s is for the branch %s, and you work on %s; take another task", t.ID, t.Branch, r.branch)
		}
		t.Branch = r.branch
	}
	MoveTask(t, wire.TaskInProgress, "")
	t.Assignee, t.SessionID = &r.by, r.by.SessionID
	return nil
}

// finish takes an outside agent's word. One of agentd's own has its turn and the project's check still to come.
func (r request) finish(t *wire.Task) error {
	if t.Status == wire.TaskPending {
		if err := r.take(t); err != nil {
			return err
		}
	}
	if r.by.SessionID != "" {
		t.MarkedDone = true
	} else {
		MoveTask(t, finished(r.validation || r.to == wire.TaskInReview), "")
	}
	return nil
}

func (r request) review(t *wire.Task) error {
	switch {
	case r.to == wire.TaskDone && t.HeldBy(r.by):
		return problem.OwnTask.New("you did %s, so the user or a different agent has to accept it; go on to the next task", t.ID)
	case r.to == wire.TaskDone:
		MoveTask(t, wire.TaskDone, t.Reason)
		t.AcceptedBy = &r.by
	case r.to == wire.TaskInProgress && !t.HeldBy(r.by):
		return problem.TaskInReview.New("%s is in review; accept it with the status done, or send it back with pending and a reason", t.ID)
	default:
		MoveTask(t, r.to, "")
	}
	return nil
}
