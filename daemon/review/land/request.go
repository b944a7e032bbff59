package land

import (
	"context"
	"slices"

	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
)

// Land queues the work of sessions, or with none of all tasks that are ready and have no open pull request, and returns their landings.
// A branch that is already on its way keeps the landing that it has.
func (s *Service) Land(ctx context.Context, projectID string, req wire.LandRequest) ([]wire.Landing, error) {
	tasks, err := s.Tasks.Tasks(ctx, projectID)
	if err != nil {
		return nil, err
	}
	sessions, err := s.sessionsOf(ctx, projectID, req.SessionIDs, tasks)
	if err != nil {
		return nil, err
	}
	var wanted []*record
	for _, sess := range sessions {
		target, err := s.Workspace.TargetOf(ctx, projectID, sess.Branch, req.Into)
		switch {
		case err != nil:
			return nil, err
		case sess.Branch == target.Branch && len(req.SessionIDs) == 0:
			continue // the task was done on the target itself
		case sess.Branch == target.Branch:
			return nil, onTarget(target.Branch)
		}
		wanted = append(wanted, newRecord(sess, target.Branch, tasks, req.LandOptions))
	}

	s.deciding.Lock()
	defer s.deciding.Unlock()
	live, err := s.live(ctx, projectID)
	if err != nil {
		return nil, err
	}
	var given, added []*record
	for _, r := range wanted {
		i := slices.IndexFunc(live, func(other *record) bool {
			return other.State.Live() && other.Branch == r.Branch && other.Into == r.Into
		})
		if i < 0 {
			i, live, added = len(live), append(live, r), append(added, r)
		}
		if !slices.Contains(given, live[i]) {
			given = append(given, live[i])
		}
	}
	defer s.passes.Add(projectID)
	return shown(given), s.write(ctx, added...)
}

func onTarget(branch string) error {
	return problem.OnBase.New("the session works on %s itself, so there is nothing to merge it into; commit there, or use a branch with `agentd run -b`", branch)
}

// Ready reports whether a task's work is finished, accepted and not landed.
func Ready(t wire.Task) bool {
	return t.Status == wire.TaskDone && t.Landed == nil && t.SessionID != "" && t.Branch != ""
}

func (s *Service) sessionsOf(ctx context.Context, projectID string, ids []string, tasks []wire.Task) (sessions []wire.Session, err error) {
	named := len(ids) > 0
	if !named {
		for _, t := range slices.SortedStableFunc(slices.Values(tasks), func(a, b wire.Task) int { return a.FinishedAt.Compare(b.FinishedAt) }) {
			if !Ready(t) {
				continue
			}
			proposed, err := s.Tasks.Proposed(ctx, t)
			if err != nil {
				return nil, err
			} else if !proposed {
				ids = append(ids, t.ID)
			}
		}
	}
	for _, id := range ids {
		if i := slices.IndexFunc(tasks, func(t wire.Task) bool { return t.ID == id }); i >= 0 {
			if tasks[i].SessionID == "" {
				return nil, problem.UnknownSession.New("no session has worked on %s, so it has nothing to land", id)
			}
			id = tasks[i].SessionID
		}
		sess, err := s.Sessions.Get(ctx, id)
		switch {
		case !named && (problem.Is(err, problem.UnknownSession) || err == nil && sess.Archived):
			continue // the user has put it away
		case err != nil:
			return nil, err
		case sess.ProjectID != projectID:
			return nil, problem.UnknownSession.New("session %s is not in this project; land it from its own", id)
		case sess.Branch == "":
			return nil, problem.DetachedHead.New("%s is on no branch; run `git switch -c NAME` there first", sess.Worktree)
		}
		sessions = append(sessions, sess)
	}
	return sessions, nil
}

// Cancel ends a landing that is under way. Its branch keeps all its work.
func (s *Service) Cancel(ctx context.Context, id string) (wire.Landing, error) {
	s.deciding.Lock()
	defer s.deciding.Unlock()
	r, err := s.stored(ctx, id)
	if err != nil {
		return wire.Landing{}, err
	} else if r.State == wire.LandingCancelled {
		return r.Landing, nil
	}
	if landed, _ := s.Workspace.HasLanded(ctx, r.ProjectID, r.Into, r.Candidate); landed && r.State.Live() {
		r.State = wire.LandingLanded // just before a crash, as the next pass will find
	}
	if !r.State.Live() {
		return r.Landing, problem.LandingOver.New("the landing of %s is over: it has %s", r.Branch, r.State)
	}
	checking := r.State == wire.LandingChecking
	r.State, r.Reason, r.Code = wire.LandingCancelled, "you cancelled it", ""
	if err := s.write(ctx, r); err != nil {
		return wire.Landing{}, err
	}
	if callOff, waited := s.merges.Load(id); waited {
		callOff.(context.CancelFunc)()
	} else if checking {
		s.passes.Cancel(r.ProjectID) // the others of its batch start again
	}
	s.passes.Add(r.ProjectID)
	return r.Landing, nil
}
