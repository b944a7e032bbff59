package cli

import (
	"github.com/spf13/cobra"

	"agentd/daemon/wire"
)

func (a *app) pathCommand() *cobra.Command {
	return a.onSession(&cobra.Command{
		Use:     "path SESSION",
		Short:   "Print the folder that a session works in",
		Example: `  cd "$(agentd path fix-login)"`,
	}, func(_ *cobra.Command, s wire.Session, _ []string) error {
		return a.print(map[string]string{"path": s.Cwd, "worktree": s.Worktree}, func() { a.out.Linef("%s", s.Cwd) })
	})
}
