package sessions

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"strconv"

	"github.com/spf13/cobra"

	"agentd/daemon/cli/app"
	"agentd/daemon/cli/client"
	"agentd/daemon/cli/render"
	"agentd/daemon/cli/watch"
	"agentd/daemon/wire"
	"agentd/daemon/wire/quote"
	"agentd/daemon/wire/route"
)

func sessionCommand(a *app.App) *cobra.Command {
	return app.Group(&cobra.Command{Use: "session", Short: "Inspect, change, stop and remove sessions"},
		sessionShowCommand(a),
		sessionSetCommand(a),
		sessionStopCommand(a),
		sessionRestartCommand(a),
		sessionForkCommand(a),
		sessionArchiveCommand(a),
		sessionRemoveCommand(a),
	)
}

func sessionShowCommand(a *app.App) *cobra.Command {
	return a.OnSession(&cobra.Command{
		Use:     "show SESSION",
		Short:   "Show a session's state, and what it waits for",
		Example: `  agentd session show fix-login`,
	}, func(ctx context.Context, s wire.Session, _ []string) error {
		requests, err := watch.WaitingRequests(ctx, a, s)
		if err != nil {
			return err
		}
		return a.Print(s, func() {
			describeSession(a, s)
			t := render.NewTranscript(a.Out, s.Worktree, false)
			for i, request := range requests {
				if i == 0 {
					a.Out.Linef("")
				}
				t.Apply(client.Change{Index: request.Index, Entry: &request})
				a.Out.Linef("%s", render.Dim(watch.AnswerCommands(s, request)))
			}
		})
	})
}

func describeSession(a *app.App, s wire.Session) {
	field := func(name string, value any) {
		if text, plain := value.(string); plain && text == "" {
			return
		} else if plain {
			value = quote.Line(text)
		}
		a.Out.Linef("%-10s %s", render.Dim(name), value)
	}
	field("ID", s.ID)
	field("Title", s.Title)
	field("Status", render.State(s.Status))
	field("Reason", cmp.Or(s.Fault, s.StatusReason))
	field("Activity", s.Activity)
	field("Branch", s.Branch)
	field("Place", s.Place)
	field("Folder", render.Plain(s.Cwd))
	field("Agent", s.Agent)
	field("Model", cmp.Or(s.Model, s.ActiveModel))
	field("Effort", s.Effort)
	field("Mode", string(s.Mode))
	field("Entries", strconv.Itoa(s.EntryCount))
	field("Tokens", fmt.Sprintf("%s in, %s out, %s cached", render.Tokens(s.Usage.InputTokens), render.Tokens(s.Usage.OutputTokens),
		render.Tokens(s.Usage.CacheReadTokens+s.Usage.CacheWriteTokens)))
	field("Cost", render.Dollars(s.Usage.CostUSD))
	if s.BudgetUSD != nil {
		field("Budget", render.Dollars(s.BudgetUSD))
	}
	if s.Context != nil && s.Context.Window > 0 {
		field("Context", render.Tokens(s.Context.Used)+" of "+render.Tokens(s.Context.Window))
	}
	for _, job := range s.Jobs {
		field("Job", job.ID+" "+job.Description)
	}
	mark := map[bool]string{true: "yes"} // and otherwise no line
	field("Pinned", mark[s.Pinned])
	field("Archived", mark[s.Archived])
	field("Ephemeral", mark[s.Ephemeral])
	field("Created", render.Ago(s.CreatedAt))
	field("Active", render.Ago(s.UpdatedAt))
}

func sessionSetCommand(a *app.App) *cobra.Command {
	var to wire.Session
	cmd := &cobra.Command{
		Use:   "set SESSION",
		Short: "Change a session's title, agent, model, mode or budget, and keep its conversation",
		Example: `  agentd session set fix-login --mode full --model opus
  agentd session set fix-login --agent codex
  agentd session set fix-login --title "Flaky login" --budget 5 --pinned
  agentd session set fix-login --model "" --budget none --pinned=false`,
	}
	a.SettingFlags(cmd, &to.Agent, &to.Model, &to.Effort, &to.Mode)
	title := cmd.Flags().String("title", "", "rename it to `TITLE`")
	folder := cmd.Flags().String("folder", "", "have it work in `PATH` from now on, if its own folder is gone")
	budget := cmd.Flags().String("budget", "", "let it spend this many `DOLLARS` in all, or none for no limit")
	pinned := cmd.Flags().Bool("pinned", false, "keep it at the top of the dashboard")
	return a.OnSession(cmd, func(ctx context.Context, s wire.Session, _ []string) error {
		changes := wire.SessionChange{
			Title: app.Given(cmd, "title", *title), Agent: app.Given(cmd, "agent", to.Agent), Model: app.Given(cmd, "model", to.Model),
			Effort: app.Given(cmd, "effort", to.Effort), Mode: app.Given(cmd, "mode", to.Mode), Pinned: app.Given(cmd, "pinned", *pinned),
		}
		if cmd.Flag("folder").Changed {
			path, err := a.Absolute(*folder)
			if err != nil {
				return err
			}
			changes.Cwd = &path
		}
		if *budget == "none" {
			changes.BudgetUSD = new(0.0)
		} else if cmd.Flag("budget").Changed {
			usd, err := strconv.ParseFloat(*budget, 64)
			if err != nil || !(usd > 0 && usd <= math.MaxFloat64) {
				return app.Usagef(`--budget takes an amount of dollars, such as 2.50, or "none"`)
			}
			changes.BudgetUSD = &usd
		}
		if changes == (wire.SessionChange{}) {
			return app.Usagef("nothing to change; give a flag such as --mode or --title")
		}
		return app.Show(ctx, a, route.UpdateSession, route.OnWith(s.ID, changes), func(s wire.Session) { describeSession(a, s) })
	})
}

func sessionStopCommand(a *app.App) *cobra.Command {
	return a.OnSession(&cobra.Command{
		Use:     "stop SESSION",
		Short:   "End the agent's process and all that it started; a message wakes it again",
		Example: `  agentd session stop fix-login`,
	}, func(ctx context.Context, s wire.Session, _ []string) error {
		if s.Ephemeral {
			return app.Act(ctx, a, route.StopSession, route.On(s.ID), "Stopped and erased %s.")
		}
		return app.Act(ctx, a, route.StopSession, route.On(s.ID), "Stopped %s.")
	})
}

func sessionRestartCommand(a *app.App) *cobra.Command {
	var change wire.RestartRequest
	cmd := &cobra.Command{
		Use:   "restart SESSION",
		Short: "Start over with an empty conversation; the old one is archived",
		Example: `  agentd session restart fix-login
  agentd session restart fix-login --agent codex`,
	}
	a.AgentFlag(cmd, &change.Agent)
	return a.OnSession(cmd, func(ctx context.Context, s wire.Session, _ []string) error {
		return app.Act(ctx, a, route.RestartSession, route.OnWith(s.ID, change), "Restarted %s with an empty conversation.")
	})
}

func sessionArchiveCommand(a *app.App) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "archive SESSION",
		Short: "Put a session away; it can still be read and searched",
		Example: `  agentd session archive fix-login
  agentd session archive fix-login --undo`,
	}
	undo := cmd.Flags().Bool("undo", false, "bring it back")
	return a.OnSession(cmd, func(ctx context.Context, s wire.Session, _ []string) error {
		return app.Show(ctx, a, route.UpdateSession, route.OnWith(s.ID, wire.SessionChange{Archived: new(!*undo)}), func(s wire.Session) {
			if s.Archived {
				a.Out.Linef("Archived %s.", render.ShortID(s.ID))
			} else {
				a.Out.Linef("Brought %s back.", render.ShortID(s.ID))
			}
		})
	})
}

func sessionRemoveCommand(a *app.App) *cobra.Command {
	return a.OnSession(&cobra.Command{
		Use:     "rm SESSION",
		Short:   "Delete a session and its conversation for good; its branch and worktree stay",
		Example: `  agentd session rm fix-login`,
	}, func(ctx context.Context, s wire.Session, _ []string) error {
		if _, err := client.Call(ctx, a.Daemon, route.DeleteSession, route.On(s.ID)); err != nil {
			return err
		}
		return a.Print(s, func() { a.Out.Linef("Deleted %s.", render.ShortID(s.ID)) })
	})
}

func sessionForkCommand(a *app.App) *cobra.Command {
	var request wire.ForkRequest
	cmd := &cobra.Command{
		Use:   "fork SESSION [INDEX]",
		Short: "Copy a session's files and conversation to a new branch, as they are or were before a message",
		Example: `  agentd session fork fix-login
  agentd session fork fix-login 12 -b fix-login-codex --agent codex`,
	}
	cmd.Flags().StringVarP(&request.Branch, "branch", "b", "", "call the new `BRANCH` this")
	a.SettingFlags(cmd, &request.Agent, &request.Model, &request.Effort, &request.Mode)
	return a.OnSession(cmd, func(ctx context.Context, s wire.Session, rest []string) (err error) {
		if request.Index, err = app.OptionalIndex(rest); err != nil {
			return err
		}
		return app.Show(ctx, a, route.ForkSession, route.OnWith(s.ID, request), func(fork wire.Session) {
			a.Out.Linef("Forked into session %s on %s, in %s.", render.ShortID(fork.ID), fork.Branch, fork.Worktree)
		})
	})
}
