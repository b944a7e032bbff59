package daemon

import (
	"context"

	"agentd/daemon/api"
	"agentd/daemon/auth"
	"agentd/daemon/config"
	"agentd/daemon/workspace"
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

	env, err := config.LoadEnv(d.Paths.EnvFile)
	if err != nil {
		return s, err
	}
	s.Workspace = workspace.New(db, d.feed, workspace.Options{Dir: d.Paths.Worktrees, Projects: d.Config.Projects, Env: env, Log: d.log})
	s.Workspace.EndOrphans()
	d.onClose(s.Workspace.Close)

	d.work("disk", d.watchDisk)
	return s, nil
}
