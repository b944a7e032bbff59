package api

import (
	"context"

	"agentd/daemon/wire"
)

func agentRoutes(r *router) {
	route(r, "GET /agents", "listAgents", "List the agents, installed or not",
		func(ctx context.Context, _ *none) (*reply[wire.List[wire.Agent]], error) {
			return respondList(r.Agents.List(ctx), nil)
		})
}
