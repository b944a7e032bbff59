package team

import (
	"cmp"
	"context"
	"strings"

	"github.com/spf13/cobra"

	"agentd/daemon/cli/app"
	"agentd/daemon/cli/render"
	"agentd/daemon/wire"
	"agentd/daemon/wire/quote"
	"agentd/daemon/wire/route"
)

func workerCommand(a *app.App) *cobra.Command {
	return app.Group(&cobra.Command{Use: "worker", Short: "See who is at work in a project"},
		workerListCommand(a), workerDismissCommand(a))
}

func workerListCommand(a *app.App) *cobra.Command {
	cmd := &cobra.Command{Use: "ls", Short: "List the agents that are present, and what they hold", Example: "  agentd worker ls"}
	return a.OnProject(cmd, func(ctx context.Context, p wire.Project, _ []string) error {
		head := []string{"ID", "PERSONA", "AGENT", "STATUS", "BRANCH", "TASKS", "FILES", "ACTIVITY"}
		table := app.Table(a, head, "Nobody is at work in this project.", func(w wire.Presence) []any {
			return []any{
				render.Cyan(w.ID), render.Bold(w.Persona), w.Agent, cmp.Or(w.Status, "outside"), w.Branch,
				strings.Join(w.Tasks, ","), render.Cut(quote.Line(strings.Join(w.Files, " ")), 40), w.Activity,
			}
		})
		return app.ShowList(ctx, a, route.ListWorkers, route.On(p.ID), table)
	})
}

func workerDismissCommand(a *app.App) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "dismiss ID",
		Short:   "End a worker's work session, which releases its tasks and files",
		Example: "  agentd worker dismiss wk3v6qzt2m",
	}
	return a.OnDaemon(cmd, func(ctx context.Context, args []string) error {
		return app.Show(ctx, a, route.DismissWorker, route.On(args[0]), func(d wire.Departure) {
			a.Out.Linef("%s gave up %s and %s.", render.Bold(d.Persona), render.Plural(len(d.ReleasedTasks), "task"), render.Plural(len(d.ReleasedFiles), "claim"))
		})
	})
}

func claimCommand(a *app.App) *cobra.Command {
	return app.Group(&cobra.Command{Use: "claim", Short: "List, take and end claims on files"},
		a.OnProject(&cobra.Command{Use: "ls", Short: "List the claimed files", Example: "  agentd claim ls"},
			func(ctx context.Context, p wire.Project, _ []string) error {
				return app.ShowList(ctx, a, route.ListClaims, route.On(p.ID), claimTable(a))
			}),
		a.OnProject(&cobra.Command{
			Use:     "add PATH...",
			Short:   "Claim files, folders or globs for yourself, spelled from the top of the repository",
			Example: "  agentd claim add go.mod 'migrations/**'",
		}, func(ctx context.Context, p wire.Project, paths []string) error {
			return app.ShowList(ctx, a, route.ClaimFiles, route.OnWith(p.ID, wire.NewClaims{Paths: paths}), claimTable(a))
		}),
		a.OnDelete(&cobra.Command{Use: "rm ID", Short: "End a claim, whoever holds it", Example: "  agentd claim rm c3"}, route.ReleaseClaim, "Released %s."),
	)
}

func claimTable(a *app.App) func([]wire.Claim) {
	head := []string{"ID", "HOLDER", "SINCE", "PATH"}
	return app.Table(a, head, "No file is claimed.", func(c wire.Claim) []any {
		return []any{render.Cyan(c.ID), c.Holder.Name, render.Ago(c.CreatedAt), c.Path}
	})
}
