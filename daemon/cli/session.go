package cli

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"path/filepath"
	"strconv"

	"github.com/spf13/cobra"

	"agentd/daemon/cli/client"
	"agentd/daemon/wire"
	"agentd/daemon/wire/route"
	"agentd/providers"
)

func (a *app) sessionCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "session", Short: "Inspect, change, stop and remove sessions"}
	cmd.AddCommand(
		a.sessionShowCommand(),
		a.sessionSetCommand(),
		a.sessionStopCommand(),
		a.sessionRestartCommand(),
		a.sessionForkCommand(),
		a.sessionArchiveCommand(),
		a.sessionRemoveCommand(),
	)
	return cmd
}

func (a *app) sessionShowCommand() *cobra.Command {
	return a.onSession(&cobra.Command{
		Use:     "show SESSION",
		Short:   "Show a session's state, and what it waits for",
		Example: `  agentd session show fix-login`,
	}, func(cmd *cobra.Command, s wire.Session, _ []string) error {
		requests, err := a.waitingRequests(cmd.Context(), s)
		if err != nil {
			return err
		}
		return a.print(s, func() {
			a.describeSession(s)
			t := newTranscript(a.out, s.Worktree, false)
			for _, request := range requests {
				if t.current == nil {
					a.out.Linef("")
				}
				t.apply(client.Change{Index: request.Index, Entry: &request})
				a.out.Linef("%s", dim(answerCommands(s, request)))
			}
		})
	})
}

func (a *app) describeSession(s wire.Session) {
	field := func(name string, value any) {
		if text, plain := value.(string); plain && text == "" {
			return
		} else if plain {
			value = oneLine(text)
		}
		a.out.Linef("%-10s %s", dim(name), value)
	}
	field("ID", s.ID)
	field("Title", s.Title)
	field("Status", statusLabel(s.Status))
	field("Reason", cmp.Or(s.Fault, s.StatusReason))
	field("Activity", s.Activity)
	field("Branch", s.Branch)
	field("Folder", styled{text: s.Cwd})
	field("Agent", s.Agent)
	field("Model", cmp.Or(s.Model, s.ActiveModel))
	field("Effort", s.Effort)
	field("Mode", string(s.Mode))
	field("Entries", strconv.Itoa(s.EntryCount))
	field("Tokens", fmt.Sprintf("%s in, %s out, %s cached", tokens(s.Usage.InputTokens), tokens(s.Usage.OutputTokens),
		tokens(s.Usage.CacheReadTokens+s.Usage.CacheWriteTokens)))
	field("Cost", dollars(s.Usage.CostUSD))
	if s.BudgetUSD != nil {
		field("Budget", dollars(s.BudgetUSD))
	}
	if s.Context != nil && s.Context.Window > 0 {
		field("Context", tokens(s.Context.Used)+" of "+tokens(s.Context.Window))
	}
	for _, job := range s.Jobs {
		field("Job", job.ID+" "+job.Description)
	}
	for _, mark := range []struct {
		name string
		set  bool
	}{{"Pinned", s.Pinned}, {"Archived", s.Archived}, {"Ephemeral", s.Ephemeral}} {
		if mark.set {
			field(mark.name, "yes")
		}
	}
	field("Created", ago(s.CreatedAt))
	field("Active", ago(s.UpdatedAt))
}

func (a *app) sessionSetCommand() *cobra.Command {
	var (
		choices       agentChoices
		title, budget string
		pinned        bool
	)
	cmd := a.onSession(&cobra.Command{
		Use:   "set SESSION",
		Short: "Change a session's title, agent, model, mode or budget, and keep its conversation",
		Example: `  agentd session set fix-login --mode full --model opus
  agentd session set fix-login --agent codex
  agentd session set fix-login --title "Flaky login" --budget 5 --pinned
  agentd session set fix-login --model "" --budget none --pinned=false`,
	}, func(cmd *cobra.Command, s wire.Session, _ []string) error {
		changes := wire.SessionChange{
			Title: given(cmd, "title", title), Agent: given(cmd, "agent", choices.Agent), Model: given(cmd, "model", choices.Model),
			Effort: given(cmd, "effort", choices.Effort), Mode: given(cmd, "mode", providers.Mode(choices.Mode)), Pinned: given(cmd, "pinned", pinned),
		}
		if flag := cmd.Flag("folder"); flag.Changed {
			folder, err := filepath.Abs(flag.Value.String())
			if err != nil {
				return err
			}
			changes.Cwd = &folder
		}
		if budget == "none" {
			changes.BudgetUSD = new(0.0)
		} else if cmd.Flag("budget").Changed {
			usd, err := strconv.ParseFloat(budget, 64)
			if err != nil || !(usd > 0 && usd <= math.MaxFloat64) {
				return usagef(`--budget takes an amount of dollars, such as 2.50, or "none"`)
			}
			changes.BudgetUSD = &usd
		}
		if changes == (wire.SessionChange{}) {
			return usagef("nothing to change; give a flag such as --mode or --title")
		}
		return a.changeSession(cmd.Context(), s, changes, a.describeSession)
	})
	a.settingFlags(cmd, &choices)
	cmd.Flags().StringVar(&title, "title", "", "rename it to `TITLE`")
	cmd.Flags().String("folder", "", "have it work in `PATH` from now on, if its own folder is gone")
	cmd.Flags().StringVar(&budget, "budget", "", "let it spend this many `DOLLARS` in all, or none for no limit")
	cmd.Flags().BoolVar(&pinned, "pinned", false, "keep it at the top of the dashboard")
	return cmd
}

func (a *app) changeSession(ctx context.Context, s wire.Session, changes wire.SessionChange, human func(wire.Session)) error {
	s, err := client.Call(ctx, a.daemon, route.UpdateSession, route.OnWith(s.ID, changes))
	if err != nil {
		return err
	}
	return a.print(s, func() { human(s) })
}

func (a *app) sessionStopCommand() *cobra.Command {
	return a.onSession(&cobra.Command{
		Use:     "stop SESSION",
		Short:   "End the agent's process and all that it started; a message wakes it again",
		Example: `  agentd session stop fix-login`,
	}, func(cmd *cobra.Command, s wire.Session, _ []string) error {
		if s.Ephemeral {
			return act(cmd.Context(), a, route.StopSession, route.On(s.ID), "Stopped and erased %s.")
		}
		return act(cmd.Context(), a, route.StopSession, route.On(s.ID), "Stopped %s.")
	})
}

func (a *app) sessionRestartCommand() *cobra.Command {
	var change wire.RestartRequest
	cmd := a.onSession(&cobra.Command{
		Use:   "restart SESSION",
		Short: "Start over with an empty conversation; the old one is archived",
		Example: `  agentd session restart fix-login
  agentd session restart fix-login --agent codex`,
	}, func(cmd *cobra.Command, s wire.Session, _ []string) error {
		return act(cmd.Context(), a, route.RestartSession, route.OnWith(s.ID, change), "Restarted %s with an empty conversation.")
	})
	a.agentFlag(cmd, &change.Agent)
	return cmd
}

func (a *app) sessionArchiveCommand() *cobra.Command {
	var undo bool
	cmd := a.onSession(&cobra.Command{
		Use:   "archive SESSION",
		Short: "Put a session away; it can still be read and searched",
		Example: `  agentd session archive fix-login
  agentd session archive fix-login --undo`,
	}, func(cmd *cobra.Command, s wire.Session, _ []string) error {
		return a.changeSession(cmd.Context(), s, wire.SessionChange{Archived: new(!undo)}, func(s wire.Session) {
			if s.Archived {
				a.out.Linef("Archived %s.", shortID(s.ID))
			} else {
				a.out.Linef("Brought %s back.", shortID(s.ID))
			}
		})
	})
	cmd.Flags().BoolVar(&undo, "undo", false, "bring it back")
	return cmd
}

func (a *app) sessionRemoveCommand() *cobra.Command {
	return a.onSession(&cobra.Command{
		Use:     "rm SESSION",
		Short:   "Delete a session and its conversation for good; its branch and worktree stay",
		Example: `  agentd session rm fix-login`,
	}, func(cmd *cobra.Command, s wire.Session, _ []string) error {
		if _, err := client.Call(cmd.Context(), a.daemon, route.DeleteSession, route.On(s.ID)); err != nil {
			return err
		}
		return a.print(s, func() { a.out.Linef("Deleted %s.", shortID(s.ID)) })
	})
}
