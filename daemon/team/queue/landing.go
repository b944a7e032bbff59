package queue

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"agentd/daemon/review/land"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/store"
)

// Tasks lists a project's tasks. With Settings and Landed, it is what a landing needs of the queue.
func (s *Service) Tasks(ctx context.Context, projectID string) ([]wire.Task, error) {
	return s.Board.Tasks(ctx, projectID)
}

// Settings returns those of a project's queue.
func (s *Service) Settings(ctx context.Context, projectID string) (wire.QueueSettings, error) {
	return store.Get(ctx, s.Store, func(tx *store.Tx) (wire.QueueSettings, error) { return settingsOf(tx, projectID) })
}

// Landed records that a task's work is on a target.
func (s *Service) Landed(ctx context.Context, taskID string, l wire.Landing) error {
	_, err := s.Board.EditTask(ctx, taskID, func(_ *store.Tx, t *wire.Task) error {
		t.Landed = &wire.TaskLanding{Into: l.Into, Commit: l.Commit, At: l.UpdatedAt}
		return nil
	})
	return err
}

// LandingChanged has a queue follow a landing.
func (s *Service) LandingChanged(l wire.Landing) {
	s.RecheckProject(l.ProjectID)
	if !l.State.Live() && l.TaskID != "" && l.Fixes > 0 {
		s.parks.Add(l.SessionID)
	}
}

// lands reports whether it is for the queue to land a task, and that has not happened yet.
func (p *project) lands(t wire.Task) bool {
	return p.LandInto != "" && land.Ready(t) && byQueue(t) && t.Branch != p.LandInto && !t.FinishedAt.Before(p.LandSince)
}

// landingOf returns the latest landing of a task's finished work, whoever asked for it.
func (p *project) landingOf(t wire.Task) (wire.Landing, bool) {
	for _, l := range slices.Backward(p.landings) {
		if l.Branch == t.Branch && (l.State.Live() || l.UpdatedAt.After(t.FinishedAt)) {
			return l, true
		}
	}
	return wire.Landing{}, false
}

// unlanded lists a task's dependencies that are done, and have yet to land.
func (p *project) unlanded(t wire.Task) []string {
	return slices.DeleteFunc(slices.Clone(t.DependsOn), func(id string) bool { return !p.lands(p.task(id)) && !p.awaitsMerge(p.task(id)) })
}

// requestLandings asks once for the landing of each task. If the daemon dies before that is noted, the landing itself says so.
func (s *Service) requestLandings(ctx context.Context, p *project) (err error) {
	for _, t := range p.tasks {
		if !p.lands(t) || p.attempted(t.ID) || p.checkHeld != "" || p.sequelOf(t).LandingAsked {
			continue
		}
		var refusal error
		if _, begun := p.landingOf(t); !begun {
			refusal = s.requestLanding(ctx, p, t)
		}
		if refusal != nil && problem.Code(refusal) == "" {
			err = errors.Join(err, refusal)
			continue
		}
		next := p.sequelOf(t)
		if next.LandingAsked = true; refusal != nil {
			next.Reason = refusal.Error()
		}
		err = errors.Join(err, s.saveSequel(ctx, p, t, next))
	}
	return err
}

func (s *Service) requestLanding(ctx context.Context, p *project, t wire.Task) error {
	if err := s.Workspace.MakeTarget(ctx, p.id, p.LandInto); err != nil {
		return err
	}
	_, err := s.Land.Land(ctx, p.id, wire.LandRequest{SessionIDs: []string{t.ID}, Into: p.LandInto})
	return err
}

// landingState is where a task that is done stands. It is "" if the queue has nothing to say of it.
func (p *project) landingState(t wire.Task) (wire.QueueState, string) {
	l, begun := p.landingOf(t)
	sess := p.sessions[t.SessionID]
	advice := fmt.Sprintf("\n`agentd land %s --into %s` tries again.", t.ID, p.LandInto)
	switch {
	case !land.Ready(t), !p.lands(t) && !l.State.Live():
		return "", ""
	case l.State.Live() && sess != nil && sess.Status == wire.SessionWaiting:
		return wire.QueueWaiting, needsAnswer(sess)
	case l.State == wire.LandingFixing:
		return wire.QueueLanding, "its agent mends this: " + l.Reason
	case l.State == wire.LandingFailed, l.State == wire.LandingCancelled:
		return wire.QueueNotLanded, l.Reason + advice
	case begun && p.heldByUser(l):
		return wire.QueueWaiting, l.Reason
	case begun:
		return wire.QueueLanding, l.Reason
	case p.sequelOf(t).LandingAsked:
		return wire.QueueNotLanded, cmp.Or(p.sequelOf(t).Reason, "its landing failed") + advice
	case p.checkHeld != "":
		return wire.QueueWaiting, p.checkHeld
	}
	return wire.QueueLanding, ""
}

// heldByUser reports whether a landing is put off while the only agents that it could wait for need an answer.
func (p *project) heldByUser(l wire.Landing) bool {
	var asking bool
	for _, sess := range p.sessions {
		if sess != nil && sess.Status.Busy() && sess.Status != wire.SessionWaiting {
			return false
		}
		asking = asking || sess != nil && sess.Status == wire.SessionWaiting
	}
	return asking && l.State == wire.LandingQueued && l.Reason != ""
}
