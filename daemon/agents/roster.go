// Package agents knows which agents there are, how to start each, and what each offers.
//
// Building a Roster runs no agent. What an agent tells about itself is
// remembered across restarts, as a cache that is safe to lose.
package agents

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"agentd/daemon/config"
	"agentd/daemon/system/process"
	"agentd/daemon/wire/problem"
	"agentd/providers"
	"agentd/providers/builtin"
)

// Options is what a Roster is built from.
type Options struct {
	Home       string                  // agentd's data folder
	Executable string                  // agentd itself, which is also the demo agent
	Default    string                  // empty means the first real agent that is installed
	Configured map[string]config.Agent // each adds an agent, or overrides a built-in one in the fields that it sets
	Inherited  []string                // the daemon's environment, as KEY=value
	EnvFile    []string                // the user's additions to it
}

// Agent is all that is needed to start one.
type Agent struct {
	Name         string
	ProtocolName string
	Protocol     providers.Protocol
	Command      []string
	Env          process.Env
	Scripted     bool // no model is behind it

	install string
	models  []providers.Model
}

// Roster holds the agents. It is safe for concurrent use.
type Roster struct {
	Executable string // agentd itself

	defaultName string
	agents      map[string]Agent
	protocols   map[string]providers.Protocol
	memory      *memory
	versions    sync.Map // agent name and file identity → func() string
}

// New checks the configured agents and adds them to the built-in ones.
func New(o Options) (*Roster, error) {
	r := &Roster{
		Executable:  o.Executable,
		defaultName: o.Default,
		agents:      map[string]Agent{},
		protocols:   builtin.Protocols(),
		memory:      loadMemory(filepath.Join(o.Home, "agents.json")),
	}
	builtins := builtin.Agents(o.Executable, o.Home)
	shared := process.NewEnv(builtin.WithoutParentAgent(o.Inherited), o.EnvFile)
	for _, name := range slices.Concat(slices.Collect(maps.Keys(builtins)), slices.Collect(maps.Keys(o.Configured))) {
		base, own := builtins[name], o.Configured[name]
		if _, known := r.protocols[own.Protocol]; !known && (own.Protocol != "" || base.Protocol == "") {
			return nil, problem.InvalidConfig.New("[agents.%s] has protocol = %q; set it to one of %s", name, own.Protocol, names(r.protocols))
		}
		if own.Protocol != "" && own.Protocol != base.Protocol {
			base = builtins[own.Protocol] // a second account needs no command of its own
		}
		agent := Agent{
			Name: name, ProtocolName: cmp.Or(own.Protocol, base.Protocol), Command: base.Command,
			Env: shared.With(process.Pairs(base.Env), process.Pairs(own.Env)), Scripted: base.Scripted, install: base.Install, models: base.Models,
		}
		agent.Protocol = r.protocols[agent.ProtocolName]
		if len(own.Command) > 0 {
			agent.Command = own.Command
		}
		if tailored, ok := agent.Protocol.(providers.Tailored); ok {
			agent.Protocol = tailored.For(append([]string{name}, agent.Command...))
		}
		if len(agent.Command) == 0 || agent.Command[0] == "" {
			return nil, problem.InvalidConfig.New(`[agents.%s] has no command; add command = ["program", "argument"]`, name)
		}
		r.agents[name] = agent
	}
	if _, ok := r.agents[r.defaultName]; !ok && r.defaultName != "" {
		return nil, problem.InvalidConfig.New("default_agent = %q names no agent; set it to one of %s", r.defaultName, names(r.agents))
	}
	return r, nil
}

// Get returns the agent of that name, or the default one for "". It may not be installed.
func (r *Roster) Get(name string) (Agent, error) {
	if name == "" {
		name = r.Default()
	}
	agent, ok := r.agents[name]
	if !ok {
		return Agent{}, problem.UnknownAgent.New("there is no agent %q; use one of %s, or add it to config.toml", name, names(r.agents))
	}
	agent.Command, agent.Env = slices.Clone(agent.Command), slices.Clone(agent.Env)
	return agent, nil
}

// All returns every agent, by name.
func (r *Roster) All() []Agent {
	var all []Agent
	for _, name := range slices.Sorted(maps.Keys(r.agents)) {
		agent, _ := r.Get(name)
		all = append(all, agent)
	}
	return all
}

// Resolve is Get for an agent that is about to start: its Command begins with a full path.
// It looks each time, so an agent that was just installed needs no restart.
func (r *Roster) Resolve(name string) (Agent, error) {
	agent, err := r.Get(name)
	if err != nil {
		return Agent{}, err
	}
	path, err := agent.program()
	if err != nil {
		fix := fmt.Sprintf("set command under [agents.%s] in config.toml to its full path", agent.Name)
		if agent.install != "" && (errors.Is(err, process.ErrNotOnPath) || errors.Is(err, process.ErrMissing)) {
			fix = fmt.Sprintf("install it with `%s`, or %s", agent.install, fix)
		}
		return Agent{}, problem.AgentNotFound.New("cannot start %s: %v; %s", agent.Name, err, fix)
	}
	agent.Command[0] = path
	return agent, nil
}

// Protocol finds a protocol by its name, as for a run whose agent has left the configuration.
func (r *Roster) Protocol(name string) (providers.Protocol, bool) {
	protocol, ok := r.protocols[name]
	return protocol, ok
}

func names[V any](m map[string]V) string {
	return strings.Join(slices.Sorted(maps.Keys(m)), ", ")
}

// Getenv returns a variable of the agent's environment, or "".
func (a Agent) Getenv(name string) string { return a.Env.Get(name) }

// program finds the agent's executable by the agent's own PATH. It never takes a
// relative path, which would let the repository that the agent starts in supply it.
func (a Agent) program() (string, error) {
	name := config.ExpandHome(a.Command[0])
	if strings.Contains(name, "/") && !filepath.IsAbs(name) {
		return "", fmt.Errorf("%q is a relative path", name)
	}
	return a.Env.Find(name)
}
