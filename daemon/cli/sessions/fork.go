package sessions

import (
	"context"

	"github.com/spf13/cobra"

	"agentd/daemon/cli/app"
	"agentd/daemon/cli/render"
	"agentd/daemon/wire"
	"agentd/daemon/wire/route"
)

func sessionForkCommand(a *app.App) *cobra.Command {
	var request wire.ForkRequest
	cmd := &cobra.Command{
		Use:   "fork SESSION [INDEX]",
		Short: "Copy a session's files and conversation to a new branch, as they are or were before a message",
		Example: `  agentd session fork fix-login
  agentd session fork fix-login 12 -b fix-login-codex --agent codex`,
	}
	cmd.Flags().StringVarP(&request.Branch, "branch", "b", "", "call the new `BRANCH` this")
	a.SettingFlags(cmd, &request.Agent, &request.Model, &request.Effort, &request.Mode)
	return a.OnSession(cmd, func(ctx context.Context, s wire.Session, rest []string) (err error) {
		if request.Index, err = app.OptionalIndex(rest); err != nil {
			return err
		}
		return app.Show(ctx, a, route.ForkSession, route.OnWith(s.ID, request), func(fork wire.Session) {
			a.Out.Linef("Forked into session %s on %s, in %s.", render.ShortID(fork.ID), fork.Branch, fork.Worktree)
		})
	})
}
