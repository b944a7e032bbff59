package forge

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
)

// tasksOn lists the tasks whose work is on a branch and has not landed, the latest first.
func tasksOn(tasks []wire.Task, branch string) []wire.Task {
	on := slices.DeleteFunc(slices.Clone(tasks), func(t wire.Task) bool {
		return t.Branch != branch || t.StartedAt.IsZero() || t.Landed != nil || t.Status == wire.TaskCancelled
	})
	slices.SortStableFunc(on, func(a, b wire.Task) int { return b.StartedAt.Compare(a.StartedAt) })
	return on
}

// parent finds the open pull request that a branch's should target: that of a task which it depends on, and which no other
// of those builds on. A fork's branch cannot be a base upstream, so from a fork there is none.
func (s *Service) parent(ctx context.Context, tasks []wire.Task, projectID, branch string, to route) (record, error) {
	var found []record
	for _, t := range wire.Dependencies(tasks, branch) {
		r, err := s.latest(ctx, projectID, t.Branch)
		if err != nil {
			return record{}, err
		}
		if r.open() && t.Branch != branch && t.Landed == nil && r.Route.Repo == to.Repo && to.Repo.Has(r.Route.Head) {
			found = append(found, r)
		}
	}
	for _, r := range found {
		buildsOnIt := func(other record) bool {
			return other.ID != r.ID && slices.ContainsFunc(wire.Dependencies(tasks, other.Branch), func(t wire.Task) bool { return t.Branch == r.Branch })
		}
		if !slices.ContainsFunc(found, buildsOnIt) {
			return r, nil
		}
	}
	return record{}, nil
}

// carriers lists a pull request, then the one into whose branch it was merged, and so on.
func (s *Service) carriers(ctx context.Context, r record) ([]record, error) {
	chain := []record{r}
	for r.State == wire.PullMerged && r.Base != r.Route.Into {
		below, err := s.latest(ctx, r.ProjectID, cmp.Or(r.StackedOn, r.Base))
		seen := slices.ContainsFunc(chain, func(above record) bool { return above.ID == below.ID })
		if err != nil || seen || below.Route.Head.Branch != r.Base || !r.Route.Repo.Has(below.Route.Head) {
			return chain, err
		}
		r, chain = below, append(chain, below)
	}
	return chain, nil
}

// restack moves a pull request on from a base that has been merged. A base that someone else chose stays.
func (s *Service) restack(ctx context.Context, r record) (record, error) {
	if r.StackedOn == "" || !r.open() {
		return r, nil
	}
	below, err := s.latest(ctx, r.ProjectID, r.StackedOn)
	if err != nil || below.State != wire.PullMerged || !below.Settled {
		return r, err
	}
	tasks, err := s.Board.Tasks(ctx, r.ProjectID)
	if err != nil {
		return r, err
	}
	next, err := s.parent(ctx, tasks, r.ProjectID, r.Branch, r.Route)
	if err != nil {
		return r, err
	}
	base := cmp.Or(next.Route.Head.Branch, r.Route.Into)
	if r.Base != below.Route.Head.Branch {
		return s.set(ctx, r, func(r *record) {
			if r.StackedOn = ""; r.Base == base { // the forge has done it
				r.StackedOn = next.Branch
			}
		})
	}
	forge, err := s.forgeOf(ctx, r)
	if err == nil {
		err = forge.Retarget(ctx, r.Number, base)
	}
	if problem.Is(err, problem.ForgeRefused) {
		return s.set(ctx, r, func(r *record) {
			r.StackedOn = ""
			r.stop(fmt.Sprintf("its base was merged, so give it the base %s yourself: %v", base, err))
		})
	} else if err != nil {
		return r, err
	}
	s.quiet.Delete(r.ID)
	return s.set(ctx, r, func(r *record) {
		r.Base, r.StackedOn, r.Mergeable = base, next.Branch, wire.MergeUnknown
		r.notice("targets %s now, since #%d was merged", base, below.Number)
	})
}
