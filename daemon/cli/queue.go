package cli

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"agentd/daemon/cli/client"
	"agentd/daemon/wire"
	"agentd/daemon/wire/route"
	"agentd/providers"
)

func (a *app) queueCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "queue",
		Short: "Have agents work through the project's tasks",
		Long: `The queue starts the most urgent task whose dependencies are done, on a branch of its own that holds
their work. It runs the project's check after the agent's turn, and commits the work once that passes.`,
	}
	cmd.AddCommand(
		a.onProject(&cobra.Command{
			Use: "status", Aliases: []string{"ls", "show"}, Short: "Show the queue, and where each task stands", Example: "  agentd queue status",
		}, func(ctx context.Context, p project, _ []string) error {
			return a.showQueue(client.Call(ctx, a.daemon, route.GetQueue, route.On(p.ID)))
		}),
		a.queueChangeCommand(&cobra.Command{
			Use: "start", Short: "Start pending tasks, from now on", Example: "  agentd queue start --max-parallel 3 --resume-after-limit",
		}, new(true)),
		a.onProject(&cobra.Command{
			Use: "stop", Short: "Start no more tasks; those under way go on", Example: "  agentd queue stop",
		}, func(ctx context.Context, p project, _ []string) error {
			return a.changeQueue(ctx, p, wire.QueueChange{Enabled: new(false)})
		}),
		a.queueChangeCommand(&cobra.Command{
			Use: "set", Short: "Change the queue's settings", Example: "  agentd queue set --fallback-agent codex --check-retries 3",
		}, nil),
	)
	return cmd
}

// queueChangeCommand completes a command that takes the queue's settings as flags.
func (a *app) queueChangeCommand(cmd *cobra.Command, enabled *bool) *cobra.Command {
	var mode string
	flags := cmd.Flags()
	parallel := flags.IntP("max-parallel", "j", 0, "work on at most `N` tasks at once")
	choiceFlag(cmd, &mode, "mode", "the `MODE` of its agents", "plan", "ask", "edit", "full")
	retries := flags.Int("check-retries", 0, "hand a failed check back to the agent `N` times")
	timeout := flags.Duration("check-timeout", 0, "fail a check after this `DURATION`; 0 for never")
	resume := flags.Bool("resume-after-limit", false, "go on when a usage limit resets; =false turns it off")
	fallback := flags.String("fallback-agent", "", "at a usage limit, go on with the agent of this `NAME`; \"\" for none")
	completeFlag(cmd, "fallback-agent", a.completeAgent)
	return a.onProject(cmd, func(ctx context.Context, p project, _ []string) error {
		change := wire.QueueChange{
			Enabled: enabled, MaxParallel: given(cmd, "max-parallel", *parallel), Mode: given(cmd, "mode", providers.Mode(mode)),
			CheckRetries: given(cmd, "check-retries", *retries), CheckTimeoutMinutes: given(cmd, "check-timeout", timeout.Minutes()),
			ResumeAfterLimit: given(cmd, "resume-after-limit", *resume), FallbackAgent: given(cmd, "fallback-agent", *fallback),
		}
		if change == (wire.QueueChange{}) {
			return usagef("give a setting to change")
		}
		return a.changeQueue(ctx, p, change)
	})
}

func (a *app) changeQueue(ctx context.Context, p project, change wire.QueueChange) error {
	return a.showQueue(client.Call(ctx, a.daemon, route.UpdateQueue, route.OnWith(p.ID, change)))
}

func (a *app) showQueue(q wire.Queue, err error) error {
	if err != nil {
		return err
	}
	return a.print(q, func() {
		state := bold("off")
		if q.Enabled {
			state = green("on")
		}
		a.out.Linef("The queue is %s: %d at a time, in %s mode. A failed check goes back %s.", state, q.MaxParallel, q.Mode, plural(q.CheckRetries, "time"))
		if q.FallbackAgent != "" {
			a.out.Linef("At a usage limit, %s takes over.", q.FallbackAgent)
		}
		if q.ResumeAfterLimit {
			a.out.Linef("A session that hit a usage limit goes on when that resets.")
		}
		if q.Held != "" {
			a.out.Linef("%s %s.", yellow("Nothing starts:"), q.Held)
		}
		var rows [][]any
		for _, t := range q.Tasks {
			rows = append(rows, []any{bold(t.TaskID), queueState(t.State), shortID(t.SessionID), cut(oneLine(t.Title), queueTitleWidth), queueRemark(t)})
		}
		a.list([]string{"TASK", "STATE", "SESSION", "TITLE", "WHY"}, rows, "No task is pending or under way. `agentd task ls` shows the others, and `agentd task add` adds one.")
	})
}

const queueTitleWidth = 40

func queueState(state wire.QueueState) styled {
	switch state {
	case wire.QueueWaiting, wire.QueuePaused:
		return yellow(string(state))
	case wire.QueueReady, wire.QueueBlocked:
		return dim(string(state))
	}
	return cyan(string(state))
}

func queueRemark(t wire.QueuedTask) string {
	switch {
	case !t.ResumeAt.IsZero():
		return fmt.Sprintf("until %s; %s", t.ResumeAt.In(time.Local).Format("Mon 15:04"), t.Reason)
	case t.Reason == "" && t.FailedChecks > 0:
		return "after " + plural(t.FailedChecks, "failed check")
	}
	return t.Reason
}
