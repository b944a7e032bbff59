package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"agentd/daemon/system/git"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/store"
)

// Branching says which branch is wanted.
type Branching struct {
	Branch string
	Base   string // what it is compared with and merged into; "" is the default branch
	Start  string // if set, the branch must be new, and starts at this commit
}

// NewBranch makes a branch at want.Start, and its worktree.
func (s *Service) NewBranch(ctx context.Context, projectID string, want Branching) (Checkout, error) {
	if want.Branch == "" {
		return Checkout{}, invalidBranch("")
	}
	c, err := s.checkout(ctx, projectID, want)
	return c, Explain(err)
}

// create makes a worktree, and its branch if need be. If it fails, neither is left.
func (s *Service) create(ctx context.Context, p Project, repo *git.Repo, want Branching) (c Checkout, err error) {
	existing, err := repo.Resolve(ctx, git.Heads+want.Branch)
	if err != nil {
		return c, err
	} else if existing != "" && want.Start != "" {
		return c, branchExists(want.Branch)
	}
	if existing == "" && want.Start == "" {
		s.fetchQuickly(ctx, repo, want)
	}
	base, err := chooseBase(ctx, repo, want.Base)
	if err != nil {
		return c, err
	}
	if existing == "" {
		err = createBranch(ctx, repo, want, base)
	} else if want.Base == "" {
		base.stored, err = store.Get(ctx, s.db, func(tx *store.Tx) (string, error) { return tx.BranchBase(p.ID, want.Branch) })
	}
	if err != nil {
		return c, err
	}

	path := s.freePath(p, want.Branch)
	defer func() {
		if err == nil {
			return
		}
		err = errors.Join(err, repo.RemoveWorktree(ctx, path))
		if existing == "" {
			err = errors.Join(err, repo.DeleteBranch(ctx, want.Branch))
		}
		_ = os.Remove(filepath.Dir(path)) // only if it is empty
	}()
	err = repo.WithHooks().AddWorktree(ctx, path, want.Branch)
	gitDir := git.LinkedGitDirs(p.commonDir)[path]
	if gitDir == "" {
		return c, cmp.Or(err, fmt.Errorf("git made no worktree at %s", path))
	} else if err != nil {
		s.opts.Log.WarnContext(ctx, "the post-checkout hook failed", "worktree", path, "error", err)
	}
	row := store.Worktree{ID: WorktreeID(path), ProjectID: p.ID, Path: path, GitDir: gitDir, Base: base.stored, Setup: wire.SetupPending}
	err = s.db.WriteSync(ctx, func(tx *store.Tx) error {
		return errors.Join(tx.PutWorktree(row), tx.PutBranchBase(p.ID, want.Branch, row.Base))
	})
	if err != nil {
		return c, err
	}
	c, err = s.CheckoutAt(ctx, p.ID, path)
	c.Created, c.newBranch = true, existing == ""
	return c, err
}

// Discard takes back a checkout that was just made and that nobody has worked in, with its branch if that was made too.
func (s *Service) Discard(ctx context.Context, c Checkout) error {
	if !c.Created {
		return nil
	}
	repo, err := c.Project.open(ctx)
	if err == nil {
		err = s.erase(ctx, repo, c.Project.ID, c.Path)
	}
	if err == nil && c.newBranch {
		err = repo.DeleteBranch(ctx, c.Branch)
	}
	return err
}

func createBranch(ctx context.Context, repo *git.Repo, want Branching, base chosenBase) error {
	start, track := want.Start, false
	if start == "" {
		remote, err := remoteBranch(ctx, repo, want.Branch)
		if err != nil {
			return err
		}
		if start, track = remote, true; remote == "" {
			start, track = base.commit, false
		}
	}
	err := repo.CreateBranch(ctx, want.Branch, start, track)
	if refusal, ok := errors.AsType[*git.Error](err); ok {
		return problem.InvalidBranch.New("git cannot make the branch %.200q: %s; choose another name", want.Branch, refusal.Output)
	}
	return err
}

// freePath gives a branch the same folder each time, so that its sessions can go on after it was removed.
func (s *Service) freePath(p Project, branch string) string {
	first := filepath.Join(s.opts.Dir, folderName(p.Name)+"-"+p.ID[:6], folderName(branch))
	registered := git.LinkedGitDirs(p.commonDir)
	for n, path := 2, first; ; n++ {
		if _, err := os.Lstat(path); err != nil && registered[path] == "" {
			return path
		}
		path = fmt.Sprintf("%s_%d", first, n)
	}
}

var awkward = regexp.MustCompile(`[^A-Za-z0-9._-]+`)

// folderName is safe in any shell and file system. A name that had to be
// changed ends in a hash, which keeps a/b apart from a-b.
func folderName(name string) string {
	const maxLength = 48
	plain := strings.Trim(awkward.ReplaceAllString(name, "-"), "-.")
	if plain == name && len(name) <= maxLength {
		return name
	}
	return strings.TrimPrefix(plain[:min(len(plain), maxLength)]+"-"+digest(name)[:6], "-")
}
