package queue

import (
	"context"
	"time"

	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/daemon/workspace/lineage"
)

// basePoll is how often a base that is red is looked at, since nothing announces a commit of the user's.
const basePoll = 15 * time.Second

// baseFor returns where a task's new branch starts, or "" for the default branch.
func (s *Service) baseFor(ctx context.Context, p *project, t wire.Task) (string, error) {
	if p.PullRequests && t.Base == "" {
		base, err := s.Forge.Base(ctx, p.id)
		return base, problem.Ignore(err) // the task says so once it is to get its pull request
	}
	if p.LandInto == "" || t.Base != "" {
		return t.Base, nil
	}
	err := s.Workspace.MakeTarget(ctx, p.id, p.LandInto)
	if t.Branch == p.LandInto {
		return "", err
	}
	return p.LandInto, err
}

// excuse deals with a failed check that may be the base's doing. If it reports false, the failure is the agent's.
func (s *Service) excuse(ctx context.Context, a attempt, sess wire.Session, failed *wire.CommandRun) (bool, error) {
	base, err := s.Workspace.TargetOf(ctx, a.ProjectID, sess.Branch, "")
	if err != nil || sess.Branch == "" || base.Branch == sess.Branch {
		return false, problem.Ignore(err)
	}
	red, err := s.Land.TargetFails(ctx, a.ProjectID, base.Branch, sess.Place, failed)
	if err != nil {
		return false, problem.Ignore(err)
	}
	if err := s.requireNoNewTurn(ctx, sess.ID, a.Judged); err != nil {
		return false, err
	}
	if red != "" {
		a.RedBase = base.Commit
		return true, s.suspend(ctx, a, wire.QueueWaiting, red+"\nMend "+base.Branch+", or tell this task's agent to.")
	}
	if !a.Queued || a.CaughtUp {
		return false, nil
	}
	// The branch may have started from a failure that has been mended since.
	current, err := s.Workspace.HasLanded(ctx, a.ProjectID, sess.Branch, base.Commit)
	if err != nil || current {
		return false, err
	}
	return true, s.catchUp(ctx, a, sess)
}

// catchUp merges the base into a task's branch if that needs no help, and has the work checked again.
func (s *Service) catchUp(ctx context.Context, a attempt, sess wire.Session) error {
	checkout, err := s.Workspace.CheckoutAt(ctx, a.ProjectID, sess.Worktree)
	var base lineage.Base
	if err == nil {
		base, err = checkout.Base(ctx)
	}
	if err == nil {
		err = s.Review.TakeIn(ctx, checkout, base.Branch)
	}
	if problem.Is(err, problem.SessionBusy) || problem.Ignore(err) != nil {
		return err
	}
	a.State, a.Reason, a.RedBase, a.CaughtUp = wire.QueueChecking, "", "", true
	return s.save(ctx, a)
}

// loadBases finds the tasks whose base was red, and has moved since.
func (s *Service) loadBases(ctx context.Context, p *project) error {
	for _, a := range p.attempts {
		if a.waitsForBase() {
			base, err := s.Workspace.TargetOf(ctx, p.id, p.task(a.TaskID).Branch, "")
			if problem.Ignore(err) != nil {
				return err
			}
			p.baseMoved[a.TaskID] = err == nil && base.Commit != a.RedBase
		}
	}
	return nil
}

func (a attempt) waitsForBase() bool {
	return a.Queued && a.State == wire.QueueWaiting && a.RedBase != ""
}
