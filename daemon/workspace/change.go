package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"agentd/daemon/system/git"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/daemon/workspace/lineage"
	"agentd/store"
)

// Change moves branches and their checkouts. It is made once its first step is; the others follow from that. It is a stored format.
type Change struct {
	Steps    []Step       `json:"steps"`
	Branches []BranchNews `json:"branches,omitempty"`

	FromPlace bool `json:"-"` // it brings in what was written in a place
}

// BranchNews is what to remember of a branch once a Change is made.
type BranchNews struct {
	Branch string   `json:"branch"`
	Starts []string `json:"starts,omitempty"` // from then on
	Merged string   `json:"merged,omitempty"` // the tip of its work that Result took in
	Result string   `json:"result,omitempty"`
}

// Step is one move of a Change.
type Step struct {
	Path string   `json:"path,omitempty"` // the checkout; empty for a branch that has none
	Move git.Move `json:"move"`
}

// Outcome is what came of a draft or a change.
type Outcome struct {
	Made     bool
	Stays    string           // the draft's commit, if that could not be taken back
	Failed   map[string]error // by checkout: the later steps that could not be made
	Warnings []string         // of hooks that did not hear of it
}

// Transaction is the work of a lease's holder: perhaps a commit of uncommitted work, and then perhaps a Change.
// Whenever the daemon dies, the next one finishes the change if its first step was made, and otherwise takes all of it back.
type Transaction struct {
	s      *Service
	repo   *git.Repo
	in     intent
	begun  bool
	others map[string]func() // what releases the other leases that it holds, by path
	owned  Checkout          // the last that Own took
	made   bool              // the first step is
	moved  *git.Repo         // its checkout, from then on
}

// Begin returns a transaction that has done nothing yet. End it.
func (l Lease) Begin() *Transaction {
	return &Transaction{s: l.service, repo: l.repo, in: intent{ProjectID: l.Project.ID, Path: l.Path}, others: map[string]func(){}}
}

// Begin returns a transaction that belongs to no checkout. A project has one such at a time. End it.
func (s *Service) Begin(ctx context.Context, projectID string) (*Transaction, error) {
	repo, err := s.Repo(ctx, projectID)
	if err != nil {
		return nil, err
	}
	path := filepath.Join(repo.CommonDir, "refs")
	release, err := s.own(ctx, projectID, path)
	return &Transaction{s: s, repo: repo, in: intent{ProjectID: projectID, Path: path}, others: map[string]func(){path: release}}, err
}

// Commit commits the checkout's uncommitted work, with hooks. It returns "" if there was none.
func (t *Transaction) Commit(ctx context.Context, message string) (string, error) {
	ctx = context.WithoutCancel(ctx) // a hook that is ended half-way may leave the work in a stash
	draft, err := t.repo.NewDraft(ctx)
	if err != nil {
		return "", err
	}
	t.in.Draft = &draft
	if err := t.store(ctx); err != nil {
		return "", err
	}
	commit, err := t.repo.WithHooks().CommitDraft(ctx, draft, message)
	if refusal, ok := errors.AsType[*git.Error](err); ok {
		err = problem.CommitFailed.New("the uncommitted work could not be committed: %s", cmp.Or(refusal.Output, "a hook refused it"))
	}
	return commit, err
}

func (t *Transaction) store(ctx context.Context) error {
	t.begun = true
	return t.s.storeIntent(ctx, t.repo, t.in)
}

// secondLeaseWait bounds the wait of someone who holds one lease for another, since two such could wait for each other.
const secondLeaseWait = 2 * time.Minute

// Own takes the lease of a second checkout, until the transaction ends.
func (t *Transaction) Own(ctx context.Context, path string) (Checkout, error) {
	limited, cancel := context.WithTimeout(ctx, secondLeaseWait)
	defer cancel()
	lease, err := t.s.Own(limited, t.in.ProjectID, path)
	if err == nil {
		t.others[path], t.owned = lease.Release, lease.Checkout
	} else if limited.Err() != nil && ctx.Err() == nil {
		err = problem.WorktreeBusy.New("a check or a merge is still running in %s; try again once it has ended", path)
	}
	return lease.Checkout, err
}

// TryOwn is Own for a checkout that can be done without. It does not wait.
func (t *Transaction) TryOwn(ctx context.Context, path string) bool {
	release, _ := t.s.leases.TryLock(path)
	if release == nil {
		return false
	}
	t.others[path] = release
	run, err := t.s.Runs.Latest(wire.WorktreeID(path), wire.CommandCheck)
	checking := err == nil && run.Running()
	return !checking && t.s.RequireIdle(ctx, t.in.ProjectID, path) == nil && t.s.settle(ctx, path) == nil
}

// CheckStep refuses a step that could not be made now.
func (s *Service) CheckStep(ctx context.Context, projectID string, step Step) error {
	repo, err := s.repoFor(ctx, projectID, step)
	if err == nil {
		_, err = repo.CheckMove(ctx, step.Move)
	}
	return err
}

func (s *Service) repoFor(ctx context.Context, projectID string, step Step) (*git.Repo, error) {
	repo, err := s.repoAt(ctx, projectID, step.Path)
	if err != nil || repo == nil {
		return nil, cmp.Or(err, s.missing(step.Path))
	}
	return repo, nil
}

// Apply makes the change's first step, in a checkout that the transaction owns. That is the last moment at which ctx can call it off.
func (t *Transaction) Apply(ctx context.Context, change Change) (err error) {
	first, repo := change.Steps[0], t.owned.repo
	if repo == nil || first.Path != t.owned.Path {
		if repo, err = t.s.repoFor(ctx, t.in.ProjectID, first); err != nil {
			return err
		}
	}
	ready, err := repo.CheckMove(ctx, first.Move)
	if err != nil {
		return err
	}
	t.in.Change = &change
	if err := t.store(ctx); err != nil {
		return err
	}
	if err := ready.Make(context.WithoutCancel(ctx)); err != nil {
		return err
	}
	if t.made = true; first.Path != "" {
		t.moved = repo
	}
	return nil
}

// Retry takes back what there is of a change that failed, so that another can be applied. The commit stays.
func (t *Transaction) Retry(ctx context.Context) error {
	defer t.release()
	if t.in.Change == nil {
		return nil
	}
	ctx = context.WithoutCancel(ctx)
	if _, err := t.s.settleStep(ctx, t.repo, t.in.ProjectID, t.in.Change.Steps[0]); err != nil {
		return err
	}
	if t.in.Change = nil; t.in.Draft == nil {
		return errors.Join(t.repo.SetRefs(ctx, map[string]string{t.in.ref(): ""}), t.Keep(ctx))
	}
	return t.store(ctx)
}

func (t *Transaction) release() {
	for _, release := range t.others {
		release()
	}
	clear(t.others)
	t.owned = Checkout{}
}

// Keep ends a transaction that made no Change, and leaves its commit where it is.
func (t *Transaction) Keep(ctx context.Context) error {
	if !t.begun {
		return nil
	}
	t.begun = false
	return t.s.dropIntent(context.WithoutCancel(ctx), t.repo, t.in, nil)
}

// End finishes the change, or takes everything back, just as recovery would. An error means that it is still half done.
func (t *Transaction) End(ctx context.Context) (Outcome, error) {
	defer t.release()
	if !t.begun {
		return Outcome{}, nil
	}
	t.begun = false
	ctx = context.WithoutCancel(ctx)
	outcome, err := t.s.conclude(ctx, t.repo, t.in, t.made)
	switch {
	case t.moved == nil:
	case t.in.Change.FromPlace && !t.moved.Placed() && t.moved.HasHook(ctx, "post-merge"):
		outcome.Warnings = []string{"the post-merge hook was not run, since it could run on this machine what was written in a place; " +
			"once you have read that, `git hook run post-merge -- 0` in " + t.moved.WorkTree + " does"}
	default:
		outcome.Warnings = t.moved.SkippedHooks(ctx, "post-merge")
		if failure := t.moved.WithHooks().AfterMerge(ctx); failure != nil {
			outcome.Warnings = append(outcome.Warnings, fmt.Sprint("the post-merge hook failed: ", failure))
		}
	}
	return outcome, err
}

// Refuse ends a transaction that has failed, and adds to its problem what that has left behind.
func (t *Transaction) Refuse(ctx context.Context, cause error) error {
	left := "Nothing was changed."
	switch outcome, err := t.End(ctx); {
	case err != nil:
		left = fmt.Sprintf("What was begun could not be taken back: %v. agentd tries that again before it next uses this worktree.", err)
	case outcome.Made:
		left = "The change was made all the same."
	case outcome.Stays != "":
		left = fmt.Sprintf("The uncommitted work was committed as %.12s, which could not be taken back. Nothing else was changed.", outcome.Stays)
	}
	refusal, ok := errors.AsType[*problem.Error](git.Explain(cause))
	if !ok {
		return fmt.Errorf("%w\n%s", cause, left)
	}
	refusal.Message += "\n" + left
	return refusal
}

// conclude finishes an intent or takes it back. Unless its first step is known to be made, the repository says which.
func (s *Service) conclude(ctx context.Context, repo *git.Repo, in intent, made bool) (outcome Outcome, err error) {
	if outcome.Made = made; !made && in.Change != nil {
		if outcome.Made, err = s.settleStep(ctx, repo, in.ProjectID, in.Change.Steps[0]); err != nil {
			return outcome, err
		}
	}
	if !outcome.Made {
		if outcome.Stays, err = s.takeBack(ctx, in); err != nil {
			return outcome, err
		}
		return outcome, s.dropIntent(ctx, repo, in, nil)
	}
	outcome.Failed = map[string]error{}
	for _, step := range in.Change.Steps[1:] {
		failure, err := s.follow(ctx, repo, in.ProjectID, step)
		if err != nil {
			return outcome, err
		} else if failure != nil {
			outcome.Failed[step.Path] = failure
		}
	}
	return outcome, s.dropIntent(ctx, repo, in, func(tx *store.Tx) (err error) {
		for _, news := range in.Change.Branches {
			err = errors.Join(err, news.remember(tx, in.ProjectID))
		}
		return err
	})
}

// settleStep reports whether a step was made, and if not takes back what there is of it.
func (s *Service) settleStep(ctx context.Context, main *git.Repo, projectID string, step Step) (made bool, err error) {
	repo, err := s.repoAt(ctx, projectID, step.Path)
	if err != nil {
		return false, err
	}
	if made, err = cmp.Or(repo, main).MoveMade(ctx, step.Move); err != nil || made || repo == nil {
		return made, err
	}
	return false, repo.UndoMove(ctx, step.Move)
}

// follow makes a later step. One that fails is taken back, and undoes nothing else.
func (s *Service) follow(ctx context.Context, main *git.Repo, projectID string, step Step) (failure, err error) {
	repo, err := s.repoAt(ctx, projectID, step.Path)
	if err != nil || repo == nil {
		return nil, err
	}
	if made, err := s.settleStep(ctx, main, projectID, step); err != nil || made {
		return nil, err
	}
	ready, failure := repo.CheckMove(ctx, step.Move)
	if failure != nil {
		return failure, nil
	}
	if failure = ready.Make(ctx); failure != nil {
		err = repo.UndoMove(ctx, step.Move)
	}
	return failure, err
}

func (s *Service) takeBack(ctx context.Context, in intent) (stays string, err error) {
	if in.Draft == nil {
		return "", nil
	}
	repo, err := s.repoAt(ctx, in.ProjectID, in.Path)
	if err != nil || repo == nil {
		return "", err
	}
	return repo.TakeBack(ctx, *in.Draft)
}

func (c BranchNews) remember(tx *store.Tx, projectID string) error {
	if c.Merged != "" {
		if err := tx.AddMerge(projectID, c.Branch, c.Merged, c.Result); err != nil {
			return err
		}
	}
	return lineage.SetStarts(tx, projectID, c.Branch, c.Starts)
}
