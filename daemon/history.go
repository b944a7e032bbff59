package daemon

import (
	"agentd/daemon/api"
	"agentd/daemon/export"
	"agentd/daemon/search"
	"agentd/daemon/usage"
	"agentd/store"
)

// buildHistory adds search, export, usage and budgets.
func (d *Daemon) buildHistory(s *api.Services, db *store.Store) {
	s.Search = search.New(db, s.Sessions, d.log)
	d.work("search", s.Search.Run)
	s.Export = &export.Service{Sessions: s.Sessions, Workspace: s.Workspace, TempDir: d.Paths.Home}
	s.Usage = usage.New(db, s.Sessions, d.Config.DailyBudgetUSD)
	d.work("budgets", s.Usage.Run)
}
