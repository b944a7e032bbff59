package daemon

import (
	"errors"
	"maps"
	"slices"

	"agentd/daemon/agents"
	"agentd/daemon/config"
	"agentd/daemon/place"
	"agentd/daemon/place/sandbox"
	"agentd/daemon/review/forge/site"
	"agentd/daemon/system/process"
	"agentd/daemon/system/tail"
	"agentd/daemon/workspace"
	"agentd/providers"
	"agentd/providers/builtin"
)

// newSandbox returns one of the configured places of that kind.
func newSandbox(name string, paths config.Paths, cfg config.Config) (*sandbox.Sandbox, error) {
	// A fault in these is reported when a daemon starts, and must not keep `agentd stop` from a sandbox.
	env, _ := environment(paths)
	roster, _ := Roster(paths, cfg)
	o := sandbox.Options{
		Name: name, Config: cfg.AllPlaces()[name], Paths: paths, Env: site.WithoutTokens(env),
		ProjectEnv: func(mainCheckout string) []string {
			return process.Pairs(workspace.Settings(cfg.Projects, mainCheckout).Env)
		},
		Agents: func() []sandbox.Agent { return installed(roster, cfg) },
	}
	if roster != nil {
		o.Executable = roster.Executable
	}
	return sandbox.New(o)
}

func installed(roster *agents.Roster, cfg config.Config) (found []sandbox.Agent) {
	for _, listed := range roster.All() {
		agent, err := roster.Resolve(listed.Name)
		if err != nil {
			continue
		}
		found = append(found, sandbox.Agent{
			Name: agent.Name, Program: agent.Command[0], Env: agent.Env, Named: slices.Collect(maps.Keys(cfg.Agents[agent.Name].Env)),
			Footprint: func(o providers.Options) providers.Footprint {
				return builtin.Footprint(agent.Protocol, agent.Scripted, o)
			},
		})
	}
	return found
}

// tellRefusals has each sandbox's refusals shown in a conversation.
func (d *Daemon) tellRefusals(places *place.Service, watcher *tail.Watcher, tell sandbox.Teller) (err error) {
	for name := range d.Config.AllPlaces() {
		kind, _ := places.Kind(name)
		if s, ok := kind.(*sandbox.Sandbox); ok {
			err = errors.Join(err, s.TellRefusals(d.workers, watcher, tell))
		}
	}
	return err
}
