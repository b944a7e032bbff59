package sessions

import (
	"github.com/spf13/cobra"

	"agentd/daemon/cli/app"
	"agentd/daemon/cli/client"
	"agentd/daemon/wire"
	"agentd/daemon/wire/route"
	"agentd/providers"
)

func jobCommand(a *app.App) *cobra.Command {
	cmd := &cobra.Command{Use: "job", Short: "List and stop an agent's background work"}
	cmd.AddCommand(a.OnSession(&cobra.Command{
		Use:     "ls SESSION",
		Short:   "List the commands and sub-agents that run in the background",
		Example: `  agentd job ls fix-login`,
	}, func(_ *cobra.Command, s wire.Session, _ []string) error {
		head := []string{"ID", "KIND", "DESCRIPTION"}
		return app.PrintList(a, s.Jobs, head, "Nothing runs in the background.", func(job providers.Job) []any {
			return []any{job.ID, job.Kind, job.Description}
		})
	}), a.OnSession(&cobra.Command{
		Use:     "stop SESSION JOB",
		Short:   "Stop one of them",
		Example: `  agentd job stop fix-login b7k2x9`,
		Args:    cobra.ExactArgs(2),
	}, func(cmd *cobra.Command, s wire.Session, job []string) error {
		s, err := client.Call(cmd.Context(), a.Daemon, route.StopJob, route.JobPath{ID: s.ID, JobID: job[0]})
		if err != nil {
			return err
		}
		return a.Print(s, func() { a.Out.Linef("Stopping job %s.", job[0]) })
	}))
	return cmd
}
