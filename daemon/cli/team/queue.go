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
	"agentd/daemon/wire/quote"
	"agentd/daemon/wire/route"
	"agentd/providers"
)

func queueCommand(a *app.App) *cobra.Command {
	return app.Group(&cobra.Command{
		Use:   "queue",
		Short: "Have agents work through the project's tasks",
		Long: `The queue starts the most urgent task whose dependencies are done, on a branch of its own that holds
their work. It runs the project's check after the agent's turn, and commits the work once that passes.
With --land-into, each task then lands on that branch, and later ones start from it. With --pr, it gets a pull request instead.`,
	},
		a.OnProject(&cobra.Command{
			Use: "status", Aliases: []string{"ls", "show"}, Short: "Show the queue, and where each task stands", Example: "  agentd queue status",
		}, func(ctx context.Context, p wire.Project, _ []string) error {
			return app.Show(ctx, a, route.GetQueue, route.On(p.ID), func(q wire.Queue) { printQueue(a, q) })
		}),
		queueChangeCommand(a, &cobra.Command{
			Use: "start", Short: "Start pending tasks, from now on", Example: "  agentd queue start --unattended --max-parallel 3 --resume-after-limit --land-into night",
		}, new(true)),
		a.OnProject(&cobra.Command{
			Use: "stop", Short: "Start no more tasks; those under way go on", Example: "  agentd queue stop",
		}, func(ctx context.Context, p wire.Project, _ []string) error {
			return changeQueue(ctx, a, p, wire.QueueChange{Enabled: new(false)})
		}),
		queueChangeCommand(a, &cobra.Command{
			Use: "set", Short: "Change the queue's settings", Example: "  agentd queue set --fallback-agent codex --check-retries 3",
		}, nil),
		queueWaitCommand(a),
	)
}

// queueChangeCommand completes a command that takes the queue's settings as flags.
func queueChangeCommand(a *app.App, cmd *cobra.Command, enabled *bool) *cobra.Command {
	var mode providers.Mode
	flags := cmd.Flags()
	parallel := flags.IntP("max-parallel", "j", 0, "work on at most `N` tasks at once")
	app.ChoiceFlag(cmd, &mode, "mode", "the `MODE` of its agents", "plan", "ask", "edit", "full")
	place := flags.String("place", "", "run its tasks in the place of this `NAME`; \"\" for the default")
	unattended := flags.Bool("unattended", false, "full mode in the sandbox or --place, and wait for no answer; =false turns it off")
	retries := flags.Int("check-retries", 0, "hand a failed check back to the agent `N` times")
	timeout := flags.Duration("check-timeout", 0, "fail a check after this `DURATION`; 0 for never")
	resume := flags.Bool("resume-after-limit", false, "go on when a usage limit resets; =false turns it off")
	fallback := flags.String("fallback-agent", "", "at a usage limit, go on with the agent of this `NAME`; \"\" for none")
	agent := flags.String("agent", "", "give tasks that name none to the agent of this `NAME`; \"\" for the default")
	model := flags.String("model", "", "that agent's `MODEL`; \"\" for its default")
	reviewer := flags.String("reviewer", "", "with validation on, have the agent of this `NAME` review each task; \"\" for none")
	into := flags.String("land-into", "", "land each task on this `BRANCH`, which is made if it is missing; \"\" for none")
	pulls := flags.Bool("pr", false, "open a pull request for each task instead; =false turns it off")
	follow := flags.Bool("follow", false, "have each task's agent follow its pull request")
	stack := flags.Bool("stack", false, "start a dependant before the merge, with a pull request into its dependency's branch")
	turnRetries := flags.Int("turn-retries", 0, "try a failed turn again `N` times")
	for _, name := range []string{"agent", "reviewer", "fallback-agent"} {
		app.CompleteFlag(cmd, name, a.CompleteAgent)
	}
	app.CompleteFlag(cmd, "land-into", a.CompleteBranch)
	return a.OnProject(cmd, func(ctx context.Context, p wire.Project, _ []string) error {
		change := wire.QueueChange{
			Enabled: enabled, MaxParallel: app.Given(cmd, "max-parallel", *parallel), Mode: app.Given(cmd, "mode", mode),
			CheckRetries: app.Given(cmd, "check-retries", *retries), CheckTimeoutMinutes: app.Given(cmd, "check-timeout", timeout.Minutes()),
			ResumeAfterLimit: app.Given(cmd, "resume-after-limit", *resume), FallbackAgent: app.Given(cmd, "fallback-agent", *fallback),
			Agent: app.Given(cmd, "agent", *agent), Model: app.Given(cmd, "model", *model), Reviewer: app.Given(cmd, "reviewer", *reviewer),
			LandInto: app.Given(cmd, "land-into", *into), TurnRetries: app.Given(cmd, "turn-retries", *turnRetries),
			PullRequests: app.Given(cmd, "pr", *pulls), Follow: app.Given(cmd, "follow", *follow), Stack: app.Given(cmd, "stack", *stack),
			Place: app.Given(cmd, "place", *place), Unattended: app.Given(cmd, "unattended", *unattended),
		}
		if change == (wire.QueueChange{}) {
			return app.Usagef("give a setting to change")
		}
		return changeQueue(ctx, a, p, change)
	})
}

func changeQueue(ctx context.Context, a *app.App, p wire.Project, change wire.QueueChange) error {
	return app.Show(ctx, a, route.UpdateQueue, route.OnWith(p.ID, change), func(q wire.Queue) { printQueue(a, q) })
}

func printQueue(a *app.App, q wire.Queue) {
	state := render.Bold("off")
	if q.Enabled {
		state = render.Green("on")
	}
	a.Out.Linef("The queue is %s: %d at a time, in %s mode. A failed check goes back %s.", state, q.MaxParallel, q.Mode, render.Plural(q.CheckRetries, "time"))
	if q.Place != "" {
		a.Out.Linef("Its tasks run in the place %s.", q.Place)
	}
	if q.Unattended {
		a.Out.Linef("It is unattended: an agent that asks is told to decide, and `agentd report` shows the choice.")
	}
	if worker := strings.TrimSpace(q.Agent + " " + q.Model); worker != "" {
		a.Out.Linef("A task that names no agent gets %s.", worker)
	}
	if q.Reviewer != "" {
		a.Out.Linef("With validation on, %s reviews each task.", q.Reviewer)
	}
	if q.LandInto != "" {
		a.Out.Linef("Each task lands on %s.", q.LandInto)
	}
	if q.PullRequests {
		a.Out.Linef("Each task gets a pull request%s.", pullRules(q.QueueSettings))
	}
	if q.FallbackAgent != "" {
		a.Out.Linef("At a usage limit, %s takes over.", q.FallbackAgent)
	}
	if q.ResumeAfterLimit {
		a.Out.Linef("A session that hit a usage limit goes on when that resets.")
	}
	if q.Held != "" {
		a.Out.Linef("%s %s.", render.Yellow("Nothing starts:"), q.Held)
	}
	var rows [][]any
	for _, t := range q.Tasks {
		rows = append(rows, []any{render.Bold(t.TaskID), render.State(t.State), render.ShortID(t.SessionID), render.Cut(quote.Line(t.Title), queueTitleWidth),
			quote.Excerpt(quote.Line(queueRemark(t)), queueRemarkLength)})
	}
	a.List([]string{"TASK", "STATE", "SESSION", "TITLE", "WHY"}, rows, "No task is pending or under way. `agentd task ls` shows the others, and `agentd task add` adds one.")
}

const (
	queueTitleWidth   = 40
	queueRemarkLength = 400 // a failed check's output is far longer, and --json has it
)

func queueRemark(t wire.QueuedTask) string {
	switch {
	case !t.ResumeAt.IsZero():
		return fmt.Sprintf("until %s; %s", t.ResumeAt.In(time.Local).Format("Mon 15:04"), t.Reason)
	case t.Reason == "" && t.FailedChecks > 0:
		return "after " + render.Plural(t.FailedChecks, "failed check")
	}
	return t.Reason
}

func pullRules(q wire.QueueSettings) (rules string) {
	if q.Follow {
		rules = ", which its agent follows"
	}
	if q.Stack {
		return rules + ", and its dependants build on that"
	}
	return rules + ", and its dependants wait for the merge"
}
