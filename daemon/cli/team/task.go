package team

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"agentd/daemon/cli/app"
	"agentd/daemon/cli/render"
	"agentd/daemon/wire"
	"agentd/daemon/wire/route"
)

var taskStatuses = []string{"pending", "in_progress", "review", "done", "failed", "cancelled"}

func taskCommand(a *app.App) *cobra.Command {
	return app.Group(&cobra.Command{
		Use:   "task",
		Short: "Add, list and settle a project's tasks",
		Long:  "Tasks belong to the current repository. TASK is an id such as t12.",
	},
		taskAddCommand(a),
		taskImportCommand(a),
		taskApproveCommand(a),
		taskListCommand(a),
		taskShowCommand(a),
		taskSetCommand(a),
		taskMoveCommand(a, "done", "Mark a task done, or accept one that is in review", wire.TaskDone),
		taskMoveCommand(a, "retry", "Set a task back to pending, also one that is in review", wire.TaskPending),
		taskMoveCommand(a, "cancel", "Cancel a task", wire.TaskCancelled),
		a.OnDelete(&cobra.Command{Use: "rm TASK", Short: "Delete a task", Example: "  agentd task rm t12"}, route.DeleteTask, "Deleted %s."),
	)
}

// taskFlags adds the flags of add and set. Its result reads them once they are parsed.
func taskFlags(a *app.App, cmd *cobra.Command) func() (*wire.NewTask, error) {
	t := new(wire.NewTask)
	flags := cmd.Flags()
	flags.StringVarP(&t.Description, "description", "d", "", "the details, as `TEXT`; \"-\" reads stdin")
	priority := flags.IntP("priority", "p", wire.DefaultPriority, "urgency `N`; 1 comes first")
	estimate := flags.Duration("estimate", 0, "how long it should take, a `DURATION` such as 45m")
	flags.StringSliceVar(&t.DependsOn, "depends-on", nil, "the `TASKS` that must be done first, separated by commas")
	flags.StringVarP(&t.Branch, "branch", "b", "", "assign it to this `BRANCH`")
	flags.StringVar(&t.Base, "base", "", "start a new branch from this `REF`")
	flags.StringVar(&t.Model, "model", "", "use this `MODEL`")
	a.AgentFlag(cmd, &t.Agent)
	app.CompleteFlag(cmd, "base", a.CompleteBranch)
	app.CompleteFlag(cmd, "branch", a.CompleteBranch)
	return func() (*wire.NewTask, error) {
		t.Priority, t.EstimateMinutes = app.Given(cmd, "priority", *priority), int(estimate.Round(time.Minute).Minutes())
		return t, a.ReadStdinFor(&t.Description)
	}
}

func taskAddCommand(a *app.App) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "add TITLE",
		Short: "Add a task",
		Example: `  agentd task add "Store sessions in Redis" -p 1
  agentd task add "Drop the sessions table" --depends-on t1 -d - < notes.md`,
		Annotations: app.TakesText,
	}
	fields := taskFlags(a, cmd)
	return a.OnProject(cmd, func(ctx context.Context, p wire.Project, args []string) error {
		add, err := fields()
		if err != nil {
			return err
		}
		add.Title = strings.Join(args, " ")
		return app.Show(ctx, a, route.AddTask, route.OnWith(p.ID, *add), func(t wire.Task) { a.Out.Linef("Added %s: %s", render.Cyan(t.ID), t.Title) })
	})
}

func taskListCommand(a *app.App) *cobra.Command {
	var status wire.TaskStatus
	cmd := &cobra.Command{
		Use:     "ls",
		Short:   "List tasks, the most urgent first",
		Example: "  agentd task ls\n  agentd task ls --status review",
	}
	app.ChoiceFlag(cmd, &status, "status", "only those with this `STATUS`", taskStatuses...)
	open := cmd.Flags().Bool("open", false, "only those that are pending, in progress, in review or failed")
	cmd.MarkFlagsMutuallyExclusive("status", "open")
	return a.OnProject(cmd, func(ctx context.Context, p wire.Project, _ []string) error {
		query := route.TaskQuery{ID: p.ID}
		if *open {
			query.Status = []wire.TaskStatus{wire.TaskPending, wire.TaskInProgress, wire.TaskInReview, wire.TaskFailed}
		} else if status != "" {
			query.Status = []wire.TaskStatus{status}
		}
		head := []string{"ID", "STATUS", "PRIORITY", "BRANCH", "TITLE"}
		table := app.Table(a, head, "No tasks. `agentd task add TITLE` adds one.", func(t wire.Task) []any {
			return []any{render.Cyan(t.ID), taskStatus(t), t.Priority, t.Branch, t.Title}
		})
		return app.ShowList(ctx, a, route.ListTasks, query, table)
	})
}

func taskStatus(t wire.Task) render.Styled {
	status := string(t.Status)
	switch {
	case t.Status == wire.TaskPending && t.Unapproved:
		return render.Yellow("unapproved")
	case t.Status == wire.TaskPending && len(t.BlockedBy) > 0:
		return render.Dim("after " + strings.Join(t.BlockedBy, ","))
	case t.Status == wire.TaskDone && t.Landed != nil:
		return render.Green("landed")
	case t.Status == wire.TaskDone:
		return render.Green(status)
	case t.Status == wire.TaskFailed:
		return render.Red(status)
	case t.Status == wire.TaskInReview:
		return render.Yellow(status)
	}
	return render.Plain(status)
}

func taskShowCommand(a *app.App) *cobra.Command {
	cmd := &cobra.Command{Use: "show TASK", Short: "Show all of a task", Example: "  agentd task show t12"}
	return a.OnDaemon(cmd, func(ctx context.Context, args []string) error {
		return app.Show(ctx, a, route.GetTask, route.On(args[0]), func(t wire.Task) {
			var estimate, landed string
			if t.Landed != nil {
				landed = fmt.Sprintf("on %s as %.12s, %s", t.Landed.Into, t.Landed.Commit, render.Ago(t.Landed.At))
			}
			if t.EstimateMinutes > 0 {
				estimate = render.Plural(t.EstimateMinutes, "minute")
			}
			a.Out.Linef("%s %s", render.Cyan(t.ID), render.Bold(t.Title))
			a.PrintFields("status", string(t.Status), "priority", fmt.Sprint(t.Priority), "estimate", estimate,
				"depends on", strings.Join(t.DependsOn, ", "), "waits for", strings.Join(t.BlockedBy, ", "),
				"branch", t.Branch, "base", t.Base, "landed", landed, "agent", t.Agent, "model", t.Model, "session", t.SessionID, "taken by", nameOf(t.Assignee),
				"accepted by", nameOf(t.AcceptedBy), "added", render.Ago(t.CreatedAt)+" by "+t.Author.Name)
			a.PrintSection("Description", t.Description)
			a.PrintSection("Reason", t.Reason)
		})
	})
}

func nameOf(actor *wire.Actor) string {
	if actor == nil {
		return ""
	}
	return actor.Name
}

func taskSetCommand(a *app.App) *cobra.Command {
	var status wire.TaskStatus
	cmd := &cobra.Command{
		Use:     "set TASK",
		Short:   "Change a task",
		Example: "  agentd task set t12 -p 1 -b fix-login\n  agentd task set t12 --depends-on ''\n  agentd task set t12 --status review    # take an acceptance back",
	}
	fields := taskFlags(a, cmd)
	title := cmd.Flags().String("title", "", "a new `TITLE`")
	app.ChoiceFlag(cmd, &status, "status", "a new `STATUS`", taskStatuses...)
	expected := expectFlag(cmd)
	return a.OnDaemon(cmd, func(ctx context.Context, args []string) error {
		to, err := fields()
		if err != nil {
			return err
		}
		change := wire.TaskChange{
			Title: app.Given(cmd, "title", *title), Description: app.Given(cmd, "description", to.Description), Status: app.Given(cmd, "status", status),
			Priority: to.Priority, EstimateMinutes: app.Given(cmd, "estimate", to.EstimateMinutes),
			DependsOn: app.Given(cmd, "depends-on", append([]string{}, to.DependsOn...)), Branch: app.Given(cmd, "branch", to.Branch),
			Base: app.Given(cmd, "base", to.Base), Agent: app.Given(cmd, "agent", to.Agent), Model: app.Given(cmd, "model", to.Model),
		}
		if change == (wire.TaskChange{}) {
			return app.Usagef("give a flag that says what to change")
		}
		change.ExpectedVersion = expected()
		return changeTask(ctx, a, args[0], change)
	})
}

func taskMoveCommand(a *app.App, verb, short string, to wire.TaskStatus) *cobra.Command {
	cmd := &cobra.Command{Use: verb + " TASK", Short: short, Example: "  agentd task " + verb + " t12"}
	reason := cmd.Flags().StringP("reason", "m", "", "say why, as `TEXT` that agents see")
	return a.OnDaemon(cmd, func(ctx context.Context, args []string) error {
		return changeTask(ctx, a, args[0], wire.TaskChange{Status: &to, Reason: app.Given(cmd, "reason", *reason)})
	})
}

func changeTask(ctx context.Context, a *app.App, id string, change wire.TaskChange) error {
	return app.Show(ctx, a, route.UpdateTask, route.OnWith(id, change), func(t wire.Task) {
		a.Out.Linef("%s  %s  %s", render.Cyan(t.ID), taskStatus(t), t.Title)
	})
}
