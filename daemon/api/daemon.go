package api

import (
	"context"

	"agentd/daemon/wire"
)

// Daemon is the running process.
type Daemon interface {
	Info() wire.DaemonInfo
	// Stop begins the shutdown, and returns once the agents have been dealt with.
	Stop(ctx context.Context, keepAgents bool) (wire.StopResult, error)
}

func daemonRoutes(r *router) {
	route(r, "GET /daemon", "getDaemon", "Describe the daemon",
		func(context.Context, *none) (*reply[wire.DaemonInfo], error) {
			return respond(r.Daemon.Info(), nil)
		})
	route(r, "POST /daemon/stop", "stopDaemon", "Stop the daemon",
		func(ctx context.Context, in *struct{ Body wire.StopRequest }) (*reply[wire.StopResult], error) {
			return respond(r.Daemon.Stop(ctx, in.Body.KeepAgents))
		})
}
