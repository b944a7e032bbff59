package sessions

import (
	"github.com/spf13/cobra"

	"agentd/daemon/cli/app"
	"agentd/daemon/cli/client"
	"agentd/daemon/wire"
	"agentd/daemon/wire/route"
)

func jobCommand(a *app.App) *cobra.Command {
	cmd := &cobra.Command{Use: "job", Short: "List and stop an agent's background work"}
	cmd.AddCommand(a.OnSession(&cobra.Command{
		Use:     "ls SESSION",
		Short:   "List the commands and sub-agents that run in the background",
		Example: `  agentd job ls fix-login`,
	}, func(_ *cobra.Command, s wire.Session, _ []string) error {
		return a.Print(wire.ListOf(s.Jobs), func() {
			var rows [][]any
			for _, job := range s.Jobs {
				rows = append(rows, []any{job.ID, job.Kind, job.Description})
			}
			a.List([]string{"ID", "KIND", "DESCRIPTION"}, rows, "Nothing runs in the background.")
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
