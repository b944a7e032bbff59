package board

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"agentd/daemon/system/git"
	"agentd/daemon/wire/problem"
	"agentd/store"
)

// DefaultPriority is in the middle of the usual 1 to 5.
const DefaultPriority = 3

// TaskStatus is how far a task has come.
type TaskStatus string

// The statuses of a task.
const (
	Pending    TaskStatus = "pending"
	InProgress TaskStatus = "in_progress"
	Review     TaskStatus = "review"
	Done       TaskStatus = "done"
	Failed     TaskStatus = "failed"
	Cancelled  TaskStatus = "cancelled"
)

// Open reports whether something is still to be done about the task.
func (s TaskStatus) Open() bool { return s == Pending || s == InProgress || s == Review }

func (s TaskStatus) check() error {
	return checkChoice("status", s, Pending, InProgress, Review, Done, Failed, Cancelled)
}

// Task is a piece of work.
type Task struct {
	ID              string     `json:"id"`
	ProjectID       string     `json:"project_id"`
	Title           string     `json:"title"`
	Description     string     `json:"description"`
	Status          TaskStatus `json:"status" enum:"pending,in_progress,review,done,failed,cancelled"`
	Reason          string     `json:"reason,omitempty" doc:"Why it has this status"`
	Priority        int        `json:"priority" doc:"A lower number is more urgent"`
	EstimateMinutes int        `json:"estimate_minutes,omitempty"`
	DependsOn       []string   `json:"depends_on"`
	BlockedBy       []string   `json:"blocked_by" doc:"Those of depends_on that are not done"`
	Branch          string     `json:"branch"`
	Agent           string     `json:"agent" doc:"The agent that the queue starts; empty for the default"`
	SessionID       string     `json:"session_id,omitempty" doc:"The session that works or worked on it"`
	Assignee        *Actor     `json:"assignee,omitempty" doc:"Who took it"`
	MarkedDone      bool       `json:"marked_done,omitempty" doc:"Its agent says that it is done; the end of the turn and the check decide"`
	AcceptedBy      *Actor     `json:"accepted_by,omitempty" doc:"Who took it from review to done"`
	Author          Actor      `json:"author"`
	CreatedAt       time.Time  `json:"created_at"`
	UpdatedAt       time.Time  `json:"updated_at"`
	StartedAt       time.Time  `json:"started_at,omitzero" doc:"When it last went into progress"`
	FinishedAt      time.Time  `json:"finished_at,omitzero"`
}

func (t Task) place() place { return place{"task", t.ID, t.ProjectID, t.Status.Open(), t} }

// Ready reports whether the task can be started now.
func (t Task) Ready() bool { return t.Status == Pending && len(t.BlockedBy) == 0 }

// NewTask is a task to add.
type NewTask struct {
	Title           string   `json:"title"`
	Description     string   `json:"description,omitempty"`
	Priority        *int     `json:"priority,omitempty" doc:"A lower number is more urgent; usually 1 to 5, and 3 by default"`
	EstimateMinutes int      `json:"estimate_minutes,omitempty"`
	DependsOn       []string `json:"depends_on,omitempty"`
	Branch          string   `json:"branch,omitempty"`
	Agent           string   `json:"agent,omitempty"`
}

// TaskChange is the fields to change; nil leaves one as it is.
type TaskChange struct {
	Status          *TaskStatus `json:"status,omitempty" enum:"pending,in_progress,review,done,failed,cancelled" doc:"in_progress is a claim: 409 if the task already is"`
	Reason          *string     `json:"reason,omitempty"`
	Title           *string     `json:"title,omitempty"`
	Description     *string     `json:"description,omitempty"`
	Priority        *int        `json:"priority,omitempty"`
	EstimateMinutes *int        `json:"estimate_minutes,omitempty"`
	DependsOn       *[]string   `json:"depends_on,omitempty"`
	Branch          *string     `json:"branch,omitempty"`
	Agent           *string     `json:"agent,omitempty"`
}

// Task returns one task.
func (s *Service) Task(ctx context.Context, by Actor, id string) (Task, error) {
	return store.Get(ctx, s.Store, func(tx *store.Tx) (Task, error) { return find[Task](tx, by, id) })
}

// Tasks lists a project's tasks that have one of the statuses, or all of them: the most urgent first, then the oldest.
func (s *Service) Tasks(ctx context.Context, projectID string, statuses ...TaskStatus) ([]Task, error) {
	for _, status := range statuses {
		if err := status.check(); err != nil {
			return nil, err
		}
	}
	tasks, err := read(ctx, s, projectID, func(tx *store.Tx) ([]Task, error) { return listAll[Task](tx, projectID) })
	return byUrgency(filter(tasks, func(t Task) bool { return len(statuses) == 0 || slices.Contains(statuses, t.Status) })), err
}

// OpenTasks is Tasks for those of every project that are pending, in progress or in review.
func (s *Service) OpenTasks(ctx context.Context) ([]Task, error) {
	tasks, err := current[Task](ctx, s, 0)
	return byUrgency(filter(tasks, func(t Task) bool { return t.Status.Open() })), err
}

func byUrgency(tasks []Task) []Task {
	slices.SortStableFunc(tasks, func(a, b Task) int { return cmp.Compare(a.Priority, b.Priority) })
	return tasks
}

// AddTask adds a pending task.
func (s *Service) AddTask(ctx context.Context, by Actor, projectID string, n NewTask) (Task, error) {
	if err := s.checkAssignment(ctx, &n.Branch, &n.Agent); err != nil {
		return Task{}, err
	}
	t := Task{
		ProjectID: projectID, Title: n.Title, Description: n.Description, Status: Pending, Priority: DefaultPriority,
		EstimateMinutes: n.EstimateMinutes, DependsOn: n.DependsOn, Branch: n.Branch, Agent: n.Agent, Author: by, CreatedAt: now(),
	}
	set(&t.Priority, n.Priority)
	return writeIn(ctx, s, projectID, func(c *change) (_ Task, err error) {
		if t.ID, err = c.newID("t"); err != nil {
			return t, err
		}
		return c.saveTask(t)
	})
}

// UpdateTask changes a task as far as the actor may.
func (s *Service) UpdateTask(ctx context.Context, by Actor, id string, to TaskChange) (Task, error) {
	if err := s.checkAssignment(ctx, to.Branch, to.Agent); err != nil {
		return Task{}, err
	}
	return write(ctx, s, func(c *change) (Task, error) {
		t, err := find[Task](c.Tx, by, id)
		if err != nil {
			return t, err
		}
		if by.Kind == ByAgent && t.Status == InProgress && !t.heldBy(by) {
			return t, t.taken()
		}
		if t.Status == InProgress && t.SessionID != "" && to.Branch != nil && *to.Branch != t.Branch {
			return t, problem.TaskStarted.New("%s is being worked on in %s; set it back to pending before you change its branch", t.ID, t.Branch)
		}
		set(&t.Title, to.Title)
		set(&t.Description, to.Description)
		set(&t.Priority, to.Priority)
		set(&t.EstimateMinutes, to.EstimateMinutes)
		set(&t.DependsOn, to.DependsOn)
		set(&t.Branch, to.Branch)
		set(&t.Agent, to.Agent)
		if to.Status != nil && to.DependsOn != nil { // the new dependencies decide whether it can be taken
			if t, err = c.saveTask(t); err != nil {
				return t, err
			}
		}
		if to.Status != nil {
			if err := c.requestStatus(&t, by, *to.Status); err != nil {
				return t, err
			}
		}
		set(&t.Reason, to.Reason)
		return c.saveTask(t)
	})
}

// EditTask changes a task in agentd's own name, with none of the rules on who may do what. Edit sees
// the task as it is stored, and may write rows of its own; if it fails, nothing changes. It must not wait.
func (s *Service) EditTask(ctx context.Context, id string, edit func(*store.Tx, *Task) error) (Task, error) {
	return write(ctx, s, func(c *change) (Task, error) {
		t, err := find[Task](c.Tx, Agentd(), id)
		if err == nil {
			err = edit(c.Tx, &t)
		}
		if err != nil {
			return t, err
		}
		return c.saveTask(t)
	})
}

// DeleteTask removes a task that nobody works on, and that no open task waits for.
func (s *Service) DeleteTask(ctx context.Context, id string) error {
	return s.do(ctx, func(c *change) error {
		t, err := find[Task](c.Tx, User(), id)
		if err != nil {
			return err
		}
		if t.Status == InProgress {
			return problem.TaskStarted.New("%s is in progress; cancel it first", id)
		}
		tasks, err := listAll[Task](c.Tx, t.ProjectID)
		if err != nil {
			return err
		}
		for _, other := range filter(tasks, func(other Task) bool { return slices.Contains(other.DependsOn, id) }) {
			if other.Status.Open() {
				return problem.TaskNeeded.New("%s depends on %s; take it out of that task's depends_on first", other.ID, id)
			}
			other.DependsOn = filter(other.DependsOn, func(needed string) bool { return needed != id })
			if _, err := c.saveTask(other); err != nil {
				return err
			}
		}
		return c.remove(t)
	})
}

func (s *Service) checkAssignment(ctx context.Context, branch, agent *string) error {
	if branch != nil {
		if err := checkBranch(ctx, *branch); err != nil {
			return err
		}
	}
	if agent != nil && *agent != "" {
		_, err := s.Agents.Get(*agent)
		return err
	}
	return nil
}

func checkBranch(ctx context.Context, branch string) error {
	if branch != "" && !git.ValidBranch(ctx, branch) {
		return problem.InvalidBranch.New("git does not allow a branch named %q; choose another name", branch)
	}
	return nil
}

// saveTask checks and stores a task, and brings blocked_by up to date in it and in those that depend on it.
func (c *change) saveTask(t Task) (Task, error) {
	t.Title = strings.Join(strings.Fields(t.Title), " ")
	t.DependsOn = distinct(t.DependsOn)
	t.UpdatedAt = now()
	if err := t.check(); err != nil {
		return t, err
	}
	tasks, err := listAll[Task](c.Tx, t.ProjectID)
	if err != nil {
		return t, err
	}
	g := graphOf(append(tasks, t))
	if err := g.check(t); err != nil {
		return t, err
	}
	t.BlockedBy = g.blockers(t)
	if err := c.put(t); err != nil {
		return t, err
	}
	for _, other := range tasks {
		if blockers := g.blockers(other); other.ID != t.ID && !slices.Equal(blockers, other.BlockedBy) {
			other.BlockedBy = blockers
			if err := c.put(other); err != nil {
				return t, err
			}
		}
	}
	return t, nil
}

func (t Task) check() error {
	switch {
	case t.Priority < 0:
		return problem.InvalidPriority.New("priority %d is negative; use 1 for the most urgent, up to 5", t.Priority)
	case t.EstimateMinutes < 0:
		return problem.InvalidEstimate.New("the estimate is negative; give it in minutes, or 0 for none")
	}
	return cmp.Or(checkRequired("title", t.Title, maxLine), checkLength("description", t.Description, maxText), checkLength("reason", t.Reason, maxText))
}

func distinct(values []string) []string {
	seen := map[string]bool{}
	return filter(values, func(value string) bool {
		first := !seen[value]
		seen[value] = true
		return first
	})
}
