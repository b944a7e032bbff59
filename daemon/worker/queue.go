package worker

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"
)

const (
	// A key that fails waits minBackoff, and twice as long after each further failure.
	minBackoff = time.Second
	maxBackoff = 30 * time.Second
	// alertAfter is how many failures in a row raise an alert. They take 15 seconds.
	alertAfter = 5
)

// Options describes a queue.
type Options struct {
	Name     string // in the log, and the id of its alert
	Parallel bool   // keys are handled at the same time; otherwise one by one, in the order of their marks

	// A key rests for Pause after it was handled, so that a stream of marks costs little. PausePerKey
	// adds to that for each key that the queue holds, which bounds the cost however many there are.
	Pause, PausePerKey time.Duration
}

// Later is what a handler returns to have its key handled again after so long. It is not a failure.
type Later time.Duration //nolint:errname // read as `return worker.Later(d)`

func (l Later) Error() string { return "try again in " + time.Duration(l).String() }

// Queue calls its handler for each key that is marked, and never twice at once for one key.
//
// Marks that come before a call count as one, and a mark during a call brings another call. A key
// whose handler fails is retried with a back-off, and holds up no other. If it keeps failing the
// queue raises an alert, which ends when no key does. An idle queue has no timer.
type Queue[K comparable] struct {
	options Options
	group   *Group
	handle  func(context.Context, K) error
	wake    chan struct{}

	mu      sync.Mutex
	keys    map[K]*state // those that are ready, being handled or resting
	ready   []K          // the oldest mark first
	alarms  map[K]alarm
	lasting int // how many keys have failed alertAfter times
}

type state struct {
	marked   bool
	failures int
	owed     time.Duration      // rest that its latest call asked for
	cancel   context.CancelFunc // of its latest call
}

// alarm is a mark that is yet to be made.
type alarm struct {
	at    time.Time
	timer *time.Timer
}

// NewQueue adds a queue to a group that has not started. Keys may be marked from now on.
func NewQueue[K comparable](g *Group, o Options, handle func(context.Context, K) error) *Queue[K] {
	q := &Queue[K]{options: o, group: g, handle: handle, wake: make(chan struct{}, 1), keys: map[K]*state{}, alarms: map[K]alarm{}}
	g.Go(q.run)
	return q
}

// Add marks a key. It never waits.
func (q *Queue[K]) Add(key K) {
	q.mu.Lock()
	defer q.mu.Unlock()
	s := q.keys[key]
	if s == nil {
		s = &state{}
		q.keys[key] = s
		q.enqueue(key)
	}
	s.marked = true
}

// AddAfter marks a key after a delay. A key has one such timer, and the earliest time wins.
func (q *Queue[K]) AddAfter(key K, delay time.Duration) {
	q.mu.Lock()
	defer q.mu.Unlock()
	at := time.Now().Add(delay)
	if set, ok := q.alarms[key]; ok && (!at.Before(set.at) || !set.timer.Stop()) {
		return
	}
	q.alarms[key] = alarm{at, time.AfterFunc(delay, func() {
		q.mu.Lock()
		delete(q.alarms, key)
		q.mu.Unlock()
		q.Add(key)
	})}
}

// Cancel ends the context of the call that is under way for a key, if any. That call does not count as failed.
func (q *Queue[K]) Cancel(key K) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if s := q.keys[key]; s != nil && s.cancel != nil {
		s.cancel()
	}
}

// Rest adds to the pause that follows the call under way for a key. A handler that asks for
// a rest in proportion to what it read takes a bounded share of a core, however much that is.
func (q *Queue[K]) Rest(key K, d time.Duration) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if s := q.keys[key]; s != nil {
		s.owed += d
	}
}

// Failures returns how often in a row a key has failed.
func (q *Queue[K]) Failures(key K) int {
	q.mu.Lock()
	defer q.mu.Unlock()
	if s := q.keys[key]; s != nil {
		return s.failures
	}
	return 0
}

func (q *Queue[K]) enqueue(key K) {
	q.ready = append(q.ready, key)
	select {
	case q.wake <- struct{}{}:
	default:
	}
}

func (q *Queue[K]) run(ctx context.Context) {
	var calls sync.WaitGroup
	defer calls.Wait()
	for ctx.Err() == nil {
		switch call := q.next(ctx); {
		case call == nil:
			select {
			case <-q.wake:
			case <-ctx.Done():
			}
		case q.options.Parallel:
			calls.Go(call)
		default:
			call()
		}
	}
}

// next takes the key that has waited longest, and returns the call that handles it, or nil.
func (q *Queue[K]) next(ctx context.Context) (call func()) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.ready) == 0 {
		return nil
	}
	key := q.ready[0]
	q.ready = q.ready[1:]
	ctx, cancel := context.WithCancel(ctx)
	s := q.keys[key]
	s.marked, s.owed, s.cancel = false, 0, cancel
	return func() {
		defer cancel()
		err := q.handle(ctx, key)
		if ctx.Err() != nil {
			err = nil
		}
		q.finish(key, s, err)
	}
}

// finish lets a key rest, and then queues it again if it is marked.
func (q *Queue[K]) finish(key K, s *state, err error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	s.marked = s.marked || err != nil
	rest := q.options.Pause + s.owed + time.Duration(len(q.keys))*q.options.PausePerKey
	if later, ok := errors.AsType[Later](err); ok {
		rest, err = time.Duration(later), nil
	}
	if err == nil {
		q.succeeded(s)
	} else {
		rest = q.failed(key, s, err)
	}
	if rest <= 0 {
		q.release(key)
		return
	}
	time.AfterFunc(rest, func() {
		q.mu.Lock()
		defer q.mu.Unlock()
		q.release(key)
	})
}

func (q *Queue[K]) release(key K) {
	if q.keys[key].marked {
		q.enqueue(key)
	} else {
		delete(q.keys, key)
	}
}

func (q *Queue[K]) succeeded(s *state) {
	if s.failures >= alertAfter {
		q.lasting--
		if q.lasting == 0 {
			q.group.Alert(q.options.Name, "")
		}
	}
	s.failures = 0
}

func (q *Queue[K]) failed(key K, s *state, err error) (backoff time.Duration) {
	s.failures++
	switch s.failures {
	case 1:
		q.group.Log.Warn("a worker failed, and will try again", "worker", q.options.Name, "key", fmt.Sprint(key), "error", err)
	case alertAfter:
		q.lasting++
	}
	if s.failures >= alertAfter {
		q.group.Alert(q.options.Name, fmt.Sprintf("The %s worker keeps failing: %v. It goes on by itself once that is fixed.", q.options.Name, err))
	}
	return min(minBackoff<<min(s.failures-1, 10), maxBackoff)
}

// Job is a queue with only one key.
type Job struct{ queue *Queue[struct{}] }

// NewJob adds a job to a group that has not started. It runs only when it is woken.
func NewJob(g *Group, name string, run func(context.Context) error) Job {
	return Job{NewQueue(g, Options{Name: name}, func(ctx context.Context, _ struct{}) error { return run(ctx) })}
}

// Wake is [Queue.Add].
func (j Job) Wake() { j.queue.Add(struct{}{}) }

// WakeAfter is [Queue.AddAfter].
func (j Job) WakeAfter(delay time.Duration) { j.queue.AddAfter(struct{}{}, delay) }
