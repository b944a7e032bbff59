package workspace

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"time"

	"agentd/daemon/system/process"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
)

// drainTime is how long the last output is waited for, when something left in the background holds the pipe.
const drainTime = 200 * time.Millisecond

// StartCommand runs one of the project's commands in a checkout, or returns the run that is under way.
// The problems no_command and untrusted say that there is none, and that it may not run.
func (s *Service) StartCommand(ctx context.Context, c Checkout, kind wire.CommandKind) (*Run, error) {
	if run, err := s.LatestRun(c.ID, kind); err == nil && run.summary().Status == wire.RunRunning {
		return run, nil
	}
	leave, err := s.enter(ctx, c)
	if err != nil {
		return nil, err
	}
	defer leave()
	commands, err := s.commandsOf(c.Project)
	if err != nil {
		return nil, err
	}
	script := map[wire.CommandKind]string{wire.CommandSetup: commands.Setup, wire.CommandTeardown: commands.Teardown, wire.CommandCheck: commands.Check, wire.CommandDev: commands.Dev}[kind]
	switch {
	case commands.Holds(string(kind)):
		return nil, untrusted(c.Project, string(kind))
	case kind == wire.CommandSetup:
		return s.startSetup(ctx, c, commands)
	case script == "":
		return nil, problem.NoCommand.New(`%s has no %s command; add %s = "..." to %s in %s`, c.Project.Name, kind, kind, commandsFile, c.Project.Path)
	}
	return s.launch(ctx, c, kind, script, func(ctx context.Context, sh shell) error { return sh.run(ctx, script) })
}

// Check runs the project's check in a checkout, on the files as they are now, and returns how it ended.
// Without a check command, the result is nil.
func (s *Service) Check(ctx context.Context, c Checkout) (*wire.CommandRun, error) {
	if earlier, err := s.LatestRun(c.ID, wire.CommandCheck); err == nil {
		if _, err := earlier.Wait(ctx); err != nil {
			return nil, err
		}
	}
	run, err := s.StartCommand(ctx, c, wire.CommandCheck)
	if problem.Is(err, problem.NoCommand) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	result, err := run.Wait(ctx)
	if err != nil {
		run.Stop()
		return nil, err
	}
	return &result, nil
}

func untrusted(p Project, what string) *problem.Error {
	why := "the project is not trusted"
	if p.Trusted {
		why = commandsFile + " has changed since you trusted it"
	}
	return problem.Untrusted.New("held back %s, because %s; read %s, then run `agentd project trust` in %s", what, why, commandsFile, p.Path)
}

// launch starts work as the run of a kind, unless one is under way. The run outlasts ctx.
func (s *Service) launch(ctx context.Context, c Checkout, kind wire.CommandKind, script string, work func(context.Context, shell) error) (*Run, error) {
	env, err := s.environment(ctx, c)
	if err != nil {
		return nil, err
	}
	state := wire.CommandRun{
		ID: runID(c.ID, kind), ProjectID: c.Project.ID, WorktreeID: c.ID, Worktree: c.Path,
		Kind: kind, Command: script, Status: wire.RunRunning, StartedAt: time.Now().UTC(),
	}
	if kind == wire.CommandDev {
		if state.URL, err = s.DevURL(ctx, c); err != nil {
			return nil, err
		}
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return nil, problem.Cancelled.New("the daemon is stopping; try again once it has started")
	}
	if run := s.runs[state.ID]; run != nil && run.summary().Status == wire.RunRunning {
		return run, nil
	}
	ctx, stop := context.WithCancel(context.WithoutCancel(ctx))
	run := &Run{stop: stop, done: make(chan struct{}), state: state, changed: make(chan struct{})}
	s.runs[state.ID] = run
	s.feed.Put("commands", state.ID, state)

	sh := shell{kind: kind, out: run, spec: process.Spec{Dir: c.Path, Env: c.Project.env.With(env), Mark: s.mark(state.ID), Background: kind == wire.CommandSetup}}
	go func() {
		defer stop()
		err := work(ctx, sh)
		s.finish(run, err, ctx.Err() != nil)
	}()
	return run, nil
}

func (s *Service) finish(run *Run, err error, stopped bool) {
	status, code := wire.RunFailed, (*int)(nil)
	switch exit, exited := errors.AsType[*process.ExitError](err); {
	case stopped:
		status = wire.RunStopped
	case err == nil:
		status, code = wire.RunSucceeded, new(0)
	case exited && exit.Exited():
		code = new(exit.ExitCode())
	default:
		_, _ = fmt.Fprintln(run, err)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	run.change(func() { run.state.Status, run.state.ExitCode, run.state.EndedAt = status, code, time.Now().UTC() })
	s.feed.Put("commands", run.state.ID, run.state)
	close(run.done)
}

// mark names all that one command started, under this daemon or an earlier one.
func (s *Service) mark(runID string) string { return digest(s.opts.Dir)[:12] + "-" + runID }

// Close stops every command that is running.
func (s *Service) Close() error {
	s.mu.Lock()
	s.closed = true
	s.mu.Unlock()
	s.stopRuns(func(wire.CommandRun) bool { return true })
	return nil
}

func (s *Service) stopRuns(match func(wire.CommandRun) bool) {
	s.mu.Lock()
	runs := slices.DeleteFunc(slices.Collect(maps.Values(s.runs)), func(run *Run) bool { return !match(run.summary()) })
	s.mu.Unlock()
	for _, run := range runs {
		run.stop()
	}
	for _, run := range runs {
		<-run.done
	}
}

// forgetRuns ends whatever a worktree's commands started, and drops their output.
func (s *Service) forgetRuns(worktreeID string, kinds ...wire.CommandKind) {
	for _, kind := range kinds {
		if run, err := s.LatestRun(worktreeID, kind); err == nil {
			run.Stop()
		}
		id := runID(worktreeID, kind)
		process.End(s.mark(id))
		s.mu.Lock()
		delete(s.runs, id)
		s.feed.Remove("commands", id)
		s.mu.Unlock()
	}
}

// shell runs the script of one run.
type shell struct {
	kind wire.CommandKind
	spec process.Spec
	out  io.Writer
}

// run returns when the script itself ends. What it left in the background is ended
// with it, except for a set-up, which may start services that teardown stops.
func (sh shell) run(ctx context.Context, script string) error {
	process.End(sh.spec.Mark)
	output, input, err := os.Pipe()
	if err != nil {
		return err
	}
	drained := make(chan struct{})
	go func() {
		defer close(drained)
		defer output.Close()
		_, _ = io.Copy(sh.out, output)
	}()

	sh.spec.Command = []string{"/bin/sh", "-c", script}
	stdio := process.Stdio{Out: input, Err: input}
	if sh.kind == wire.CommandDev { // some servers exit when their input ends
		stdin, silent, err := os.Pipe()
		if err != nil {
			return errors.Join(err, input.Close())
		}
		defer stdin.Close()
		defer silent.Close()
		stdio.In = stdin
	}
	err = process.Run(ctx, sh.spec, stdio)
	_ = input.Close()

	patience := process.DefaultGrace
	if sh.spec.Background {
		patience = drainTime
	}
	select {
	case <-drained:
	case <-time.After(patience):
	}
	return err
}
