package talk

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"agentd/daemon/cli/app"
	"agentd/daemon/cli/render"
	"agentd/daemon/wire"
	"agentd/daemon/wire/route"
)

func grantCommand(a *app.App) *cobra.Command {
	return app.Group(&cobra.Command{
		Use:   "grant",
		Short: "List, add and remove what agents may do without asking",
		Long: `Grants belong to the current repository, and hold for every agent. In a RULE, * stands for any text:

  Bash(go test *)   Edit(./docs/**)   Read(//data/**)   WebFetch(domain:go.dev)
  Network(HOST)     Tool(NAME *)      mcp__SERVER       mcp__SERVER__TOOL`,
	},
		grantListCommand(a),
		grantAddCommand(a),
		a.OnDelete(&cobra.Command{
			Use: "rm ID", Short: "Take a grant back, from awake agents too", Example: "  agentd grant rm 5f0c9a31b7e2",
		}, route.RemoveGrant, "Removed %s."),
	)
}

func grantListCommand(a *app.App) *cobra.Command {
	cmd := &cobra.Command{Use: "ls", Short: "List the grants of the project and of its sessions", Example: "  agentd grant ls"}
	return a.OnProject(cmd, func(ctx context.Context, p wire.Project, _ []string) error {
		return app.ShowList(ctx, a, route.ListGrants, route.On(p.ID), func(grants []wire.Grant) {
			if len(grants) == 0 {
				a.Notes.Linef("No grants. `agentd grant add 'Bash(make *)'` adds one.")
			}
			for _, g := range grants { // not a table, which would cut a long rule
				scope := strings.TrimSpace(g.Scope + " " + render.ShortID(g.SessionID))
				if g.Protocol != "" {
					scope += ", " + g.Protocol + " only"
				}
				a.Out.Linef("%s  %s  %s", render.Cyan(g.ID), render.ShowRule(g.Rule), render.Dim(scope+", "+render.Ago(g.CreatedAt)))
			}
		})
	})
}

func grantAddCommand(a *app.App) *cobra.Command {
	return a.OnProject(&cobra.Command{
		Use:   "add RULE",
		Short: "Grant a rule to the project, and allow the waiting requests that it covers",
		Example: `  agentd grant add 'Bash(go test *)'
  agentd grant add 'Edit(./docs/**)'`,
	}, func(ctx context.Context, p wire.Project, args []string) error {
		return app.Show(ctx, a, route.AddGrant, route.OnWith(p.ID, wire.NewGrant{Rule: args[0]}), func(g wire.Grant) {
			a.Out.Linef("Granted %s in %s, as %s.", render.Bold(render.ShowRule(g.Rule)), p.Name, render.Cyan(g.ID))
		})
	})
}
