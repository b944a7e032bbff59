package wire

import (
	"slices"
	"time"

	"agentd/providers"
)

// DefaultPriority is in the middle of the usual 1 to 5.
const DefaultPriority = 3

// TaskStatus is how far a task has come.
type TaskStatus string

// The statuses of a task.
const (
	TaskPending    TaskStatus = "pending"
	TaskInProgress TaskStatus = "in_progress"
	TaskInReview   TaskStatus = "review"
	TaskDone       TaskStatus = "done"
	TaskFailed     TaskStatus = "failed"
	TaskCancelled  TaskStatus = "cancelled"
)

// Open reports whether something is still to be done about the task.
func (s TaskStatus) Open() bool { return s == TaskPending || s == TaskInProgress || s == TaskInReview }

// Task is a piece of work.
type Task struct {
	ID              string         `json:"id"`
	ProjectID       string         `json:"project_id"`
	Title           string         `json:"title"`
	Description     string         `json:"description"`
	Status          TaskStatus     `json:"status" enum:"pending,in_progress,review,done,failed,cancelled"`
	Reason          string         `json:"reason,omitempty" doc:"Why it has this status"`
	Priority        int            `json:"priority" doc:"A lower number is more urgent"`
	EstimateMinutes int            `json:"estimate_minutes,omitempty"`
	DependsOn       []string       `json:"depends_on"`
	BlockedBy       []string       `json:"blocked_by" doc:"Those of depends_on that are not done"`
	Branch          string         `json:"branch"`
	Agent           string         `json:"agent" doc:"The agent that the queue starts; empty for the queue's own"`
	Model           string         `json:"model,omitempty" doc:"That agent's model"`
	Base            string         `json:"base,omitempty" doc:"Where its branch starts, if that is new; by default the queue's land_into, or the default branch"`
	SessionID       string         `json:"session_id,omitempty" doc:"The session that works or worked on it"`
	Assignee        *Actor         `json:"assignee,omitempty" doc:"Who took it"`
	MarkedDone      bool           `json:"marked_done,omitempty" doc:"Its agent says that it is done; the end of the turn and the check decide"`
	AcceptedBy      *Actor         `json:"accepted_by,omitempty" doc:"Who took it from review to done"`
	Author          Actor          `json:"author"`
	AuthorMode      providers.Mode `json:"author_mode,omitempty" enum:"plan,ask,edit,full" doc:"The strictest mode of the agents that wrote it since you last changed it or started the queue, which starts it in no freer one"`
	AuthorPlace     string         `json:"author_place,omitempty" doc:"The place of an agent that wrote it, unless that was the host. The queue never starts it on the host"`
	CreatedAt       time.Time      `json:"created_at"`
	UpdatedAt       time.Time      `json:"updated_at"`
	StartedAt       time.Time      `json:"started_at,omitzero" doc:"When it last went into progress"`
	FinishedAt      time.Time      `json:"finished_at,omitzero"`
	Landed          *TaskLanding   `json:"landed,omitempty" doc:"Where its work has landed, by a landing, a merge or a pull request"`
	Issue           *TaskIssue     `json:"issue,omitempty" doc:"The issue that it was imported from"`
	Unapproved      bool           `json:"unapproved,omitempty" doc:"It was imported, and no agent gets it until the user approves it"`
	Reopened        bool           `json:"reopened,omitempty" doc:"You took it from done back to review, so the queue's reviewer leaves it to you"`
	Version         int            `json:"version" doc:"Goes up with each change"`
}

// TaskLanding is where a task's work has landed.
type TaskLanding struct {
	Into   string    `json:"into"`
	Commit string    `json:"commit"`
	At     time.Time `json:"at"`
}

// Ready reports whether the task can be started now.
func (t Task) Ready() bool { return t.Status == TaskPending && len(t.BlockedBy) == 0 && !t.Unapproved }

// Outside reports whether an agent that agentd does not run has taken the task. No turn can finish such a task.
func (t Task) Outside() bool {
	return t.Assignee != nil && t.Assignee.Kind == ByAgent && t.Assignee.SessionID == ""
}

// HeldBy reports whether the actor has taken the task.
func (t Task) HeldBy(a Actor) bool {
	return a.SessionID != "" && a.SessionID == t.SessionID || a.WorkerID != "" && t.Assignee != nil && a.WorkerID == t.Assignee.WorkerID
}

// Dependencies lists the tasks that those which were started on a branch depend on, directly or not.
func Dependencies(tasks []Task, branch string) (found []Task) {
	var ids []string
	for _, t := range tasks {
		if t.Branch == branch && branch != "" && !t.StartedAt.IsZero() {
			ids = append(ids, t.DependsOn...)
		}
	}
	for i := 0; i < len(ids); i++ {
		at := slices.IndexFunc(tasks, func(t Task) bool { return t.ID == ids[i] })
		if at >= 0 && slices.Index(ids, ids[i]) == i {
			found, ids = append(found, tasks[at]), append(ids, tasks[at].DependsOn...)
		}
	}
	return found
}

// NewTask is a task to add.
type NewTask struct {
	Title           string   `json:"title" maxBytes:"500"`
	Description     string   `json:"description,omitempty" maxBytes:"65536"`
	Priority        *int     `json:"priority,omitempty" doc:"A lower number is more urgent; usually 1 to 5, and 3 by default"`
	EstimateMinutes int      `json:"estimate_minutes,omitempty"`
	DependsOn       []string `json:"depends_on,omitempty"`
	Branch          string   `json:"branch,omitempty"`
	Agent           string   `json:"agent,omitempty"`
	Model           string   `json:"model,omitempty" maxBytes:"500"`
	Base            string   `json:"base,omitempty" maxBytes:"500"`
}

// TaskChange is the fields to change; nil leaves one as it is.
type TaskChange struct {
	Status          *TaskStatus `json:"status,omitempty" enum:"pending,in_progress,review,done,failed,cancelled" doc:"in_progress is a claim: 409 if the task already is"`
	Reason          *string     `json:"reason,omitempty" maxBytes:"65536"`
	Title           *string     `json:"title,omitempty" maxBytes:"500"`
	Description     *string     `json:"description,omitempty" maxBytes:"65536"`
	Priority        *int        `json:"priority,omitempty"`
	EstimateMinutes *int        `json:"estimate_minutes,omitempty"`
	DependsOn       *[]string   `json:"depends_on,omitempty"`
	Branch          *string     `json:"branch,omitempty"`
	Agent           *string     `json:"agent,omitempty"`
	Model           *string     `json:"model,omitempty" maxBytes:"500"`
	Base            *string     `json:"base,omitempty" maxBytes:"500"`
	Approved        *bool       `json:"approved,omitempty" doc:"Let agents have a task that was imported"`

	ExpectedVersion *int `json:"expected_version,omitempty" doc:"Refuse with stale_version, and the current value as data.current, unless this is the current version"`
}
