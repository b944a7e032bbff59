package review

import (
	"context"

	"github.com/spf13/cobra"

	"agentd/daemon/cli/app"
	"agentd/daemon/wire"
	"agentd/daemon/wire/route"
)

func worktreeKeptCommand(a *app.App) *cobra.Command {
	cmd := &cobra.Command{Use: "kept", Short: "Give the commands that get back the work of removed worktrees", Example: "  agentd worktree kept"}
	return a.OnProject(cmd, func(ctx context.Context, p wire.Project, _ []string) error {
		return app.ShowList(ctx, a, route.ListKeptWork, route.On(p.ID), func(kept []wire.KeptWork) {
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
	}, func(ctx context.Context, s wire.Session, _ []string) error {
		return app.Show(ctx, a, route.RemakeWorktree, route.On(s.ID), func(w wire.Worktree) { a.Out.Linef("%s is checked out in %s.", w.Branch, w.Path) })
	})
}
