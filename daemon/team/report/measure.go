package report

import (
	"context"

	"golang.org/x/sync/errgroup"

	"agentd/daemon/review"
	"agentd/daemon/system/git"
	"agentd/daemon/system/git/diff"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/daemon/workspace/excerpt"
)

// Measuring takes git, so only the first items of a very long report are measured, and a few at a time.
const (
	maxMeasured = 200
	atOnce      = 4
)

// measure adds each item's diff and check. What git cannot measure is left out, so that one broken worktree hides no other.
func (s *Service) measure(ctx context.Context, projectID string, items []*item) error {
	var group errgroup.Group
	group.SetLimit(atOnce)
	for _, i := range items[:min(len(items), maxMeasured)] {
		group.Go(func() error {
			var tree string
			if i.landing.State == wire.LandingLanded {
				s.measureLanded(ctx, projectID, i)
			} else if i.SessionID != "" && i.Commit == "" {
				tree = s.measureWork(ctx, projectID, i)
			}
			return s.addCheck(ctx, projectID, i, tree)
		})
	}
	return group.Wait()
}

func (s *Service) measureLanded(ctx context.Context, projectID string, i *item) {
	repo, err := s.Workspace.Repo(ctx, projectID)
	if err != nil {
		return
	}
	if files, err := diff.Files(ctx, repo, i.landing.Onto, i.landing.Commit, diff.Options{}); err == nil {
		i.Diff = sizeOf(files)
	}
}

// measureWork returns the tree that the item's worktree has now, or "" if it has no work.
func (s *Service) measureWork(ctx context.Context, projectID string, i *item) (tree string) {
	work, err := s.Review.Diff(ctx, i.SessionID, review.DiffRequest{Summary: true})
	if err != nil {
		i.nothingLeft = i.toLand && !s.branchHasWork(ctx, projectID, i.Branch)
		return ""
	}
	i.Diff, i.nothingLeft = sizeOf(work.Files), len(work.Files)+len(work.Omitted) == 0 || work.Base == i.Branch
	if len(work.Files) == 0 {
		return "" // a check of these files was the base's
	}
	return work.To
}

// branchHasWork is for a branch that has lost its worktree.
func (s *Service) branchHasWork(ctx context.Context, projectID, branch string) bool {
	repo, err := s.Workspace.Repo(ctx, projectID)
	if err != nil {
		return true
	}
	if tip, err := repo.Resolve(ctx, git.Heads+branch); err == nil && tip == "" {
		return false
	}
	target, err := s.Workspace.TargetOf(ctx, projectID, branch, "")
	return err != nil || !s.Workspace.IsMerged(ctx, projectID, branch, target.Branch)
}

func (s *Service) addCheck(ctx context.Context, projectID string, i *item, tree string) (err error) {
	var check *wire.Check
	if i.landing.CheckID != "" {
		check = new(wire.Check)
		*check, err = s.Workspace.StoredCheck(ctx, i.landing.CheckID)
	} else if tree != "" {
		check, err = s.Workspace.LastCheck(ctx, projectID, tree, "")
	}
	if err == nil && check != nil {
		i.Check = &wire.ReportCheck{ID: check.ID, Passed: check.Passed, Flaky: check.Flaky}
		if !check.Passed {
			i.Reason = excerpt.FailureFirst(i.Reason)
		}
	}
	return problem.Ignore(err) // it is too old to be kept, or the project's commands cannot be read
}

func sizeOf(files []wire.FileDiff) *wire.DiffSize {
	size := &wire.DiffSize{Files: len(files)}
	for _, f := range files {
		size.Additions += f.Additions
		size.Deletions += f.Deletions
	}
	return size
}
