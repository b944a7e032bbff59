package team

import (
	"cmp"
	"context"
	"strings"

	"github.com/spf13/cobra"

	"agentd/daemon/cli/app"
	"agentd/daemon/cli/client"
	"agentd/daemon/cli/render"
	"agentd/daemon/wire"
	"agentd/daemon/wire/quote"
	"agentd/daemon/wire/route"
)

func workerCommand(a *app.App) *cobra.Command {
	cmd := &cobra.Command{Use: "worker", Short: "See who is at work in a project"}
	cmd.AddCommand(workerListCommand(a), workerDismissCommand(a))
	return cmd
}

func workerListCommand(a *app.App) *cobra.Command {
	cmd := &cobra.Command{Use: "ls", Short: "List the agents that are present, and what they hold", Example: "  agentd worker ls"}
	return a.OnProject(cmd, func(ctx context.Context, p wire.Project, _ []string) error {
		workers, err := client.List(ctx, a.Daemon, route.ListWorkers, route.On(p.ID))
		if err != nil {
			return err
		}
		head := []string{"ID", "PERSONA", "AGENT", "STATUS", "BRANCH", "TASKS", "FILES", "ACTIVITY"}
		return app.PrintList(a, workers, head, "Nobody is at work in this project.", func(w wire.Presence) []any {
			return []any{
				render.Cyan(w.ID), render.Bold(w.Persona), w.Agent, cmp.Or(w.Status, "outside"), w.Branch,
				strings.Join(w.Tasks, ","), render.Cut(quote.Line(strings.Join(w.Files, " ")), 40), w.Activity,
			}
		})
	})
}

func workerDismissCommand(a *app.App) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "dismiss ID",
		Short:   "End a worker's work session, which releases its tasks and files",
		Example: "  agentd worker dismiss wk3v6qzt2m",
		Args:    cobra.ExactArgs(1),
	}
	return a.OnDaemon(cmd, func(ctx context.Context, args []string) error {
		d, err := client.Call(ctx, a.Daemon, route.DismissWorker, route.On(args[0]))
		if err != nil {
			return err
		}
		return a.Print(d, func() {
			a.Out.Linef("%s gave up %s and %s.", render.Bold(d.Persona), render.Plural(len(d.ReleasedTasks), "task"), render.Plural(len(d.ReleasedFiles), "claim"))
		})
	})
}

func claimCommand(a *app.App) *cobra.Command {
	cmd := &cobra.Command{Use: "claim", Short: "List, take and end claims on files"}
	cmd.AddCommand(
		a.OnProject(&cobra.Command{Use: "ls", Short: "List the claimed files", Example: "  agentd claim ls"},
			func(ctx context.Context, p wire.Project, _ []string) error {
				claims, err := client.List(ctx, a.Daemon, route.ListClaims, route.On(p.ID))
				if err != nil {
					return err
				}
				return printClaims(a, claims)
			}),
		a.OnProject(&cobra.Command{
			Use:     "add PATH...",
			Short:   "Claim files, folders or globs for yourself, spelled from the top of the repository",
			Example: "  agentd claim add go.mod 'migrations/**'",
			Args:    cobra.MinimumNArgs(1),
		}, func(ctx context.Context, p wire.Project, paths []string) error {
			held, err := client.Call(ctx, a.Daemon, route.ClaimFiles, route.OnWith(p.ID, wire.NewClaims{Paths: paths}))
			if err != nil {
				return err
			}
			return printClaims(a, held.Items)
		}),
		a.OnDelete(&cobra.Command{Use: "rm ID", Short: "End a claim, whoever holds it", Example: "  agentd claim rm c3"}, route.ReleaseClaim, "Released %s."),
	)
	return cmd
}

func printClaims(a *app.App, claims []wire.Claim) error {
	head := []string{"ID", "HOLDER", "SINCE", "PATH"}
	return app.PrintList(a, claims, head, "No file is claimed.", func(c wire.Claim) []any {
		return []any{render.Cyan(c.ID), c.Holder.Name, render.Ago(c.CreatedAt), c.Path}
	})
}
