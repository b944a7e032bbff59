package history

import (
	"context"

	"github.com/spf13/cobra"

	"agentd/daemon/cli/app"
	"agentd/daemon/cli/client"
	"agentd/daemon/cli/render"
	"agentd/daemon/wire"
	"agentd/daemon/wire/route"
)

func sweepCommand(a *app.App) *cobra.Command {
	var request wire.SweepRequest
	cmd := &cobra.Command{
		Use:   "sweep",
		Short: "Remove what has been idle for too long",
		Long: `Remove the checkpoints, logs and run folders that were not used for 30 days, and the conversations that are
older than retention_days, if that is set. The daemon does the same by itself, a few times a day.
A conversation that is awake, open or pinned stays, and what a removed one cost still counts.`,
		Example: `  agentd sweep --dry-run
  agentd sweep --days 90 --dry-run`,
	}
	cmd.Flags().BoolVar(&request.DryRun, "dry-run", false, "only say what would go")
	cmd.Flags().IntVar(&request.Days, "days", 0, "remove the conversations that were idle for `N` days, whatever retention_days is")
	return app.Command(cmd, func(ctx context.Context, _ []string) error {
		if cmd.Flags().Changed("days") && request.Days < 1 {
			return app.Usagef("--days must be 1 or more")
		}
		sweep, err := client.Call(ctx, a.Daemon, route.Sweep, route.With(request))
		if err != nil {
			return err
		}
		if err := a.Print(sweep, func() { printSweep(a, sweep) }); err != nil || len(sweep.Failures) == 0 {
			return err
		}
		return app.ExitError(app.ExitFailure)
	})
}

func printSweep(a *app.App, sweep wire.SweepResult) {
	var rows [][]any
	for _, s := range sweep.Sessions {
		rows = append(rows, []any{"conversation", render.ShortID(s.ID), render.Dim(render.Ago(s.UpdatedAt)), s.Title})
	}
	for _, id := range sweep.Checkpoints {
		rows = append(rows, []any{"checkpoints", render.ShortID(id), "", ""})
	}
	for _, path := range sweep.Files {
		rows = append(rows, []any{"file", "", "", path})
	}
	verb := "REMOVED"
	if sweep.DryRun {
		verb = "WOULD REMOVE"
	}
	a.List([]string{verb, "SESSION", "ACTIVE", "NAME"}, rows, "Nothing is old enough to go.")
	if sweep.Days == 0 {
		a.Notes.Linef("%s", render.Dim("Conversations are kept for ever, since retention_days is not set."))
	}
	for _, failure := range sweep.Failures {
		a.Notes.Linef("%s %s", render.Red("left:"), failure)
	}
}
