package workspace

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agentd/daemon/place"
	"agentd/daemon/system/crash"
	"agentd/daemon/system/git"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/store"
)

// trashPrefix begins the name of a worktree that is being deleted.
const trashPrefix = ".trash-"

// removing is the intent to remove a worktree. It is gone once its folder is renamed; until then, recovery leaves it whole.
type removing struct {
	Keep string `json:"keep,omitempty"` // where the folder stays; if empty, it is deleted
}

// RemoveWorktree removes a worktree that agentd made, after its teardown command.
// With force, it keeps unmerged and uncommitted work instead of refusing, and outlasts a failed teardown.
func (s *Service) RemoveWorktree(ctx context.Context, projectID, path string, force bool) (wire.WorktreeRemoval, error) {
	release, err := s.own(ctx, projectID, path)
	if err != nil {
		return wire.WorktreeRemoval{}, err
	}
	defer release()
	return s.removeWorktree(ctx, projectID, path, "", force)
}

// Remove is RemoveWorktree, without force, for the holder of the lease, once its work has landed on a branch.
func (l Lease) Remove(ctx context.Context, landedOn string) (wire.WorktreeRemoval, error) {
	return l.service.removeWorktree(ctx, l.Project.ID, l.Path, landedOn, false)
}

// WorktreePath returns the project and the path of a worktree, even one whose folder is gone.
func (s *Service) WorktreePath(ctx context.Context, id string) (projectID, path string, err error) {
	row, err := s.worktreeRow(ctx, id)
	return row.ProjectID, row.Path, err
}

func (s *Service) removeWorktree(ctx context.Context, projectID, path, landedOn string, force bool) (_ wire.WorktreeRemoval, err error) {
	defer func() { err = git.Explain(err) }()
	done := wire.WorktreeRemoval{ID: wire.WorktreeID(path), Path: path}
	if !s.Manages(path) {
		return done, problem.NotManaged.New("agentd did not make %s, so it does not remove it; use `git worktree remove`", path)
	}
	repo, err := s.Repo(ctx, projectID)
	if err != nil {
		return done, err
	}
	trees, err := repo.Worktrees(ctx)
	if err != nil {
		return done, err
	}
	i := slices.IndexFunc(trees, func(t git.Worktree) bool { return t.WorkTree == path })
	if i < 0 {
		return done, problem.UnknownWorktree.New("git lists no worktree at %s; `agentd worktree ls` shows those that it has", path)
	}
	tree := trees[i]
	done.Branch = tree.Branch
	if tree.Locked {
		return done, problem.WorktreeLocked.New("%s is locked; run `git worktree unlock` on it first", path)
	}

	in := intent{ProjectID: projectID, Path: path, Removing: &removing{}}
	if !tree.Missing {
		in.Removing.Keep, err = s.vacate(ctx, projectID, landedOn, force, &done)
	} else if tree.Branch == "" {
		err = keepCommit(ctx, &done, repo, tree.Head) // no branch holds its commits
	}
	if err != nil {
		return done, err
	}
	return done, s.erase(context.WithoutCancel(ctx), repo, in)
}

func (s *Service) trashOf(path string) string {
	return filepath.Join(s.opts.Dir, trashPrefix+wire.WorktreeID(path))
}

// erase deletes a worktree and all that agentd keeps for it.
func (s *Service) erase(ctx context.Context, repo *git.Repo, in intent) error {
	s.Runs.Forget(wire.WorktreeID(in.Path), wire.CommandDev, wire.CommandCheck, wire.CommandSetup, wire.CommandTeardown)
	unlock, err := s.making.Lock(ctx, in.ProjectID)
	if err != nil {
		return err
	}
	defer unlock()
	to := cmp.Or(in.Removing.Keep, s.trashOf(in.Path))
	if err := errors.Join(place.RemoveAll(s.trashOf(in.Path)), os.MkdirAll(filepath.Dir(to), 0o700)); err != nil {
		return err
	}
	if err := s.storeIntent(ctx, repo, in); err != nil {
		return err
	}
	if err = os.Rename(in.Path, to); errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	crash.Point()
	return errors.Join(err, s.finishRemoval(ctx, repo, in))
}

func (s *Service) finishRemoval(ctx context.Context, repo *git.Repo, in intent) error {
	if _, err := os.Lstat(in.Path); err == nil {
		return s.dropIntent(ctx, repo, in, nil)
	}
	if err := s.deleteWorktree(ctx, repo, in.Path, s.trashOf(in.Path)); err != nil {
		return err
	}
	return s.dropIntent(ctx, repo, in, func(tx *store.Tx) error { return tx.DeleteWorktree(wire.WorktreeID(in.Path)) })
}

// deleteWorktree deletes the worktree that was at path, whose files are in folder, whatever they hold.
func (s *Service) deleteWorktree(ctx context.Context, repo *git.Repo, path, folder string) error {
	if s.Places.Remote(s.Places.Of(wire.WorktreeID(path))) {
		if err := repo.SetRefs(ctx, map[string]string{place.BaseRefs + wire.WorktreeID(path): ""}); err != nil {
			return err
		}
	}
	if err := s.Places.Remove(ctx, wire.WorktreeID(path)); err != nil {
		return err
	}
	trash := s.trashOf(path)
	if folder != trash {
		if err := place.RemoveAll(trash); err != nil {
			return err
		}
		if err := os.Rename(folder, trash); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	if err := repo.ForgetWorktree(ctx, path); err != nil {
		return err
	}
	return errors.Join(place.RemoveAll(trash), os.RemoveAll(s.cacheDir(wire.WorktreeID(path))))
}

// vacate refuses, or else ends what runs in the worktree and keeps its work. If the whole folder must be kept, it says where.
func (s *Service) vacate(ctx context.Context, projectID, landedOn string, force bool, done *wire.WorktreeRemoval) (keep string, err error) {
	c, err := s.CheckoutAt(ctx, projectID, done.Path)
	if err != nil {
		return "", err
	}
	c.leased, c.Tracker = true, c.Against(landedOn)
	if err := c.fetchToRemove(ctx, force); err != nil {
		return "", err
	}
	before, err := c.atRisk(ctx)
	if err != nil {
		return "", err
	} else if len(before.reasons) > 0 && !force {
		return "", problem.UnsavedWork.New("%s has %s; merge it first, or use --force, which keeps the work under a ref", c.Name(), strings.Join(before.reasons, " and "))
	}
	// The branch may have been renamed since the worktree was made.
	if err := s.db.Write(ctx, func(tx *store.Tx) error { return tx.SetBranchPlace(projectID, c.Branch, c.Place) }); err != nil {
		return "", err
	}
	if err := s.evict(ctx, projectID, c.Path); err != nil {
		return "", err
	}
	s.Runs.Forget(c.ID, wire.CommandDev, wire.CommandCheck)
	if run, err := s.Runs.Latest(c.ID, wire.CommandSetup); err == nil {
		run.Stop()
	}
	if err := s.tearDown(ctx, c); err != nil && !force {
		return "", err
	}

	risk, err := c.atRisk(ctx) // something may have been written meanwhile
	if err == nil && len(risk.reasons) > 0 {
		err = keepWork(ctx, done, c, risk)
	}
	if err != nil {
		return "", err
	} else if !risk.beyondRefs {
		return "", s.keepCopies(ctx, c, done)
	}
	done.KeptFolder = filepath.Join(s.opts.Dir, keptDir, filepath.Base(done.KeptRef))
	return done.KeptFolder, keepSubmodules(c, done.KeptFolder)
}

// fetchToRemove lets a forced removal go on without the commits that a place does not give up.
func (c Checkout) fetchToRemove(ctx context.Context, force bool) error {
	if !force {
		return c.Fetch(ctx)
	}
	brief, cancel := context.WithTimeout(ctx, briefFetch)
	defer cancel()
	_ = c.Fetch(brief)
	return ctx.Err()
}

func (s *Service) tearDown(ctx context.Context, c Checkout) error {
	run, err := s.StartCommand(ctx, c, wire.CommandTeardown)
	switch {
	case problem.Is(err, problem.NoCommand), problem.Is(err, problem.Untrusted) && c.row.Setup == wire.SetupPending:
		return nil
	case err != nil:
		return err
	}
	result, err := run.Wait(ctx)
	if err != nil || result.Status == wire.RunSucceeded {
		return err
	}
	return problem.TeardownFailed.New("the teardown command failed, so %s was not removed; fix it, or use --force:\n%s", c.Name(), result.Ending()).With(result)
}
