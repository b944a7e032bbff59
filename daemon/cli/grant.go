package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"agentd/daemon/cli/client"
	"agentd/daemon/wire"
	"agentd/daemon/wire/route"
)

func (a *app) grantCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "grant",
		Short: "List, add and remove what agents may do without asking",
		Long: `Grants belong to the current repository, and hold for every agent. In a RULE, * stands for any text:

  Bash(go test *)   Edit(./docs/**)   Read(//data/**)   WebFetch(domain:go.dev)
  Network(HOST)     Tool(NAME *)      mcp__SERVER       mcp__SERVER__TOOL`,
	}
	cmd.AddCommand(
		a.grantListCommand(),
		a.grantAddCommand(),
		a.deleteCommand(&cobra.Command{
			Use: "rm ID", Short: "Take a grant back, from awake agents too", Example: "  agentd grant rm 5f0c9a31b7e2",
		}, route.RemoveGrant, "Removed %s."),
	)
	return cmd
}

func (a *app) grantListCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "ls", Short: "List the grants of the project and of its sessions", Example: "  agentd grant ls", Args: cobra.NoArgs}
	return a.onProject(cmd, func(ctx context.Context, p project, _ []string) error {
		grants, err := client.List(ctx, a.daemon, route.ListGrants, route.On(p.ID))
		if err != nil {
			return err
		}
		return a.print(wire.ListOf(grants), func() {
			if len(grants) == 0 {
				a.notes.Linef("No grants. `agentd grant add 'Bash(make *)'` adds one.")
			}
			for _, g := range grants { // not a table, which would cut a long rule
				scope := strings.TrimSpace(g.Scope + " " + shortID(g.SessionID))
				if g.Protocol != "" {
					scope += ", " + g.Protocol + " only"
				}
				a.out.Linef("%s  %s  %s", cyan(g.ID), showRule(g.Rule), dim(scope+", "+ago(g.CreatedAt)))
			}
		})
	})
}

func (a *app) grantAddCommand() *cobra.Command {
	return a.onProject(&cobra.Command{
		Use:   "add RULE",
		Short: "Grant a rule to the project, and allow the waiting requests that it covers",
		Example: `  agentd grant add 'Bash(go test *)'
  agentd grant add 'Edit(./docs/**)'`,
		Args: cobra.ExactArgs(1),
	}, func(ctx context.Context, p project, args []string) error {
		g, err := client.Call(ctx, a.daemon, route.AddGrant, route.OnWith(p.ID, wire.NewGrant{Rule: args[0]}))
		if err != nil {
			return err
		}
		return a.print(g, func() { a.out.Linef("Granted %s in %s, as %s.", bold(showRule(g.Rule)), p.Name, cyan(g.ID)) })
	})
}

// showRule puts all of a rule on one line.
func showRule(rule string) string { return strings.ReplaceAll(reveal(rule), "\n", "⏎") }
