package talk

import (
	"context"

	"github.com/spf13/cobra"

	"agentd/daemon/cli/app"
	"agentd/daemon/wire"
)

func pathCommand(a *app.App) *cobra.Command {
	return a.OnSession(&cobra.Command{
		Use:     "path SESSION",
		Short:   "Print the folder that a session works in",
		Example: `  cd "$(agentd path fix-login)"`,
	}, func(_ context.Context, s wire.Session, _ []string) error {
		return a.Print(map[string]string{"path": s.Cwd, "worktree": s.Worktree}, func() { a.Out.Linef("%s", s.Cwd) })
	})
}
