package history

import (
	"context"
	"strconv"

	"github.com/spf13/cobra"

	"agentd/daemon/cli/app"
	"agentd/daemon/cli/render"
	"agentd/daemon/wire"
	"agentd/daemon/wire/route"
)

func mirrorCommand(a *app.App) *cobra.Command {
	status := app.Command(&cobra.Command{
		Use:     "status",
		Short:   "List the transcript folders that are followed, and say how far an import has come",
		Example: `  agentd mirror status`,
	}, func(ctx context.Context, _ []string) error {
		return app.Show(ctx, a, route.GetMirror, route.None{}, func(status wire.Mirror) { printMirror(a, status) })
	})
	line := a.OnSession(&cobra.Command{
		Use:     "line SESSION INDEX",
		Short:   "Print the line of a transcript that an entry came from",
		Example: `  agentd mirror line 3f9a 12 | jq .message.usage`,
	}, func(ctx context.Context, s wire.Session, rest []string) error {
		index, err := strconv.Atoi(rest[0])
		if err != nil || index < 0 {
			return app.Usagef("INDEX is the number of an entry, not %q", rest[0])
		}
		return app.Show(ctx, a, route.GetEntryOrigin, route.OriginPath{ID: s.ID, Index: index}, func(origin wire.EntryOrigin) {
			a.Out.Linef("%s", origin.Line)
		})
	})
	return app.Group(&cobra.Command{Use: "mirror", Short: "Look at how the conversations from your terminal get here"}, status, line)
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
