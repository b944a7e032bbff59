package cli

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"agentd/daemon/cli/client"
	"agentd/daemon/wire"
	"agentd/daemon/wire/route"
)

var taskStatuses = []string{"pending", "in_progress", "review", "done", "failed", "cancelled"}

func (a *app) taskCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "task",
		Short: "Add, list and settle a project's tasks",
		Long:  "Tasks belong to the current repository. TASK is an id such as t12.",
	}
	cmd.AddCommand(
		a.taskAddCommand(),
		a.taskListCommand(),
		a.taskShowCommand(),
		a.taskSetCommand(),
		a.taskMoveCommand("done", "Mark a task done, or accept one that is in review", wire.TaskDone),
		a.taskMoveCommand("retry", "Set a task back to pending, also one that is in review", wire.TaskPending),
		a.taskMoveCommand("cancel", "Cancel a task", wire.TaskCancelled),
		a.deleteCommand(&cobra.Command{Use: "rm TASK", Short: "Delete a task", Example: "  agentd task rm t12"}, route.DeleteTask, "Deleted %s."),
	)
	return cmd
}

// taskFlags adds the flags of add and set. Its result reads those that were given.
func (a *app) taskFlags(cmd *cobra.Command) func() (wire.TaskChange, error) {
	var agent string
	flags := cmd.Flags()
	description := flags.StringP("description", "d", "", "the details, as `TEXT`; \"-\" reads stdin")
	priority := flags.IntP("priority", "p", wire.DefaultPriority, "urgency `N`; 1 comes first")
	estimate := flags.Duration("estimate", 0, "how long it should take, a `DURATION` such as 45m")
	needs := flags.StringSlice("depends-on", nil, "the `TASKS` that must be done first, separated by commas")
	branch := flags.StringP("branch", "b", "", "assign it to this `BRANCH`")
	a.agentFlag(cmd, &agent)
	completeFlag(cmd, "branch", a.completeBranch)
	return func() (wire.TaskChange, error) {
		change := wire.TaskChange{
			Description: given(cmd, "description", *description), Priority: given(cmd, "priority", *priority),
			EstimateMinutes: given(cmd, "estimate", int(estimate.Round(time.Minute).Minutes())),
			DependsOn:       given(cmd, "depends-on", append([]string{}, *needs...)),
			Branch:          given(cmd, "branch", *branch), Agent: given(cmd, "agent", agent),
		}
		return change, a.readStdinFor(change.Description)
	}
}

func (a *app) taskAddCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "add TITLE",
		Short: "Add a task",
		Example: `  agentd task add "Store sessions in Redis" -p 1
  agentd task add "Drop the sessions table" --depends-on t1 -d - < notes.md`,
		Args: cobra.MinimumNArgs(1),
	}
	fields := a.taskFlags(cmd)
	return a.onProject(cmd, func(ctx context.Context, p project, args []string) error {
		flags, err := fields()
		if err != nil {
			return err
		}
		add := wire.NewTask{
			Title: strings.Join(args, " "), Description: orZero(flags.Description), Priority: flags.Priority, EstimateMinutes: orZero(flags.EstimateMinutes),
			DependsOn: orZero(flags.DependsOn), Branch: orZero(flags.Branch), Agent: orZero(flags.Agent),
		}
		t, err := client.Call(ctx, a.daemon, route.AddTask, route.OnWith(p.ID, add))
		if err != nil {
			return err
		}
		return a.print(t, func() { a.out.Linef("Added %s: %s", cyan(t.ID), t.Title) })
	})
}

func (a *app) taskListCommand() *cobra.Command {
	var status string
	cmd := &cobra.Command{
		Use:     "ls",
		Short:   "List tasks, the most urgent first",
		Example: "  agentd task ls\n  agentd task ls --status review",
	}
	choiceFlag(cmd, &status, "status", "only those with this `STATUS`", taskStatuses...)
	open := cmd.Flags().Bool("open", false, "only those that are pending, in progress or in review")
	cmd.MarkFlagsMutuallyExclusive("status", "open")
	return a.onProject(cmd, func(ctx context.Context, p project, _ []string) error {
		query := route.TaskQuery{ID: p.ID}
		if *open {
			query.Status = []wire.TaskStatus{wire.TaskPending, wire.TaskInProgress, wire.TaskInReview}
		} else if status != "" {
			query.Status = []wire.TaskStatus{wire.TaskStatus(status)}
		}
		tasks, err := client.List(ctx, a.daemon, route.ListTasks, query)
		if err != nil {
			return err
		}
		return a.print(wire.ListOf(tasks), func() {
			var rows [][]any
			for _, t := range tasks {
				rows = append(rows, []any{cyan(t.ID), taskStatus(t), t.Priority, t.Branch, t.Title})
			}
			a.list([]string{"ID", "STATUS", "PRIORITY", "BRANCH", "TITLE"}, rows, "No tasks. `agentd task add TITLE` adds one.")
		})
	})
}

func taskStatus(t wire.Task) styled {
	status := string(t.Status)
	switch {
	case t.Status == wire.TaskPending && len(t.BlockedBy) > 0:
		return dim("after " + strings.Join(t.BlockedBy, ","))
	case t.Status == wire.TaskDone:
		return green(status)
	case t.Status == wire.TaskFailed:
		return red(status)
	case t.Status == wire.TaskInReview:
		return yellow(status)
	}
	return styled{text: status}
}

func (a *app) taskShowCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "show TASK", Short: "Show all of a task", Example: "  agentd task show t12", Args: cobra.ExactArgs(1)}
	return a.onDaemon(cmd, func(ctx context.Context, args []string) error {
		t, err := client.Call(ctx, a.daemon, route.GetTask, route.On(args[0]))
		if err != nil {
			return err
		}
		return a.print(t, func() {
			var estimate string
			if t.EstimateMinutes > 0 {
				estimate = plural(t.EstimateMinutes, "minute")
			}
			a.out.Linef("%s %s", cyan(t.ID), bold(t.Title))
			a.printFields("status", string(t.Status), "priority", fmt.Sprint(t.Priority), "estimate", estimate,
				"depends on", strings.Join(t.DependsOn, ", "), "waits for", strings.Join(t.BlockedBy, ", "),
				"branch", t.Branch, "agent", t.Agent, "session", t.SessionID, "taken by", nameOf(t.Assignee),
				"accepted by", nameOf(t.AcceptedBy), "added", ago(t.CreatedAt)+" by "+t.Author.Name)
			a.printSection("Description", t.Description)
			a.printSection("Reason", t.Reason)
		})
	})
}

func nameOf(actor *wire.Actor) string {
	if actor == nil {
		return ""
	}
	return actor.Name
}

func (a *app) taskSetCommand() *cobra.Command {
	var status string
	cmd := &cobra.Command{
		Use:     "set TASK",
		Short:   "Change a task",
		Example: "  agentd task set t12 -p 1 -b fix-login\n  agentd task set t12 --depends-on ''",
		Args:    cobra.ExactArgs(1),
	}
	fields := a.taskFlags(cmd)
	title := cmd.Flags().String("title", "", "a new `TITLE`")
	choiceFlag(cmd, &status, "status", "a new `STATUS`", taskStatuses...)
	return a.onDaemon(cmd, func(ctx context.Context, args []string) error {
		change, err := fields()
		if err != nil {
			return err
		}
		change.Title, change.Status = given(cmd, "title", *title), given(cmd, "status", wire.TaskStatus(status))
		if change == (wire.TaskChange{}) {
			return usagef("give a flag that says what to change")
		}
		return a.changeTask(ctx, args[0], change)
	})
}

func (a *app) taskMoveCommand(verb, short string, to wire.TaskStatus) *cobra.Command {
	cmd := &cobra.Command{Use: verb + " TASK", Short: short, Example: "  agentd task " + verb + " t12", Args: cobra.ExactArgs(1)}
	reason := cmd.Flags().StringP("reason", "m", "", "say why, as `TEXT` that agents see")
	return a.onDaemon(cmd, func(ctx context.Context, args []string) error {
		return a.changeTask(ctx, args[0], wire.TaskChange{Status: &to, Reason: given(cmd, "reason", *reason)})
	})
}

func (a *app) changeTask(ctx context.Context, id string, change wire.TaskChange) error {
	t, err := client.Call(ctx, a.daemon, route.UpdateTask, route.OnWith(id, change))
	if err != nil {
		return err
	}
	return a.print(t, func() { a.out.Linef("%s  %s  %s", cyan(t.ID), taskStatus(t), t.Title) })
}
