package api

import (
	"context"

	"agentd/daemon/session/grant"
	"agentd/daemon/wire"
	"agentd/daemon/wire/route"
)

func grantRoutes(r *router) {
	handleList(r, route.ListGrants, byID(r.Sessions.Grants))
	handle(r, route.AddGrant, func(ctx context.Context, in *route.IDBody[wire.NewGrant]) (wire.Grant, error) {
		return r.Sessions.AddGrant(ctx, in.ID, in.Body.Rule)
	})
	handleAction(r, route.RemoveGrant, func(ctx context.Context, in *route.ID) error {
		return grant.Remove(ctx, r.Sessions.Store, in.ID)
	})
}
