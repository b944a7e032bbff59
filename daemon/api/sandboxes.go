package api

import (
	"context"

	"agentd/daemon/place/sandbox"
	"agentd/daemon/wire"
	"agentd/daemon/wire/route"
)

func sandboxRoutes(r *router) {
	handle(r, route.TestPlace, byID(func(ctx context.Context, name string) (wire.PlaceReport, error) {
		return sandbox.Test(ctx, r.Workspace.Places, name)
	}))
	handle(r, route.AllowHost, withBody(func(ctx context.Context, name string, in wire.AllowedHost) (wire.AllowedHost, error) {
		host, err := sandbox.Allow(ctx, r.Workspace.Places, name, in.Host)
		return wire.AllowedHost{Host: host}, err
	}))
}
