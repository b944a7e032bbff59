package app

import (
	"context"

	"github.com/spf13/cobra"

	"agentd/daemon/cli/client"
	"agentd/daemon/cli/render"
	"agentd/daemon/wire"
	"agentd/daemon/wire/route"
)

// TakesText annotates a command whose last argument is text, which may be given as several words.
// Any other takes just the arguments that its usage line names.
var TakesText = map[string]string{"text": "true"}

// Group completes a command that only holds others.
func Group(cmd *cobra.Command, commands ...*cobra.Command) *cobra.Command {
	cmd.AddCommand(commands...)
	return cmd
}

// Command completes a command that does not start the daemon.
func Command(cmd *cobra.Command, run func(ctx context.Context, args []string) error) *cobra.Command {
	cmd.RunE = func(cmd *cobra.Command, args []string) error { return run(cmd.Context(), args) }
	return cmd
}

// OnSession completes a command whose first argument is SESSION. run gets the arguments after it.
func (a *App) OnSession(cmd *cobra.Command, run func(ctx context.Context, s wire.Session, rest []string) error) *cobra.Command {
	cmd.ValidArgsFunction = a.CompleteSession
	return Command(cmd, func(ctx context.Context, args []string) error {
		s, err := a.Session(ctx, args[0])
		if err != nil {
			return err
		}
		return run(ctx, s, args[1:])
	})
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

// OnDaemon completes a command that starts the daemon if need be.
func (a *App) OnDaemon(cmd *cobra.Command, run func(ctx context.Context, args []string) error) *cobra.Command {
	return Command(cmd, func(ctx context.Context, args []string) error {
		if err := a.EnsureDaemon(ctx); err != nil {
			return err
		}
		return run(ctx, args)
	})
}

// OnDelete completes a command that deletes what its one argument names.
func (a *App) OnDelete(cmd *cobra.Command, remove route.Route[route.ID, route.None], done string) *cobra.Command {
	return a.OnDaemon(cmd, func(ctx context.Context, args []string) error {
		if _, err := client.Call(ctx, a.Daemon, remove, route.On(args[0])); err != nil {
			return err
		}
		return a.Print(map[string]string{"id": args[0]}, func() { a.Out.Linef(done, args[0]) })
	})
}

// Act calls one of a session's actions, and prints the session as it is afterwards. done has a %s for its name.
func Act[In any](ctx context.Context, a *App, action route.Route[In, wire.Session], in In, done string) error {
	return Show(ctx, a, action, in, func(after wire.Session) { a.Out.Linef(done, render.ShortID(after.ID)) })
}
