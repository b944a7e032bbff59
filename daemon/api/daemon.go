package api

import (
	"context"

	"agentd/daemon/wire"
	"agentd/daemon/wire/route"
)

// Daemon is the running process.
type Daemon interface {
	Info() wire.DaemonInfo
	// Stop begins the shutdown, and returns once the agents have been dealt with.
	Stop(ctx context.Context, keepAgents bool) (wire.StopResult, error)
}

func daemonRoutes(r *router) {
	handle(r, route.GetDaemon, func(context.Context, *route.None) (wire.DaemonInfo, error) {
		return r.Daemon.Info(), nil
	})
	handle(r, route.StopDaemon, func(ctx context.Context, in *route.Body[wire.StopRequest]) (wire.StopResult, error) {
		return r.Daemon.Stop(ctx, in.Body.KeepAgents)
	})
}
