package wire

import (
	"time"

	"agentd/patch"
)

// DaemonInfo describes the running process.
type DaemonInfo struct {
	PID              int             `json:"pid"`
	Version          string          `json:"version"`
	Commit           string          `json:"commit"`
	URL              string          `json:"url"`
	Listen           string          `json:"listen" doc:"The address that is bound"`
	ConfiguredListen string          `json:"configured_listen" doc:"What config.toml asked for at the start"`
	AllowedHosts     []string        `json:"allowed_hosts"`
	Home             string          `json:"home"`
	Log              string          `json:"log"`
	Hostname         string          `json:"hostname"`
	AgentSettings    []string        `json:"agent_settings" doc:"The names of the keys, proxies and the like that agents inherit"`
	Service          bool            `json:"service" doc:"Whether systemd runs it"`
	ShellEnvironment *bool           `json:"shell_environment,omitempty" doc:"It was started by hand, and passes on all of that shell's variables. An older daemon does not say"`
	StartedAt        time.Time       `json:"started_at"`
	Alerts           []patch.Alert   `json:"alerts"`
	Import           *ImportProgress `json:"import,omitempty" doc:"Set while conversations from a terminal are being imported"`
	Goroutines       int             `json:"goroutines"`
	Descriptors      int             `json:"descriptors" doc:"Open file descriptors"`
}

// StopRequest ends the daemon.
type StopRequest struct {
	KeepAgents bool `json:"keep_agents,omitempty" doc:"Leave the agents running for the next daemon"`
}

// StopResult says what a stopping daemon did with its agents.
type StopResult struct {
	KeptAgents    bool   `json:"kept_agents"`
	StoppedAgents int    `json:"stopped_agents"`
	Unreached     string `json:"unreached,omitempty" doc:"Why a place was not stopped. Its agents are stopped after the next start"`
}
