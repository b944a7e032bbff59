package queue

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/daemon/worker"
	"agentd/store"
)

const (
	// gatherPause lets commits gather, so that a streaming agent costs the queue little.
	gatherPause = 50 * time.Millisecond
	// pausePerTask is added to that, since a pass reads all of a project's tasks.
	pausePerTask = 250 * time.Microsecond
	// busyPause is how long a step waits for another session to leave its worktree.
	busyPause = 3 * time.Second
	// maxTries bounds a step that keeps failing for what might have been a passing reason, such as a lock of git's.
	maxTries = 5
)

// passKey is a project that needs a pass, or a session whose project may. The zero key is all projects.
type passKey struct{ projectID, sessionID string }

// stepKey is a task whose attempt may have a step to take. Steps can take long, so they have a queue of their own.
type stepKey struct{ projectID, taskID string }

type watch struct {
	projectID string
	status    wire.SessionStatus
}

// Recheck has every project's queue compared with its tasks and sessions.
func (s *Service) Recheck() { s.passes.Add(passKey{}) }

// SessionChanged has a queue rechecked if it waits on that session.
func (s *Service) SessionChanged(id string) { s.passes.Add(passKey{sessionID: id}) }

// RecheckProject is Recheck for one project.
func (s *Service) RecheckProject(id string) { s.passes.Add(passKey{projectID: id}) }

func (s *Service) recheckAt(projectID string, at time.Time) {
	// A timer stands still while the machine sleeps, and a limit resets all the same.
	s.passes.AddAfter(passKey{projectID: projectID}, min(time.Until(at), time.Minute))
}

func (s *Service) pass(ctx context.Context, key passKey) error {
	if key.sessionID != "" {
		return s.passSession(ctx, key.sessionID)
	}
	ids, err := store.Get(ctx, s.Store, (*store.Tx).QueueProjects)
	if err != nil {
		return err
	}
	s.showOnly(ids)
	maps.DeleteFunc(s.watched, func(_ string, w watch) bool { return w.projectID == key.projectID })
	if slices.Contains(ids, key.projectID) {
		return s.passProject(ctx, key.projectID)
	}
	if key.projectID == "" {
		for _, id := range ids {
			s.RecheckProject(id)
		}
	}
	return nil
}

// passSession skips an agent that is merely still at work.
func (s *Service) passSession(ctx context.Context, id string) error {
	was, watched := s.watched[id]
	if !watched {
		return nil
	}
	sess, err := s.session(ctx, id)
	if sess == nil || was.status != wire.SessionRunning || sess.Status != wire.SessionRunning {
		s.RecheckProject(was.projectID)
	}
	return err
}

func (s *Service) passProject(ctx context.Context, id string) error {
	p, err := s.load(ctx, id)
	if err != nil {
		return problem.Ignore(err)
	}
	s.passes.Rest(passKey{projectID: id}, time.Duration(len(p.tasks))*pausePerTask)
	shown := p.shown()
	s.show(shown)
	if err := s.noteRest(ctx, p, shown); err != nil {
		return err
	}
	for _, sess := range p.sessions {
		if sess != nil {
			s.watched[sess.ID] = watch{id, sess.Status}
		}
	}
	for _, a := range p.attempts {
		key, next := stepKey{id, a.TaskID}, p.nextStep(a)
		if current, _ := s.stepping.Load(a.TaskID); current == judge && (next == release || next == abandon || next == resume) {
			s.steps.Cancel(key) // a check of work that has moved on
		}
		switch {
		case next != nothing:
			s.steps.Add(key)
		case a.backsOff():
			s.recheckAt(id, a.RetryAt)
		case a.waitsForBase():
			s.recheckAt(id, time.Now().Add(basePoll))
		}
	}
	if p.heldFor == wire.NeedDailyBudget {
		year, month, day := time.Now().Date()
		s.recheckAt(id, time.Date(year, month, day+1, 0, 0, 0, 0, time.Local))
	}
	return errors.Join(s.resumeLimited(ctx, p), s.requestLandings(ctx, p), s.requestPulls(ctx, p), s.advanceReviews(ctx, p), s.claim(ctx, p))
}

func (p *project) nextStep(a attempt) step {
	switch next := nextStep(a, p.task(a.TaskID), p.sessions[a.SessionID], p.checkHeld != ""); {
	case next != nothing:
		return next
	case a.backsOff() && !time.Now().Before(a.RetryAt):
		return retry
	case p.baseMoved[a.TaskID]:
		return catchUp
	}
	return nothing
}

// advance takes an attempt's next step. It reads the project again, since the last step may have ended after the pass.
func (s *Service) advance(ctx context.Context, key stepKey) error {
	p, err := s.load(ctx, key.projectID)
	if err != nil {
		return problem.Ignore(err)
	}
	i := slices.IndexFunc(p.attempts, func(a attempt) bool { return a.TaskID == key.taskID })
	if i < 0 || p.nextStep(p.attempts[i]) == nothing {
		return nil
	}
	a, next := p.attempts[i], p.nextStep(p.attempts[i])
	s.stepping.Store(a.TaskID, next)
	defer s.RecheckProject(p.id)
	defer s.stepping.Delete(a.TaskID)
	if next == judge {
		s.RecheckProject(p.id) // a pass since the load could not have cancelled it
	}
	switch err := s.take(ctx, next, p, a); {
	case ctx.Err() != nil, errors.Is(err, errStale):
		return nil
	case problem.Is(err, problem.SessionBusy):
		return worker.Later(busyPause)
	case isFatal(err, s.steps.Failures(key)+1) && next != release && next != deliverNotice:
		return ignoreStale(s.fail(ctx, a, err.Error()+"; "+retryAdvice(a.TaskID)))
	default:
		return err
	}
}

// isFatal reports whether an error ends its task, or else the step is taken again.
func isFatal(err error, tries int) bool {
	_, diskFault := errors.AsType[*store.FaultError](err)
	switch {
	case err == nil, diskFault, problem.Is(err, problem.SessionBusy):
		return false
	case problem.Code(err) == "", problem.Is(err, problem.GitRefused, problem.WorktreeDirty, problem.UnknownSession):
		return tries >= maxTries
	}
	return true
}

func (s *Service) take(ctx context.Context, next step, p *project, a attempt) error {
	t, sess := p.task(a.TaskID), p.sessions[a.SessionID]
	switch next {
	case deliverNotice:
		return s.deliverNotice(ctx, a)
	case release:
		return s.release(ctx, a, t)
	case open:
		return s.open(ctx, p, a, t)
	case abandon:
		if sess == nil {
			return s.abandon(ctx, a, "deleted")
		}
		return s.abandon(ctx, a, "archived")
	case send:
		return s.send(ctx, a)
	case retry:
		return s.retry(ctx, a)
	case catchUp:
		return s.catchUp(ctx, a, *sess)
	case resume:
		a.State, a.Reason = wire.QueueWorking, ""
		return s.save(ctx, a)
	}
	return s.judge(ctx, p, a, *sess)
}
