package review

import (
	"context"

	"github.com/spf13/cobra"

	"agentd/daemon/cli/app"
	"agentd/daemon/cli/client"
	"agentd/daemon/wire"
	"agentd/daemon/wire/route"
)

func worktreeKeptCommand(a *app.App) *cobra.Command {
	cmd := &cobra.Command{Use: "kept", Short: "Give the commands that get back the work of removed worktrees", Example: "  agentd worktree kept"}
	return a.OnProject(cmd, func(ctx context.Context, p wire.Project, _ []string) error {
		kept, err := client.List(ctx, a.Daemon, route.ListKeptWork, route.On(p.ID))
		if err != nil {
			return err
		}
		return a.Print(wire.ListOf(kept), func() {
			if len(kept) == 0 {
				a.Notes.Linef("No work of a removed worktree is kept.")
			}
			for _, work := range kept {
				a.Out.Linef("%s", work.Restore)
				if work.Folder != "" {
					a.Out.Linef("  Its files are in %s", work.Folder)
				}
			}
		})
	})
}

func worktreeRemakeCommand(a *app.App) *cobra.Command {
	return a.OnSession(&cobra.Command{
		Use:     "remake SESSION",
		Short:   "Make a session's worktree again from its branch, if it is gone",
		Example: "  agentd worktree remake fix-login",
	}, func(cmd *cobra.Command, s wire.Session, _ []string) error {
		w, err := client.Call(cmd.Context(), a.Daemon, route.RemakeWorktree, route.On(s.ID))
		if err != nil {
			return err
		}
		return a.Print(w, func() { a.Out.Linef("%s is checked out in %s.", w.Branch, w.Path) })
	})
}
