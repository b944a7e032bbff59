package daemon

import (
	"context"
	"errors"
	"log/slog"
	"os"

	"agentd/daemon/config"
	"agentd/daemon/place"
	"agentd/daemon/system/keeper"
	"agentd/daemon/system/process"
)

// StopOrphans stops all that a daemon left running, and counts the agents. Their run
// folders stay, so the next daemon stores their last output and how they ended.
func StopOrphans(ctx context.Context, paths config.Paths) (stopped int, err error) {
	process.EndLeftovers(paths.Processes)
	dirs, err := keeper.Runs(paths.Runs)
	if err != nil {
		return 0, err
	}
	var runs []*keeper.Run
	for _, dir := range dirs {
		if place.Placed(dir) {
			stopped++
			continue
		}
		alive := keeper.Alive(dir)
		run, adoptErr := keeper.Adopt(dir) // which also sweeps up after a keeper that was killed
		if adoptErr != nil {
			err = errors.Join(err, adoptErr)
			continue
		}
		defer run.Close()
		run.Stop()
		runs = append(runs, run)
		if alive {
			stopped++
		}
	}
	for _, run := range runs {
		select {
		case <-run.Done():
		case <-ctx.Done():
			return stopped, ctx.Err()
		}
	}
	return stopped, errors.Join(err, stopPlaces(ctx, paths))
}

func stopPlaces(ctx context.Context, paths config.Paths) error {
	if _, err := os.Stat(paths.Places); err != nil {
		return nil //nolint:nilerr // nothing has ever run in one
	}
	settings, err := config.Load(paths.ConfigFile)
	if err != nil {
		settings = config.Default() // a fault in the file must not keep the sandbox running
	}
	places, err := Places(slog.New(slog.DiscardHandler), paths, settings)
	if err != nil {
		places, err = Places(slog.New(slog.DiscardHandler), paths, config.Default())
	}
	if err != nil {
		return err
	}
	return errors.Join(places.Stop(ctx), places.Close())
}
