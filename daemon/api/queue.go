package api

import (
	"context"

	"agentd/daemon/wire"
	"agentd/daemon/wire/route"
)

func queueRoutes(r *router) {
	handle(r, route.GetQueue, byID(r.Queue.Get))
	handle(r, route.UpdateQueue, withBody(r.Queue.Update))
	handle(r, route.GetReport, func(ctx context.Context, in *route.ProjectPeriod) (wire.Report, error) {
		return r.Report.Get(ctx, in.ID, in.Since)
	})
}
