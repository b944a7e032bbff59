package cli

import (
	"cmp"
	"strings"

	"github.com/spf13/cobra"

	"agentd/daemon/cli/client"
	"agentd/daemon/wire"
	"agentd/daemon/wire/route"
)

func (a *app) agentsCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "agents",
		Short: "List the agents, whether each is installed, and its modes and models",
		Example: `  agentd agents
  agentd agents --json | jq '.items[] | {name, models}'`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			all, err := client.List(cmd.Context(), a.daemon, route.ListAgents, route.None{})
			if err != nil {
				return err
			}
			return a.print(wire.ListOf(all), func() {
				var rows [][]any
				for _, agent := range all {
					rows = append(rows, agentRow(agent))
				}
				a.out.Table([]string{"NAME", "PROTOCOL", "VERSION", "MODES", "MODELS"}, rows)
				for _, agent := range all {
					if agent.Problem != "" {
						a.notes.Linef("%s", dim(agent.Problem))
					}
				}
			})
		},
	}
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
	version, last := green(cmp.Or(agent.Version, "found")), styled{text: cut(strings.Join(models, ", "), toolLineSize)}
	if !agent.Found {
		version = dim("not found")
	} else if agent.Scripted {
		last = dim("none: it is scripted")
	}
	return []any{bold(name), agent.Protocol, version, strings.Join(modes, ","), last}
}
