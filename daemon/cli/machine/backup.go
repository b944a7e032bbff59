package machine

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"agentd/daemon/cli/app"
	"agentd/daemon/config"
	"agentd/store"
)

func backupCommand(a *app.App) *cobra.Command {
	return onHome(&cobra.Command{
		Use:   "backup FILE",
		Short: "Copy the database, consistently, while agents run",
		Long: `Write a consistent copy of the database to FILE, whether or not the daemon runs. It never overwrites.

To restore: stop agentd, move agentd.db and its -wal and -shm files away, and copy FILE to agentd.db.`,
		Example: `  agentd backup ~/backups/agentd-$(date +%F).db`,
	}, func(ctx context.Context, paths config.Paths, args []string) error {
		target, err := a.Absolute(args[0])
		if err != nil {
			return err
		}
		if _, err := os.Stat(paths.Database); errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("there is no database at %s yet, so nothing to back up; is AGENTD_HOME right?", paths.Database)
		}
		switch err := store.BackupFile(ctx, paths.Database, target); {
		case errors.Is(err, fs.ErrExist):
			return fmt.Errorf("%s exists already, and a backup never overwrites; choose another name", target)
		case errors.Is(err, fs.ErrNotExist):
			return fmt.Errorf("there is no folder %s; make it first", filepath.Dir(target))
		case err != nil:
			return fmt.Errorf("cannot back up to %s: %w", target, err)
		}
		info, err := os.Stat(target)
		if err != nil {
			return err
		}
		return a.Print(map[string]any{"path": target, "bytes": info.Size()}, func() {
			a.Out.Linef("Backed up %s to %s.", humanize.IBytes(uint64(info.Size())), target)
		})
	})
}
