package api

import (
	"context"

	"agentd/daemon/agents"
)

func agentRoutes(r *router) {
	route(r, "GET /agents", "listAgents", "List the agents, installed or not",
		func(ctx context.Context, _ *none) (*reply[List[agents.Info]], error) {
			return respondList(r.Agents.List(ctx), nil)
		})
}
