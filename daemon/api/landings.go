package api

import (
	"context"
	"net/http"

	"agentd/daemon/wire"
)

type idInput struct {
	ID string `path:"id"`
}

type checkLogInput struct {
	ID     string `path:"id"`
	Offset int64  `query:"offset" minimum:"0" doc:"In bytes"`
}

func landingRoutes(r *router) {
	route(r, "POST /projects/{id}/landings", "land", "Queue the work of sessions or tasks to be checked together and landed",
		func(ctx context.Context, in *struct {
			ID   string `path:"id"`
			Body wire.LandRequest
		}) (*reply[wire.List[wire.Landing]], error) {
			return respondList(r.Land.Land(ctx, in.ID, in.Body))
		}, status(http.StatusAccepted))
	route(r, "GET /projects/{id}/landings", "listLandings", "List the landings that are under way, and the newest 200 that have ended",
		func(ctx context.Context, in *projectInput) (*reply[wire.List[wire.Landing]], error) {
			return respondList(r.Land.List(ctx, in.ID))
		})
	route(r, "GET /landings/{id}", "getLanding", "Get one landing",
		func(ctx context.Context, in *idInput) (*reply[wire.Landing], error) {
			return respond(r.Land.Get(ctx, in.ID))
		})
	route(r, "POST /landings/{id}/cancel", "cancelLanding", "Cancel a landing that is under way",
		func(ctx context.Context, in *idInput) (*reply[wire.Landing], error) {
			return respond(r.Land.Cancel(ctx, in.ID))
		})
	route(r, "GET /checks/{id}", "getCheck", "Get the stored result of a check",
		func(ctx context.Context, in *idInput) (*reply[wire.Check], error) {
			return respond(r.Workspace.StoredCheck(ctx, in.ID))
		})
	route(r, "GET /checks/{id}/log", "readCheckLog", "Read 24 KiB of a check's output",
		func(ctx context.Context, in *checkLogInput) (*reply[wire.CheckLog], error) {
			return respond(r.Workspace.ReadCheckLog(ctx, in.ID, in.Offset))
		})
}
