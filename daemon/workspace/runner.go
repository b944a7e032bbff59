package workspace

import (
	"context"

	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/daemon/workspace/command"
)

// StartCommand runs one of the project's commands in a checkout, or returns the run that is under way.
// The problems no_command and untrusted say that there is none, and that it may not run.
func (s *Service) StartCommand(ctx context.Context, c Checkout, kind wire.CommandKind) (*command.Run, error) {
	if run, err := s.Runs.Latest(c.ID, kind); err == nil && run.Running() {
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
	case kind == wire.CommandCheck:
		return s.startCheck(ctx, c, script)
	}
	return s.launch(ctx, c, kind, script, func(ctx context.Context, sh command.Shell) error { return sh.Run(ctx, script) })
}

func untrusted(p Project, what string) *problem.Error {
	why := "the project is not trusted"
	if p.Trusted {
		why = commandsFile + " has changed since you trusted it"
	}
	return problem.Untrusted.New("held back %s, because %s; read %s first", what, why, commandsFile).Offer(problem.Trust(p.ID, p.Path))
}

// launch starts work as the run of a kind, unless one is under way. The run outlasts ctx.
func (s *Service) launch(ctx context.Context, c Checkout, kind wire.CommandKind, script string, work func(context.Context, command.Shell) error) (*command.Run, error) {
	env, err := s.environment(ctx, c)
	if err != nil {
		return nil, err
	}
	state := wire.CommandRun{ProjectID: c.Project.ID, WorktreeID: c.ID, Worktree: c.Path, Kind: kind, Command: script}
	if kind == wire.CommandDev {
		if state.URL, err = s.DevURL(ctx, c); err != nil {
			return nil, err
		}
	}
	return s.Runs.Start(ctx, state, c, c.Project.env.With(env), work)
}

// Close stops every command that is running.
func (s *Service) Close() error { return s.Runs.Close() }
