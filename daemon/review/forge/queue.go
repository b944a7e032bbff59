package forge

import (
	"context"
	"errors"
	"slices"
	"strings"

	"agentd/daemon/review"
	"agentd/daemon/review/branch"
	"agentd/daemon/system/git"
	"agentd/daemon/system/git/merging"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/store"
)

// Standing is how far a branch has come towards its pull request's merge. The number is 0 until that is opened.
type Standing struct {
	wire.PullRequest
	Due bool // its work is yet to be pushed
}

// Standing returns the zero value for a branch that has no pull request, and was asked to get none.
// A branch that was merged into that of another pull request stands as that one does.
func (s *Service) Standing(ctx context.Context, projectID, branch string) (Standing, error) {
	r, err := s.latest(ctx, projectID, branch)
	if err != nil {
		return Standing{}, err
	}
	carriers, err := s.carriers(ctx, r)
	if r = carriers[len(carriers)-1]; r.State == wire.PullMerged && !r.Settled { // its tasks are marked in a moment
		r.State = wire.PullOpen
	}
	return Standing{r.PullRequest, r.Due}, err
}

// RequireForge refuses a project whose branches could get no pull request. It asks the forge nothing.
func (s *Service) RequireForge(ctx context.Context, projectID string) error {
	_, _, err := s.projectForge(ctx, projectID)
	return err
}

// Base returns where a task's branch must start to get a pull request, or "" if the default branch will do.
// That of a fork does not, since it lacks what was merged upstream.
func (s *Service) Base(ctx context.Context, projectID string) (string, error) {
	c, err := s.clone(ctx, projectID)
	if err != nil {
		return "", err
	}
	to, err := c.routeOf(ctx, "")
	if err != nil {
		return "", err
	}
	usual, err := s.Workspace.TargetOf(ctx, projectID, "", "")
	if err != nil || usual.Source.Remote == to.BaseRemote || !slices.Contains(c.routes.Remotes(), to.BaseRemote) {
		return "", err
	}
	return to.BaseRemote + "/" + to.Into, nil
}

// Request has a task's branch pushed, and given a pull request, in the background. It may be called twice.
func (s *Service) Request(ctx context.Context, t wire.Task, follow bool) error {
	r, err := s.latest(ctx, t.ProjectID, t.Branch)
	if err != nil {
		return err
	}
	if r.ID == "" || r.ended() {
		r = newRecord(wire.Session{ProjectID: t.ProjectID, Branch: t.Branch})
	}
	r, err = s.set(ctx, r, func(r *record) {
		r.SessionID, r.TaskID, r.Due, r.Fixing = t.SessionID, t.ID, true, false
		r.follow(follow || r.Follow)
	})
	s.steps.Add(r.ID)
	return err
}

func (s *Service) openDue(ctx context.Context, r record) error {
	sub, err := s.idle(ctx, r)
	if err != nil {
		return err
	}
	sub.Branch = r.Branch
	p, err := s.plan(ctx, sub.Session)
	if err != nil {
		return err
	}
	if empty, err := s.landIfEmpty(ctx, p, r, sub); err != nil || empty {
		return err
	}
	result, err := branch.Exclusively(ctx, s.Review.Subjects, sub.ID, func(sub branch.Owned) (wire.PushResult, error) {
		if err := p.requirePublishedBase(ctx, sub.Subject); err != nil {
			return wire.PushResult{}, err
		}
		return review.Push(ctx, sub, wire.PushRequest{})
	})
	if err != nil {
		return err
	}
	if p.tip, err = p.Resolve(ctx, git.Heads+r.Branch); err != nil {
		return git.Explain(err)
	}
	if r, err = s.propose(ctx, p, wire.PushRequest{}); err == nil {
		result.URL = r.URL
		s.notePush(ctx, sub.ID, result)
	}
	return err
}

// requirePublishedBase keeps the queue from publishing commits of the user's, with nobody there to be warned.
func (p plan) requirePublishedBase(ctx context.Context, sub branch.Subject) error {
	base, err := sub.Checkout.Base(ctx)
	if err != nil {
		return err
	}
	commits, err := p.routes.Unpublished(ctx, p.tip, base.Branch, p.route.BaseRemote, 5)
	if len(commits) > 0 {
		return problem.BaseMoved.New("its branch has commits of %s that you have not pushed, so push those first: %s", base.Branch, strings.Join(commits, ", "))
	}
	return err
}

// landIfEmpty marks the tasks of a branch that changes nothing, for which no forge opens a pull request.
func (s *Service) landIfEmpty(ctx context.Context, p plan, r record, sub branch.Subject) (bool, error) {
	start, err := p.start(ctx)
	if err != nil {
		return false, err
	}
	_, dirty, err := snapshot(ctx, sub)
	if err != nil || dirty || r.Number > 0 {
		return false, err
	}
	if empty, err := merging.Merged(ctx, p.Repo, p.tip, start); err != nil || !empty {
		return false, git.Explain(err)
	}
	for _, t := range slices.DeleteFunc(p.tasks, func(t wire.Task) bool { return t.Status != wire.TaskDone }) {
		err = errors.Join(err, s.Board.MarkMerged(ctx, t, wire.TaskLanding{Into: p.base, Commit: start, At: store.Now()}))
	}
	if err != nil {
		return false, err
	}
	return true, s.remove(ctx, r)
}
