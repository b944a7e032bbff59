package workspace

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"agentd/daemon/place"
	"agentd/daemon/system/fspath"
	"agentd/daemon/system/git"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/daemon/workspace/lineage"
	"agentd/store"
)

// Checkout is a folder to work in: a project's main checkout or one of its worktrees.
type Checkout struct {
	lineage.Tracker

	ID        string
	Project   Project
	Branch    string // what HEAD says now; "" if it is detached
	Path      string
	GitDir    string
	CommonDir string
	Place     string // where its processes run
	Main      bool
	Managed   bool // agentd made it, and may remove it
	Created   bool // by the call that returned it

	newBranch bool
	leased    bool // its holder has it alone
	service   *Service
	row       store.Worktree
	repo      *git.Repo
}

// Git returns the means to run git in the checkout, for as long as one operation lasts.
func (c Checkout) Git() *git.Repo { return c.repo }

// Name is the branch, or for lack of one the folder.
func (c Checkout) Name() string { return cmp.Or(c.Branch, filepath.Base(c.Path)) }

func digest(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }

// Checkout returns the checkout of a branch. If there is none, it makes a worktree from the local
// branch, the remote one, or base, which defaults to the default branch. No branch means the main checkout.
func (s *Service) Checkout(ctx context.Context, projectID, branch, base string) (Checkout, error) {
	return s.checkout(ctx, projectID, Branching{Branch: branch, Base: base})
}

func (s *Service) checkout(ctx context.Context, projectID string, want Branching) (_ Checkout, err error) {
	defer func() { err = git.Explain(err) }()
	p, err := s.Project(ctx, projectID)
	if err != nil {
		return Checkout{}, err
	}
	if want.Branch == "" && !p.bare() {
		return s.CheckoutAt(ctx, projectID, p.Path)
	}
	repo, err := p.open(ctx)
	if err != nil {
		return Checkout{}, err
	}
	if err := requireCommit(ctx, repo, want.Branch); err != nil {
		return Checkout{}, err
	}
	if want.Branch == "" {
		if want.Branch, err = lineage.DefaultBranch(ctx, repo); err != nil {
			return Checkout{}, err
		}
	}
	if !git.ValidBranch(ctx, want.Branch) {
		return Checkout{}, invalidBranch(want.Branch)
	}

	unlock, err := s.making.Lock(ctx, p.ID)
	if err != nil {
		return Checkout{}, err
	}
	defer unlock()
	if err := s.settleMaking(ctx, repo, p.ID); err != nil {
		return Checkout{}, err
	}
	trees, err := repo.Checkouts(ctx)
	if err != nil {
		return Checkout{}, err
	}
	if i := slices.IndexFunc(trees, func(t git.Worktree) bool { return t.Branch == want.Branch }); i >= 0 {
		switch found := trees[i]; {
		case want.Start != "":
			return Checkout{}, branchExists(want.Branch)
		case !s.Manages(found.WorkTree) || found.Locked || !found.Missing && !neverFilled(found.Folders):
			c, err := s.CheckoutAt(ctx, p.ID, found.WorkTree)
			if err == nil {
				err = c.NoteStart(ctx)
			}
			return c, err
		default:
			if err := s.deleteWorktree(ctx, repo, found.WorkTree, found.WorkTree); err != nil {
				return Checkout{}, err
			}
		}
	}
	// A client that hangs up must not leave half a worktree.
	return s.create(context.WithoutCancel(ctx), p, repo, want)
}

// requireCommit allows a repository without commits only the branch that it is on, since a worktree has to start from one.
func requireCommit(ctx context.Context, repo *git.Repo, branch string) error {
	if head, err := repo.Resolve(ctx, "HEAD"); err != nil || head != "" {
		return err
	}
	if branches, err := repo.Refs(ctx, git.Heads, git.Remotes); err != nil || len(branches) > 0 {
		return err
	}
	if unborn, err := repo.Branch(ctx); err != nil || unborn == branch && repo.WorkTree != "" {
		return err
	}
	return git.ErrNoCommits
}

func invalidBranch(name string) error {
	return problem.InvalidBranch.New(`git does not take %.200q as a branch name; use one like fix/login, with no spaces, "..", leading "-" or any of ~^:?*[\`, name)
}

func branchExists(name string) error {
	return problem.BranchExists.New("the branch %s exists already; choose another name", name)
}

// CheckoutOf returns the checkout that a branch has, and false if it has none. It makes nothing.
func (s *Service) CheckoutOf(ctx context.Context, projectID, branch string) (Checkout, bool, error) {
	repo, err := s.Repo(ctx, projectID)
	if err != nil {
		return Checkout{}, false, err
	}
	path, err := repo.WorkTreeOf(ctx, branch)
	if err != nil || path == "" {
		return Checkout{}, false, git.Explain(err)
	}
	c, err := s.CheckoutAt(ctx, projectID, path)
	return c, err == nil, err
}

// CheckoutAt returns the checkout whose top is path, or the problem folder_missing.
func (s *Service) CheckoutAt(ctx context.Context, projectID, path string) (Checkout, error) {
	p, err := s.Project(ctx, projectID)
	if err != nil {
		return Checkout{}, err
	}
	if !fspath.Exists(p.commonDir) {
		return Checkout{}, p.gone()
	}
	if !fspath.Exists(path) {
		return Checkout{}, s.missing(path)
	}
	row, err := s.remember(ctx, p, fspath.Real(path))
	if err != nil {
		return Checkout{}, git.Explain(err)
	}
	return s.open(ctx, p, row)
}

func (s *Service) open(ctx context.Context, p Project, row store.Worktree) (c Checkout, err error) {
	c = Checkout{
		ID: row.ID, Project: p, Path: row.Path, GitDir: row.GitDir, CommonDir: p.commonDir,
		Main: row.Path == p.Path, Managed: s.Manages(row.Path), Place: cmp.Or(row.Place, wire.Host), row: row, service: s,
	}
	folders := git.Folders{WorkTree: c.Path, GitDir: c.GitDir, CommonDir: c.CommonDir}
	if err := folders.MarkPlaced(s.exposureOf(c.Place)); err != nil {
		return c, err
	}
	if c.repo, err = git.Open(ctx, folders, p.Trusted, p.homeEnv); err == nil {
		c.repo = c.gitFor(place.ForHook)
		c.Branch, err = c.repo.Branch(ctx)
	}
	c.Tracker = lineage.Track(s.db, c.repo, p.ID, c.Branch, row.Base)
	if err == nil && c.Managed {
		err = c.repo.ShareKeys() // it may be older than the trust, or than the keys
	}
	return c, git.Explain(err)
}

// Remake gives a branch whose checkout is gone a worktree of agentd's, in the place that it was in. It never hands over a checkout of the user's instead.
func (s *Service) Remake(ctx context.Context, projectID, branch, gone, place string) (Checkout, error) {
	repo, err := s.Repo(ctx, projectID)
	if err != nil {
		return Checkout{}, err
	}
	trees, err := repo.Checkouts(ctx)
	if err != nil {
		return Checkout{}, git.Explain(err)
	}
	// Git may still list the user's own, which may only be on a disk that is not mounted.
	if branch == "" || slices.ContainsFunc(trees, func(t git.Worktree) bool { return t.Branch == branch && !s.Manages(t.WorkTree) }) {
		return Checkout{}, problem.FolderMissing.New("the folder %s is gone, and its branch cannot get a new worktree; put it back", gone)
	}
	if place == wire.Host { // the branch may have been given a place since
		place = ""
	}
	return s.checkout(ctx, projectID, Branching{Branch: branch, Place: place})
}

// CheckoutByID is CheckoutAt by a worktree's id.
func (s *Service) CheckoutByID(ctx context.Context, id string) (Checkout, error) {
	row, err := s.worktreeRow(ctx, id)
	if err != nil {
		return Checkout{}, err
	}
	return s.CheckoutAt(ctx, row.ProjectID, row.Path)
}

func (s *Service) worktreeRow(ctx context.Context, id string) (store.Worktree, error) {
	row, err := store.Get(ctx, s.db, func(tx *store.Tx) (store.Worktree, error) { return tx.Worktree(id) })
	if errors.Is(err, store.ErrNotFound) {
		err = problem.UnknownWorktree.New("no worktree has the id %q; `agentd worktree ls` lists them", id)
	}
	return row, err
}

func (s *Service) missing(path string) error {
	if s.Manages(path) {
		return problem.FolderMissing.New("the worktree %s is gone; the next message to its session makes it again from its branch", path)
	}
	return problem.FolderMissing.New("the folder %s is gone; put it back", path)
}

// Manages reports whether a path lies among the worktrees that agentd makes.
func (s *Service) Manages(path string) bool { return strings.HasPrefix(path, s.opts.Dir+"/") }

// remember returns a checkout's row, and adds one the first time that it sees the checkout.
func (s *Service) remember(ctx context.Context, p Project, path string) (store.Worktree, error) {
	row, err := store.Get(ctx, s.db, func(tx *store.Tx) (store.Worktree, error) { return tx.Worktree(wire.WorktreeID(path)) })
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return row, err
	}
	if fspath.Exists(row.GitDir) && row.ProjectID == p.ID && s.Manages(path) {
		return row, nil
	}
	if intents, err := s.intents(ctx, path); err != nil || len(intents) > 0 && intents[0].Making != nil {
		return row, cmp.Or(err, s.missing(path)) // it is not whole yet
	}
	// The user's own worktrees may have been moved or made again, so the repository is asked each time.
	gitDir, err := gitDirOf(p, path)
	if err != nil || row.ProjectID == p.ID && row.GitDir == gitDir {
		return row, err
	}
	known := row.Place
	row = store.Worktree{ID: wire.WorktreeID(path), ProjectID: p.ID, Path: path, GitDir: gitDir, Port: row.Port, Setup: wire.SetupDone}
	if s.Manages(path) {
		row.Setup, row.Place = wire.SetupPending, cmp.Or(known, s.Places.Of(row.ID))
	}
	return row, s.db.Write(ctx, func(tx *store.Tx) error { return tx.PutWorktree(row) })
}

func gitDirOf(p Project, path string) (string, error) {
	gitDir := p.commonDir
	if path != p.Path || p.bare() {
		gitDir = git.LinkedGitDirs(p.commonDir)[path]
	}
	if !fspath.Exists(gitDir) {
		return "", problem.FolderMissing.New("%s is not a checkout of the repository at %s; if either was moved, run `git worktree repair` there", path, p.Path)
	}
	return gitDir, nil
}

// Checkpoint records a checkout's exact files; see [git.Repo.Checkpoint].
func (s *Service) Checkpoint(ctx context.Context, c Checkout, also ...string) (wire.Checkpoint, error) {
	unlock, err := s.recording.Lock(ctx, c.ID)
	if err != nil {
		return wire.Checkpoint{}, err
	}
	defer unlock()
	return c.repo.Checkpoint(ctx, s.cacheDir(c.ID), also...)
}

func (s *Service) cacheDir(worktreeID string) string {
	return filepath.Join(s.opts.Dir, ".cache", worktreeID)
}
