package api

import (
	"context"

	"agentd/daemon/wire"
	"agentd/daemon/wire/route"
)

func mirrorRoutes(r *router) {
	handle(r, route.GetMirror, func(ctx context.Context, _ *route.None) (wire.Mirror, error) {
		return r.Mirror.Coverage(ctx)
	})
	handle(r, route.GetEntryOrigin, func(ctx context.Context, in *route.OriginPath) (wire.EntryOrigin, error) {
		return r.Mirror.Origin(ctx, in.ID, in.Index)
	})
	handle(r, route.TakeOverSession, byID(r.Mirror.Takeover))
	handle(r, route.Sweep, func(ctx context.Context, in *route.Body[wire.SweepRequest]) (wire.SweepResult, error) {
		return r.Retention.Sweep(ctx, in.Body)
	})
}
