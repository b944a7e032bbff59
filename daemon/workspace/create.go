package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"agentd/daemon/system/fspath"
	"agentd/daemon/system/git"
	"agentd/daemon/system/git/remote"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/daemon/workspace/lineage"
	"agentd/lazy"
	"agentd/store"
)

// Branching says which branch is wanted.
type Branching struct {
	Branch string
	Base   string // what it is compared with and merged into; "" is the default branch
	Start  string // if set, the branch must be new, and starts at this commit
	Place  string // for a worktree that is made; "" is the one that the branch had, or else the default

	// With Start: the branch whose starting points it shares, and what to do in the worktree before it counts as whole.
	From string
	Fill func(context.Context, Checkout) error
}

// making is the intent to add a worktree. Recovery takes it back.
type making struct {
	Branch string `json:"branch"`
	Start  string `json:"start,omitempty"` // if the branch is made too
	Place  string `json:"place,omitempty"`
}

// NewBranch makes a branch at want.Start, and its worktree.
func (s *Service) NewBranch(ctx context.Context, projectID string, want Branching) (Checkout, error) {
	if want.Branch == "" {
		return Checkout{}, invalidBranch("")
	}
	return s.checkout(ctx, projectID, want)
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
	base, err := lineage.Choose(ctx, repo, want.Base)
	if err != nil {
		return c, err
	}
	in := intent{ProjectID: p.ID, Path: s.freePath(p, want.Branch), Making: &making{Branch: want.Branch}}
	if in.Making.Place, err = s.placeFor(ctx, p, want, existing != ""); err != nil {
		return c, err
	}
	var start string
	if existing == "" {
		if start, err = startOf(ctx, repo, want, base); err == nil {
			in.Making.Start, err = repo.Resolve(ctx, start)
		}
		if err != nil {
			return c, err
		}
	}
	branch, err := s.describeBranch(ctx, repo, in, want, base)
	if err != nil {
		return c, err
	}
	if err := s.begin(ctx, repo, in); err != nil {
		return c, err
	}
	row, err := s.make(ctx, p, repo, in, start, want.Fill)
	if err != nil {
		return c, errors.Join(err, s.unmake(ctx, repo, in))
	}
	row.Base = branch.Base
	err = s.dropIntent(ctx, repo, in, func(tx *store.Tx) error {
		if existing == "" {
			if err := tx.DisownMerges(p.ID, want.Branch); err != nil {
				return err
			}
		}
		return errors.Join(tx.PutWorktree(row), tx.PutBranch(branch), tx.SetBranchPlace(p.ID, want.Branch, row.Place))
	})
	if err != nil {
		return c, err
	}
	c, err = s.CheckoutAt(ctx, p.ID, in.Path)
	c.Created, c.newBranch = true, existing == ""
	return c, err
}

// begin stores the intent to make a worktree, in place of the row of any that was there.
func (s *Service) begin(ctx context.Context, repo *git.Repo, in intent) error {
	if err := s.db.Write(ctx, func(tx *store.Tx) error { return tx.DeleteWorktree(wire.WorktreeID(in.Path)) }); err != nil {
		return err
	}
	return s.storeIntent(ctx, repo, in)
}

// describeBranch says what is to be remembered of a branch that gets a worktree: its base, and where it left that.
func (s *Service) describeBranch(ctx context.Context, repo *git.Repo, in intent, want Branching, base lineage.Choice) (store.Branch, error) {
	known, err := store.Get(ctx, s.db, func(tx *store.Tx) (store.Branch, error) {
		return tx.Branch(in.ProjectID, cmp.Or(want.From, want.Branch))
	})
	if err != nil {
		return known, err
	}
	branch := store.Branch{ProjectID: in.ProjectID, Name: want.Branch, Base: base.Stored}
	switch exists := in.Making.Start == ""; {
	case exists && (want.Base == "" || base.Stored == known.Base):
		branch = known
	case want.From != "":
		branch.Starts = known.Starts
	}
	if len(branch.Starts) > 0 {
		return branch, nil
	}
	target, err := lineage.Named(ctx, repo, branch.Base)
	start := in.Making.Start
	if err == nil && start != target.Commit {
		start, err = repo.MergeBase(ctx, target.Commit, cmp.Or(start, git.Heads+want.Branch))
	}
	branch.Starts = strings.Fields(start)
	return branch, err
}

// make does what the intent says, and returns the row that marks the worktree as whole. Without a start, the branch exists.
func (s *Service) make(ctx context.Context, p Project, repo *git.Repo, in intent, start string, fill func(context.Context, Checkout) error) (row store.Worktree, err error) {
	if start != "" {
		if strings.HasPrefix(start, git.Remotes) {
			err = remote.Track(ctx, repo, in.Making.Branch, start)
		} else {
			err = repo.CreateBranch(ctx, in.Making.Branch, start)
		}
		if refusal, ok := errors.AsType[*git.Error](err); ok {
			return row, problem.InvalidBranch.New("git cannot make the branch %.200q: %s; choose another name", in.Making.Branch, refusal.Output)
		} else if err != nil {
			return row, err
		}
	}
	err = repo.WithHooks().AddWorktree(ctx, in.Path, in.Making.Branch, s.exposureOf(in.Making.Place))
	folders := git.Folders{WorkTree: in.Path, GitDir: git.LinkedGitDirs(p.commonDir)[in.Path], CommonDir: p.commonDir}
	if !folders.CheckedOut() {
		return row, cmp.Or(err, fmt.Errorf("git made no worktree at %s", in.Path))
	} else if err != nil {
		s.opts.Log.WarnContext(ctx, "the post-checkout hook failed", "worktree", in.Path, "error", err)
	}
	row = store.Worktree{ID: wire.WorktreeID(in.Path), ProjectID: p.ID, Path: in.Path, GitDir: folders.GitDir, Setup: wire.SetupPending, Place: cmp.Or(in.Making.Place, wire.Host)}
	if fill == nil {
		return row, nil
	}
	c, err := s.open(ctx, p, row)
	if err == nil {
		err = fill(ctx, c)
	}
	return row, err
}

// unmake takes back a worktree that is not whole, with its branch if that was made for it and has not moved.
func (s *Service) unmake(ctx context.Context, repo *git.Repo, in intent) error {
	if err := s.keepStrayWork(ctx, in); err != nil {
		return err
	}
	if err := s.deleteWorktree(ctx, repo, in.Path, in.Path); err != nil {
		return err
	}
	if at, err := repo.Resolve(ctx, git.Heads+in.Making.Branch); err != nil {
		return err
	} else if at != "" && at == in.Making.Start {
		_ = repo.DeleteBranch(ctx, in.Making.Branch) // git refuses if someone has checked it out meanwhile
	}
	_ = os.Remove(filepath.Dir(in.Path)) // only if it is empty
	return s.dropIntent(ctx, repo, in, nil)
}

// keepStrayWork saves what someone has written into a worktree that was checked out, but never handed to anyone.
func (s *Service) keepStrayWork(ctx context.Context, in intent) error {
	p, err := s.Project(ctx, in.ProjectID)
	if err != nil {
		return err
	}
	folders := git.Folders{WorkTree: in.Path, GitDir: git.LinkedGitDirs(p.commonDir)[in.Path], CommonDir: p.commonDir}
	if !fspath.Exists(in.Path) || !folders.CheckedOut() {
		return nil
	}
	c, err := s.open(ctx, p, store.Worktree{Path: in.Path, GitDir: folders.GitDir})
	if err != nil {
		return err
	}
	work, err := c.repo.Snapshot(ctx)
	if err != nil || work.Commit == work.Head {
		return err
	}
	return keepCommit(ctx, &wire.WorktreeRemoval{Path: in.Path}, c.repo, work.Commit)
}

// settleMaking takes back the worktrees that are half made. The caller holds the project's lock, so none is under way.
func (s *Service) settleMaking(ctx context.Context, repo *git.Repo, projectID string) error {
	intents, err := s.intents(ctx, "")
	for _, in := range intents {
		if err == nil && in.Making != nil && in.ProjectID == projectID {
			err = s.unmake(context.WithoutCancel(ctx), repo, in)
		}
	}
	return err
}

// neverFilled reports whether a worktree has neither files nor an index. Taken for whole, its first commit would delete everything.
func neverFilled(folders git.Folders) bool {
	if folders.CheckedOut() {
		return false
	}
	entries, err := os.ReadDir(folders.WorkTree)
	return err == nil && len(entries) <= 1
}

// Discard takes back a checkout that was just made and that nobody has worked in, with its branch if that was made too.
func (s *Service) Discard(ctx context.Context, c Checkout) error {
	if !c.Created {
		return nil
	}
	repo, err := c.Project.open(ctx)
	if err == nil {
		err = s.erase(ctx, repo, intent{ProjectID: c.Project.ID, Path: c.Path, Removing: &removing{}})
	}
	if err == nil && c.newBranch {
		err = repo.DeleteBranch(ctx, c.Branch)
	}
	return err
}

// startOf names where a new branch starts. If that is a remote's branch, the new one follows it.
func startOf(ctx context.Context, repo *git.Repo, want Branching, base lineage.Choice) (string, error) {
	if want.Start != "" {
		return want.Start, nil
	}
	theirs, err := lineage.RemoteRef(ctx, repo, want.Branch)
	return cmp.Or(theirs, base.Commit), err
}

func (s *Service) folderOf(p Project) string {
	return filepath.Join(s.opts.Dir, folderName(p.Name)+"-"+p.ID[:6])
}

// freePath gives a branch the same folder each time, so that its sessions can go on after it was removed.
func (s *Service) freePath(p Project, branch string) string {
	first := filepath.Join(s.folderOf(p), folderName(branch))
	registered := git.LinkedGitDirs(p.commonDir)
	for n, path := 2, first; ; n++ {
		if _, err := os.Lstat(path); err != nil && registered[path] == "" {
			return path
		}
		path = fmt.Sprintf("%s_%d", first, n)
	}
}

var awkward = lazy.Regexp(`[^A-Za-z0-9._-]+`)

// folderName is safe in any shell and file system. A name that had to be
// changed ends in a hash, which keeps a/b apart from a-b.
func folderName(name string) string {
	const maxLength = 48
	plain := strings.Trim(awkward().ReplaceAllString(name, "-"), "-.")
	if plain == name && len(name) <= maxLength {
		return name
	}
	return strings.TrimPrefix(plain[:min(len(plain), maxLength)]+"-"+digest(name)[:6], "-")
}

// quickFetch is how long a new branch waits for the remotes before it starts from what is here.
const quickFetch = 3 * time.Second

func (s *Service) fetchQuickly(ctx context.Context, repo *git.Repo, want Branching) {
	ctx, cancel := context.WithTimeout(ctx, quickFetch)
	defer cancel()
	if err := lineage.FetchFor(ctx, repo, want.Branch, want.Base); err != nil {
		s.opts.Log.InfoContext(ctx, "going on without fetching", "repository", repo.CommonDir, "error", err)
	}
}
