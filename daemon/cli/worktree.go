package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"agentd/daemon/cli/client"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/daemon/wire/route"
)

func (a *app) worktreeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "worktree",
		Short: "List and remove worktrees, and run a project's commands in them",
		Long:  "WORKTREE is a branch of the current repository, a worktree's path or id, or a session.",
	}
	cmd.AddCommand(
		a.worktreeListCommand(),
		a.worktreeRemoveCommand(),
		a.worktreePruneCommand(),
		a.worktreeRunCommand(wire.CommandSetup, "Copy the files and run the set-up again"),
		a.worktreeRunCommand(wire.CommandCheck, "Run the project's check"),
		a.worktreeRunCommand(wire.CommandDev, "Start the dev server, and show its output; it goes on after Ctrl-C"),
	)
	return cmd
}

func (a *app) worktreesOf(ctx context.Context, args []string, size bool) (all []wire.Worktree, err error) {
	projects, err := a.projectsInView(ctx, args)
	if err != nil {
		return nil, err
	}
	for _, p := range projects {
		worktrees, err := client.List(ctx, a.daemon, route.ListWorktrees, route.WorktreeQuery{ID: p.ID, Size: size})
		if problem.Is(err, problem.FolderMissing) && len(projects) > 1 {
			a.warnOf([]string{err.Error()})
		} else if err != nil {
			return nil, err
		}
		all = append(all, worktrees...)
	}
	return all, nil
}

func (a *app) worktreeListCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "ls [PROJECT]",
		Short:   "List worktrees with their size, and how they stand against their base",
		Example: `  agentd worktree ls`,
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			worktrees, err := a.worktreesOf(cmd.Context(), args, true)
			if err != nil {
				return err
			}
			return a.print(wire.ListOf(worktrees), func() {
				var rows [][]any
				for _, w := range worktrees {
					size, port := "-", "-"
					if w.SizeBytes != nil {
						size = humanize.Bytes(uint64(*w.SizeBytes))
					}
					if w.Port != 0 {
						port = fmt.Sprint(w.Port)
					}
					rows = append(rows, []any{bold(cmp.Or(w.Branch, "(detached)")), w.Base, w.Ahead, w.Behind, worktreeState(w), size, port, w.Path})
				}
				a.list([]string{"BRANCH", "BASE", "AHEAD", "BEHIND", "STATE", "SIZE", "PORT", "PATH"}, rows, "No worktrees. `agentd run -b BRANCH` makes one.")
			})
		},
	}
}

func worktreeState(w wire.Worktree) styled {
	switch {
	case w.Missing:
		return red("missing")
	case w.Error != "":
		return red("unreadable")
	case w.Dirty:
		return yellow("uncommitted")
	case w.Branch == w.Base:
		return dim("base")
	case w.Merged:
		return green("merged")
	case w.Ahead == 0:
		return dim("untouched")
	}
	return yellow("unmerged")
}

// worktreeID resolves WORKTREE.
func (a *app) worktreeID(ctx context.Context, name string) (string, error) {
	path, err := a.absolute(name)
	if err != nil {
		return "", err
	}
	worktrees, err := a.worktreesOf(ctx, nil, false)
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
	s, err := a.session(ctx, name)
	if problem.Is(err, problem.UnknownSession) {
		err = problem.UnknownWorktree.New("%q is no branch, path or session with a worktree; `agentd worktree ls` lists them", name)
	}
	return wire.WorktreeID(s.Worktree), err
}

func (a *app) worktreeRemoveCommand() *cobra.Command {
	var force bool
	cmd := &cobra.Command{
		Use:   "rm WORKTREE",
		Short: "Remove a worktree that agentd made; its branch stays",
		Example: `  agentd worktree rm fix-login
  agentd worktree rm experiment --force`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: a.completeSession,
		RunE: func(cmd *cobra.Command, args []string) error {
			id, err := a.worktreeID(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			stopShowing := a.showRuns(cmd.Context(), id)
			removal, err := client.Call(cmd.Context(), a.daemon, route.RemoveWorktree, route.RemovalQuery{ID: id, Force: force})
			if stopShowing(); err != nil {
				return err
			}
			return a.print(removal, func() { a.printRemovedWorktree(removal) })
		},
	}
	cmd.Flags().BoolVarP(&force, "force", "f", false, "remove it even with unmerged or uncommitted work, which is kept under a ref")
	return cmd
}

func (a *app) printRemovedWorktree(removal wire.WorktreeRemoval) {
	a.out.Linef("Removed %s.", removal.Path)
	if removal.KeptRef != "" {
		a.out.Linef("Its work is kept. To get it back:\n  %s", removal.Restore)
	}
	if len(removal.KeptFiles) > 0 {
		a.out.Linef("Kept in %s, since the main checkout's differ: %s", removal.KeptFolder, strings.Join(removal.KeptFiles, ", "))
	} else if removal.KeptFolder != "" {
		a.out.Linef("A ref cannot hold all of it, so its files were moved to %s.", removal.KeptFolder)
	}
}

func (a *app) worktreePruneCommand() *cobra.Command {
	var dryRun bool
	cmd := &cobra.Command{
		Use:     "prune [PROJECT]",
		Short:   "Remove the worktrees that hold nothing but merged work",
		Example: `  agentd worktree prune --dry-run`,
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			p, err := a.namedProject(cmd.Context(), args)
			if err != nil {
				return err
			}
			done, err := client.Call(cmd.Context(), a.daemon, route.PruneWorktrees, route.OnWith(p.ID, wire.PruneRequest{DryRun: dryRun}))
			if err != nil {
				return err
			}
			return a.print(done, func() {
				for _, removal := range done.Removed {
					if dryRun {
						a.out.Linef("Would remove %s.", removal.Path)
					} else {
						a.printRemovedWorktree(removal)
					}
				}
				for _, skipped := range done.Skipped {
					a.out.Linef("Kept %s: %s", skipped.Path, skipped.Reason)
				}
				if len(done.Removed)+len(done.Skipped) == 0 {
					a.out.Linef("Nothing to remove.")
				}
			})
		},
	}
	cmd.Flags().BoolVarP(&dryRun, "dry-run", "n", false, "only say which")
	return cmd
}
