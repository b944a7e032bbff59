// Package command runs a project's commands: set-up, teardown, check and dev.
//
// A worktree has at most one run of each kind, whose last output is kept in memory. A run that
// is stopped leaves nothing behind. What may run, and when, is for package workspace to decide.
package command

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"agentd/daemon/system/process"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/patch"
	"agentd/xslices"
)

// Runner holds the runs, and publishes them on the feed as "commands". It is safe for concurrent use.
type Runner struct {
	home string
	feed *patch.Feed

	mu     sync.Mutex
	runs   map[string]*Run
	closed bool
}

// NewRunner returns a Runner with no runs. Home tells its processes from those of another daemon's, and must not change.
func NewRunner(home string, feed *patch.Feed) *Runner {
	r := &Runner{home: home, feed: feed, runs: map[string]*Run{}}
	wire.Commands.Provide(feed, r.overview)
	return r
}

// Start begins work as the run that state describes, or returns the one of its kind that is under way. The run outlasts ctx.
func (r *Runner) Start(ctx context.Context, state wire.CommandRun, site Site, env process.Env, work func(context.Context, Shell) error) (*Run, error) {
	state.ID, state.Status, state.StartedAt = runID(state.WorktreeID, state.Kind), wire.RunRunning, time.Now().UTC()
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.closed {
		return nil, problem.Cancelled.New("the daemon is stopping; try again once it has started")
	}
	if run := r.runs[state.ID]; run != nil && run.Running() {
		return run, nil
	}
	ctx, stop := context.WithCancel(context.WithoutCancel(ctx))
	run := &Run{stop: stop, done: make(chan struct{}), state: state, changed: make(chan struct{})}
	r.runs[state.ID] = run
	wire.Commands.Put(r.feed, state)

	sh := Shell{kind: state.Kind, run: run, site: site, Out: run, spec: process.Spec{Dir: state.Worktree, Env: env, Mark: r.mark(state.ID), Background: state.Kind == wire.CommandSetup}}
	go func() {
		defer stop()
		err := work(ctx, sh)
		r.finish(run, err, ctx.Err() != nil)
	}()
	return run, nil
}

func (r *Runner) finish(run *Run, err error, stopped bool) {
	status, code := wire.RunFailed, (*int)(nil)
	switch exit, exited := errors.AsType[process.Exit](err); {
	case stopped:
		status = wire.RunStopped
	case err == nil:
		status, code = wire.RunSucceeded, new(0)
	case exited && exit.Exited():
		code = new(exit.ExitCode())
	default:
		_, _ = fmt.Fprintln(run, err)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	run.change(func() { run.state.Status, run.state.ExitCode, run.state.EndedAt = status, code, time.Now().UTC() })
	wire.Commands.Put(r.feed, run.state)
	close(run.done)
}

// mark names all that one command started, under this daemon or an earlier one.
func (r *Runner) mark(runID string) string { return r.home + "-" + runID }

// Close stops every command that is running.
func (r *Runner) Close() error {
	r.mu.Lock()
	r.closed = true
	r.mu.Unlock()
	r.Stop(func(wire.CommandRun) bool { return true })
	return nil
}

// Closed reports whether Close was called.
func (r *Runner) Closed() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.closed
}

// Stop ends the runs that match, and returns once they are gone.
func (r *Runner) Stop(match func(wire.CommandRun) bool) {
	r.mu.Lock()
	runs := xslices.Filter(slices.Collect(maps.Values(r.runs)), func(run *Run) bool { return match(run.summary()) })
	r.mu.Unlock()
	for _, run := range runs {
		run.stop()
	}
	for _, run := range runs {
		<-run.done
	}
}

// Forget ends whatever a worktree's commands started, and drops their output.
func (r *Runner) Forget(worktreeID string, kinds ...wire.CommandKind) {
	for _, kind := range kinds {
		if run, err := r.Latest(worktreeID, kind); err == nil {
			run.Stop()
		}
		id := runID(worktreeID, kind)
		process.End(r.mark(id))
		r.mu.Lock()
		delete(r.runs, id)
		wire.Commands.Remove(r.feed, id)
		r.mu.Unlock()
	}
}

func runID(worktreeID string, kind wire.CommandKind) string { return worktreeID + "-" + string(kind) }

// Latest returns the latest run of a command in a worktree.
func (r *Runner) Latest(worktreeID string, kind wire.CommandKind) (*Run, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if run := r.runs[runID(worktreeID, kind)]; run != nil {
		return run, nil
	}
	return nil, problem.NotRun.New("%s has not run in this worktree since the daemon started", kind)
}

// Await returns once the runs of those kinds that a worktree has under way have ended.
func (r *Runner) Await(ctx context.Context, worktreeID string, kinds ...wire.CommandKind) (err error) {
	for _, kind := range kinds {
		if run, none := r.Latest(worktreeID, kind); none == nil && err == nil {
			_, err = run.Wait(ctx)
		}
	}
	return err
}

func (r *Runner) overview(context.Context) ([]wire.CommandRun, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return xslices.Map(slices.Collect(maps.Values(r.runs)), (*Run).summary), nil
}
