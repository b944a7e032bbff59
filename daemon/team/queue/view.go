package queue

import (
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"agentd/daemon/team/board"
)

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
	s.RecheckProject(projectID) // nothing announces that .agentd.toml was mended
	p, err := s.load(ctx, projectID)
	if err != nil {
		return Queue{}, err
	}
	return p.shown(), nil
}

const collection = "queues"

// snapshot is the feed's source. It gives what was last published, so that later changes follow on from it.
func (s *Service) snapshot(context.Context) (map[string]any, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return maps.Clone(s.showing), nil
}

func (s *Service) show(q Queue) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !reflect.DeepEqual(s.showing[q.ProjectID], q) {
		s.showing[q.ProjectID] = q
		s.Feed.Put(collection, q.ProjectID, q)
	}
}

func (s *Service) showOnly(projectIDs []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for id := range s.showing {
		if !slices.Contains(projectIDs, id) {
			delete(s.showing, id)
			s.Feed.Remove(collection, id)
		}
	}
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
