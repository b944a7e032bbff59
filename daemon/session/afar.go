package session

import (
	"context"
	"maps"
	"time"

	"agentd/daemon/agents"
	"agentd/daemon/place"
	"agentd/daemon/wire/problem"
	"agentd/providers"
	"agentd/xslices"
)

// What is here is for a session whose place is on another machine.

// How long a place may be silent before a stop is left to be carried out later, and before a command that needs it is refused.
const (
	stopPatience   = 2 * time.Second
	changePatience = 20 * time.Second
)

// AgentIn returns an agent that is to run in a place. Another machine looks for the program itself.
func (m *Manager) AgentIn(place, name string) (agents.Agent, error) {
	if m.Workspace.Places.Remote(place) {
		return m.Agents.Get(name)
	}
	return m.Agents.Resolve(name)
}

// sendAfar leaves an agent only the variables that may go along, and gives its protocol the paths of the place. The worktree's
// stays home's, since protocols read files there. The run translates that one, so nothing at home ever sees the other.
func sendAfar(site *place.Site, agent *agents.Agent, o *providers.Options, extras *LaunchExtras) {
	agent.Env, extras.Env = site.Carried(agent.Env), site.Carried(extras.Env)
	o.Remote, o.Env = true, agent.Env.With(extras.Env, []string{"HOME=" + site.Home()})
	o.RunDir, o.GitDir, o.GitCommonDir = site.Path(o.RunDir), o.Worktree+"/.git", o.Worktree+"/.git"
	for i, server := range o.MCPServers {
		moved := providers.MCPServer{Name: server.Name, Command: xslices.Map(server.Command, site.Path), Env: maps.Clone(server.Env)}
		for name, value := range server.Env {
			moved.Env[name] = site.Path(value)
		}
		o.MCPServers[i] = moved
	}
}

// awaitStop is wait for a process that was asked to stop. It gives up with errSilent if the session's place does not answer.
func (m *Manager) awaitStop(ctx context.Context, worktree string, stopped <-chan struct{}, patience time.Duration) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	select {
	case <-stopped:
		return nil
	case <-m.Workspace.Places.Silence(ctx, worktree, patience):
		return errSilent
	case <-m.ctx.Done():
		return errClosing
	}
}

var errSilent error = problem.PlaceUnavailable.New("the session's place does not answer. Its agent is stopped once that can be reached; try again then")
