package sessions

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"agentd/daemon/cli/app"
	"agentd/daemon/cli/client"
	"agentd/daemon/cli/render"
	"agentd/daemon/wire"
	"agentd/daemon/wire/route"
)

func projectCommand(a *app.App) *cobra.Command {
	return app.Group(&cobra.Command{
		Use:   "project",
		Short: "Add, list, trust, move and remove repositories",
		Long:  "A project is a git repository. PROJECT is a path in one, or its name or id; the default is the current folder.",
	},
		projectAddCommand(a),
		projectListCommand(a),
		projectTrustCommand(a),
		projectNetworkCommand(a),
		projectMoveCommand(a),
		projectRemoveCommand(a),
	)
}

func projectAddCommand(a *app.App) *cobra.Command {
	return a.OnDaemon(&cobra.Command{
		Use:     "add [PATH]",
		Short:   "Add a repository, as run does by itself",
		Example: `  agentd project add ~/src/shop`,
	}, func(ctx context.Context, args []string) error {
		p, err := a.AddProject(ctx, strings.Join(args, ""))
		if err != nil {
			return err
		}
		return a.Print(p, func() { a.Out.Linef("%s is the project %s.", p.Path, render.Bold(p.Name)) })
	})
}

func projectListCommand(a *app.App) *cobra.Command {
	return app.Command(&cobra.Command{
		Use:     "ls",
		Short:   "List projects",
		Example: `  agentd project ls`,
	}, func(ctx context.Context, _ []string) error {
		head := []string{"NAME", "TRUSTED", "NETWORK", "PATH"}
		table := app.Table(a, head, "No projects. `agentd project add` adds the current repository.", func(p wire.Project) []any {
			return []any{render.Bold(p.Name), render.YesNo(p.Trusted), render.YesNo(p.Network), p.Path}
		})
		return app.ShowList(ctx, a, route.ListProjects, route.None{}, table)
	})
}

func projectTrustCommand(a *app.App) *cobra.Command {
	return projectSwitch(a, &cobra.Command{
		Use:   "trust [PROJECT]",
		Short: "Let a repository's own set-up commands, hooks and MCP servers run",
		Example: `  agentd project trust
  agentd project trust shop --revoke`,
	}, func(on *bool) wire.ProjectChange { return wire.ProjectChange{Trusted: on} },
		"%s is trusted.", "%s is not trusted; nothing that it configures will run.")
}

func projectNetworkCommand(a *app.App) *cobra.Command {
	return projectSwitch(a, &cobra.Command{
		Use:   "network [PROJECT]",
		Short: "Let sandboxed commands in a project use the network",
		Example: `  agentd project network
  agentd project network shop --revoke`,
	}, func(on *bool) wire.ProjectChange { return wire.ProjectChange{Network: on} },
		"Sandboxed commands in %s may use the network.", "Sandboxed commands in %s may not use the network.")
}

// projectSwitch completes a command that grants or revokes one of a project's permissions.
func projectSwitch(a *app.App, cmd *cobra.Command, change func(on *bool) wire.ProjectChange, granted, revoked string) *cobra.Command {
	revoke := cmd.Flags().Bool("revoke", false, "take it back")
	return a.OnDaemon(cmd, func(ctx context.Context, args []string) error {
		p, err := a.EnsureProject(ctx, args)
		if err != nil {
			return err
		}
		if *revoke {
			granted = revoked
		}
		return app.Show(ctx, a, route.UpdateProject, route.OnWith(p.ID, change(new(!*revoke))), func(p wire.Project) { a.Out.Linef(granted, p.Path) })
	})
}

func projectMoveCommand(a *app.App) *cobra.Command {
	return a.OnDaemon(&cobra.Command{
		Use:   "move OLD NEW",
		Short: "Follow a repository whose folder you have moved or renamed",
		Long: "Follow a repository whose folder you have moved or renamed; agentd itself moves no files. OLD is the project's old path, its name " +
			"or its id. Its sessions, worktrees, tasks and trust go on at NEW, with those of any project that was added there meanwhile.",
		Example: `  mv ~/src/shop ~/src/store && agentd project move ~/src/shop ~/src/store`,
	}, func(ctx context.Context, args []string) error {
		p, err := a.NamedProject(ctx, args[:1])
		if err != nil {
			return err
		}
		path, err := a.Absolute(args[1])
		if err != nil {
			return err
		}
		return app.Show(ctx, a, route.MoveProject, route.OnWith(p.ID, wire.NewProject{Path: path}), func(moved wire.MovedProject) {
			a.Out.Linef("The project %s is now at %s.", render.Bold(moved.Name), moved.Path)
			a.Warn(moved.Warnings...)
		})
	})
}

func projectRemoveCommand(a *app.App) *cobra.Command {
	return app.Command(&cobra.Command{
		Use:     "rm [PROJECT]",
		Short:   "Forget a project; the repository is left alone",
		Example: `  agentd project rm shop`,
	}, func(ctx context.Context, args []string) error {
		p, err := a.NamedProject(ctx, args)
		if err != nil {
			return err
		}
		if _, err := client.Call(ctx, a.Daemon, route.RemoveProject, route.On(p.ID)); err != nil {
			return err
		}
		return a.Print(p, func() { a.Out.Linef("Forgot %s.", p.Path) })
	})
}
