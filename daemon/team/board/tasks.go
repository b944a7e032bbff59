package board

import (
	"cmp"
	"context"
	"slices"

	"agentd/daemon/system/git"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/daemon/wire/quote"
	"agentd/store"
	"agentd/xslices"
)

func checkStatus(s wire.TaskStatus) error {
	return checkChoice("status", s, wire.TaskPending, wire.TaskInProgress, wire.TaskInReview, wire.TaskDone, wire.TaskFailed, wire.TaskCancelled)
}

// Task returns one task.
func (s *Service) Task(ctx context.Context, by wire.Actor, id string) (wire.Task, error) {
	return store.Get(ctx, s.Store, func(tx *store.Tx) (wire.Task, error) { return find[wire.Task](tx, by, id) })
}

// Tasks lists a project's tasks that have one of the statuses, or all of them: the most urgent first, then the oldest.
func (s *Service) Tasks(ctx context.Context, projectID string, statuses ...wire.TaskStatus) ([]wire.Task, error) {
	for _, status := range statuses {
		if err := checkStatus(status); err != nil {
			return nil, err
		}
	}
	tasks, err := read(ctx, s, projectID, func(tx *store.Tx) ([]wire.Task, error) { return TasksIn(tx, projectID) })
	return xslices.Filter(tasks, func(t wire.Task) bool { return len(statuses) == 0 || slices.Contains(statuses, t.Status) }), err
}

// TasksIn is Tasks for a caller that has to see them together with rows of its own.
func TasksIn(tx *store.Tx, projectID string) ([]wire.Task, error) {
	tasks, err := listAll[wire.Task](tx, projectID)
	slices.SortStableFunc(tasks, func(a, b wire.Task) int { return cmp.Compare(a.Priority, b.Priority) })
	return tasks, err
}

// AddTask adds a pending task.
func (s *Service) AddTask(ctx context.Context, by wire.Actor, projectID string, n wire.NewTask) (wire.Task, error) {
	if err := s.checkAssignment(ctx, &n.Branch, &n.Agent); err != nil {
		return wire.Task{}, err
	}
	author, err := s.sessionOf(ctx, by)
	if err != nil {
		return wire.Task{}, err
	}
	t := wire.Task{
		ProjectID: projectID, Title: n.Title, Description: n.Description, Status: wire.TaskPending, Priority: wire.DefaultPriority,
		EstimateMinutes: n.EstimateMinutes, DependsOn: n.DependsOn, Branch: n.Branch, Agent: n.Agent, Model: n.Model, Base: n.Base,
		Author: by, AuthorMode: author.Mode, AuthorPlace: author.Place, CreatedAt: store.Now(),
	}
	wire.Set(&t.Priority, n.Priority)
	return writeIn(ctx, s, projectID, func(c *change) (_ wire.Task, err error) {
		if t.ID, err = c.newID("t"); err != nil {
			return t, err
		}
		return c.saveTask(t)
	})
}

// UpdateTask changes a task as far as the actor may.
func (s *Service) UpdateTask(ctx context.Context, by wire.Actor, id string, to wire.TaskChange) (wire.Task, error) {
	if err := s.checkAssignment(ctx, to.Branch, to.Agent); err != nil {
		return wire.Task{}, err
	}
	author, err := s.authorOfChange(ctx, by, to)
	if err != nil {
		return wire.Task{}, err
	}
	return write(ctx, s, func(c *change) (wire.Task, error) {
		t, err := find[wire.Task](c.Tx, by, id)
		if err = cmp.Or(err, checkVersion(id, t, t.Version, to.ExpectedVersion)); err != nil {
			return t, err
		}
		if by.Kind == wire.ByAgent && t.Status == wire.TaskInProgress && !t.HeldBy(by) {
			return t, taskTaken(t)
		}
		if t.Status == wire.TaskInProgress && t.SessionID != "" && to.Branch != nil && *to.Branch != t.Branch {
			return t, problem.TaskStarted.New("%s is being worked on in %s; set it back to pending before you change its branch", t.ID, t.Branch)
		}
		if by.Kind == wire.ByUser || t.AuthorMode == "" || author.Mode.Stricter(t.AuthorMode) {
			t.AuthorMode = author.Mode
		}
		t.AuthorPlace = cmp.Or(t.AuthorPlace, author.Place)
		wire.Set(&t.Title, to.Title)
		wire.Set(&t.Description, to.Description)
		wire.Set(&t.Priority, to.Priority)
		wire.Set(&t.EstimateMinutes, to.EstimateMinutes)
		wire.Set(&t.DependsOn, to.DependsOn)
		wire.Set(&t.Branch, to.Branch)
		wire.Set(&t.Agent, to.Agent)
		wire.Set(&t.Model, to.Model)
		wire.Set(&t.Base, to.Base)
		if to.Approved != nil && t.Issue != nil {
			t.Unapproved = !*to.Approved
		}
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
		wire.Set(&t.Reason, to.Reason)
		return c.saveTask(t)
	})
}

// sessionOf returns the session of an agent that agentd runs, with no place for the host, and for anyone else the zero session.
func (s *Service) sessionOf(ctx context.Context, by wire.Actor) (sess wire.Session, err error) {
	if by.SessionID != "" {
		sess, err = s.Sessions.Get(ctx, by.SessionID)
	}
	if sess.Place == wire.Host {
		sess.Place = ""
	}
	return sess, err
}

// authorOfChange is sessionOf for a change that has a say in a task's prompt, or in whether it starts.
func (s *Service) authorOfChange(ctx context.Context, by wire.Actor, to wire.TaskChange) (wire.Session, error) {
	reopens := to.Status != nil && *to.Status == wire.TaskPending
	if !reopens && cmp.Or(to.Title, to.Description, to.Reason, to.Branch) == nil {
		return wire.Session{}, nil
	}
	return s.sessionOf(ctx, by)
}

// EditTask changes a task in agentd's own name, with none of the rules on who may do what. Edit sees
// the task as it is stored, and may write rows of its own; if it fails, nothing changes. It must not wait.
func (s *Service) EditTask(ctx context.Context, id string, edit func(*store.Tx, *wire.Task) error) (wire.Task, error) {
	return write(ctx, s, func(c *change) (wire.Task, error) {
		t, err := find[wire.Task](c.Tx, Agentd(), id)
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
		t, err := find[wire.Task](c.Tx, User(), id)
		if err != nil {
			return err
		}
		if t.Status == wire.TaskInProgress {
			return problem.TaskStarted.New("%s is in progress; cancel it first", id)
		}
		waiting, err := dependents(c.Tx, t)
		if err != nil {
			return err
		}
		for _, other := range waiting {
			if other.Status.Open() {
				return problem.TaskNeeded.New("%s depends on %s; take it out of that task's depends_on first", other.ID, id)
			}
			other.DependsOn = xslices.Filter(other.DependsOn, func(needed string) bool { return needed != id })
			if _, err := c.saveTask(other); err != nil {
				return err
			}
		}
		return c.remove(t)
	})
}

func (s *Service) checkAssignment(ctx context.Context, branch, agent *string) error {
	if branch != nil {
		if err := CheckBranch(ctx, *branch); err != nil {
			return err
		}
	}
	if agent != nil && *agent != "" {
		_, err := s.Agents.Get(*agent)
		return err
	}
	return nil
}

// CheckBranch refuses a name that git does not allow. An empty one passes.
func CheckBranch(ctx context.Context, branch string) error {
	if branch != "" && !git.ValidBranch(ctx, branch) {
		return problem.InvalidBranch.New("git does not allow a branch named %q; choose another name", branch)
	}
	return nil
}

// saveTask checks and stores a task, and brings blocked_by up to date in it and in those that depend on it.
func (c *change) saveTask(t wire.Task) (wire.Task, error) {
	t.Title = quote.Line(t.Title)
	t.DependsOn = distinct(t.DependsOn)
	t.UpdatedAt, t.Version = store.Now(), t.Version+1
	if err := checkTask(t); err != nil {
		return t, err
	}
	old, err := load[wire.Task](c.Tx, t.ID)
	if err != nil {
		return t, err
	}
	isNew := old.ID == "" // so nothing depends on it
	if t.BlockedBy, err = blockersOf(c.Tx, t); err != nil {
		return t, err
	}
	if !isNew && !slices.Equal(t.DependsOn, old.DependsOn) {
		if err := checkNoCycle(c.Tx, t); err != nil {
			return t, err
		}
	}
	if err := c.put(t); err != nil || isNew || (t.Status == wire.TaskDone) == (old.Status == wire.TaskDone) {
		return t, err
	}
	return t, c.updateDependents(t)
}

func (c *change) updateDependents(t wire.Task) error {
	waiting, err := dependents(c.Tx, t)
	for _, other := range waiting {
		other.BlockedBy = xslices.Filter(other.DependsOn, func(id string) bool {
			return id == t.ID && t.Status != wire.TaskDone || id != t.ID && slices.Contains(other.BlockedBy, id)
		})
		if err := c.put(other); err != nil {
			return err
		}
	}
	return err
}

func checkTask(t wire.Task) error {
	switch {
	case t.Priority < 0:
		return problem.InvalidPriority.New("priority %d is negative; use 1 for the most urgent, up to 5", t.Priority)
	case len(t.DependsOn) > wire.MaxItems:
		return problem.InvalidField("depends_on").New("a task may depend on at most %d others", wire.MaxItems)
	case t.EstimateMinutes < 0:
		return problem.InvalidEstimate.New("the estimate is negative; give it in minutes, or 0 for none")
	}
	return cmp.Or(checkRequired("title", t.Title, MaxLine), problem.CheckLength("description", t.Description, MaxText), problem.CheckLength("reason", t.Reason, MaxText),
		problem.CheckLength("model", t.Model, MaxLine), problem.CheckLength("base", t.Base, MaxLine))
}

func distinct(values []string) []string {
	seen := map[string]bool{}
	return xslices.Filter(values, func(value string) bool {
		first := !seen[value]
		seen[value] = true
		return first
	})
}
