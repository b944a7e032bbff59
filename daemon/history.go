package daemon

import (
	"context"

	"agentd/daemon/api"
	"agentd/daemon/history/export"
	"agentd/daemon/history/mirror"
	"agentd/daemon/history/retention"
	"agentd/daemon/history/search"
	"agentd/daemon/history/usage"
	"agentd/daemon/system/tail"
	"agentd/store"
)

// buildHistory adds search, export, usage and budgets.
func (d *Daemon) buildHistory(s *api.Services, db *store.Store) {
	s.Search = search.New(db, s.Sessions, d.log, func() bool { return s.Mirror.Import() != nil })
	d.work("search", s.Search.Run)
	s.Export = &export.Service{Sessions: s.Sessions, Workspace: s.Workspace, TempDir: d.Paths.Home}
	s.Usage = usage.New(db, s.Sessions, d.Config.DailyBudgetUSD)
	d.work("budgets", s.Usage.Run)
}

// buildMirror comes before the parts with turn hooks: what a terminal has cost counts towards a budget.
func (d *Daemon) buildMirror(ctx context.Context, s *api.Services, db *store.Store, watcher *tail.Watcher) (err error) {
	s.Mirror, err = mirror.New(ctx, mirror.Options{
		Enabled: d.Config.Mirror, Exclude: d.Config.MirrorExclude, TempDir: d.Paths.Home,
		Log: d.log, Store: db, Feed: d.feed, Watcher: watcher, Agents: s.Agents, Workspace: s.Workspace, Sessions: s.Sessions,
	})
	d.mirror = s.Mirror
	d.work("mirror", s.Mirror.Run)
	return err
}

func (d *Daemon) buildRetention(s *api.Services, db *store.Store) {
	s.Retention = &retention.Service{
		Days: d.Config.RetentionDays, Paths: d.Paths, Log: d.log, Store: db, Sessions: s.Sessions,
		CatchUp: s.Mirror.CatchUp, DeleteCheckpoints: s.Review.DeleteCheckpoints,
	}
	d.work("retention", s.Retention.Run)
}
