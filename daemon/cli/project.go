package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"agentd/daemon/cli/client"
	"agentd/daemon/wire"
	"agentd/daemon/wire/route"
)

func (a *app) projectCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "project",
		Short: "Add, list, trust, move and remove repositories",
		Long:  "A project is a git repository. PROJECT is a path in one, or its name or id; the default is the current folder.",
	}
	cmd.AddCommand(
		a.projectAddCommand(),
		a.projectListCommand(),
		a.projectTrustCommand(),
		a.projectNetworkCommand(),
		a.projectMoveCommand(),
		a.projectRemoveCommand(),
	)
	return cmd
}

func (a *app) projectAddCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "add [PATH]",
		Short:   "Add a repository, as run does by itself",
		Example: `  agentd project add ~/src/shop`,
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := a.ensureDaemon(cmd.Context()); err != nil {
				return err
			}
			p, err := a.addProject(cmd.Context(), strings.Join(args, ""))
			if err != nil {
				return err
			}
			return a.print(p, func() { a.out.Linef("%s is the project %s.", p.Path, bold(p.Name)) })
		},
	}
}

func (a *app) projectListCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "ls",
		Short:   "List projects",
		Example: `  agentd project ls`,
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			projects, err := client.List(cmd.Context(), a.daemon, route.ListProjects, route.None{})
			if err != nil {
				return err
			}
			return a.print(wire.ListOf(projects), func() {
				var rows [][]any
				for _, p := range projects {
					rows = append(rows, []any{bold(p.Name), yesNo(p.Trusted), yesNo(p.Network), p.Path})
				}
				a.list([]string{"NAME", "TRUSTED", "NETWORK", "PATH"}, rows, "No projects. `agentd project add` adds the current repository.")
			})
		},
	}
}

func (a *app) projectTrustCommand() *cobra.Command {
	return a.projectSwitch(&cobra.Command{
		Use:   "trust [PROJECT]",
		Short: "Let a repository's own set-up commands, hooks and MCP servers run",
		Example: `  agentd project trust
  agentd project trust shop --revoke`,
	}, func(on *bool) wire.ProjectChange { return wire.ProjectChange{Trusted: on} },
		"%s is trusted.", "%s is not trusted; nothing that it configures will run.")
}

func (a *app) projectNetworkCommand() *cobra.Command {
	return a.projectSwitch(&cobra.Command{
		Use:   "network [PROJECT]",
		Short: "Let sandboxed commands in a project use the network",
		Example: `  agentd project network
  agentd project network shop --revoke`,
	}, func(on *bool) wire.ProjectChange { return wire.ProjectChange{Network: on} },
		"Sandboxed commands in %s may use the network.", "Sandboxed commands in %s may not use the network.")
}

// projectSwitch completes a command that grants or revokes one of a project's permissions.
func (a *app) projectSwitch(cmd *cobra.Command, change func(on *bool) wire.ProjectChange, granted, revoked string) *cobra.Command {
	revoke := cmd.Flags().Bool("revoke", false, "take it back")
	cmd.Args = cobra.MaximumNArgs(1)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		ctx := cmd.Context()
		if err := a.ensureDaemon(ctx); err != nil {
			return err
		}
		p, err := a.ensureProject(ctx, args)
		if err != nil {
			return err
		}
		if p, err = client.Call(ctx, a.daemon, route.UpdateProject, route.OnWith(p.ID, change(new(!*revoke)))); err != nil {
			return err
		}
		if *revoke {
			granted = revoked
		}
		return a.print(p, func() { a.out.Linef(granted, p.Path) })
	}
	return cmd
}

func (a *app) projectMoveCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "move OLD NEW",
		Short: "Follow a repository whose folder you have moved or renamed",
		Long: "Follow a repository whose folder you have moved or renamed; agentd itself moves no files. OLD is the project's old path, its name " +
			"or its id. Its sessions, worktrees, tasks and trust go on at NEW, with those of any project that was added there meanwhile.",
		Example: `  mv ~/src/shop ~/src/store && agentd project move ~/src/shop ~/src/store`,
		Args:    cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx := cmd.Context()
			if err := a.ensureDaemon(ctx); err != nil {
				return err
			}
			p, err := a.namedProject(ctx, args[:1])
			if err != nil {
				return err
			}
			path, err := a.absolute(args[1])
			if err != nil {
				return err
			}
			moved, err := client.Call(ctx, a.daemon, route.MoveProject, route.OnWith(p.ID, wire.NewProject{Path: path}))
			if err != nil {
				return err
			}
			return a.print(moved, func() {
				a.out.Linef("The project %s is now at %s.", bold(moved.Name), moved.Path)
				a.warnOf(moved.Warnings)
			})
		},
	}
}

func (a *app) projectRemoveCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "rm [PROJECT]",
		Short:   "Forget a project; the repository is left alone",
		Example: `  agentd project rm shop`,
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			p, err := a.namedProject(cmd.Context(), args)
			if err != nil {
				return err
			}
			if _, err := client.Call(cmd.Context(), a.daemon, route.RemoveProject, route.On(p.ID)); err != nil {
				return err
			}
			return a.print(p, func() { a.out.Linef("Forgot %s.", p.Path) })
		},
	}
}
