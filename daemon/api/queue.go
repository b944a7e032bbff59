package api

import (
	"context"

	"agentd/daemon/wire"
)

func queueRoutes(r *router) {
	route(r, "GET /projects/{id}/queue", "getQueue", "Get a project's queue: its settings, and where each task stands",
		func(ctx context.Context, in *projectInput) (*reply[wire.Queue], error) {
			return respond(r.Queue.Get(ctx, in.ID))
		})
	route(r, "PATCH /projects/{id}/queue", "updateQueue", "Enable, disable or change a project's queue",
		func(ctx context.Context, in *boardBody[wire.QueueChange]) (*reply[wire.Queue], error) {
			return respond(r.Queue.Update(ctx, in.ID, in.Body))
		})
}
