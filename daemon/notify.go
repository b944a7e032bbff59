package daemon

import (
	"agentd/daemon/api"
	"agentd/daemon/system/process"
	"agentd/daemon/team/notify"
	"agentd/store"
)

// buildNotify has the user's hooks told of what sessions do.
func (d *Daemon) buildNotify(s *api.Services, db *store.Store, env process.Env) {
	service := &notify.Service{
		Config: d.Config.Notify, Log: d.log, Store: db, Workspace: s.Workspace, Sessions: s.Sessions, URL: d.info.URL, Env: env, Alert: d.alert,
	}
	d.work("notify", service.Run)
}
