package sessions

import (
	"cmp"
	"context"
	"strings"

	"github.com/spf13/cobra"

	"agentd/daemon/cli/app"
	"agentd/daemon/cli/render"
	"agentd/daemon/wire"
	"agentd/daemon/wire/route"
	"agentd/xslices"
)

func agentsCommand(a *app.App) *cobra.Command {
	return app.Command(&cobra.Command{
		Use:   "agents",
		Short: "List the agents, whether each is installed, and its modes and models",
		Example: `  agentd agents
  agentd agents --json | jq '.items[] | {name, models}'`,
	}, func(ctx context.Context, _ []string) error {
		return app.ShowList(ctx, a, route.ListAgents, route.None{}, func(all []wire.Agent) {
			a.Out.Table([]string{"NAME", "PROTOCOL", "VERSION", "MODES", "MODELS"}, xslices.Map(all, agentRow))
			for _, agent := range all {
				if agent.Problem != "" {
					a.Notes.Linef("%s", render.Dim(agent.Problem))
				}
			}
		})
	})
}

func agentRow(agent wire.Agent) []any {
	name := agent.Name
	if agent.Default {
		name += " (default)"
	}
	var modes, models []string
	for _, mode := range agent.Capabilities.Modes {
		modes = append(modes, string(mode))
	}
	for _, model := range agent.Models {
		models = append(models, model.ID)
	}
	version, last := render.Green(cmp.Or(agent.Version, "found")), render.Plain(render.Cut(strings.Join(models, ", "), render.ToolLineSize))
	if !agent.Found {
		version = render.Dim("not found")
	} else if agent.Scripted {
		last = render.Dim("none: it is scripted")
	}
	return []any{render.Bold(name), agent.Protocol, version, strings.Join(modes, ","), last}
}
