package land

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"agentd/daemon/review/branch"
	"agentd/daemon/system/fspath"
	"agentd/daemon/system/git"
	"agentd/daemon/system/git/merging"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/daemon/workspace"
	"agentd/daemon/workspace/lineage"
)

// round is one try at landing some branches on a target, as that is when the round begins.
// Unless it fails, it lands at least one or refuses at least one.
type round struct {
	*Service
	projectID string
	repo      *git.Repo
	target    lineage.Base
	place     string // the target's, unless that is the host
	tasks     []wire.Task
	settings  wire.QueueSettings
	checked   bool // the project has a check, and it is not skipped

	tx      *workspace.Transaction // a merge's own; otherwise each move has one
	refused []*member
}

func (s *Service) newRound(ctx context.Context, first *record) (r *round, err error) {
	r = &round{Service: s, projectID: first.ProjectID}
	if r.repo, err = s.Workspace.Repo(ctx, r.projectID); err != nil {
		return nil, err
	}
	if r.tasks, err = s.Tasks.Tasks(ctx, r.projectID); err != nil {
		return nil, err
	}
	if r.settings, err = s.Tasks.Settings(ctx, r.projectID); err != nil {
		return nil, err
	}
	if r.target, err = workspace.Target(ctx, r.repo, first.Into); err != nil {
		return r, err
	}
	if r.place, err = s.Workspace.PlaceOfBranch(ctx, r.projectID, r.target.Branch); err != nil || first.Options.SkipCheck {
		return r, err
	}
	r.checked, err = s.Workspace.HasCheck(ctx, r.projectID, r.repo, r.target)
	return r, err
}

func (r *round) refuse(m *member, why error) {
	m.refusal = why
	r.refused = append(r.refused, m)
}

// run lands as many of the members, from the first on, as pass together.
func (r *round) run(ctx context.Context, members []*member) error {
	return git.Explain(r.try(ctx, members))
}

func (r *round) try(ctx context.Context, members []*member) error {
	chain, err := r.chain(ctx, members)
	if err != nil || len(chain) == 0 {
		return err
	}
	if !r.checked {
		return r.land(ctx, chain, nil)
	}
	// What would stop the move is found before a long check, and not after it.
	if step, err := r.step(ctx, chain, r.idleCheckout); err != nil {
		return err
	} else if err := r.Workspace.CheckStep(ctx, r.projectID, step); err != nil {
		return r.blocked(ctx, chain, step, err)
	}
	return r.search(ctx, members, chain)
}

// chain builds each member on the one before. One that conflicts with the target is refused.
// One that conflicts only with another member waits, so that its agent is asked once that has landed.
func (r *round) chain(ctx context.Context, members []*member) (chain []*member, err error) {
	tip, left := r.target.Commit, map[string]bool{}
	var squashed []string
	for _, m := range members {
		if m.merged {
			m.State, m.Reason, m.Code, m.Commit = wire.LandingLanded, m.Into+" had all its work already", "", r.target.Commit
			m.Onto = m.Commit
			if err := r.save(ctx, m.record); err != nil {
				return nil, err
			}
			continue
		}
		left[m.ID] = true
		if slices.ContainsFunc(m.After, func(id string) bool { return left[id] }) {
			continue
		}
		if place := r.placeOf(chain); place != wire.Host && m.checkout.Placed() && m.checkout.Place != place {
			if r.place != "" {
				r.refuse(m, problem.PlaceDiffers.New("%s is in the place %s and %s in %s, so neither may run the code of both; land it on another branch", m.Branch, m.checkout.Place, m.Into, place))
			}
			continue // otherwise it waits for a round of its own
		}
		onto, err := merging.Extend(ctx, r.repo, m.line, tip, squashed)
		if err == nil {
			m.result, err = r.build(ctx, m, onto)
		}
		if err == nil && m.checkout.Placed() {
			err = m.checkout.Git().CanTakeIn(ctx, git.Span{From: tip, To: m.result})
		}
		switch _, conflicts := errors.AsType[*merging.ConflictError](err); {
		case err == nil:
			m.Onto, tip = tip, m.result
			chain, left[m.ID] = append(chain, m), false
			if m.Strategy != wire.StrategyMerge {
				squashed = append(squashed, m.tip)
			}
		case conflicts && len(chain) == 0, problem.Code(err) != "": // such as a hook that refuses a squash's message
			r.refuse(m, err)
		case !conflicts:
			return nil, err
		}
	}
	return chain, nil
}

// step is the move of the target to the end of a chain. If the target has a checkout, that is opened by open.
func (r *round) step(ctx context.Context, chain []*member, open func(context.Context, string) (workspace.Checkout, error)) (workspace.Step, error) {
	last := chain[len(chain)-1]
	step := workspace.Step{Move: git.Move{Ref: git.Heads + r.target.Branch, Head: git.Span{From: r.target.Local, To: last.result}, Reason: "agentd: merge " + last.checkout.Name()}}
	path, err := r.repo.WorkTreeOf(ctx, r.target.Branch)
	if err != nil || path == "" {
		return step, err
	}
	home, err := open(ctx, fspath.Real(path))
	if err != nil {
		return step, err
	}
	step.Path, step.Move.Index, step.Move.Files = home.Path, step.Move.Head, step.Move.Head
	if home.Git().Operation(ctx) == "" {
		return step, nil // git itself moves no index that has conflicts, and blocked then says why
	}
	return step, branch.RequireSettled(ctx, home)
}

func (r *round) idleCheckout(ctx context.Context, path string) (workspace.Checkout, error) {
	if err := r.Workspace.RequireIdle(ctx, r.projectID, path); err != nil {
		return workspace.Checkout{}, err
	}
	return r.settledCheckout(ctx, path)
}

func (r *round) settledCheckout(ctx context.Context, path string) (workspace.Checkout, error) {
	c, err := r.Workspace.CheckoutAt(ctx, r.projectID, path)
	if err != nil {
		return c, err
	}
	return c, branch.RequireSettled(ctx, c)
}

// blocked refuses the first member that would overwrite the user's files. Any other cause ends the round.
func (r *round) blocked(ctx context.Context, chain []*member, step workspace.Step, cause error) error {
	if _, err := r.settledCheckout(ctx, step.Path); problem.Is(err, problem.UnfinishedOperation) {
		return err
	}
	refusal := branch.InTheWay(cause, problem.BaseDirty, problem.BaseMoved, r.target.Branch, step.Path)
	inTheWay, ok := errors.AsType[*git.InTheWayError](cause)
	if !ok {
		return refusal
	}
	for _, m := range chain {
		paths, err := r.repo.ChangedPaths(ctx, r.target.Commit, m.result)
		if err != nil {
			return err
		} else if slices.ContainsFunc(paths, func(path string) bool { return slices.Contains(inTheWay.Paths, path) }) {
			r.refuse(m, refusal)
			return nil
		}
	}
	return refusal
}

// land moves the target to the end of a chain, which has passed.
func (r *round) land(ctx context.Context, chain []*member, passed *wire.Check) error {
	tx := r.tx
	if tx == nil {
		var err error
		if tx, err = r.Workspace.Begin(ctx, r.projectID); err != nil {
			return err
		}
		defer tx.End(ctx) //nolint:errcheck // what it cannot take back, the next use of the checkout does
	}
	step, err := r.step(ctx, chain, tx.Own)
	if err != nil {
		return err
	}
	change, err := r.plan(ctx, tx, step, chain)
	if err != nil {
		return err
	}

	records := make([]*record, len(chain))
	for i, m := range chain {
		m.State, m.Code, m.Candidate, records[i] = wire.LandingChecking, "", m.result, m.record
		if passed != nil {
			m.CheckID, m.Flaky = passed.ID, passed.Flaky
		}
	}
	if err := r.move(ctx, tx, change, records); errors.Is(err, errCancelled) {
		return err
	} else if err != nil {
		return r.blocked(ctx, chain, step, err)
	}
	outcome, err := tx.End(ctx)
	for _, m := range chain {
		m.State, m.Reason, m.Commit = wire.LandingLanded, "", m.result
		m.noteCaveats(outcome, err)
		m.Warnings = append(m.Warnings, m.checkout.Git().BypassedHooks(ctx, m.result, m.tip, m.Onto)...)
	}
	defer r.Review.Subjects.Touch(r.projectID, step.Path) // the radar reads every worktree, and can wait
	r.target.Commit, r.target.Local = step.Move.Head.To, step.Move.Head.To
	return r.save(ctx, records...)
}

// move stores what the target is about to get, and moves it, with no cancel in between.
func (r *round) move(ctx context.Context, tx *workspace.Transaction, change workspace.Change, records []*record) error {
	r.deciding.Lock()
	defer r.deciding.Unlock()
	if err := r.write(ctx, records...); err != nil {
		return err
	}
	return tx.Apply(ctx, change)
}

func (r *record) warn(format string, args ...any) {
	r.Warnings = append(r.Warnings, fmt.Sprintf(format, args...))
}

func (m *member) noteCaveats(outcome workspace.Outcome, unfinished error) {
	m.Warnings = append(m.Warnings, outcome.Warnings...)
	if len(m.dropped) > 0 {
		m.warn("%s, so only the branch's own work was merged", branch.DroppedBy(m.base, m.dropped))
	}
	if m.Flaky {
		m.warn("the check is flaky: it failed, and then passed on the same files")
	}
	if failure := cmp.Or(unfinished, outcome.Failed[m.checkout.Path]); failure != nil {
		m.warn("%s could not be moved on to the result: %v", m.checkout.Name(), failure)
	}
}

// plan follows the target's move with one for each branch that was squashed or rebased, and that nobody is using.
func (r *round) plan(ctx context.Context, tx *workspace.Transaction, first workspace.Step, chain []*member) (workspace.Change, error) {
	change := workspace.Change{Steps: []workspace.Step{first}, FromPlace: r.placeOf(chain) != wire.Host}
	for _, m := range chain {
		news := workspace.BranchNews{Branch: m.checkout.Branch, Merged: m.tip, Result: m.result}
		step, err := m.follow(ctx)
		if err != nil {
			return change, err
		}
		if step != nil && (m.Merge || tx.TryOwn(ctx, step.Path)) {
			change.Steps = append(change.Steps, *step)
			if m.base.Branch == r.target.Branch {
				if news.Starts, err = m.base.StartsAt(ctx, r.repo, m.Onto); err != nil {
					return change, err
				}
			}
		}
		change.Branches = append(change.Branches, news)
	}
	return change, nil
}
