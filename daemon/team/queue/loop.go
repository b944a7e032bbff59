package queue

import (
	"context"
	"errors"
	"sync"
	"time"

	"agentd/daemon/session"
	"agentd/daemon/wire/problem"
	"agentd/store"
)

const (
	// gatherPause lets commits gather, so that a streaming agent costs the queue little.
	gatherPause = 50 * time.Millisecond
	retryPause  = 3 * time.Second
	// maxTries bounds a step that keeps failing for what might have been a passing reason, such as a lock of git's.
	maxTries = 4
)

// loop is the state of the one goroutine that makes passes. Steps can take long, so each has a goroutine of its own.
type loop struct {
	*Service
	group    *sync.WaitGroup
	finished chan result

	stepping map[string]stepping       // by task
	setbacks map[string]setback        // by task
	watched  map[string]session.Status // the sessions that the last pass read
	due      time.Time                 // when a pass is needed although nothing has happened
}

type stepping struct {
	step   step
	cancel context.CancelFunc
}

type result struct {
	taskID string
	err    error
}

type setback struct {
	tries int
	until time.Time
}

func newLoop(s *Service, group *sync.WaitGroup) *loop {
	return &loop{
		Service: s, group: group, finished: make(chan result),
		stepping: map[string]stepping{}, setbacks: map[string]setback{},
	}
}

func (l *loop) run(ctx context.Context) {
	for ctx.Err() == nil {
		l.pass(ctx)
		l.await(ctx)
	}
}

// await returns once another pass could come to a different end.
func (l *loop) await(ctx context.Context) {
	var due <-chan time.Time
	if !l.due.IsZero() {
		// A timer stands still while the machine sleeps, and a limit resets all the same.
		due = time.After(min(time.Until(l.due), time.Minute))
	}
	for {
		select {
		case r := <-l.finished:
			l.conclude(r)
			return
		case <-due:
			return
		case <-ctx.Done():
			return
		case <-l.news.wake:
			time.Sleep(gatherPause)
			if l.matters(ctx) {
				return
			}
		}
	}
}

// matters takes the news, and passes over an agent that is merely still at work.
func (l *loop) matters(ctx context.Context) bool {
	anything, sessions := l.news.take()
	for id := range sessions {
		if was, watched := l.watched[id]; watched && !anything {
			sess, _ := l.session(ctx, id) // the pass reports an error
			anything = sess == nil || was != session.Running || sess.Status != session.Running
		}
	}
	return anything
}

func (l *loop) wakeAt(at time.Time) {
	if l.due.IsZero() || at.Before(l.due) {
		l.due = at
	}
}

func (l *loop) pass(ctx context.Context) {
	l.due, l.watched = time.Time{}, map[string]session.Status{}
	ids, err := store.Get(ctx, l.Store, (*store.Tx).QueueProjects)
	if err == nil {
		l.showOnly(ids)
	}
	for _, id := range ids {
		err = errors.Join(err, l.tend(ctx, id))
	}
	if err != nil && ctx.Err() == nil {
		l.Log.Warn("the queue will try again", "error", err)
		l.wakeAt(time.Now().Add(retryPause))
	}
}

func (l *loop) tend(ctx context.Context, projectID string) error {
	p, err := l.load(ctx, projectID)
	if err != nil {
		return err
	}
	l.show(p.shown())
	for id, sess := range p.sessions {
		if sess != nil {
			l.watched[id] = sess.Status
		}
	}
	for _, a := range p.attempts {
		l.advance(ctx, p, a)
	}
	if p.overBudget {
		year, month, day := time.Now().Date()
		l.wakeAt(time.Date(year, month, day+1, 0, 0, 0, 0, time.Local))
	}
	return errors.Join(l.liftLimits(ctx, p), l.claim(ctx, p))
}

// advance begins an attempt's next step, unless one is under way.
func (l *loop) advance(ctx context.Context, p *project, a attempt) {
	next := nextStep(a, p.task(a.TaskID), p.sessions[a.SessionID], p.checkHeld != "")
	if current, busy := l.stepping[a.TaskID]; busy {
		if current.step == judge && (next == release || next == abandon || next == resume) {
			current.cancel() // a check of work that has moved on
		}
		return
	}
	earlier := l.setbacks[a.TaskID]
	if next == nothing {
		return
	} else if time.Now().Before(earlier.until) {
		l.wakeAt(earlier.until)
		return
	}
	stepCtx, cancel := context.WithCancel(ctx)
	l.stepping[a.TaskID] = stepping{next, cancel}
	l.group.Go(func() {
		defer cancel()
		err := l.take(stepCtx, next, p, a)
		if stepCtx.Err() != nil || errors.Is(err, errOvertaken) {
			err = nil
		} else if hopeless(err, earlier.tries+1) && next != release && next != deliverNotice {
			err = l.fail(stepCtx, a, err.Error()+"; "+retryAdvice(a.TaskID))
		}
		select {
		case l.finished <- result{a.TaskID, err}:
		case <-ctx.Done():
		}
	})
}

// hopeless reports whether an error ends its task, or else the step is taken again.
func hopeless(err error, tries int) bool {
	_, diskFault := errors.AsType[*store.FaultError](err)
	switch {
	case err == nil, diskFault, problem.Is(err, problem.SessionBusy):
		return false
	case problem.Code(err) == "", problem.Is(err, problem.GitRefused, problem.WorktreeDirty, problem.UnknownSession):
		return tries >= maxTries
	}
	return true
}

func (l *loop) conclude(r result) {
	delete(l.stepping, r.taskID)
	if r.err == nil {
		delete(l.setbacks, r.taskID)
		return
	}
	tries := l.setbacks[r.taskID].tries + 1
	if tries == 1 {
		l.Log.Warn("a task's step will be taken again", "task", r.taskID, "error", r.err)
	}
	l.setbacks[r.taskID] = setback{tries, time.Now().Add(retryPause)}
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
	case resume:
		a.State, a.Reason = Working, ""
		return s.save(ctx, a)
	}
	return s.judge(ctx, p, a, *sess)
}
