package land

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"agentd/daemon/system/git"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/daemon/worker"
)

// busyPause is how long a landing waits for a turn to leave a checkout that it needs.
const busyPause = 2 * time.Second

// pass moves a project's landings on by one round. Every step of it can be taken twice.
func (s *Service) pass(ctx context.Context, projectID string) error {
	live, err := s.live(ctx, projectID)
	if err != nil {
		return err
	}
	if projectID == "" {
		for _, r := range live {
			s.passes.Add(r.ProjectID)
		}
		return nil
	}
	live = slices.DeleteFunc(live, func(r *record) bool {
		_, waited := s.merges.Load(r.ID)
		return waited
	})
	err = s.advance(ctx, projectID, live)
	if errors.Is(err, errCancelled) || errors.Is(err, git.ErrMoved) || ctx.Err() != nil {
		s.passes.Add(projectID)
		return nil
	}
	return err
}

func (s *Service) advance(ctx context.Context, projectID string, live []*record) error {
	for _, r := range live {
		if err := s.catchUp(ctx, r); err != nil {
			return err
		}
	}
	var batch []*record
	for _, r := range live {
		if r.State != wire.LandingQueued {
			continue
		}
		if free, err := s.free(ctx, r); err != nil {
			return err
		} else if free {
			batch = append(batch, r)
		}
	}
	i := slices.IndexFunc(batch, func(r *record) bool { return !slices.ContainsFunc(r.After, pendingIn(live)) })
	if i < 0 {
		return nil
	}
	first := batch[i]
	batch = slices.DeleteFunc(batch, func(r *record) bool { return r.Into != first.Into || r.Options.SkipCheck != first.Options.SkipCheck })
	defer s.passes.Add(projectID)
	return s.landBatch(ctx, batch, live)
}

// catchUp brings one landing up to date with what has happened since the last pass, or the last daemon.
func (s *Service) catchUp(ctx context.Context, r *record) error {
	current, err := s.stored(ctx, r.ID) // a merge may have ended since the list was read
	if err != nil {
		return err
	}
	*r = *current
	switch r.State {
	case wire.LandingChecking:
		err = s.settle(ctx, r)
	case wire.LandingFixing:
		err = s.awaitFix(ctx, r)
	}
	if err != nil || r.State.Live() || r.Tidied {
		return err
	}
	return s.tidy(ctx, r, &tidied{})
}

// settle finds out what became of a round that was cut short.
func (s *Service) settle(ctx context.Context, r *record) error {
	landed, err := s.Workspace.HasLanded(ctx, r.ProjectID, r.Into, r.Candidate)
	switch {
	case problem.Code(err) != "":
		return s.fail(ctx, r, err)
	case err != nil:
		return err
	case landed:
		r.State, r.Reason, r.Commit = wire.LandingLanded, "", r.Candidate
	case r.Merge:
		r.State, r.Reason = wire.LandingCancelled, "agentd stopped before the merge was made"
	default:
		r.State, r.Reason, r.Candidate = wire.LandingQueued, "", ""
	}
	return s.save(ctx, r)
}

// free reports whether a queued landing can be tried now. If not, it says why, or fails it.
func (s *Service) free(ctx context.Context, r *record) (bool, error) {
	for _, id := range r.After {
		before, err := s.stored(ctx, id)
		switch {
		case err != nil:
			return false, err
		case before.State == wire.LandingFailed || before.State == wire.LandingCancelled:
			s.passes.Add(r.ProjectID)
			return false, s.fail(ctx, r, problem.DependencyFailed.New("it builds on %s, which did not land; land them together once that is mended", before.Branch))
		case before.State == wire.LandingFixing || before.State == wire.LandingQueued && before.Reason != "":
			return false, s.hold(ctx, r, "it waits for "+before.Branch)
		}
	}
	s.awaited.Store(r.SessionID, r.ProjectID)
	sess, err := s.Sessions.Get(ctx, r.SessionID)
	switch {
	case problem.Code(err) != "":
		s.passes.Add(r.ProjectID)
		return false, s.fail(ctx, r, err)
	case err != nil:
		return false, err
	case sess.Status.Busy():
		return false, s.hold(ctx, r, "it waits for its agent's turn to end")
	}
	s.awaited.Delete(r.SessionID)
	if r.Reason != "" && r.Code == "" {
		s.passes.Add(r.ProjectID) // for those that wait for it
		return true, s.hold(ctx, r, "")
	}
	return true, nil
}

// hold keeps a landing queued, for a reason.
func (s *Service) hold(ctx context.Context, r *record, reason string) error {
	if r.State == wire.LandingQueued && r.Reason == reason {
		return nil
	}
	r.State, r.Reason, r.Code, r.Candidate = wire.LandingQueued, reason, "", ""
	return s.save(ctx, r)
}

func (s *Service) fail(ctx context.Context, r *record, cause error) error {
	r.State, r.Reason, r.Code, r.Unsent = wire.LandingFailed, cause.Error(), problem.Code(cause), ""
	return s.save(ctx, r)
}

// landBatch takes one round with the landings that are free.
func (s *Service) landBatch(ctx context.Context, batch, live []*record) error {
	round, err := s.newRound(ctx, batch[0])
	if problem.Code(err) != "" {
		return s.fail(ctx, batch[0], err)
	} else if err != nil {
		return err
	}
	members, err := s.prepareAll(ctx, round, batch, live)
	if err == nil && len(members) > 0 {
		err = round.run(ctx, members)
	} else if err == nil && len(round.refused) == 0 {
		return worker.Later(busyPause)
	}
	for _, m := range round.refused {
		err = errors.Join(err, s.handBack(ctx, round, m))
	}
	switch {
	case err == nil || errors.Is(err, errCancelled) || ctx.Err() != nil:
		return err
	case problem.Is(err, problem.BaseMoved):
		return nil
	case problem.Is(err, problem.SessionBusy, problem.WorktreeBusy):
		return s.putOff(ctx, members, err)
	case problem.Code(err) == "":
		return err
	}
	for _, m := range members { // what stops the round would stop any other
		if m.State.Live() && m.State != wire.LandingFixing {
			if err := s.fail(ctx, m.record, err); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *Service) putOff(ctx context.Context, members []*member, cause error) error {
	for _, m := range members {
		if m.State == wire.LandingChecking || m.State == wire.LandingQueued {
			m.State, m.Reason, m.Code, m.Candidate = wire.LandingQueued, cause.Error(), problem.Code(cause), ""
			if err := s.save(ctx, m.record); err != nil {
				return err
			}
		}
	}
	return worker.Later(busyPause)
}

// prepareAll commits each branch's work, and puts those that can be tried in the order of their dependencies.
func (s *Service) prepareAll(ctx context.Context, round *round, batch, live []*record) (members []*member, err error) {
	all, failures := make([]*member, len(batch)), make([]error, len(batch))
	var preparing errgroup.Group
	preparing.SetLimit(runtime.NumCPU())
	for i, r := range batch {
		all[i] = &member{record: r}
		preparing.Go(func() error {
			failures[i] = round.commit(ctx, all[i])
			return nil
		})
	}
	_ = preparing.Wait()
	for i, m := range all {
		switch err := failures[i]; {
		case problem.Is(err, problem.SessionBusy):
			if err := s.hold(ctx, m.record, fmt.Sprint("it waits: ", err)); err != nil {
				return nil, err
			}
		case problem.Code(git.Explain(err)) != "":
			round.refuse(m, git.Explain(err))
		case err != nil:
			return nil, err
		default:
			members = append(members, m)
		}
	}
	if err := round.link(ctx, members, live); err != nil {
		return nil, err
	}
	ordered, waiting := order(members, pendingIn(live))
	for _, m := range waiting {
		if err := s.save(ctx, m.record); err != nil { // with what it now knows it builds on
			return nil, err
		}
	}
	return ordered, nil
}

func pendingIn(live []*record) func(id string) bool {
	return func(id string) bool {
		return slices.ContainsFunc(live, func(r *record) bool { return r.ID == id && r.State != wire.LandingLanded })
	}
}
