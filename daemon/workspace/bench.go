package workspace

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"agentd/daemon/system/fspath"
	"agentd/daemon/system/git"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/daemon/workspace/copies"
	"agentd/store"
)

// benchName is the worktree in which a project's commits are checked before they land. It is on no branch, nobody
// works in it, and nothing in it is worth keeping but its ignored files, which make the next set-up and check faster.
const benchName = wire.LandingWorktree

func isBench(path string) bool { return strings.HasPrefix(filepath.Base(path), benchName) }

// benchPath gives each place a bench of its own, since what one check leaves there the next may run.
func (s *Service) benchPath(p Project, place string) string {
	if place == wire.Host {
		return filepath.Join(s.folderOf(p), benchName)
	}
	return filepath.Join(s.folderOf(p), benchName+"-"+folderName(place))
}

func (c Checkout) isBench() bool { return c.Managed && isBench(c.Path) }

// OnBench reports whether a check ran in the worktree that is kept for landings.
func OnBench(check wire.Check) bool { return isBench(check.Worktree) }

// CheckCommit runs the project's set-up and then its check on a commit, in a worktree kept for this in a place.
// It returns the set-up's run if that fails, and otherwise what [Service.Check] would.
func (s *Service) CheckCommit(ctx context.Context, projectID, commit, place string, limit time.Duration) (_ *wire.CommandRun, err error) {
	defer func() { err = git.Explain(err) }()
	p, err := s.Project(ctx, projectID)
	if err != nil {
		return nil, err
	}
	path := s.benchPath(p, place)
	release, err := s.own(ctx, projectID, path)
	if err != nil {
		return nil, err
	}
	defer release()
	c, err := s.benchAt(context.WithoutCancel(ctx), p, path, commit, place)
	if err != nil {
		return nil, err
	}
	c.leased = true

	commands, err := s.commandsOf(p)
	if err != nil {
		return nil, err
	}
	if err := copies.DropEdited(ctx, c.repo, p.Path, commands.Copy); err != nil {
		return nil, err
	}
	setup, err := s.StartCommand(ctx, c, wire.CommandSetup)
	if err != nil {
		return nil, err
	}
	if run, err := awaitRun(ctx, setup, limit); err != nil || run.Status != wire.RunSucceeded {
		return run, err
	}
	return s.Check(ctx, c, limit)
}

// benchAt returns the bench with exactly the files of a commit, and any ignored ones. One that is damaged is made anew.
func (s *Service) benchAt(ctx context.Context, p Project, path, commit, place string) (Checkout, error) {
	c, err := s.CheckoutAt(ctx, p.ID, path)
	if err == nil {
		err = s.requirePlace(c, place)
	}
	if err == nil {
		err = c.repo.Overwrite(ctx, commit)
	}
	if err == nil || problem.Is(err, problem.Untrusted, problem.WorktreeConfig) {
		return c, err
	}
	repo, err := p.open(ctx)
	if err != nil {
		return c, err
	}
	unlock, err := s.making.Lock(ctx, p.ID)
	if err != nil {
		return c, err
	}
	defer unlock()
	in := intent{ProjectID: p.ID, Path: path, Making: &making{Branch: commit, Place: place}}
	if err := errors.Join(s.deleteWorktree(ctx, repo, path, path), s.begin(ctx, repo, in)); err != nil {
		return c, err
	}
	row, err := s.make(ctx, p, repo, in, "", nil)
	if err != nil {
		return c, errors.Join(err, s.unmake(ctx, repo, in))
	}
	if err := s.dropIntent(ctx, repo, in, func(tx *store.Tx) error { return tx.PutWorktree(row) }); err != nil {
		return c, err
	}
	return s.open(ctx, p, row)
}

// LacksSetup lists the ignored files and folders that the main checkout has and the bench has not, if nothing is set to put them there.
func (s *Service) LacksSetup(ctx context.Context, projectID, place string) ([]string, error) {
	p, err := s.Project(ctx, projectID)
	if err != nil || p.bare() {
		return nil, err
	}
	if commands, err := s.commandsOf(p); err != nil || commands.Setup != "" {
		return nil, err
	}
	repo, err := p.open(ctx)
	if err != nil {
		return nil, err
	}
	ignored, err := repo.IgnoredTops(ctx)
	return slices.DeleteFunc(ignored, func(name string) bool { return fspath.Exists(filepath.Join(s.benchPath(p, place), name)) }), err
}
