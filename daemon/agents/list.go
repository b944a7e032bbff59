package agents

import (
	"cmp"
	"context"
	"sync"

	"agentd/daemon/wire"
	"agentd/providers"
)

// List describes every agent, by name. It asks each program for its version once,
// and again when the file has changed; that takes at most versionTimeout.
func (r *Roster) List(ctx context.Context) []wire.Agent {
	all := r.All()
	infos := make([]wire.Agent, len(all))
	var asking sync.WaitGroup
	for i, agent := range all {
		asking.Go(func() { infos[i] = r.describe(ctx, agent) })
	}
	asking.Wait()
	return infos
}

func (r *Roster) describe(ctx context.Context, agent Agent) wire.Agent {
	learned := r.memory.get(agent.Name)
	if len(learned.Models) == 0 {
		learned.Models = agent.models
	}
	_, keepsTranscripts := agent.Protocol.(providers.Transcripts)
	info := wire.Agent{
		Name: agent.Name, Protocol: agent.ProtocolName, Default: agent.Name == r.Default(), Scripted: agent.Scripted,
		Takeover:     keepsTranscripts && !agent.Scripted,
		Models:       append([]providers.Model{}, learned.Models...),
		Commands:     append([]providers.SlashCommand{}, learned.Commands...),
		Capabilities: agent.Protocol.Capabilities(),
	}
	agent, err := r.Resolve(agent.Name)
	if err != nil {
		info.Problem = err.Error()
		return info
	}
	info.Found, info.Path, info.Version = true, agent.Command[0], learned.Version
	if !agent.Scripted {
		info.Version = cmp.Or(r.version(ctx, agent), learned.Version)
	}
	if protocol, ok := agent.Protocol.(providers.Versioned); ok {
		if err := protocol.CheckVersion(info.Version); err != nil {
			info.Problem = err.Error()
		}
	}
	return info
}

// Learn remembers what a running agent told about itself. It does not wait for the disk.
func (r *Roster) Learn(name string, told providers.Described) { r.memory.learn(name, told) }

// Models returns the models that the agent itself last listed, or nil if it never has.
func (r *Roster) Models(name string) []providers.Model { return r.memory.get(name).Models }

// Close waits until what was learned is written.
func (r *Roster) Close() { r.memory.saving.Wait() }
