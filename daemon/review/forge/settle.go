package forge

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"agentd/daemon/system/git"
	"agentd/daemon/system/git/merging"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/store"
)

// settle does what follows the end of a pull request. Until that is stored, it can be done again.
func (s *Service) settle(ctx context.Context, r record) (record, error) {
	if r.State == wire.PullClosed {
		return s.set(ctx, r, func(r *record) {
			r.Settled = true
			r.notice("was closed without a merge")
		})
	}
	var caveat string
	c, err := s.clone(ctx, r.ProjectID)
	if err == nil {
		caveat, err = s.takeMerge(ctx, c, r)
	}
	if err != nil && !problem.Is(err, problem.FolderMissing) {
		return r, err
	}
	r, err = s.set(ctx, r, func(r *record) {
		r.Settled = true
		r.notice("was merged into %s%s", r.Base, caveat)
	})
	if err != nil {
		return r, err
	}
	s.Review.Subjects.Touch(r.ProjectID, c.project.Path)
	live, err := s.records(ctx, r.ProjectID, store.Now().Add(never))
	for _, above := range live {
		if above.StackedOn == r.Branch {
			s.pollSoon(above.ID)
		}
	}
	return r, err
}

// takeMerge fetches a merge, and marks the tasks whose work it brought to the base. It returns what the user should know besides.
func (s *Service) takeMerge(ctx context.Context, c clone, r record) (caveat string, err error) {
	if _, err := c.fetch(ctx, r.Route.BaseRemote, r.Base); err != nil {
		s.Log.InfoContext(ctx, "going on without the base of a merged pull request", "url", r.URL, "error", err)
	}
	if c.has(ctx, r.Route.BaseRemote, r.Head) && c.outgrew(ctx, r) {
		caveat = fmt.Sprintf(", but %s has commits here that it did not have", r.Branch)
	}
	if err := s.recordMerge(ctx, c, r, r.Commit); err != nil {
		return "", err
	}
	carriers, errCarriers := s.carriers(ctx, r)
	tasks, errTasks := s.Board.Tasks(ctx, r.ProjectID)
	all, errAll := s.records(ctx, r.ProjectID, time.Time{})
	if err := errors.Join(errCarriers, errTasks, errAll); err != nil {
		return "", err
	}
	if len(carriers) > 1 {
		caveat += fmt.Sprintf(". That is the branch of #%d, so its work lands only with that one, and the forge closes no issue for it", carriers[1].Number)
	}
	for _, other := range all { // those that were merged into its branch come along
		if other.ID == r.ID || other.State == wire.PullMerged && other.Base != other.Route.Into && len(tasksOn(tasks, other.Branch)) > 0 {
			err = errors.Join(err, s.markArrived(ctx, c, other, tasks))
		}
	}
	return caveat, err
}

// recordMerge stores which commit took a pull request's head in, so that a squash counts too.
func (s *Service) recordMerge(ctx context.Context, c clone, r record, commit string) error {
	if known, _ := c.Resolve(ctx, r.Head); known == "" || commit == "" {
		return nil
	}
	return s.Store.Write(ctx, func(tx *store.Tx) error { return tx.AddMerge(r.ProjectID, r.Branch, r.Head, commit) })
}

// markArrived marks the tasks of a merged pull request, unless its work is still in the branch of another.
func (s *Service) markArrived(ctx context.Context, c clone, r record, tasks []wire.Task) error {
	carriers, err := s.carriers(ctx, r)
	if err != nil {
		return err
	}
	last := r
	for _, next := range carriers[1:] {
		if next.State != wire.PullMerged {
			return nil
		}
		if taken, _ := merging.Merged(ctx, c.Repo, last.Commit, next.Head); !taken { // it came too late, or that head is yet to be fetched
			return nil
		}
		last = next
	}
	if last.ID != r.ID {
		err = s.recordMerge(ctx, c, r, last.Commit)
	}
	landed := slices.DeleteFunc(tasksOn(tasks, r.Branch), func(t wire.Task) bool {
		return t.StartedAt.After(r.HeadAt) || t.Status == wire.TaskInProgress && c.outgrew(ctx, r)
	})
	for _, t := range wire.Dependencies(tasks, r.Branch) { // their work came along, unless it was the base
		if t.Status != wire.TaskDone || t.Landed != nil || r.StackedOn != "" || r.Base != r.Route.Into {
			continue
		}
		if inside, _ := c.Contains(ctx, r.Head, git.Heads+t.Branch); inside { // it fails for one that is not here
			landed = append(landed, t)
		}
	}
	for _, t := range landed {
		err = errors.Join(err, s.Board.MarkMerged(ctx, t, wire.TaskLanding{Into: last.Base, Commit: last.Commit, At: store.Now()}))
	}
	return err
}

// outgrew reports whether a pull request's branch is known to have commits here that its head lacks.
func (c clone) outgrew(ctx context.Context, r record) bool {
	whole, err := c.Contains(ctx, r.Head, git.Heads+r.Branch)
	return err == nil && !whole
}
