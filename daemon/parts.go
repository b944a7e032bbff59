package daemon

import (
	"context"

	"agentd/daemon/api"
	"agentd/daemon/api/auth"
	"agentd/daemon/review"
	"agentd/daemon/session"
	"agentd/daemon/system/tail"
	"agentd/daemon/workspace"
	"agentd/providers"
	"agentd/store"
)

// build makes the parts, each after those that it stands on. A part has its
// background loop run with d.work, and what it holds released with d.onClose.
func (d *Daemon) build(ctx context.Context) (s api.Services, err error) {
	s = api.Services{Log: d.log, AllowedHosts: d.Config.AllowedHosts, Daemon: d, Feed: d.feed}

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

	env, err := environment(d.Paths)
	if err != nil {
		return s, err
	}
	s.Workspace = workspace.New(db, d.feed, workspace.Options{Dir: d.Paths.Worktrees, Projects: d.Config.Projects, Env: env, Log: d.log})
	d.onClose(s.Workspace.Close)

	watcher, err := tail.NewWatcher()
	if err != nil {
		return s, err
	}
	d.onClose(watcher.Close)
	s.Sessions = session.New(session.Options{
		Log: d.log, Config: d.Config, Paths: d.Paths, Store: db, Feed: d.feed, Watcher: watcher,
		Agents: s.Agents, Workspace: s.Workspace, Prices: providers.BuiltinPrices().With(d.Config.Prices),
	})
	d.onClose(func() error { s.Sessions.Close(); return nil })
	d.stopAgents = s.Sessions.StopAll

	if err := d.buildMirror(ctx, &s, db, watcher); err != nil {
		return s, err
	}
	d.buildHistory(&s, db) // budgets hold a turn before anything is prepared for it
	s.Review = review.New(review.Options{Log: d.log, Store: db, Feed: d.feed, Agents: s.Agents, Workspace: s.Workspace, Sessions: s.Sessions})
	d.work("review", s.Review.Run)
	d.buildRetention(&s, db)
	d.buildTeam(&s, db)

	s.Terminals = d.buildTerminals(s.Sessions, env)
	d.buildNotify(&s, db, env)
	d.work("disk", d.watchDisk)
	d.work("memory", releaseMemory(s.Sessions))

	// Last, once every part has added its hooks.
	return s, s.Sessions.Recover(ctx)
}
