package team

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"agentd/daemon/cli/app"
	"agentd/daemon/cli/render"
	"agentd/daemon/wire"
	"agentd/daemon/wire/route"
)

func handoffCommand(a *app.App) *cobra.Command {
	return app.Group(&cobra.Command{
		Use:   "handoff",
		Short: "Read, save and revert what agents leave for the next one",
		Long:  "A project has one handoff, and each of its branches may have another. Every version is kept.",
	}, handoffShowCommand(a), handoffListCommand(a), handoffLogCommand(a), handoffSaveCommand(a), handoffRevertCommand(a))
}

// onHandoff completes a command that works on the project's handoff, or with --branch on a branch's.
func onHandoff(a *app.App, cmd *cobra.Command, run func(ctx context.Context, p wire.Project, branch string, args []string) error) *cobra.Command {
	branch := cmd.Flags().StringP("branch", "b", "", "the handoff of this `BRANCH`, and not the project's")
	app.CompleteFlag(cmd, "branch", a.CompleteBranch)
	return a.OnProject(cmd, func(ctx context.Context, p wire.Project, args []string) error {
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
		return 0, app.Usagef("%q is no version; they count from 1", args[0])
	}
	return version, nil
}

func handoffShowCommand(a *app.App) *cobra.Command {
	return onHandoff(a, &cobra.Command{
		Use:     "show [VERSION]",
		Short:   "Show a handoff, and how far the repository has moved since",
		Example: "  agentd handoff show\n  agentd handoff show 3 -b fix-login",
	}, func(ctx context.Context, p wire.Project, branch string, args []string) error {
		version, err := handoffVersion(args)
		if err != nil {
			return err
		}
		query := route.HandoffVersion{ID: p.ID, Branch: branch, Version: version}
		return app.Show(ctx, a, route.GetHandoff, query, func(r wire.Resumption) { printResumption(a, r) })
	})
}

func printResumption(a *app.App, r wire.Resumption) {
	h := r.Handoff
	if h == nil {
		a.Notes.Linef("No handoff was saved yet. An agent saves one with session_save_handoff.")
		return
	}
	a.PrintFields("version", fmt.Sprint(h.Version), "saved", render.Ago(h.CreatedAt)+" by "+h.Author.Name, "active branch", h.ActiveBranch,
		"at", strings.TrimSpace(h.GitBranch+" "+render.ShortID(h.GitCommit)), "since then", r.Drift.Summary, "keywords", strings.Join(h.Keywords, " "))
	a.PrintSection("Summary", h.LastSummary)
	if len(h.OpenTodos) > 0 {
		a.PrintSection("To do", "- "+strings.Join(h.OpenTodos, "\n- "))
	}
	a.PrintSection("Key context", h.KeyContext)
	if h.Page != nil {
		a.PrintSection("Page", h.Page.URL+"  "+h.Page.Title)
	}
}

func handoffListCommand(a *app.App) *cobra.Command {
	cmd := &cobra.Command{Use: "ls", Short: "List the handoffs of the project and its branches", Example: "  agentd handoff ls"}
	return a.OnProject(cmd, func(ctx context.Context, p wire.Project, _ []string) error {
		return app.ShowList(ctx, a, route.ListHandoffs, route.On(p.ID), handoffTable(a))
	})
}

func handoffLogCommand(a *app.App) *cobra.Command {
	cmd := &cobra.Command{Use: "log", Short: "List a handoff's versions, newest first", Example: "  agentd handoff log"}
	limit := cmd.Flags().IntP("limit", "n", 20, "at most `N`, up to 200")
	from := cmd.Flags().Int("from", 0, "start at this `VERSION`")
	return onHandoff(a, cmd, func(ctx context.Context, p wire.Project, branch string, _ []string) error {
		if *limit < 1 {
			return app.Usagef("--limit must be 1 or more")
		}
		return app.ShowList(ctx, a, route.ListHandoffVersions, route.HandoffLog{ID: p.ID, Branch: branch, From: *from, Limit: *limit}, handoffTable(a))
	})
}

func handoffTable(a *app.App) func([]wire.Handoff) {
	head := []string{"VERSION", "BRANCH", "SAVED", "BY", "SUMMARY"}
	return app.Table(a, head, "No handoff was saved yet.", func(h wire.Handoff) []any {
		summary := h.LastSummary
		if h.RevertedTo > 0 {
			summary = fmt.Sprintf("(back to %d) %s", h.RevertedTo, summary)
		}
		return []any{render.Cyan(fmt.Sprint(h.Version)), cmp.Or(h.Branch, "-"), render.Ago(h.CreatedAt), h.Author.Name, summary}
	})
}

func handoffSaveCommand(a *app.App) *cobra.Command {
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
	expected := expectFlag(cmd)
	cmd.MarkFlagsOneRequired("summary", "context", "todo", "active-branch")
	return onHandoff(a, cmd, func(ctx context.Context, p wire.Project, branch string, _ []string) error {
		change := wire.HandoffChange{
			LastSummary: app.Given(cmd, "summary", *summary), KeyContext: app.Given(cmd, "context", *keyContext), OpenTodos: app.Given(cmd, "todo", *todos),
			ActiveBranch: app.Given(cmd, "active-branch", *active), ExpectedVersion: expected(),
		}
		if err := a.ReadStdinFor(change.LastSummary, change.KeyContext); err != nil {
			return err
		}
		request := route.HandoffBody[wire.HandoffChange]{ID: p.ID, Branch: branch, Body: change}
		return app.Show(ctx, a, route.SaveHandoff, request, func(h wire.Handoff) { a.Out.Linef("Saved version %d.", h.Version) })
	})
}

func handoffRevertCommand(a *app.App) *cobra.Command {
	return onHandoff(a, &cobra.Command{
		Use:     "revert VERSION",
		Short:   "Go back to an earlier version, by adding a copy of it",
		Example: "  agentd handoff revert 3",
	}, func(ctx context.Context, p wire.Project, branch string, args []string) error {
		version, err := handoffVersion(args)
		if err != nil {
			return err
		}
		request := route.HandoffBody[wire.HandoffRevert]{ID: p.ID, Branch: branch, Body: wire.HandoffRevert{Version: version}}
		return app.Show(ctx, a, route.RevertHandoff, request, func(h wire.Handoff) {
			a.Out.Linef("Version %d is a copy of version %d.", h.Version, h.RevertedTo)
		})
	})
}
