package sessions

import (
	"context"

	"github.com/spf13/cobra"

	"agentd/daemon/cli/app"
	"agentd/daemon/wire"
	"agentd/daemon/wire/route"
	"agentd/providers"
)

func jobCommand(a *app.App) *cobra.Command {
	ls := a.OnSession(&cobra.Command{
		Use:     "ls SESSION",
		Short:   "List the commands and sub-agents that run in the background",
		Example: `  agentd job ls fix-login`,
	}, func(_ context.Context, s wire.Session, _ []string) error {
		table := app.Table(a, []string{"ID", "KIND", "DESCRIPTION"}, "Nothing runs in the background.", func(job providers.Job) []any {
			return []any{job.ID, job.Kind, job.Description}
		})
		return a.Print(wire.ListOf(s.Jobs), func() { table(s.Jobs) })
	})
	stop := a.OnSession(&cobra.Command{
		Use:     "stop SESSION JOB",
		Short:   "Stop one of them",
		Example: `  agentd job stop fix-login b7k2x9`,
	}, func(ctx context.Context, s wire.Session, job []string) error {
		return app.Show(ctx, a, route.StopJob, route.JobPath{ID: s.ID, JobID: job[0]}, func(wire.Session) { a.Out.Linef("Stopping job %s.", job[0]) })
	})
	return app.Group(&cobra.Command{Use: "job", Short: "List and stop an agent's background work"}, ls, stop)
}
