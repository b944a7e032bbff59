package cli

import (
	"cmp"
	"context"
	"strings"

	"github.com/spf13/cobra"

	"agentd/daemon/cli/client"
	"agentd/daemon/wire"
	"agentd/daemon/wire/route"
)

func (a *app) workerCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "worker", Short: "See who is at work in a project"}
	cmd.AddCommand(a.workerListCommand(), a.workerDismissCommand())
	return cmd
}

func (a *app) workerListCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "ls", Short: "List the agents that are present, and what they hold", Example: "  agentd worker ls"}
	return a.onProject(cmd, func(ctx context.Context, p project, _ []string) error {
		workers, err := client.List(ctx, a.daemon, route.ListWorkers, route.On(p.ID))
		if err != nil {
			return err
		}
		return a.print(wire.ListOf(workers), func() {
			var rows [][]any
			for _, w := range workers {
				rows = append(rows, []any{
					cyan(w.ID), bold(w.Persona), w.Agent, cmp.Or(w.Status, "outside"), w.Branch,
					strings.Join(w.Tasks, ","), cut(oneLine(strings.Join(w.Files, " ")), 40), w.Activity,
				})
			}
			a.list([]string{"ID", "PERSONA", "AGENT", "STATUS", "BRANCH", "TASKS", "FILES", "ACTIVITY"}, rows, "Nobody is at work in this project.")
		})
	})
}

func (a *app) workerDismissCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "dismiss ID",
		Short:   "End a worker's work session, which releases its tasks and files",
		Example: "  agentd worker dismiss wk3v6qzt2m",
		Args:    cobra.ExactArgs(1),
	}
	return a.onDaemon(cmd, func(ctx context.Context, args []string) error {
		d, err := client.Call(ctx, a.daemon, route.DismissWorker, route.On(args[0]))
		if err != nil {
			return err
		}
		return a.print(d, func() {
			a.out.Linef("%s gave up %s and %s.", bold(d.Persona), plural(len(d.ReleasedTasks), "task"), plural(len(d.ReleasedFiles), "claim"))
		})
	})
}

func (a *app) claimCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "claim", Short: "List, take and end claims on files"}
	cmd.AddCommand(
		a.onProject(&cobra.Command{Use: "ls", Short: "List the claimed files", Example: "  agentd claim ls"},
			func(ctx context.Context, p project, _ []string) error {
				return a.printClaims(client.List(ctx, a.daemon, route.ListClaims, route.On(p.ID)))
			}),
		a.onProject(&cobra.Command{
			Use:     "add PATH...",
			Short:   "Claim files, folders or globs for yourself, spelled from the top of the repository",
			Example: "  agentd claim add go.mod 'migrations/**'",
			Args:    cobra.MinimumNArgs(1),
		}, func(ctx context.Context, p project, paths []string) error {
			held, err := client.Call(ctx, a.daemon, route.ClaimFiles, route.OnWith(p.ID, wire.NewClaims{Paths: paths}))
			return a.printClaims(held.Items, err)
		}),
		a.deleteCommand(&cobra.Command{Use: "rm ID", Short: "End a claim, whoever holds it", Example: "  agentd claim rm c3"}, route.ReleaseClaim, "Released %s."),
	)
	return cmd
}

func (a *app) printClaims(claims []wire.Claim, err error) error {
	if err != nil {
		return err
	}
	return a.print(wire.ListOf(claims), func() {
		var rows [][]any
		for _, c := range claims {
			rows = append(rows, []any{cyan(c.ID), c.Holder.Name, ago(c.CreatedAt), c.Path})
		}
		a.list([]string{"ID", "HOLDER", "SINCE", "PATH"}, rows, "No file is claimed.")
	})
}
