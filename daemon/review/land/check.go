package land

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/dustin/go-humanize/english"

	"agentd/daemon/review/branch"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/daemon/workspace"
	"agentd/xslices"
)

// verdict is what a check said of some files. One that was remembered has no run.
type verdict struct {
	passed *wire.Check
	run    *wire.CommandRun
}

// search checks a whole chain. If that fails, it lands the longest start of it that passes, and refuses the member after that.
func (r *round) search(ctx context.Context, members, chain []*member) error {
	whole, err := r.check(ctx, chain)
	if err != nil {
		return err
	} else if whole.passed != nil {
		return r.land(ctx, chain, whole.passed)
	}
	good, bad, failure := 0, len(chain), whole
	var passed *wire.Check
	for bad-good > 1 {
		half := (good + bad) / 2
		v, err := r.check(ctx, chain[:half])
		switch {
		case err != nil:
			return err
		case v.passed != nil:
			good, passed = half, v.passed
		default:
			bad, failure = half, v
		}
	}
	culprit := chain[bad-1]
	if !culprit.Merge { // whoever waits for a merge can ask again
		again, err := r.check(ctx, chain[:bad])
		if err != nil {
			return err
		} else if again.passed != nil {
			return r.land(ctx, chain[:bad], again.passed)
		}
	}
	if good > 0 {
		if err = r.land(ctx, chain[:good], passed); err == nil && chain[0].State == wire.LandingLanded {
			r.refuse(culprit, checkFailed(culprit, failure.run))
		}
		return err
	}
	red, err := r.targetFails(ctx, culprit.checkout.Place, failure.run)
	if err != nil {
		return err
	} else if red == "" {
		r.refuse(culprit, checkFailed(culprit, failure.run))
		return nil
	}
	return r.findMender(ctx, members, culprit, &redTargetError{red, failure.run})
}

// findMender lands the first member that passes alone on a target which fails by itself. If none does, all are refused, and nobody is blamed.
func (r *round) findMender(ctx context.Context, members []*member, tried *member, red *redTargetError) error {
	members = xslices.Filter(members, func(m *member) bool { return m.State.Live() && m.refusal == nil })
	for _, m := range members {
		if m == tried || slices.ContainsFunc(members, func(other *member) bool { return slices.Contains(m.After, other.ID) }) {
			continue
		}
		alone, err := r.chain(ctx, []*member{m})
		if err != nil {
			return err
		} else if len(alone) == 0 {
			continue
		}
		if v, err := r.check(ctx, alone); err != nil {
			return err
		} else if v.passed != nil {
			return r.land(ctx, alone, v.passed)
		}
	}
	for _, m := range members {
		if m.refusal == nil {
			r.refuse(m, red)
		}
	}
	return nil
}

// check runs the project's check on the end of a chain, unless those files have passed it before.
func (r *round) check(ctx context.Context, chain []*member) (verdict, error) {
	last, place := chain[len(chain)-1], r.placeOf(chain)
	tree, err := r.repo.Tree(ctx, last.result)
	if err != nil {
		return verdict{}, err
	}
	if known, err := r.Workspace.LastCheck(ctx, r.projectID, tree, place); err != nil || known != nil && known.Passed {
		return verdict{passed: known}, err
	}
	records := make([]*record, len(chain))
	for i, m := range chain {
		m.State, m.Reason, m.Code, records[i] = wire.LandingChecking, "", "", m.record
		if len(chain) > 1 {
			m.Reason = "together with " + english.Plural(len(chain)-1, "other", "")
		}
	}
	if err := r.save(ctx, records...); err != nil {
		return verdict{}, err
	}
	var run *wire.CommandRun
	if last.checkout.Place == place {
		run, err = r.checkInWorktree(ctx, last, tree)
	}
	if err == nil && run == nil {
		run, err = r.Workspace.CheckCommit(ctx, r.projectID, last.result, place, r.limit(last))
	}
	if err == nil && last.Merge {
		err = r.requireStill(ctx, last)
	}
	if err != nil {
		return verdict{}, err
	}
	return verdictOf(run)
}

// placeOf is where the end of a chain may be run: the one place besides the host that its target or its members come from, if any.
func (r *round) placeOf(chain []*member) string {
	if r.place != "" {
		return r.place
	}
	if i := slices.IndexFunc(chain, func(m *member) bool { return m.checkout.Placed() }); i >= 0 {
		return chain[i].checkout.Place
	}
	return wire.Host
}

func verdictOf(run *wire.CommandRun) (verdict, error) {
	switch {
	case run == nil:
		return verdict{}, problem.BaseMoved.New("the project's check was taken away meanwhile; try again")
	case run.Status == wire.RunStopped:
		return verdict{}, problem.CheckFailed.New("the %s was stopped; try again", run.Kind).With(run)
	case run.Status == wire.RunSucceeded:
		return verdict{run.Check, run}, nil
	}
	return verdict{run: run}, nil
}

func (r *round) limit(m *member) time.Duration {
	if m != nil && m.Merge {
		return 0
	}
	return time.Duration(r.settings.CheckTimeoutMinutes * float64(time.Minute))
}

// checkInWorktree checks files in the member's own worktree if that holds just them, from the check's start to its end. Otherwise the run is nil.
func (r *round) checkInWorktree(ctx context.Context, m *member, tree string) (*wire.CommandRun, error) {
	own, err := r.repo.Tree(ctx, m.tip)
	if err != nil || own != tree || !m.Merge && r.Workspace.RequireIdle(ctx, r.projectID, m.checkout.Path) != nil {
		return nil, err
	}
	run, err := r.Workspace.Check(ctx, m.checkout, r.limit(m))
	if err != nil || run == nil || run.Check == nil {
		return run, err
	}
	if run.Check.Tree != tree || run.Check.Void && run.Status == wire.RunSucceeded {
		if m.Merge {
			err = r.requireStill(ctx, m)
		}
		return nil, err
	}
	return run, nil
}

// requireStill refuses a merge whose branch has changed under its check. New files alone may be the check's own, and are left out.
func (r *round) requireStill(ctx context.Context, m *member) error {
	repo := m.checkout.Git()
	work, err := repo.Snapshot(ctx)
	switch {
	case err != nil:
		return err
	case work.Head != m.tip:
		return problem.WorktreeChanged.New("%s got a new commit during the check, which would not land; merge again", m.checkout.Name())
	case work.Commit == m.tip:
		return nil
	}
	added, changed, err := repo.Uncommitted(ctx)
	if edited := slices.DeleteFunc(changed, func(path string) bool { return slices.Contains(added, path) }); err == nil && len(edited) > 0 {
		return problem.WorktreeChanged.New("%s changed during the check, and that would not land; merge again", branch.Some(edited))
	}
	if warning := branch.Some(added) + " appeared during the check, and did not land; if the check writes that, add it to .gitignore"; !slices.Contains(m.Warnings, warning) {
		m.Warnings = append(m.Warnings, warning)
	}
	return err
}

// TargetFails says why a branch fails the project's check by itself, or is "" if it passes. The failed run is that of work built on it, in a place.
func (s *Service) TargetFails(ctx context.Context, projectID, target, place string, failed *wire.CommandRun) (string, error) {
	r, err := s.newRound(ctx, &record{Landing: wire.Landing{ProjectID: projectID, Into: target}})
	if err != nil {
		return "", err
	}
	return r.targetFails(ctx, place, failed)
}

func (r *round) targetFails(ctx context.Context, place string, failed *wire.CommandRun) (string, error) {
	place = cmp.Or(r.place, place)
	tree, err := r.repo.Tree(ctx, r.target.Commit)
	if err != nil {
		return "", err
	}
	known, err := r.Workspace.LastCheck(ctx, r.projectID, tree, place)
	if err != nil {
		return "", err
	}
	// A pass in a worktree where someone has installed things by hand does not show that the bench can pass.
	failedOnBench := failed.Check == nil || workspace.OnBench(*failed.Check)
	if known != nil && known.Passed && (workspace.OnBench(*known) || !failedOnBench) {
		return "", nil
	}
	run, err := r.Workspace.CheckCommit(ctx, r.projectID, r.target.Commit, place, r.limit(nil))
	if err != nil {
		return "", err
	}
	if v, err := verdictOf(run); err != nil || v.passed != nil {
		return "", err
	}
	lacking, err := r.Workspace.LacksSetup(ctx, r.projectID, place)
	if len(lacking) > 0 {
		return fmt.Sprintf("%s fails the check in a fresh worktree, which lacks %s, and the project has no setup; add a setup or a copy to .agentd.toml. There, the check %s",
			r.target.Branch, branch.Some(lacking), run.Report()), err
	}
	return fmt.Sprintf("%s is red by itself, so no agent is blamed; a branch that mends it may land. Its %s %s", r.target.Branch, run.Kind, run.Report()), err
}

// redTargetError refuses a branch for a failure that its target has too.
type redTargetError struct {
	why string
	run *wire.CommandRun // the branch's
}

func (e *redTargetError) Error() string { return e.why }

func checkFailed(m *member, run *wire.CommandRun) error {
	if run.Check != nil {
		m.CheckID = run.Check.ID
	}
	refusal := problem.CheckFailed.New("the %s %s", run.Kind, run.Report()).With(run)
	if m.Merge {
		return refusal.Offer(problem.FixCheck(m.SessionID))
	}
	return refusal
}
