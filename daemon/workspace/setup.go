package workspace

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"agentd/daemon/place"
	"agentd/daemon/system/git"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/daemon/workspace/command"
	"agentd/daemon/workspace/copies"
	"agentd/store"
	"agentd/xslices"
)

// Prepare starts the set-up of a worktree that has had none, or returns the one that is under way.
// The run is nil if there is nothing to wait for. With the problem untrusted, the set-up stays pending.
func (s *Service) Prepare(ctx context.Context, c Checkout) (*command.Run, error) {
	leave, err := s.enter(ctx, c)
	if err != nil {
		return nil, err
	}
	defer leave()
	if run, err := s.Runs.Latest(c.ID, wire.CommandSetup); err == nil && run.Running() {
		return run, nil
	}
	if row, err := s.worktreeRow(ctx, c.ID); err != nil || row.Setup != wire.SetupPending {
		return nil, err
	}
	commands, err := s.commandsOf(c.Project)
	if err != nil {
		return nil, err
	}
	held := xslices.Filter(commands.HeldBack, func(key string) bool { return key == "copy" || key == "setup" })
	inherited, err := c.inherited(ctx)
	if err != nil {
		return nil, git.Explain(err)
	}
	var gits []string // what git's own files ask for
	if c.repo.HasSubmodules() {
		gits = append(gits, "the submodules")
	}
	if c.Placed() && c.repo.HasHook(ctx, "post-checkout") {
		gits = append(gits, "the post-checkout hook")
	}
	if len(inherited) > 0 {
		gits = append(gits, "the copy of ignored files such as "+inherited[0])
	}
	switch {
	case len(held) > 0:
		return nil, untrusted(c.Project, strings.Join(held, " and "))
	case commands.Setup != "" || len(commands.Copy) > 0 || len(gits) > 0 && c.Project.Trusted:
		return s.startSetup(ctx, c, commands)
	case len(gits) > 0:
		return nil, untrusted(c.Project, strings.Join(gits, " and "))
	}
	if err := s.recordSetup(ctx, c, wire.SetupDone); err != nil {
		return nil, err
	}
	if skipped := c.repo.SkippedHooks(ctx, "post-checkout"); len(skipped) > 0 {
		return nil, problem.Untrusted.New("%s", skipped[0])
	}
	return nil, nil
}

func (s *Service) startSetup(ctx context.Context, c Checkout, commands wire.ProjectCommands) (*command.Run, error) {
	return s.launch(ctx, c, wire.CommandSetup, commands.Setup, func(ctx context.Context, sh command.Shell) error {
		err := setUp(ctx, c, commands, sh)
		outcome := wire.SetupDone
		if err != nil && s.Runs.Closed() {
			outcome = wire.SetupPending // the next daemon starts it again
		} else if err != nil {
			outcome = wire.SetupFailed
		}
		return errors.Join(err, s.recordSetup(context.WithoutCancel(ctx), c, outcome))
	})
}

func (s *Service) recordSetup(ctx context.Context, c Checkout, outcome string) error {
	return s.db.Write(ctx, func(tx *store.Tx) error { return tx.SetWorktreeSetup(c.ID, outcome) })
}

func setUp(ctx context.Context, c Checkout, commands wire.ProjectCommands, sh command.Shell) error {
	if c.Managed && c.Project.Trusted && c.repo.HasSubmodules() {
		_, _ = fmt.Fprintln(sh.Out, "Checking out submodules")
		if err := c.gitFor(place.ForSetup).InitSubmodules(ctx); err != nil {
			return err
		}
	}
	if !c.Main && !commands.Holds("copy") {
		if err := copies.Globs(ctx, c.Project.Path, c.Path, commands.Copy, sh.Out); err != nil {
			return err
		}
	}
	if c.Project.Trusted {
		names, err := c.inherited(ctx)
		if err == nil {
			err = copies.Named(ctx, c.Project.Path, c.Path, names, sh.Out)
		}
		if err != nil {
			return err
		}
	}
	if c.Placed() && c.row.Setup == wire.SetupPending { // on the host, it ran as the worktree was made
		if err := c.gitFor(place.ForSetup).WithHooks().AnnounceCheckout(ctx); err != nil {
			_, _ = fmt.Fprintln(sh.Out, "The post-checkout hook failed:", err)
		}
	}
	if commands.Setup == "" && c.Remote() { // it needs what was copied
		_, err := c.Runner(ctx, func(reason string) { _, _ = fmt.Fprintln(sh.Out, "Waiting, because", reason) })
		return err
	} else if commands.Setup == "" {
		return nil
	}
	return sh.Run(ctx, commands.Setup)
}

func (c Checkout) inherited(ctx context.Context) ([]string, error) {
	if c.Main {
		return nil, nil
	}
	main, err := c.Project.open(ctx)
	if err != nil {
		return nil, err
	}
	return copies.Inherited(ctx, main)
}
