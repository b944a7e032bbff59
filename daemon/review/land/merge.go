package land

import (
	"context"
	"errors"
	"slices"
	"strings"

	"agentd/daemon/review"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/daemon/workspace"
)

// mergeRounds bounds how often a merge starts again because its target moved during the check.
const mergeRounds = 3

// Merge is a landing of one that the caller waits for. It hands nothing to an agent, and holds the worktree throughout,
// so a refusal, or the end of ctx before the base moves, leaves the uncommitted work as it was.
func (s *Service) Merge(ctx context.Context, id string, req wire.MergeRequest) (wire.MergeResult, error) {
	sess, lease, err := s.Review.Subjects.Own(ctx, id)
	if err != nil {
		return wire.MergeResult{}, err
	}
	defer s.Review.Subjects.Touch(sess.ProjectID, sess.Worktree)
	defer lease.Release()
	base, err := lease.Base(ctx)
	if err != nil {
		return wire.MergeResult{}, err
	} else if lease.Branch == base.Branch {
		return wire.MergeResult{}, onTarget(base.Branch)
	}
	tasks, err := s.Tasks.Tasks(ctx, sess.ProjectID)
	if err != nil {
		return wire.MergeResult{}, err
	}
	sess.Branch = lease.Name()
	m := &member{record: newRecord(sess, base.Branch, tasks, req.LandOptions), session: sess, checkout: lease.Checkout, message: req.Message, newFiles: []string{}}
	m.Merge, m.State = true, wire.LandingChecking

	ctx, callOff := context.WithCancel(ctx)
	defer callOff()
	s.merges.Store(m.ID, callOff)
	defer s.passes.Add(sess.ProjectID) // for whatever is left to do here
	defer s.merges.Delete(m.ID)
	tx := lease.Begin()
	if err := s.merge(ctx, m, tx, req.Commit); err != nil && m.State != wire.LandingLanded {
		return wire.MergeResult{}, s.refuseMerge(ctx, m, tx.Refuse(ctx, err))
	}
	_, err = tx.End(ctx)
	done := &tidied{lease: &lease}
	err = errors.Join(err, s.tidy(context.WithoutCancel(ctx), m.record, done))
	return wire.MergeResult{
		Branch: m.Branch, Base: m.Into, Strategy: m.Strategy, Commit: m.Commit, UpToDate: m.merged, Checked: m.CheckID != "", Flaky: m.Flaky,
		NewFiles: m.newFiles, Archived: done.archived, Removal: done.removal, BranchDeleted: done.deleted, Warnings: m.Warnings,
	}, err
}

func (s *Service) merge(ctx context.Context, m *member, tx *workspace.Transaction, ownWork bool) error {
	for tries := 1; ; tries++ {
		r, err := s.newRound(ctx, m.record)
		if err != nil {
			return err
		}
		r.tx = tx
		if m.refusal = r.prepare(ctx, m, tx, ownWork); m.refusal == nil {
			err = r.run(ctx, []*member{m})
		}
		if failure, ok := errors.AsType[*problem.Error](m.refusal); ok && problem.Is(failure, problem.CheckFailed) {
			m.Evidence = r.togetherWith() + "\n\n" + review.FailurePrompt(*failure.Data.(*wire.CommandRun))
		}
		if m.refusal != nil {
			return m.explain()
		} else if !problem.Is(err, problem.BaseMoved) || tries == mergeRounds {
			return err
		}
		if err := tx.Retry(ctx); err != nil {
			return err
		}
	}
}

// Fix is [review.Service.Fix], which also knows of a merge that failed its check on files that the worktree does not have.
func (s *Service) Fix(ctx context.Context, id string, req wire.FixRequest) (wire.Message, error) {
	sess, err := s.Sessions.Get(ctx, id)
	if err != nil || req.Problem != string(wire.CommandCheck) {
		return s.Review.Fix(ctx, id, req)
	}
	landings, err := s.recent(ctx, sess.ProjectID)
	if err != nil {
		return wire.Message{}, err
	}
	landings = slices.DeleteFunc(landings, func(r *record) bool { return r.SessionID != id })
	if last := len(landings) - 1; last >= 0 && landings[last].Evidence != "" {
		run, none := s.Workspace.Runs.Latest(wire.WorktreeID(sess.Worktree), wire.CommandCheck)
		if none != nil || run.State().StartedAt.Before(landings[last].CreatedAt) {
			return s.Sessions.Send(ctx, id, wire.Prompt{Content: landings[last].Evidence})
		}
	}
	return s.Review.Fix(ctx, id, req)
}

func (s *Service) refuseMerge(ctx context.Context, m *member, refusal error) error {
	m.State, m.Reason, m.Code = wire.LandingFailed, refusal.Error(), problem.Code(refusal)
	if ctx.Err() != nil || errors.Is(refusal, errCancelled) {
		left := m.Reason[strings.LastIndex(m.Reason, "\n")+1:] // its last line says what could not be taken back
		refusal = problem.Cancelled.New("the merge was called off. %s", left)
		m.State, m.Reason, m.Code = wire.LandingCancelled, refusal.Error(), ""
	}
	m.Tidied = true
	if err := s.save(ctx, m.record); err != nil && !errors.Is(err, errCancelled) {
		return errors.Join(refusal, err)
	}
	return refusal
}
