package review

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"agentd/daemon/system/git"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/daemon/workspace"
	"agentd/store"
)

// Merge commits what is uncommitted, runs the check, and lands the branch on its base.
// A refusal, or the end of ctx before the base moves, leaves everything as it was.
func (s *Service) Merge(ctx context.Context, id string, req wire.MergeRequest) (wire.MergeResult, error) {
	req.Strategy = cmp.Or(req.Strategy, wire.StrategyMerge)
	return exclusively(ctx, s, id, func(sub owned) (wire.MergeResult, error) {
		m := merging{Service: s, owned: sub, req: req, tx: sub.lease.Begin()}
		if err := m.run(ctx); err != nil {
			return m.result, m.tx.Refuse(ctx, explainConflict(err, sub.subject, m.result.Base, m.result.Strategy))
		}
		m.tidyUp(context.WithoutCancel(ctx))
		return m.result, nil
	})
}

// merging is one merge under way.
type merging struct {
	*Service
	owned
	req    wire.MergeRequest
	tx     *workspace.Transaction
	draft  string // the commit of the uncommitted work, if there was any
	result wire.MergeResult
}

func (m *merging) run(ctx context.Context) error {
	c := m.checkout
	work, base, err := settledWork(ctx, c)
	if err != nil {
		return err
	}
	m.result = wire.MergeResult{Branch: c.Name(), Base: base.Branch, Strategy: m.req.Strategy, Commit: base.Commit, NewFiles: []string{}, Warnings: []string{}}
	if c.Branch == base.Branch {
		return problem.OnBase.New("the session works on %s itself, so there is nothing to merge it into; commit there, or use a branch with `agentd run -b`", base.Branch)
	}
	uncommitted, err := pendingWork(ctx, c, m.req.Commit)
	if err = cmp.Or(err, c.Git().CanMerge(ctx, base.Commit, work.Commit)); err != nil {
		return err
	} else if len(uncommitted.usersOwn) > 0 {
		return problem.WorktreeDirty.New("%s is a checkout of your own, and has uncommitted work: %s; commit it, or use --commit", c.Path, some(uncommitted.usersOwn))
	}
	if merged, err := c.Git().Merged(ctx, work.Commit, base.Line.Whole); err != nil || merged && len(work.Omitted) == 0 {
		m.result.UpToDate = merged
		return err
	}
	// What can be refused before anything is committed or checked, is.
	if err := wouldLand(ctx, c.Git(), work.Commit, base); err != nil {
		return err
	}
	home, checkedOut, err := m.Workspace.CheckoutOf(ctx, m.ProjectID, base.Branch)
	if err == nil && checkedOut {
		err = m.Workspace.RequireIdle(ctx, m.ProjectID, home.Path)
	}
	if err != nil {
		return err
	}

	if c.Managed || m.req.Commit {
		if m.draft, err = m.tx.Commit(ctx, m.commitMessage(m.req.Message)); err != nil {
			return err
		}
	}
	m.result.NewFiles, m.result.Warnings = uncommitted.newFiles, append(m.result.Warnings, uncommitted.warnings...)
	tip := cmp.Or(m.draft, work.Head)
	if !m.req.SkipCheck {
		if err := m.check(ctx, tip); err != nil {
			return err
		}
	}
	return m.land(ctx, tip)
}

// check requires that tip passes. A check sees files and not a commit, so they must be tip's from its start to its end.
func (m *merging) check(ctx context.Context, tip string) error {
	commands, err := m.Workspace.Commands(ctx, m.ProjectID)
	if err != nil || commands.Check == "" {
		return err
	}
	if err := m.requireStill(ctx, tip, "before"); err != nil {
		return err
	}
	run, err := m.Workspace.Check(ctx, m.checkout)
	if err != nil || run == nil {
		return err
	}
	if run.Status != wire.RunSucceeded {
		return problem.CheckFailed.New("the check %s; hand it to the agent with `agentd fix %s --check`:\n%s", run.Outcome(), m.ID, run.Ending()).With(run)
	}
	m.result.Checked = true
	return m.requireStill(ctx, tip, "during")
}

func (m *merging) requireStill(ctx context.Context, tip, when string) error {
	now, err := m.checkout.Git().Snapshot(ctx)
	switch {
	case err != nil:
		return err
	case now.Head != tip:
		return problem.WorktreeChanged.New("%s got a new commit %s the check, so what would land was not checked; merge again", m.checkout.Name(), when)
	case now.Commit == tip:
		return nil
	}
	paths, err := m.checkout.Git().ChangedPaths(ctx, tip, now.Commit)
	return cmp.Or(err, error(problem.WorktreeChanged.New("%s changed %s the check, so what would land was not checked; merge again, "+
		"or if the check itself writes that, add it to .gitignore", some(paths), when)))
}

// land builds the result among git's objects, and only then moves the base.
func (m *merging) land(ctx context.Context, tip string) error {
	c, repo := m.checkout, m.checkout.Git()
	step := workspace.Step{Move: git.Move{Ref: git.Heads + m.result.Base, Reason: "agentd: merge " + c.Name()}}
	home, checkedOut, err := m.Workspace.CheckoutOf(ctx, m.ProjectID, m.result.Base)
	if err != nil {
		return err
	} else if checkedOut {
		if err := m.tx.Own(ctx, home.Path); err != nil {
			return err
		}
		defer m.radar.touch(m.ProjectID, home.Path)
		if err := requireSettled(ctx, home); err != nil {
			return err
		}
		step.Path = home.Path
	}
	// In this order, a commit on the base between the two makes the compare-and-swap fail.
	old, err := repo.Resolve(ctx, step.Move.Ref)
	if err != nil {
		return err
	}
	base, err := c.Baseline(ctx, tip)
	if err != nil {
		return err
	}
	if err := requireNoMarkers(ctx, repo, tip, base); err != nil {
		return err // a hook may have changed what was looked at before
	}
	if m.result.Commit, err = m.build(ctx, base, tip); err != nil {
		return err
	}
	if step.Move.Head = (git.Span{From: old, To: m.result.Commit}); checkedOut {
		step.Move.Index, step.Move.Files = step.Move.Head, step.Move.Head
	}
	change, err := m.plan(ctx, step, base, tip)
	if err != nil {
		return err
	}

	if err := m.tx.Apply(ctx, change); err != nil {
		return inTheWay(err, problem.BaseDirty, problem.BaseMoved, m.result.Base, step.Path)
	}
	outcome, err := m.tx.End(ctx)
	if m.result.Warnings = append(m.result.Warnings, outcome.Warnings...); err != nil {
		m.warn("the work is merged, but %s is not brought up to date yet: %v", c.Name(), err)
	}
	m.result.Warnings = append(m.result.Warnings, repo.BypassedHooks(ctx, m.result.Commit, tip, base.Commit)...)
	if checkedOut {
		m.result.Warnings = append(m.result.Warnings, home.Git().SkippedHooks(ctx, "post-merge")...)
	}
	m.note(ctx, m.ID, CodeMerged, fmt.Sprintf("Merged %s into %s (%s), which is now at %.12s.", c.Name(), base.Branch, m.result.Strategy, m.result.Commit))
	return nil
}

func (m *merging) warn(format string, args ...any) {
	m.result.Warnings = append(m.result.Warnings, fmt.Sprintf(format, args...))
}

// build returns the commit that the base is to move to.
func (m *merging) build(ctx context.Context, base workspace.Baseline, tip string) (string, error) {
	repo := m.checkout.Git()
	dropped, err := base.Dropped(ctx, repo, tip)
	if err != nil {
		return "", err
	}
	if len(dropped) > 0 {
		m.warn("%s, so only the branch's own work was merged", droppedBy(base, dropped))
		if m.result.Strategy == wire.StrategyMerge {
			m.result.Strategy = wire.StrategyRebase // a merge commit would put them back into its history
		}
	}
	line, err := base.Inherited(ctx, repo)
	if err != nil {
		return "", err
	}
	switch m.result.Strategy {
	case wire.StrategySquash:
		message, err := m.squashMessage(ctx, line, tip)
		if err != nil {
			return "", err
		}
		return repo.Squash(ctx, line, tip, message)
	case wire.StrategyRebase:
		return repo.Rebase(ctx, line, tip)
	}
	return repo.Merge(ctx, line, git.At(tip), fmt.Sprintf("Merge branch '%s'", m.checkout.Name()))
}

// squashMessage is the one that was given, else those of the branch's own commits, else the session's title.
func (m *merging) squashMessage(ctx context.Context, base git.Line, tip string) (string, error) {
	if tip == m.draft {
		tip += "^"
	}
	// None from before an earlier squash of this branch.
	merged, err := store.Get(ctx, m.Store, func(tx *store.Tx) ([]string, error) { return tx.MergedTipsOf(m.ProjectID, m.checkout.Branch) })
	if err != nil {
		return "", err
	}
	messages, err := m.checkout.Git().Messages(ctx, tip, append(merged, base.All()...)...)
	for i := range messages {
		messages[i] = strings.TrimSpace(messages[i])
	}
	return m.commitMessage(cmp.Or(strings.TrimSpace(m.req.Message), strings.Join(messages, "\n\n"))), err
}

// plan follows the base's move with one that tells the branch that its work has landed, so that more work on the same lines does not conflict with it.
func (m *merging) plan(ctx context.Context, first workspace.Step, base workspace.Baseline, tip string) (change workspace.Change, err error) {
	c, repo, result := m.checkout, m.checkout.Git(), m.result.Commit
	change = workspace.Change{Steps: []workspace.Step{first}, Branch: c.Branch, Merged: tip}
	switch m.result.Strategy {
	case wire.StrategyMerge:
		return change, nil
	case wire.StrategySquash:
		if result, err = repo.NewCommit(ctx, result+"^{tree}", fmt.Sprintf("Merge branch '%s' into %s", base.Branch, c.Name()), tip, result); err != nil {
			return change, err
		}
	}
	if change.Starts, err = base.StartsAt(ctx, repo, base.Commit); err != nil || result == tip {
		return change, err
	}
	span := git.Span{From: tip, To: result}
	ref, err := repo.HeadRef(ctx)
	change.Steps = append(change.Steps, workspace.Step{Path: c.Path, Move: git.Move{Ref: ref, Head: span, Index: span, Files: span, Reason: "agentd: merged into " + base.Branch}})
	return change, err
}

func (m *merging) tidyUp(ctx context.Context) {
	if m.req.Archive {
		_, err := m.Sessions.Update(ctx, m.ID, wire.SessionChange{Archived: new(true)})
		if m.result.Archived = err == nil; err != nil {
			m.warn("the session was not archived: %v", err)
		}
	}
	if m.req.RemoveWorktree {
		if removal, err := m.lease.Remove(ctx); err != nil {
			m.warn("the worktree was not removed: %v", err)
		} else {
			m.result.Removal = &removal
		}
	}
}
