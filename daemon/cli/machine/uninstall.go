package machine

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"agentd/daemon"
	"agentd/daemon/cli/app"
	"agentd/daemon/cli/render"
	"agentd/daemon/config"
	"agentd/daemon/system/systemd"
)

type uninstallFlags struct{ dryRun, data, yes bool }

// uninstalled is what uninstall prints.
type uninstalled struct {
	DryRun  bool   `json:"dry_run"`
	Service string `json:"service,omitempty"` // the unit's path
	daemon.Removal
}

func uninstallCommand(a *app.App) *cobra.Command {
	var flags uninstallFlags
	cmd := &cobra.Command{
		Use:   "uninstall",
		Short: "Remove the service, agentd's worktrees and refs and, if asked, the data",
		Long: `Stop the daemon and its agents, and remove the service, the worktrees that agentd made and the refs under
refs/agentd/. Branches stay. It refuses while a worktree holds unmerged or uncommitted work.
Conversations and settings stay unless --data. The binary is left to whatever installed it.`,
		Example: "  agentd uninstall --dry-run\n  agentd uninstall --data",
	}
	cmd.Flags().BoolVar(&flags.dryRun, "dry-run", false, "say what would be removed, and remove nothing")
	cmd.Flags().BoolVar(&flags.data, "data", false, "also delete every conversation, the token, config.toml and the env file")
	cmd.Flags().BoolVarP(&flags.yes, "yes", "y", false, "do not ask first")
	return onHome(cmd, func(ctx context.Context, paths config.Paths, _ []string) error {
		return uninstall(ctx, a, paths, flags)
	})
}

func uninstall(ctx context.Context, a *app.App, paths config.Paths, flags uninstallFlags) error {
	cfg, err := config.Load(paths.ConfigFile)
	if err != nil {
		return err
	}
	// Opening the database may upgrade it, which must not happen beneath an older daemon.
	if info, err := a.DaemonInfo(ctx); err == nil && versionMismatch(info) != "" {
		return fmt.Errorf("%s; run `agentd stop` first", versionMismatch(info))
	}
	result := uninstalled{DryRun: true}
	result.Service, _ = systemd.UnitFor(paths)
	if result.Removal, err = daemon.PlanUninstall(ctx, paths, cfg, flags.data); err != nil {
		return err
	}
	if flags.dryRun {
		return errors.Join(a.Print(result, func() {
			if len(result.Unsaved) == 0 {
				printRemoval(a, result, paths)
			}
		}), result.Refusal())
	}
	if err := result.Refusal(); err != nil {
		return err
	}
	if !flags.yes && a.Interactive() {
		printRemoval(a, result, paths)
		if agreed, err := a.Confirm("Uninstall?"); err != nil || !agreed {
			return errors.Join(err, errors.New("nothing was removed"))
		}
	} else if !flags.yes && flags.data {
		return app.Usagef("--data deletes every conversation, and there is no terminal to ask at; add --yes")
	}

	if _, err := stopDaemon(ctx, a, paths, false); err != nil {
		return err
	}
	if result.Removal, err = daemon.Uninstall(ctx, paths, cfg, flags.data); err != nil {
		return err
	}
	if result.Service != "" {
		if err := systemd.Remove(ctx, result.Service); err != nil {
			return err
		}
	}
	result.DryRun = false
	return a.Print(result, func() { printRemoval(a, result, paths) })
}

func printRemoval(a *app.App, r uninstalled, paths config.Paths) {
	remove, keep := "Removed", "Kept"
	if r.DryRun {
		remove, keep = "Would remove", "Would keep"
	}
	if r.Service != "" {
		a.Out.Linef("%s the service %s", remove, r.Service)
	}
	for _, f := range r.Repositories {
		for _, path := range f.Worktrees {
			a.Out.Linef("%s the worktree %s", remove, path)
		}
		if f.Refs > 0 {
			a.Out.Linef("%s %s under refs/agentd/ in %s", remove, render.Plural(f.Refs, "ref"), f.Repository)
		}
		for _, branch := range f.Kept {
			a.Out.Linef("%s a removed worktree's work as the branch %s in %s", keep, branch, f.Repository)
		}
	}
	for _, path := range r.Data {
		a.Out.Linef("%s %s", remove, path)
	}
	if len(r.Foreign) > 0 {
		a.Out.Linef("%s what is not agentd's: %s", keep, strings.Join(r.Foreign, ", "))
	}
	if _, err := os.Stat(paths.Database); err == nil && !slices.Contains(r.Data, paths.Database) {
		a.Out.Linef("%s the conversations in %s; --data deletes them.", keep, paths.Home)
	}
	if executable, err := os.Executable(); err == nil {
		a.Out.Linef("%s the binary %s; delete it, or remove its package.", keep, executable)
	}
}
