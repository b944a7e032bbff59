package team

import (
	"context"

	"github.com/spf13/cobra"

	"agentd/daemon/cli/app"
	"agentd/daemon/cli/client"
	"agentd/daemon/cli/render"
	"agentd/daemon/wire"
	"agentd/daemon/wire/route"
)

func taskImportCommand(a *app.App) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "import [ISSUE...]",
		Short:   "Make tasks of the forge's issues",
		Long:    "Make a task of each issue that has none yet. ISSUE is a number or an address. No agent sees such a task until you approve it.",
		Example: "  agentd task import 12 15\n  agentd task import --label agent",
	}
	label := cmd.Flags().String("label", "", "every open issue with this `LABEL`")
	cmd.PreRunE = func(_ *cobra.Command, args []string) error {
		if (*label == "") == (len(args) == 0) {
			return app.Usagef("give either issues or --label")
		}
		return nil
	}
	return a.OnProject(cmd, func(ctx context.Context, p wire.Project, args []string) error {
		return app.Show(ctx, a, route.ImportTasks, route.OnWith(p.ID, wire.ImportRequest{Issues: args, Label: *label}), func(made wire.ImportedTasks) {
			for _, t := range made.Known {
				a.Out.Linef("#%d is %s already.", t.Issue.Number, render.Cyan(t.ID))
			}
			for _, t := range made.Items {
				a.Out.Linef("Added %s for #%d: %s", render.Cyan(t.ID), t.Issue.Number, t.Title)
			}
			if len(made.Items) > 0 {
				a.Out.Linef("Others wrote them, so read each with `agentd task show TASK`. `agentd task approve TASK...` lets agents have them.")
			} else if len(made.Known) == 0 {
				a.Out.Linef("No open issue has that label.")
			}
		})
	})
}

func taskApproveCommand(a *app.App) *cobra.Command {
	cmd := &cobra.Command{Use: "approve TASK...", Short: "Let agents have tasks that were imported", Example: "  agentd task approve t12 t13"}
	return a.OnDaemon(cmd, func(ctx context.Context, ids []string) error {
		var tasks []wire.Task
		for _, id := range ids {
			t, err := client.Call(ctx, a.Daemon, route.UpdateTask, route.OnWith(id, wire.TaskChange{Approved: new(true)}))
			if err != nil {
				return err
			}
			tasks = append(tasks, t)
		}
		return a.Print(wire.ListOf(tasks), func() {
			for _, t := range tasks {
				a.Out.Linef("%s  %s  %s", render.Cyan(t.ID), taskStatus(t), t.Title)
			}
		})
	})
}
