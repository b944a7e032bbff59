package review

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"agentd/daemon/review/branch"
	"agentd/daemon/session"
	"agentd/daemon/session/record"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/daemon/workspace/command"
	"agentd/providers"
)

// liveSetup is how many bytes of a set-up's output its entry shows while it runs.
const liveSetup = 64 << 10

// BeforeTurn waits for the worktree to be ready, and takes a checkpoint.
func (s *Service) BeforeTurn(ctx context.Context, sess wire.Session, turn record.TurnInfo, hold func(string)) error {
	if sess.ProjectID == "" {
		return nil
	}
	// The session counts as busy by now, which keeps the next owner out until the turn has ended.
	if err := s.Workspace.Share(ctx, sess.Worktree, func() { hold("waiting for a merge, update or rewind of its worktree") }); err != nil {
		return err
	}
	c, err := s.Workspace.CheckoutAt(ctx, sess.ProjectID, sess.Worktree)
	if err != nil {
		return err
	}
	sub := branch.Subject{Session: sess, Checkout: c}
	reach := func() error {
		_, err := c.Runner(ctx, func(reason string) { hold("waiting, because " + reason) })
		return err
	}
	setUp := func() error { return s.awaitSetup(ctx, sub, turn, hold) }
	steps := []func() error{setUp, reach}
	if c.Remote() { // reaching it may show that its copy was lost, and with it the set-up
		steps = []func() error{reach, setUp}
	}
	for _, step := range steps {
		if err := step(); err != nil {
			return err
		}
	}
	if err := s.Checkpoints.RecordBefore(ctx, sub, turn); err != nil && ctx.Err() == nil {
		s.Subjects.Note(ctx, sess.ID, CodeNoCheckpoint, "No checkpoint could be taken, so a rewind cannot restore the files to this point: "+err.Error())
	}
	return ctx.Err()
}

// AfterTurn takes a checkpoint, and follows the worktree if the agent switched its branch.
func (s *Service) AfterTurn(ctx context.Context, sess wire.Session, turn record.TurnInfo) error {
	if sess.ProjectID == "" {
		return nil
	}
	c, err := s.Workspace.CheckoutAt(ctx, sess.ProjectID, sess.Worktree)
	if err != nil {
		return err
	}
	if err := c.FetchTurn(ctx); err != nil && ctx.Err() == nil {
		s.Subjects.Note(ctx, sess.ID, CodeNotFetched, "The turn's work has not come home, and is tried again before the next step: "+err.Error())
	}
	if c.Branch != "" && c.Branch != sess.Branch {
		err = s.Sessions.Edit(ctx, sess.ID, func(d session.Draft) error {
			d.Session.Branch = c.Branch
			return nil
		})
		err = errors.Join(err, c.Inherit(ctx, sess.Branch))
	}
	return errors.Join(err, s.Checkpoints.RecordAfter(ctx, branch.Subject{Session: sess, Checkout: c}, turn))
}

// beforeLaunch gives an agent its worktree's variables, and keeps its own git from the programs of an untrusted repository.
func (s *Service) beforeLaunch(ctx context.Context, sess wire.Session, extras *session.LaunchExtras) error {
	if sess.ProjectID == "" {
		return nil
	}
	c, err := s.Workspace.CheckoutAt(ctx, sess.ProjectID, sess.Worktree)
	if err != nil {
		return err
	}
	env, err := s.Workspace.Environment(ctx, c)
	if err != nil {
		return err
	}
	confinement, err := c.Git().Confine(ctx, extras.RunDir)
	extras.Env, extras.HeldBack = slices.Concat(extras.Env, env, confinement.Env), append(extras.HeldBack, confinement.HeldBack...)
	return err
}

// awaitSetup reports a set-up that fails or is held back, and lets the turn go on: the agent may be asked to fix it.
func (s *Service) awaitSetup(ctx context.Context, sub branch.Subject, turn record.TurnInfo, hold func(string)) error {
	run, err := s.Workspace.Prepare(ctx, sub.Checkout)
	switch {
	case problem.Is(err, problem.Untrusted, problem.InvalidConfig):
		if _, told := s.heldBack.LoadOrStore(sub.Worktree, true); !told || sub.EntryCount == 0 {
			s.Subjects.Note(ctx, sub.ID, providers.CodeUntrusted, "The worktree is not set up: "+err.Error()+".")
		}
		return nil
	case err != nil || run == nil:
		return err
	}
	hold("waiting for the worktree's set-up")
	result, err := s.showSetup(ctx, sub.ID, "setup-"+turn.MessageID, run)
	if err == nil && result.Status != wire.RunSucceeded {
		s.Subjects.Add(ctx, sub.ID, providers.Entry{Type: providers.Error, Code: CodeSetupFailed, ExitCode: result.ExitCode, Content: fmt.Sprintf(
			"The worktree's set-up %s, so the agent starts without it. Run it again with `agentd worktree setup %s`.", result.Outcome(), sub.ID)})
	}
	return err
}

// showSetup streams a run into the conversation, in the form of a tool call. Its code keeps it out of a replay.
func (s *Service) showSetup(ctx context.Context, id, callID string, run *command.Run) (wire.CommandRun, error) {
	apply := func(ctx context.Context, event providers.Event) error {
		return s.Sessions.Edit(ctx, id, func(d session.Draft) error {
			d.Apply(event)
			return nil
		})
	}
	output := providers.Entry{Type: providers.ToolResult, Code: CodeSetup, ToolUseID: callID, Tool: "Set-up"}
	call, command := output, cmp.Or(run.State().Command, "copy files and check out submodules")
	call.Type, call.Action, call.Command, call.Summary = providers.ToolUse, providers.RunCommand, command, command
	call.Input = wire.Encode(map[string]string{"command": command})
	if err := apply(ctx, providers.Put{Entry: call}); err != nil {
		return wire.CommandRun{}, err
	}
	shown := 0
	err := run.Follow(ctx, func(state wire.CommandRun) error {
		if shown += len(state.Output); shown > liveSetup || state.Output == "" {
			return nil
		}
		return apply(ctx, providers.Grow{Entry: output, Text: state.Output})
	})
	result := run.State()
	output.Output, output.ExitCode, output.IsError = result.Output, result.ExitCode, result.Status == wire.RunFailed
	return result, errors.Join(err, apply(context.WithoutCancel(ctx), providers.Put{Entry: output}))
}
