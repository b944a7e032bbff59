package land

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"golang.org/x/sync/errgroup"

	"agentd/daemon/review/branch"
	"agentd/daemon/system/git"
	"agentd/daemon/system/git/merging"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/daemon/workspace"
	"agentd/daemon/workspace/lineage"
	"agentd/store"
	"agentd/xslices"
)

// member is a landing within a round.
type member struct {
	*record
	session  wire.Session
	checkout workspace.Checkout
	message  string // what the user gave for its commits
	draft    string // the commit of its uncommitted work, if there was any
	newFiles []string

	standing
	contents
	tip string

	result  string // the commit that the target would have after it
	refusal error
}

// standing is how a branch's work stands to its base and to the target.
type standing struct {
	base   lineage.Baseline
	line   merging.Line // the target, with all that is not the branch's own
	merged bool         // the target has all its work
}

// contents is what a commit of a branch would bring to the target.
type contents struct {
	readAt  string   // that commit
	own     []string // the commits that it brings
	dropped []string // those of its history that its base no longer has
}

// commit makes a queued branch ready. The commit of its uncommitted work then stays, whatever comes of the round.
func (r *round) commit(ctx context.Context, m *member) (err error) {
	if m.session, err = r.Sessions.Get(ctx, m.SessionID); err != nil {
		return err
	}
	lease, err := r.own(ctx, m)
	if err != nil {
		return err
	}
	defer lease.Release()
	tx := lease.Begin()
	m.checkout = lease.Checkout
	err = r.prepare(ctx, m, tx, false)
	m.checkout = lease.Shared()
	if err != nil {
		_, undone := tx.End(ctx)
		return cmp.Or(undone, err)
	}
	return tx.Keep(ctx)
}

// own takes the lease of a member's checkout, which is not its session's if that was removed or is on another branch by now.
func (r *round) own(ctx context.Context, m *member) (workspace.Lease, error) {
	lease, err := r.Workspace.Own(ctx, m.ProjectID, m.session.Worktree)
	if err == nil && lease.Branch != m.Branch {
		lease.Release()
	} else if !problem.Is(err, problem.FolderMissing) {
		return lease, err
	}
	if at, err := r.repo.Resolve(ctx, git.Heads+m.Branch); err != nil || at == "" {
		return lease, cmp.Or(err, error(problem.InvalidBranch.New("the branch %s is gone, so there is nothing to land", m.Branch)))
	}
	c, err := r.Workspace.Checkout(ctx, m.ProjectID, m.Branch, "")
	if err != nil {
		return lease, err
	}
	return r.Workspace.Own(ctx, m.ProjectID, c.Path)
}

// prepare commits a branch's uncommitted work within a transaction, and refuses what could never land.
func (r *round) prepare(ctx context.Context, m *member, tx *workspace.Transaction, ownWork bool) error {
	c := m.checkout
	again := m.tip != "" // a merge whose target has moved: its commit is made, and nothing more goes into it
	work, err := r.survey(ctx, m)
	if err != nil {
		return err
	}
	var pending branch.Pending
	if !again && (work.Dirty() || c.Git().HasSubmodules()) {
		pending, err = branch.PendingWork(ctx, c, ownWork)
	}
	if err != nil {
		return err
	} else if len(pending.UsersOwn) > 0 {
		return problem.WorktreeDirty.New("%s is a checkout of your own, and has uncommitted work: %s; commit it, or merge with --commit", c.Path, branch.Some(pending.UsersOwn))
	}
	m.tip = work.Head
	if err := c.Git().CanMerge(ctx, r.target.Commit, work.Commit); err != nil {
		return err
	}
	if m.merged = m.merged && len(work.Omitted) == 0; m.merged {
		return nil
	}
	if m.Merge { // nothing is committed for a merge that is sure to be refused
		if err := branch.WouldMerge(ctx, c.Git(), work.Commit, r.target.Branch, m.line); err != nil {
			return err
		}
	}
	if work.Dirty() {
		if m.draft, err = tx.Commit(ctx, m.commitMessage(m.message)); err != nil {
			return err
		}
		m.tip, m.newFiles = cmp.Or(m.draft, m.tip), pending.NewFiles
		m.Warnings = append(m.Warnings, pending.Warnings...)
	}
	if m.readAt != m.tip {
		if m.contents, err = m.contentsOf(ctx, m.tip); err != nil {
			return err
		}
	}
	return r.requireAccepted(ctx, m)
}

// survey returns a member's work, and notes its standing. Reading the files takes longest, so meanwhile it goes on as if all were committed.
func (r *round) survey(ctx context.Context, m *member) (work git.Snapshot, err error) {
	c := m.checkout
	var reading errgroup.Group
	if work = (git.Snapshot{Head: m.tip, Commit: m.tip}); m.tip == "" {
		reading.Go(func() (err error) {
			work, err = c.Git().Snapshot(ctx)
			return err
		})
	}
	head, err := c.Git().Resolve(ctx, "HEAD")
	if err == nil {
		m.standing, err = r.standingOf(ctx, c, head)
	}
	if m.contents = (contents{}); err == nil && !m.merged {
		m.contents, _ = m.contentsOf(ctx, head) // what is uncommitted may mend it; if not, it is asked again
	}
	if failure := cmp.Or(branch.RequireSettled(ctx, c), reading.Wait()); failure != nil {
		return work, failure
	}
	if work.Commit != head {
		m.contents = contents{}
		m.standing, err = r.standingOf(ctx, c, work.Commit)
	}
	return work, err
}

func (r *round) standingOf(ctx context.Context, c workspace.Checkout, commit string) (s standing, err error) {
	if s.base, err = c.Baseline(ctx, commit); err != nil {
		return s, err
	}
	if s.line, err = c.LineOnto(ctx, s.base, r.target.Commit, commit); err != nil {
		return s, err
	}
	s.merged, err = merging.Merged(ctx, c.Git(), commit, s.line.Whole)
	return s, err
}

// contentsOf refuses a commit that has conflict markers.
func (m *member) contentsOf(ctx context.Context, commit string) (contents, error) {
	repo := m.checkout.Git()
	if err := branch.RequireNoMarkers(ctx, repo, commit, m.line); err != nil {
		return contents{}, err
	}
	own, err := repo.Commits(ctx, []string{commit}, m.line.All()...)
	if err != nil {
		return contents{}, err
	}
	dropped, err := m.base.Dropped(ctx, repo, commit)
	if err != nil {
		return contents{}, err
	}
	return contents{commit, own, dropped}, nil
}

func (m *member) commitMessage(given string) string {
	return branch.Subject{Session: m.session, Checkout: m.checkout}.CommitMessage(given)
}

// build returns the commit that a line would move to with the member's work. It moves no ref.
func (r *round) build(ctx context.Context, m *member, onto merging.Line) (string, error) {
	repo := m.checkout.Git()
	if m.Strategy = m.Options.Strategy; len(m.dropped) > 0 && m.Strategy == wire.StrategyMerge {
		m.Strategy = wire.StrategyRebase // a merge commit would put them back into the target's history
	}
	switch m.Strategy {
	case wire.StrategySquash:
		message, err := r.squashMessage(ctx, m, onto)
		if err != nil {
			return "", err
		}
		return merging.Squash(ctx, repo, onto, m.tip, message)
	case wire.StrategyRebase:
		return branch.Rebase(ctx, repo, onto, m.tip)
	}
	return merging.Merge(ctx, repo, onto, merging.At(m.tip), fmt.Sprintf("Merge branch '%s'", m.checkout.Name()))
}

// squashMessage is the one that was given, else those of the branch's own commits, else the session's title.
func (r *round) squashMessage(ctx context.Context, m *member, onto merging.Line) (string, error) {
	tip := m.tip
	if tip == m.draft {
		tip += "^"
	}
	// None from before an earlier squash of this branch.
	merged, err := store.Get(ctx, r.Store, func(tx *store.Tx) ([]string, error) { return tx.MergedTipsOf(m.ProjectID, m.Branch) })
	if err != nil {
		return "", err
	}
	messages, err := m.checkout.Git().Messages(ctx, tip, append(merged, onto.All()...)...)
	messages = xslices.Map(messages, strings.TrimSpace)
	return m.commitMessage(cmp.Or(strings.TrimSpace(m.message), strings.Join(messages, "\n\n"))), err
}

// follow is the step that tells a branch that its work has landed, so that the user's own git sees no conflict with it either.
func (m *member) follow(ctx context.Context) (*workspace.Step, error) {
	repo, to := m.checkout.Git(), m.result
	switch {
	case m.Strategy == wire.StrategyMerge || to == m.tip:
		return nil, nil
	case m.Strategy == wire.StrategySquash:
		var err error
		if to, err = repo.NewCommit(ctx, to+"^{tree}", fmt.Sprintf("Merge branch '%s' into %s", m.Into, m.checkout.Name()), m.tip, to); err != nil {
			return nil, err
		}
	}
	span := git.Span{From: m.tip, To: to}
	ref := "HEAD"
	if m.checkout.Branch != "" {
		ref = git.Heads + m.checkout.Branch
	}
	return &workspace.Step{Path: m.checkout.Path, Move: git.Move{Ref: ref, Head: span, Index: span, Files: span, Reason: "agentd: merged into " + m.Into}}, nil
}
