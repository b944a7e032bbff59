package daemon

import (
	"context"
	"fmt"
	"syscall"
	"time"

	"github.com/dustin/go-humanize"

	"agentd/daemon/config"
	"agentd/daemon/worker"
)

// diskInterval is how often free space is read. No system tells a process when it changes.
const diskInterval = 30 * time.Second

// DiskSpace returns the bytes that are free for the home, and a warning if they are too few.
func DiskSpace(paths config.Paths, cfg config.Config) (free uint64, warning string, err error) {
	var stat syscall.Statfs_t
	if err := syscall.Statfs(paths.Home, &stat); err != nil {
		return 0, "", fmt.Errorf("cannot read the free space of %s: %w", paths.Home, err)
	}
	free = stat.Bavail * uint64(stat.Bsize)
	if free>>20 < uint64(cfg.LowDiskMB) {
		warning = fmt.Sprintf("Only %s of disk space is free for %s. What agents write while the disk is full can be lost; free some, for example with `agentd worktree prune`.",
			humanize.IBytes(free), paths.Home)
	}
	return free, warning, nil
}

// checkDisk keeps the low_disk alert true.
func (d *Daemon) checkDisk(context.Context) error {
	if _, warning, err := DiskSpace(d.Paths, d.Config); err == nil {
		d.workers.Alert("low_disk", warning)
	}
	return worker.Later(diskInterval)
}
