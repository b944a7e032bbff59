package api

import (
	"context"

	"agentd/daemon/wire"
)

type originQuery struct {
	SessionPath
	Index int `path:"index" minimum:"0"`
}

func mirrorRoutes(r *router) {
	route(r, "GET /mirror", "getMirror", "Say which transcript folders are followed, and how far an import has come",
		func(ctx context.Context, _ *none) (*reply[wire.Mirror], error) {
			return respond(r.Mirror.Coverage(ctx))
		})
	route(r, "GET /sessions/{id}/entries/{index}/origin", "getEntryOrigin", "Get the line of a transcript that an entry came from",
		func(ctx context.Context, in *originQuery) (*reply[wire.EntryOrigin], error) {
			return respond(r.Mirror.Origin(ctx, in.ID, in.Index))
		})
	route(r, "POST /sessions/{id}/takeover", "takeOverSession", "End the agent's process, and get the command that goes on in a terminal",
		func(ctx context.Context, in *SessionPath) (*reply[wire.Takeover], error) {
			return respond(r.Mirror.Takeover(ctx, in.ID))
		})
	route(r, "POST /retention/sweep", "sweep", "Remove what has been idle for too long, or say what would go",
		func(ctx context.Context, in *struct{ Body wire.SweepRequest }) (*reply[wire.SweepResult], error) {
			return respond(r.Retention.Sweep(ctx, in.Body))
		})
}
