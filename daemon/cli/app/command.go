package app

import (
	"context"

	"github.com/spf13/cobra"

	"agentd/daemon/cli/client"
	"agentd/daemon/cli/render"
	"agentd/daemon/wire"
	"agentd/daemon/wire/route"
)

// OnSession completes a command whose first argument is SESSION, and by default its only one.
// run gets the arguments after it.
func (a *App) OnSession(cmd *cobra.Command, run func(cmd *cobra.Command, s wire.Session, rest []string) error) *cobra.Command {
	if cmd.Args == nil {
		cmd.Args = cobra.ExactArgs(1)
	}
	cmd.ValidArgsFunction = a.CompleteSession
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		s, err := a.Session(cmd.Context(), args[0])
		if err != nil {
			return err
		}
		return run(cmd, s, args[1:])
	}
	return cmd
}

// OnProject completes a command that works on the current repository's project, which it adds if it is new.
func (a *App) OnProject(cmd *cobra.Command, run func(ctx context.Context, p wire.Project, args []string) error) *cobra.Command {
	return a.OnDaemon(cmd, func(ctx context.Context, args []string) error {
		p, err := a.Project(ctx)
		if err != nil {
			return err
		}
		return run(ctx, p, args)
	})
}

// OnDaemon completes a command that starts the daemon if need be, and by default takes no arguments.
func (a *App) OnDaemon(cmd *cobra.Command, run func(ctx context.Context, args []string) error) *cobra.Command {
	if cmd.Args == nil {
		cmd.Args = cobra.NoArgs
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := a.EnsureDaemon(cmd.Context()); err != nil {
			return err
		}
		return run(cmd.Context(), args)
	}
	return cmd
}

// OnDelete completes a command that deletes what its one argument names.
func (a *App) OnDelete(cmd *cobra.Command, remove route.Route[route.ID, route.None], done string) *cobra.Command {
	cmd.Args = cobra.ExactArgs(1)
	return a.OnDaemon(cmd, func(ctx context.Context, args []string) error {
		if _, err := client.Call(ctx, a.Daemon, remove, route.On(args[0])); err != nil {
			return err
		}
		return a.Print(map[string]string{"id": args[0]}, func() { a.Out.Linef(done, args[0]) })
	})
}

// Act calls one of a session's actions, and prints the session as it is afterwards. done has a %s for its name.
func Act[In any](ctx context.Context, a *App, action route.Route[In, wire.Session], in In, done string) error {
	after, err := client.Call(ctx, a.Daemon, action, in)
	if err != nil {
		return err
	}
	return a.Print(after, func() { a.Out.Linef(done, render.ShortID(after.ID)) })
}
