package queue

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"agentd/daemon/board"
	"agentd/daemon/session"
	"agentd/store"
)

// project is what one pass knows of a project.
type project struct {
	Settings
	id       string
	tasks    []board.Task // the most urgent first
	attempts []attempt    // the live ones
	limited  []store.LimitedTurn
	sessions map[string]*session.Session // those of the above, and the busy ones

	checkHeld  string // why the check may not run
	held       string // why no task may start
	overBudget bool
}

func (s *Service) load(ctx context.Context, id string) (*project, error) {
	p := &project{id: id, sessions: map[string]*session.Session{}}
	// Attempts before sessions: what a step has sent is in the session by the time that its attempt says so.
	err := s.Store.Read(ctx, p.readRows)
	if err != nil {
		return nil, err
	}
	if p.tasks, err = s.Board.Tasks(ctx, id); err != nil {
		return nil, err
	}
	if err := s.loadSessions(ctx, p); err != nil {
		return nil, err
	}
	return p, s.loadHolds(ctx, p)
}

func (p *project) readRows(tx *store.Tx) (err error) {
	if p.Settings, err = settingsOf(tx, p.id); err != nil {
		return err
	}
	if p.limited, err = tx.LimitedTurns(p.id); err != nil {
		return err
	}
	docs, err := tx.LiveAttempts(p.id)
	p.attempts = make([]attempt, len(docs))
	for i, doc := range docs {
		err = errors.Join(err, json.Unmarshal([]byte(doc), &p.attempts[i]))
	}
	slices.SortFunc(p.attempts, func(a, b attempt) int { return a.StartedAt.Compare(b.StartedAt) })
	return err
}

func (s *Service) loadSessions(ctx context.Context, p *project) error {
	awake, err := s.Sessions.Awake(ctx)
	if err != nil {
		return err
	}
	for _, sess := range awake {
		if sess.ProjectID == p.id && sess.Status.Busy() {
			p.sessions[sess.ID] = &sess
		}
	}
	var ids []string
	for _, a := range p.attempts {
		ids = append(ids, a.SessionID)
	}
	for _, t := range p.limited {
		ids = append(ids, t.SessionID)
	}
	for _, id := range ids {
		if id != "" && p.sessions[id] == nil {
			if p.sessions[id], err = s.session(ctx, id); err != nil {
				return err
			}
		}
	}
	return nil
}

// loadHolds finds what would make every task fail, or go unchecked.
func (s *Service) loadHolds(ctx context.Context, p *project) error {
	commands, err := s.Workspace.Commands(ctx, p.id)
	needed := slices.DeleteFunc(commands.HeldBack, func(key string) bool { return key == "dev" || key == "teardown" })
	if err != nil {
		p.held = err.Error()
	} else if len(needed) > 0 {
		p.held = fmt.Sprintf("%s in .agentd.toml may not run until you trust it; read the file, then run `agentd project trust`", strings.Join(needed, " and "))
	}
	if err != nil || slices.Contains(needed, "check") {
		p.checkHeld = p.held
	}
	if p.held != "" || !p.Enabled || !slices.ContainsFunc(p.tasks, board.Task.Ready) {
		return nil
	}
	budget, err := s.Usage.Budget(ctx)
	if p.overBudget = budget.Spent(); p.overBudget {
		p.held = "the daily budget is spent; tasks start again at midnight, or once you raise it with `agentd budget USD`"
	}
	return err
}

// task returns the zero task for one that was deleted.
func (p *project) task(id string) board.Task {
	if i := slices.IndexFunc(p.tasks, func(t board.Task) bool { return t.ID == id }); i >= 0 {
		return p.tasks[i]
	}
	return board.Task{}
}

func (p *project) attempted(taskID string) bool {
	return slices.ContainsFunc(p.attempts, func(a attempt) bool { return a.TaskID == taskID })
}

func (p *project) freeSlots() int {
	free := p.MaxParallel
	for _, a := range p.attempts {
		if state, _ := standing(a, p.sessions[a.SessionID], p.checkHeld); a.Queued && state != Waiting && state != over {
			free--
		}
	}
	return free
}

func (p *project) busyBranches() (branches []string) {
	for _, a := range p.attempts {
		branches = append(branches, p.task(a.TaskID).Branch)
	}
	for _, sess := range p.sessions {
		if sess != nil && sess.Status.Busy() {
			branches = append(branches, sess.Branch)
		}
	}
	return branches
}

// Queue is a project's settings, and where its tasks stand.
type Queue struct {
	ProjectID string `json:"project_id"`
	Settings
	Held  string  `json:"held,omitempty" doc:"Why no task starts although the queue is enabled"`
	Tasks []Place `json:"tasks" doc:"Those that a session works on, then the pending ones in order of urgency"`
}

// Place is one task in a queue.
type Place struct {
	TaskID       string    `json:"task_id"`
	Title        string    `json:"title"`
	State        State     `json:"state" enum:"starting,working,checking,waiting,paused,ready,blocked"`
	Reason       string    `json:"reason,omitempty"`
	Branch       string    `json:"branch,omitempty"`
	SessionID    string    `json:"session_id,omitempty"`
	FailedChecks int       `json:"failed_checks,omitempty"`
	ResumeAt     time.Time `json:"resume_at,omitzero" doc:"When it goes on by itself after a usage limit"`
}

// Get returns a project's queue.
func (s *Service) Get(ctx context.Context, projectID string) (Queue, error) {
	s.news.ofAnything() // nothing announces that .agentd.toml was mended
	p, err := s.load(ctx, projectID)
	if err != nil {
		return Queue{}, err
	}
	return p.shown(), nil
}

func (s *Service) all(ctx context.Context) (map[string]any, error) {
	ids, err := store.Get(ctx, s.Store, (*store.Tx).QueueProjects)
	queues := map[string]any{}
	for _, id := range ids {
		if p, err := s.load(ctx, id); err == nil { // one that was just removed must not fail the snapshot
			queues[id] = p.shown()
		}
	}
	return queues, err
}

func (p *project) shown() Queue {
	q := Queue{ProjectID: p.id, Settings: p.Settings, Tasks: []Place{}}
	if p.Enabled {
		q.Held = p.held
	}
	for _, a := range p.attempts {
		if t := p.task(a.TaskID); a.isAt(t) {
			q.Tasks = append(q.Tasks, p.placeOfAttempt(a, t))
		}
	}
	busy := p.busyBranches()
	for _, t := range p.tasks {
		if t.Status != board.Pending {
			continue
		}
		place := Place{TaskID: t.ID, Title: t.Title, State: Ready, Branch: t.Branch}
		if len(t.BlockedBy) > 0 {
			place.State, place.Reason = Blocked, p.blockage(t)
		} else if slices.Contains(busy, branchFor(t)) {
			place.Reason = "other work is under way on its branch"
		}
		q.Tasks = append(q.Tasks, place)
	}
	return q
}

func (p *project) placeOfAttempt(a attempt, t board.Task) Place {
	place := Place{TaskID: t.ID, Title: t.Title, Branch: t.Branch, SessionID: a.SessionID, FailedChecks: a.FailedChecks}
	place.State, place.Reason = standing(a, p.sessions[a.SessionID], p.checkHeld)
	for _, turn := range p.limited {
		if turn.SessionID == a.SessionID && place.State == Paused {
			place.ResumeAt, _ = afterLimit(p.Settings, turn)
		}
	}
	return place
}

// blockage says what a task waits for, and points out a dependency that will not be done by itself.
func (p *project) blockage(t board.Task) string {
	reason := "waits for " + strings.Join(t.BlockedBy, ", ")
	const advice = ", so run `agentd task retry %[2]s` or drop the dependency"
	switch stuck := p.stuckBefore(t, map[string]bool{}); stuck.Status {
	case board.Failed:
		return fmt.Sprintf("%s; %s failed"+advice, reason, stuck.ID)
	case board.Cancelled:
		return fmt.Sprintf("%s; %s was cancelled"+advice, reason, stuck.ID)
	case board.Review:
		return fmt.Sprintf("%s; %s is in review until it is accepted", reason, stuck.ID)
	}
	return reason
}

func (p *project) stuckBefore(t board.Task, visited map[string]bool) board.Task {
	for _, id := range t.BlockedBy {
		if visited[id] {
			continue
		}
		visited[id] = true
		before := p.task(id)
		if before.Status == board.Pending {
			before = p.stuckBefore(before, visited)
		}
		if before.ID != "" && before.Status != board.InProgress {
			return before
		}
	}
	return board.Task{}
}
