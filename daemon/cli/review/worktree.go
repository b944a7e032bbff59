package review

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"agentd/daemon/cli/app"
	"agentd/daemon/cli/client"
	"agentd/daemon/cli/render"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/daemon/wire/route"
)

func worktreeCommand(a *app.App) *cobra.Command {
	return app.Group(&cobra.Command{
		Use:   "worktree",
		Short: "List and remove worktrees, and run a project's commands in them",
		Long:  "WORKTREE is a branch of the current repository, a worktree's path or id, or a session.",
	},
		worktreeListCommand(a),
		worktreeRemoveCommand(a),
		worktreePruneCommand(a),
		worktreeKeptCommand(a),
		worktreeRemakeCommand(a),
		worktreeRunCommand(a, wire.CommandSetup, "Copy the files and run the set-up again"),
		worktreeRunCommand(a, wire.CommandCheck, "Run the project's check"),
		worktreeRunCommand(a, wire.CommandDev, "Start the dev server, and show its output; it goes on after Ctrl-C"),
	)
}

func worktreesOf(ctx context.Context, a *app.App, args []string, size bool) (all []wire.Worktree, err error) {
	projects, err := projectsInView(ctx, a, args)
	if err != nil {
		return nil, err
	}
	for _, p := range projects {
		worktrees, err := client.List(ctx, a.Daemon, route.ListWorktrees, route.WorktreeQuery{ID: p.ID, Size: size})
		if problem.Is(err, problem.FolderMissing) && len(projects) > 1 {
			a.Warn(err.Error())
		} else if err != nil {
			return nil, err
		}
		all = append(all, worktrees...)
	}
	return all, nil
}

func worktreeListCommand(a *app.App) *cobra.Command {
	return app.Command(&cobra.Command{
		Use:     "ls [PROJECT]",
		Short:   "List worktrees with their size, and how they stand against their base",
		Example: `  agentd worktree ls`,
	}, func(ctx context.Context, args []string) error {
		worktrees, err := worktreesOf(ctx, a, args, true)
		if err != nil {
			return err
		}
		head := []string{"BRANCH", "BASE", "AHEAD", "BEHIND", "STATE", "SIZE", "PORT", "PATH"}
		table := app.Table(a, head, "No worktrees. `agentd run -b BRANCH` makes one.", func(w wire.Worktree) []any {
			size, port := "-", "-"
			if w.SizeBytes != nil {
				size = humanize.Bytes(uint64(*w.SizeBytes))
			}
			if w.Port != 0 {
				port = fmt.Sprint(w.Port)
			}
			return []any{render.Bold(cmp.Or(w.Branch, "(detached)") + render.InPlace(w.Place)), w.Base, w.Ahead, w.Behind, worktreeState(w), size, port, w.Path}
		})
		return a.Print(wire.ListOf(worktrees), func() { table(worktrees) })
	})
}

func worktreeState(w wire.Worktree) render.Styled {
	switch {
	case w.Missing:
		return render.Red("missing")
	case w.Error != "":
		return render.Red("unreadable")
	case w.Dirty:
		return render.Yellow("uncommitted")
	case w.Branch == w.Base:
		return render.Dim("base")
	case w.Merged:
		return render.Green("merged")
	case w.Ahead == 0:
		return render.Dim("untouched")
	}
	return render.Yellow("unmerged")
}

// worktreeID resolves WORKTREE.
func worktreeID(ctx context.Context, a *app.App, name string) (string, error) {
	path, err := a.Absolute(name)
	if err != nil {
		return "", err
	}
	worktrees, err := worktreesOf(ctx, a, nil, false)
	if err != nil {
		return "", err
	}
	var ids, paths []string
	for _, w := range worktrees {
		if name != "" && (w.Branch == name || w.ID == name || w.Path == path) {
			ids, paths = append(ids, w.ID), append(paths, w.Path)
		}
	}
	if len(ids) == 1 {
		return ids[0], nil
	} else if len(ids) > 1 {
		return "", fmt.Errorf("%q names %s; give the full path", name, strings.Join(paths, " and "))
	}
	s, err := a.Session(ctx, name)
	if problem.Is(err, problem.UnknownSession) {
		err = problem.UnknownWorktree.New("%q is no branch, path or session with a worktree; `agentd worktree ls` lists them", name)
	}
	return wire.WorktreeID(s.Worktree), err
}

func worktreeRemoveCommand(a *app.App) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "rm WORKTREE",
		Short: "Remove a worktree that agentd made; its branch stays",
		Example: `  agentd worktree rm fix-login
  agentd worktree rm experiment --force`,
		ValidArgsFunction: a.CompleteSession,
	}
	force := cmd.Flags().BoolP("force", "f", false, "remove it even with unmerged or uncommitted work, which is kept under a ref")
	return app.Command(cmd, func(ctx context.Context, args []string) error {
		id, err := worktreeID(ctx, a, args[0])
		if err != nil {
			return err
		}
		stopShowing := showRuns(ctx, a, func(run wire.CommandRun) bool { return run.WorktreeID == id })
		removal, err := client.Call(ctx, a.Daemon, route.RemoveWorktree, route.RemovalQuery{ID: id, Force: *force})
		stopShowing()
		if err != nil {
			return err
		}
		return a.Print(removal, func() { printRemovedWorktree(a, removal) })
	})
}

func printRemovedWorktree(a *app.App, removal wire.WorktreeRemoval) {
	a.Out.Linef("Removed %s.", removal.Path)
	if removal.KeptRef != "" {
		a.Out.Linef("Its work is kept. To get it back:\n  %s", removal.Restore)
	}
	if len(removal.KeptFiles) > 0 {
		a.Out.Linef("Kept in %s, since the main checkout's differ: %s", removal.KeptFolder, strings.Join(removal.KeptFiles, ", "))
	} else if removal.KeptFolder != "" {
		a.Out.Linef("A ref cannot hold all of it, so its files were moved to %s.", removal.KeptFolder)
	}
}

func worktreePruneCommand(a *app.App) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "prune [PROJECT]",
		Short:   "Remove the worktrees that hold nothing but merged work",
		Example: `  agentd worktree prune --dry-run`,
	}
	dryRun := cmd.Flags().BoolP("dry-run", "n", false, "only say which")
	return app.Command(cmd, func(ctx context.Context, args []string) error {
		p, err := a.NamedProject(ctx, args)
		if err != nil {
			return err
		}
		return app.Show(ctx, a, route.PruneWorktrees, route.OnWith(p.ID, wire.PruneRequest{DryRun: *dryRun}), func(done wire.PruneResult) {
			for _, removal := range done.Removed {
				if *dryRun {
					a.Out.Linef("Would remove %s.", removal.Path)
				} else {
					printRemovedWorktree(a, removal)
				}
			}
			for _, skipped := range done.Skipped {
				a.Out.Linef("Kept %s: %s", skipped.Path, skipped.Reason)
			}
			if len(done.Removed)+len(done.Skipped) == 0 {
				a.Out.Linef("Nothing to remove.")
			}
		})
	})
}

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
