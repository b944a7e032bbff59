package history

import (
	"strconv"

	"github.com/spf13/cobra"

	"agentd/daemon/cli/app"
	"agentd/daemon/cli/client"
	"agentd/daemon/cli/render"
	"agentd/daemon/wire"
	"agentd/daemon/wire/route"
)

func mirrorCommand(a *app.App) *cobra.Command {
	cmd := &cobra.Command{Use: "mirror", Short: "Look at how the conversations from your terminal get here"}
	cmd.AddCommand(&cobra.Command{
		Use:     "status",
		Short:   "List the transcript folders that are followed, and say how far an import has come",
		Example: `  agentd mirror status`,
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			status, err := client.Call(cmd.Context(), a.Daemon, route.GetMirror, route.None{})
			if err != nil {
				return err
			}
			return a.Print(status, func() { printMirror(a, status) })
		},
	}, a.OnSession(&cobra.Command{
		Use:     "line SESSION INDEX",
		Short:   "Print the line of a transcript that an entry came from",
		Example: `  agentd mirror line 3f9a 12 | jq .message.usage`,
		Args:    cobra.ExactArgs(2),
	}, func(cmd *cobra.Command, s wire.Session, rest []string) error {
		index, err := strconv.Atoi(rest[0])
		if err != nil || index < 0 {
			return app.Usagef("INDEX is the number of an entry, not %q", rest[0])
		}
		origin, err := client.Call(cmd.Context(), a.Daemon, route.GetEntryOrigin, route.OriginPath{ID: s.ID, Index: index})
		if err != nil {
			return err
		}
		return a.Print(origin, func() { a.Out.Linef("%s", origin.Line) })
	}))
	return cmd
}

func printMirror(a *app.App, status wire.Mirror) {
	if !status.Enabled {
		a.Out.Linef("The mirror is off: config.toml has mirror = false.")
		return
	}
	var rows [][]any
	for _, folder := range status.Folders {
		state := render.Green("followed")
		if !folder.Exists {
			state = render.Dim("not there yet")
		}
		rows = append(rows, []any{folder.Agent, state, folder.Path})
	}
	a.List([]string{"AGENT", "STATE", "FOLDER"}, rows, "No agent keeps transcripts that can be followed.")
	for _, pattern := range status.Excluded {
		a.Out.Linef("Excluded: %s", pattern)
	}
	a.Out.Linef("%s", render.DescribeMirrored(status))
	if status.Import != nil {
		a.Out.Linef("%s", render.DescribeImport(status.Import))
	}
}
