package api

import (
	"context"

	"agentd/daemon/wire"
	"agentd/daemon/wire/route"
)

func landingRoutes(r *router) {
	handleList(r, route.Land, withBody(r.Land.Land))
	handleList(r, route.ListLandings, byID(r.Land.List))
	handle(r, route.GetLanding, byID(r.Land.Get))
	handle(r, route.CancelLanding, byID(r.Land.Cancel))
	handle(r, route.GetCheck, byID(r.Workspace.StoredCheck))
	handle(r, route.ReadCheckLog, func(ctx context.Context, in *route.CheckLogQuery) (wire.CheckLog, error) {
		return r.Workspace.ReadCheckLog(ctx, in.ID, in.Offset)
	})
}
