package api

import (
	"context"

	"agentd/daemon/wire"
	"agentd/daemon/wire/route"
)

func agentRoutes(r *router) {
	handleList(r, route.ListAgents, func(ctx context.Context, _ *route.None) ([]wire.Agent, error) {
		return r.Agents.List(ctx), nil
	})
}
