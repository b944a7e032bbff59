package cli

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"agentd/daemon/cli/client"
	"agentd/daemon/wire"
	"agentd/daemon/wire/route"
)

func (a *app) handoffCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "handoff",
		Short: "Read, save and revert what agents leave for the next one",
		Long:  "A project has one handoff, and each of its branches may have another. Every version is kept.",
	}
	cmd.AddCommand(a.handoffShowCommand(), a.handoffListCommand(), a.handoffLogCommand(), a.handoffSaveCommand(), a.handoffRevertCommand())
	return cmd
}

// onHandoff completes a command that works on the project's handoff, or with --branch on a branch's.
func (a *app) onHandoff(cmd *cobra.Command, run func(ctx context.Context, p project, branch string, args []string) error) *cobra.Command {
	branch := cmd.Flags().StringP("branch", "b", "", "the handoff of this `BRANCH`, and not the project's")
	completeFlag(cmd, "branch", a.completeBranch)
	return a.onProject(cmd, func(ctx context.Context, p project, args []string) error {
		return run(ctx, p, *branch, args)
	})
}

// handoffVersion reads a VERSION argument, or returns 0 if there is none.
func handoffVersion(args []string) (int, error) {
	if len(args) == 0 {
		return 0, nil
	}
	version, err := strconv.Atoi(args[0])
	if err != nil || version < 1 {
		return 0, usagef("%q is no version; they count from 1", args[0])
	}
	return version, nil
}

func (a *app) handoffShowCommand() *cobra.Command {
	return a.onHandoff(&cobra.Command{
		Use:     "show [VERSION]",
		Short:   "Show a handoff, and how far the repository has moved since",
		Example: "  agentd handoff show\n  agentd handoff show 3 -b fix-login",
		Args:    cobra.MaximumNArgs(1),
	}, func(ctx context.Context, p project, branch string, args []string) error {
		version, err := handoffVersion(args)
		if err != nil {
			return err
		}
		r, err := client.Call(ctx, a.daemon, route.GetHandoff, route.HandoffVersion{ID: p.ID, Branch: branch, Version: version})
		if err != nil {
			return err
		}
		return a.print(r, func() { a.printResumption(r) })
	})
}

func (a *app) printResumption(r wire.Resumption) {
	h := r.Handoff
	if h == nil {
		a.notes.Linef("No handoff was saved yet. An agent saves one with session_save_handoff.")
		return
	}
	a.printFields("version", fmt.Sprint(h.Version), "saved", ago(h.CreatedAt)+" by "+h.Author.Name, "active branch", h.ActiveBranch,
		"at", strings.TrimSpace(h.GitBranch+" "+shortID(h.GitCommit)), "since then", r.Drift.Summary, "keywords", strings.Join(h.Keywords, " "))
	a.printSection("Summary", h.LastSummary)
	if len(h.OpenTodos) > 0 {
		a.printSection("To do", "- "+strings.Join(h.OpenTodos, "\n- "))
	}
	a.printSection("Key context", h.KeyContext)
	if h.Page != nil {
		a.printSection("Page", h.Page.URL+"  "+h.Page.Title)
	}
}

func (a *app) handoffListCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "ls", Short: "List the handoffs of the project and its branches", Example: "  agentd handoff ls"}
	return a.onProject(cmd, func(ctx context.Context, p project, _ []string) error {
		return a.printHandoffs(client.List(ctx, a.daemon, route.ListHandoffs, route.On(p.ID)))
	})
}

func (a *app) handoffLogCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "log", Short: "List a handoff's versions, newest first", Example: "  agentd handoff log"}
	limit := cmd.Flags().IntP("limit", "n", 20, "at most `N`, up to 200")
	from := cmd.Flags().Int("from", 0, "start at this `VERSION`")
	return a.onHandoff(cmd, func(ctx context.Context, p project, branch string, _ []string) error {
		if *limit < 1 {
			return usagef("--limit must be 1 or more")
		}
		return a.printHandoffs(client.List(ctx, a.daemon, route.ListHandoffVersions, route.HandoffLog{ID: p.ID, Branch: branch, From: *from, Limit: *limit}))
	})
}

func (a *app) printHandoffs(handoffs []wire.Handoff, err error) error {
	if err != nil {
		return err
	}
	return a.print(wire.ListOf(handoffs), func() {
		var rows [][]any
		for _, h := range handoffs {
			summary := h.LastSummary
			if h.RevertedTo > 0 {
				summary = fmt.Sprintf("(back to %d) %s", h.RevertedTo, summary)
			}
			rows = append(rows, []any{cyan(fmt.Sprint(h.Version)), cmp.Or(h.Branch, "-"), ago(h.CreatedAt), h.Author.Name, summary})
		}
		a.list([]string{"VERSION", "BRANCH", "SAVED", "BY", "SUMMARY"}, rows, "No handoff was saved yet.")
	})
}

func (a *app) handoffSaveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "save",
		Short:   "Save a new version; what no flag names stays as it is",
		Example: `  agentd handoff save --summary "Login works" --todo "Add rate limits" --context - < notes.md`,
	}
	flags := cmd.Flags()
	summary := flags.String("summary", "", "what was done last, as `TEXT`")
	keyContext := flags.String("context", "", "what the next agent must know, as `TEXT`; \"-\" reads stdin")
	todos := flags.StringArray("todo", nil, "one open to-do, as `TEXT`; repeat it for more")
	active := flags.String("active-branch", "", "the `BRANCH` that the work is on")
	expected := flags.Int("expect", 0, "refuse unless this is the current `VERSION`")
	cmd.MarkFlagsOneRequired("summary", "context", "todo", "active-branch")
	return a.onHandoff(cmd, func(ctx context.Context, p project, branch string, _ []string) error {
		change := wire.HandoffChange{
			LastSummary: given(cmd, "summary", *summary), KeyContext: given(cmd, "context", *keyContext), OpenTodos: given(cmd, "todo", *todos),
			ActiveBranch: given(cmd, "active-branch", *active), ExpectedVersion: given(cmd, "expect", *expected),
		}
		if err := a.readStdinFor(change.LastSummary, change.KeyContext); err != nil {
			return err
		}
		h, err := client.Call(ctx, a.daemon, route.SaveHandoff, route.HandoffBody[wire.HandoffChange]{ID: p.ID, Branch: branch, Body: change})
		if err != nil {
			return err
		}
		return a.print(h, func() { a.out.Linef("Saved version %d.", h.Version) })
	})
}

func (a *app) handoffRevertCommand() *cobra.Command {
	return a.onHandoff(&cobra.Command{
		Use:     "revert VERSION",
		Short:   "Go back to an earlier version, by adding a copy of it",
		Example: "  agentd handoff revert 3",
		Args:    cobra.ExactArgs(1),
	}, func(ctx context.Context, p project, branch string, args []string) error {
		version, err := handoffVersion(args)
		if err != nil {
			return err
		}
		request := route.HandoffBody[wire.HandoffRevert]{ID: p.ID, Branch: branch, Body: wire.HandoffRevert{Version: version}}
		h, err := client.Call(ctx, a.daemon, route.RevertHandoff, request)
		if err != nil {
			return err
		}
		return a.print(h, func() { a.out.Linef("Version %d is a copy of version %d.", h.Version, h.RevertedTo) })
	})
}
