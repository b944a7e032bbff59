package daemon

import (
	"context"

	"agentd/daemon/api"
	"agentd/daemon/auth"
	"agentd/store"
)

// build makes the parts, each after those that it stands on. A part has its
// background loop run with d.work, and what it holds released with d.onClose.
func (d *Daemon) build(ctx context.Context) (s api.Services, err error) {
	s = api.Services{Log: d.log, AllowedHosts: d.Config.AllowedHosts, Daemon: d, Feed: d.feed}
	d.stopAgents = func(context.Context) int { return 0 }

	if s.Agents, err = Roster(d.Paths, d.Config); err != nil {
		return s, err
	}
	d.onClose(func() error { s.Agents.Close(); return nil })

	db, err := store.Open(ctx, d.Paths.Database)
	if err != nil {
		return s, err
	}
	d.onClose(db.Close)

	if s.Auth, err = auth.New(ctx, db, d.Paths.Token); err != nil {
		return s, err
	}

	d.work("disk", d.watchDisk)
	return s, nil
}
