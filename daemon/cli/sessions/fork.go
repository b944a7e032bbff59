package sessions

import (
	"github.com/spf13/cobra"

	"agentd/daemon/cli/app"
	"agentd/daemon/cli/client"
	"agentd/daemon/cli/render"
	"agentd/daemon/wire"
	"agentd/daemon/wire/route"
	"agentd/providers"
)

func sessionForkCommand(a *app.App) *cobra.Command {
	var branch string
	var choices app.AgentChoices
	cmd := a.OnSession(&cobra.Command{
		Use:   "fork SESSION [INDEX]",
		Short: "Copy a session's files and conversation to a new branch, as they are or were before a message",
		Example: `  agentd session fork fix-login
  agentd session fork fix-login 12 -b fix-login-codex --agent codex`,
		Args: cobra.RangeArgs(1, 2),
	}, func(cmd *cobra.Command, s wire.Session, rest []string) error {
		index, err := app.OptionalIndex(rest)
		if err != nil {
			return err
		}
		fork, err := client.Call(cmd.Context(), a.Daemon, route.ForkSession, route.OnWith(s.ID, wire.ForkRequest{
			Index: index, Branch: branch, Agent: choices.Agent, Model: choices.Model, Effort: choices.Effort, Mode: providers.Mode(choices.Mode),
		}))
		if err != nil {
			return err
		}
		return a.Print(fork, func() {
			a.Out.Linef("Forked into session %s on %s, in %s.", render.ShortID(fork.ID), fork.Branch, fork.Worktree)
		})
	})
	cmd.Flags().StringVarP(&branch, "branch", "b", "", "call the new `BRANCH` this")
	a.SettingFlags(cmd, &choices)
	return cmd
}
