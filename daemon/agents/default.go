package agents

import (
	"maps"
	"slices"

	"agentd/daemon/wire/problem"
	"agentd/providers/builtin"
)

// Default names the agent of a session that names none: the configured one, or else the first real one
// that is installed, or else the demo. It looks each time, so an agent that was just installed needs no restart.
func (r *Roster) Default() string {
	if r.defaultName != "" {
		return r.defaultName
	}
	for _, name := range slices.Concat(builtin.Preferred(), slices.Sorted(maps.Keys(r.agents))) {
		if _, err := r.agents[name].program(); err == nil && !r.agents[name].Scripted {
			return name
		}
	}
	return builtin.DemoAgent
}

// RequireDefault refuses if the default is a scripted agent that the user never chose.
// It is for work that nobody watches, where the demo's would pass for real.
func (r *Roster) RequireDefault() error {
	if r.defaultName == "" && r.agents[r.Default()].Scripted {
		return problem.NoAgent.New("no agent is installed but the scripted demo, which does no real work; " +
			"install one, as `agentd doctor` explains, or set default_agent in config.toml")
	}
	return nil
}
