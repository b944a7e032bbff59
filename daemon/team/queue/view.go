package queue

import (
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"agentd/daemon/wire"
)

// Get returns a project's queue.
func (s *Service) Get(ctx context.Context, projectID string) (wire.Queue, error) {
	s.RecheckProject(projectID) // nothing announces that .agentd.toml was fixed
	p, err := s.load(ctx, projectID)
	if err != nil {
		return wire.Queue{}, err
	}
	return p.shown(), nil
}

// snapshot is the feed's source. It gives what was last published, so that later changes follow on from it.
func (s *Service) snapshot(context.Context) ([]wire.Queue, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Collect(maps.Values(s.showing)), nil
}

func (s *Service) show(q wire.Queue) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !reflect.DeepEqual(s.showing[q.ProjectID], q) {
		s.showing[q.ProjectID] = q
		wire.Queues.Put(s.Feed, q)
		s.Changed.Publish(q.ProjectID)
	}
}

func (s *Service) showOnly(projectIDs []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for id := range s.showing {
		if !slices.Contains(projectIDs, id) {
			delete(s.showing, id)
			wire.Queues.Remove(s.Feed, id)
		}
	}
}

func (p *project) shown() wire.Queue {
	q := wire.Queue{ProjectID: p.id, QueueSettings: p.QueueSettings, Tasks: []wire.QueuedTask{}}
	if p.Enabled {
		q.Held = p.held
		if slices.ContainsFunc(p.tasks, wire.Task.Ready) {
			q.Need = p.heldFor
		}
		if _, asking := p.agents(); q.Held == "" && asking >= 2*p.MaxParallel {
			q.Held = fmt.Sprintf("%d agents wait for an answer; answer one, or raise max_parallel", asking)
		}
	}
	for _, a := range p.attempts {
		if t := p.task(a.TaskID); a.isCurrent(t) {
			q.Tasks = append(q.Tasks, p.rowOfAttempt(a, t))
		}
	}
	busy := p.busyBranches()
	for _, t := range p.tasks {
		place := wire.QueuedTask{TaskID: t.ID, Title: t.Title, Branch: t.Branch, SessionID: t.SessionID}
		if place.State, place.Reason = p.stateOf(t, busy); place.State != "" {
			q.Tasks = append(q.Tasks, place)
		}
	}
	for i, row := range q.Tasks {
		q.Tasks[i].Need = p.needOf(row)
		if row.State == wire.QueueBlocked {
			q.Tasks[i].StuckBehind = p.stuckBehind(p.task(row.TaskID)).ID
		}
	}
	q.Resting = p.resting(q.Tasks)
	return q
}

// stateOf is where a task without an attempt stands, or "" if it is not in the queue.
func (p *project) stateOf(t wire.Task, busyBranches []string) (wire.QueueState, string) {
	switch {
	case t.Status == wire.TaskFailed:
		return wire.QueueFailed, t.Reason
	case t.Status == wire.TaskInReview:
		return p.reviewState(t)
	case p.proposes(t):
		return p.pullState(t)
	case t.Status != wire.TaskPending:
		return p.landingState(t)
	case t.Unapproved:
		return wire.QueueBlocked, fmt.Sprintf("it was imported; read it with `agentd task show %s`, then run `agentd task approve %[1]s`", t.ID)
	case len(t.BlockedBy) > 0:
		return wire.QueueBlocked, p.blockedReason(t)
	case p.awaitsUser(t):
		return wire.QueueBlocked, p.awaitsUserReason(t)
	case len(p.unlanded(t)) > 0:
		return wire.QueueBlocked, "waits for " + strings.Join(p.unlanded(t), ", ") + " to land"
	case slices.Contains(busyBranches, branchFor(t)):
		return wire.QueueReady, "other work is under way on its branch"
	}
	return wire.QueueReady, ""
}

func (p *project) rowOfAttempt(a attempt, t wire.Task) wire.QueuedTask {
	place := wire.QueuedTask{TaskID: t.ID, Title: t.Title, Branch: t.Branch, SessionID: a.SessionID, FailedChecks: a.FailedChecks}
	place.State, place.Reason = shownState(a, p.sessions[a.SessionID], p.checkHeld)
	if place.State == wire.QueuePaused && a.backsOff() {
		place.ResumeAt = a.RetryAt
	}
	for _, turn := range p.limited {
		if turn.SessionID == a.SessionID && place.State == wire.QueuePaused {
			place.ResumeAt, _ = afterLimit(p.QueueSettings, turn)
		}
	}
	return place
}

// blockedReason says what a task waits for, and points out a dependency that will not be done by itself.
func (p *project) blockedReason(t wire.Task) string {
	reason := "waits for " + strings.Join(t.BlockedBy, ", ")
	const advice = ", so run `agentd task retry %[2]s` or drop the dependency"
	switch stuck := p.stuckBehind(t); stuck.Status {
	case wire.TaskFailed:
		return fmt.Sprintf("%s; %s failed"+advice, reason, stuck.ID)
	case wire.TaskCancelled:
		return fmt.Sprintf("%s; %s was cancelled"+advice, reason, stuck.ID)
	case wire.TaskDone:
		return fmt.Sprintf("%s; %s did not land", reason, stuck.ID)
	}
	if i := slices.IndexFunc(t.BlockedBy, func(id string) bool { return p.task(id).Status == wire.TaskInReview }); i >= 0 {
		return fmt.Sprintf("%s; %s is in review until it is accepted", reason, t.BlockedBy[i])
	}
	return reason
}
