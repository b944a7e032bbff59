package api

import (
	"context"
	"time"

	"agentd/daemon/history/mirror"
	"agentd/patch"
)

// Daemon is the running process.
type Daemon interface {
	Info() DaemonInfo
	// Stop begins the shutdown, and returns once the agents have been dealt with.
	Stop(ctx context.Context, keepAgents bool) (Stopped, error)
}

// DaemonInfo describes the running process.
type DaemonInfo struct {
	PID              int            `json:"pid"`
	Version          string         `json:"version"`
	Commit           string         `json:"commit"`
	URL              string         `json:"url"`
	Listen           string         `json:"listen" doc:"The address that is bound"`
	ConfiguredListen string         `json:"configured_listen" doc:"What config.toml asked for at the start"`
	AllowedHosts     []string       `json:"allowed_hosts"`
	Home             string         `json:"home"`
	Log              string         `json:"log"`
	Hostname         string         `json:"hostname"`
	AgentSettings    []string       `json:"agent_settings" doc:"The names of the keys, proxies and the like that agents inherit"`
	Service          bool           `json:"service" doc:"Whether systemd runs it"`
	ShellEnvironment bool           `json:"shell_environment" doc:"It was started by hand, and passes on all of that shell's variables"`
	StartedAt        time.Time      `json:"started_at"`
	Alerts           []patch.Alert  `json:"alerts"`
	Import           *mirror.Import `json:"import,omitempty" doc:"Set while conversations from a terminal are being imported"`
	Goroutines       int            `json:"goroutines"`
	Descriptors      int            `json:"descriptors" doc:"Open file descriptors"`
}

// Stopped says what a stopping daemon did with its agents.
type Stopped struct {
	KeptAgents    bool `json:"kept_agents"`
	StoppedAgents int  `json:"stopped_agents"`
}

type stopDaemonRequest struct {
	KeepAgents bool `json:"keep_agents,omitempty" doc:"Leave the agents running for the next daemon"`
}

func daemonRoutes(r *router) {
	route(r, "GET /daemon", "getDaemon", "Describe the daemon",
		func(context.Context, *none) (*reply[DaemonInfo], error) {
			return respond(r.Daemon.Info(), nil)
		})
	route(r, "POST /daemon/stop", "stopDaemon", "Stop the daemon",
		func(ctx context.Context, in *struct{ Body stopDaemonRequest }) (*reply[Stopped], error) {
			return respond(r.Daemon.Stop(ctx, in.Body.KeepAgents))
		})
}
