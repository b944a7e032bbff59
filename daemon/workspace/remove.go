package workspace

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"agentd/daemon/system/git"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/store"
)

// keptRefs is where the work of a worktree that was removed by force stays.
const keptRefs = "refs/agentd/removed/"

// RemoveOptions says how to remove a worktree.
type RemoveOptions struct {
	Force  bool                        // keep unmerged and uncommitted work instead of refusing, and outlast a failed teardown
	Vacate func(context.Context) error // if set, called once the removal is going ahead
}

// RemoveWorktree removes a worktree that agentd made, after its teardown command.
func (s *Service) RemoveWorktree(ctx context.Context, projectID, path string, opts RemoveOptions) (wire.WorktreeRemoval, error) {
	removal, err := s.removeWorktree(ctx, projectID, path, opts)
	return removal, Explain(err)
}

// WorktreePath returns the project and the path of a worktree, even one whose folder is gone.
func (s *Service) WorktreePath(ctx context.Context, id string) (projectID, path string, err error) {
	row, err := s.worktreeRow(ctx, id)
	return row.ProjectID, row.Path, err
}

func (s *Service) removeWorktree(ctx context.Context, projectID, path string, opts RemoveOptions) (wire.WorktreeRemoval, error) {
	done := wire.WorktreeRemoval{ID: WorktreeID(path), Path: path}
	if !s.manages(path) {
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

	if !tree.Missing {
		err = s.windUp(ctx, projectID, opts, &done)
	} else if tree.Branch == "" {
		err = keepCommit(&done, ctx, repo, tree.Head) // no branch holds its commits
	}
	if err != nil {
		return done, err
	}
	return done, s.erase(context.WithoutCancel(ctx), repo, projectID, path)
}

// erase deletes a worktree and all that agentd keeps for it.
func (s *Service) erase(ctx context.Context, repo *git.Repo, projectID, path string) error {
	id := WorktreeID(path)
	s.forgetRuns(id, wire.CommandDev, wire.CommandCheck, wire.CommandSetup, wire.CommandTeardown)
	unlock, err := s.making.Lock(ctx, projectID)
	if err != nil {
		return err
	}
	defer unlock()
	if err := repo.RemoveWorktree(ctx, path); err != nil {
		return err
	}
	if err := os.RemoveAll(s.cacheDir(id)); err != nil {
		return err
	}
	return s.db.WriteSync(ctx, func(tx *store.Tx) error { return tx.DeleteWorktree(id) })
}

// windUp refuses, or else ends what runs in the worktree and keeps its work.
func (s *Service) windUp(ctx context.Context, projectID string, opts RemoveOptions, done *wire.WorktreeRemoval) error {
	c, err := s.CheckoutAt(ctx, projectID, done.Path)
	if err != nil {
		return err
	}
	before, err := c.atRisk(ctx)
	if err != nil {
		return err
	} else if len(before.reasons) > 0 && !opts.Force {
		return problem.UnsavedWork.New("%s has %s; merge it first, or use --force, which keeps the work under a ref", c.Name(), strings.Join(before.reasons, " and "))
	}
	if opts.Vacate != nil {
		if err := opts.Vacate(ctx); err != nil {
			return err
		}
	}
	s.forgetRuns(c.ID, wire.CommandDev, wire.CommandCheck)
	if err := s.tearDown(ctx, c); err != nil && !opts.Force {
		return err
	}

	// Something may have been written meanwhile.
	risk, err := c.atRisk(ctx)
	if err != nil || len(risk.reasons) == 0 {
		return err
	}
	commit := risk.work.Head
	if risk.work.Commit != commit {
		if commit, err = c.repo.SaveTree(ctx, risk.work.Tree, "Uncommitted work on "+c.Name(), commit); err != nil {
			return err
		}
	}
	if err := keepCommit(done, ctx, c.repo, commit); err != nil || !risk.beyondRefs {
		return err
	}
	done.KeptFolder = filepath.Join(s.opts.Dir, ".removed", filepath.Base(done.KeptRef))
	return moveAside(c, done.KeptFolder)
}

type risk struct {
	reasons    []string
	work       git.Snapshot
	beyondRefs bool // some of the work cannot be held by a commit
}

func (c Checkout) atRisk(ctx context.Context) (r risk, err error) {
	w, work, err := c.describe(ctx)
	if err != nil {
		return r, err
	}
	r.work, r.beyondRefs = work, len(work.Omitted) > 0
	if !w.Merged {
		r.reasons = append(r.reasons, "commits that "+w.Base+" lacks")
	}
	if w.Dirty {
		r.reasons = append(r.reasons, "uncommitted changes")
	}
	if c.repo.SubmodulesHoldWork(ctx) {
		r.reasons, r.beyondRefs = append(r.reasons, "work in a submodule"), true
	}
	return r, nil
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

func keepCommit(r *wire.WorktreeRemoval, ctx context.Context, repo *git.Repo, commit string) error {
	name := fmt.Sprintf("%s-%s-%.7s", filepath.Base(r.Path), time.Now().Format("20060102-150405"), commit)
	r.KeptRef = keptRefs + name
	r.Restore = fmt.Sprintf("git branch restored/%s %s", name, r.KeptRef)
	return repo.SetRefs(ctx, map[string]string{r.KeptRef: commit})
}

// moveAside keeps a worktree's files, and the repositories of its submodules, which lie in its git folder.
func moveAside(c Checkout, to string) error {
	if err := os.MkdirAll(filepath.Dir(to), 0o700); err != nil {
		return err
	}
	modules := filepath.Join(c.GitDir, "modules")
	if _, err := os.Stat(modules); err == nil {
		if err := os.CopyFS(to+".modules", os.DirFS(modules)); err != nil {
			return err
		}
	}
	return os.Rename(c.Path, to)
}
