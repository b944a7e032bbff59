package queue

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"agentd/daemon/review/land"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
)

// PullChanged has a queue follow a pull request.
func (s *Service) PullChanged(pull wire.PullRequest) { s.RecheckProject(pull.ProjectID) }

// Proposed implements land.Tasks.
func (s *Service) Proposed(ctx context.Context, t wire.Task) (bool, error) {
	pull, err := s.Forge.Standing(ctx, t.ProjectID, t.Branch)
	return pull.Due || pull.State == wire.PullOpen, err
}

// proposes reports whether it is for the queue to give a task a pull request, and that has not been merged yet.
func (p *project) proposes(t wire.Task) bool {
	return p.PullRequests && land.Ready(t) && byQueue(t) && !t.FinishedAt.Before(p.LandSince)
}

// awaitsMerge reports whether a task that is done keeps its dependants waiting.
func (p *project) awaitsMerge(t wire.Task) bool {
	pull := p.pulls[t.ID]
	return p.proposes(t) && (!p.Stack || !p.sequelOf(t).PullAsked || pull.Due || pull.State != wire.PullOpen)
}

// loadPulls comes after loadSequels, since a request is stored before the sequel that tells of it.
func (s *Service) loadPulls(ctx context.Context, p *project) (err error) {
	for _, t := range p.tasks {
		if err == nil && p.proposes(t) {
			p.pulls[t.ID], err = s.Forge.Standing(ctx, p.id, t.Branch)
		}
	}
	return err
}

// requestPulls asks once for the pull request of each task.
func (s *Service) requestPulls(ctx context.Context, p *project) (err error) {
	for _, t := range p.tasks {
		next := p.sequelOf(t)
		if !p.proposes(t) || p.attempted(t.ID) || next.PullAsked {
			continue
		}
		failure := s.Forge.Request(ctx, t, p.Follow)
		if next.PullAsked = true; failure == nil {
			failure = s.saveSequel(ctx, p, t, next)
		}
		err = errors.Join(err, failure)
	}
	return err
}

// pullState is where a task stands that the queue proposes.
func (p *project) pullState(t wire.Task) (wire.QueueState, string) {
	pull, sess := p.pulls[t.ID], p.sessions[t.SessionID]
	switch {
	case pull.Due && pull.Fault != "":
		return wire.QueueNotLanded, pull.Fault
	case pull.Due || !p.sequelOf(t).PullAsked:
		return wire.QueueLanding, "its pull request is being opened"
	case pull.Number == 0:
		return wire.QueueNotLanded, fmt.Sprintf("it has no pull request: %s\n`agentd push %s --pr` tries again.", cmp.Or(pull.Reason, "that was forgotten"), t.ID)
	case pull.State != wire.PullOpen:
		return wire.QueueNotLanded, fmt.Sprintf("#%d was %s without its work\n`agentd push %s --pr` opens another.", pull.Number, pull.State, t.ID)
	case pull.Fixing && sess != nil && sess.Status == wire.SessionWaiting:
		return wire.QueueWaiting, needsAnswer(sess)
	case pull.Fixing && pull.Held == "":
		return wire.QueueLanding, fmt.Sprintf("its agent mends #%d: %s", pull.Number, pull.Reason)
	}
	return wire.QueueProposed, fmt.Sprintf("#%d: %s", pull.Number, cmp.Or(pull.Held, pull.Reason, strings.Join(pull.Facts(), ", ")))
}

// checkPulls refuses settings under which no task could get its pull request.
func (s *Service) checkPulls(ctx context.Context, projectID string, c wire.QueueChange) error {
	if c.PullRequests == nil || !*c.PullRequests {
		return nil
	}
	if c.LandInto != nil && *c.LandInto != "" {
		return problem.InvalidField("land_into").New("a task either lands or gets a pull request; leave out one of the two")
	}
	return s.Forge.RequireForge(ctx, projectID)
}
