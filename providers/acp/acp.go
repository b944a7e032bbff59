// Package acp speaks the Agent Client Protocol, which OpenCode, Gemini CLI and others have.
//
// The protocol has no modes of agentd's kind, and does not oblige an agent to ask. So a known
// agent is started in a way that makes it ask for everything, and the machine answers whatever
// the mode decides. An agent that cannot be made to ask is not offered
// the modes that depend on it. The history that an agent sends on loading is never shown again.
package acp

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"agentd/providers"
	"agentd/providers/internal/files"
)

// Protocol is ACP. Its zero value is for an agent of which nothing else is known.
type Protocol struct{ dialect string }

// For implements providers.Tailored.
func (Protocol) For(words []string) providers.Protocol { return Protocol{recognise(words)} }

// Capabilities implements providers.Protocol.
func (p Protocol) Capabilities() providers.Capabilities {
	d := dialectOf(p.dialect)
	return providers.Capabilities{Modes: d.modes, Images: true, Effort: d.effort, PlanInSandbox: !slices.Contains(d.modes, providers.PlanMode)}
}

// Machine implements providers.Protocol.
func (p Protocol) Machine() providers.Machine { return &machine{Dialect: p.dialect} }

// Launch implements providers.Protocol. The command is complete as configured, so it only sets variables.
func (p Protocol) Launch(o providers.Options) (providers.Launch, error) {
	d := dialectOf(p.dialect)
	if err := d.checkMode(o.Mode, o.ReadOnly); err != nil {
		return providers.Launch{}, err
	}
	if o.Ephemeral && !d.ephemeral {
		return providers.Launch{}, errors.New(d.title + " cannot be kept from writing a transcript; leave out --ephemeral, or use another agent")
	}
	for _, server := range o.MCPServers {
		if len(server.Command) == 0 {
			return providers.Launch{}, fmt.Errorf("the MCP server %q has no command", server.Name)
		}
	}
	launch, err := d.launch(o)
	if err != nil || o.Trusted {
		return launch, err
	}
	if d.unstoppable != nil {
		if found := d.unstoppable(o); len(found) > 0 {
			return providers.Launch{}, fmt.Errorf("%s would run the repository's %s, and cannot be told not to; read it and run `agentd project trust`, or use another agent",
				d.title, strings.Join(found, ", "))
		}
	}
	launch.HeldBack = files.Present(o, d.configuration)
	return launch, nil
}

func (d dialect) checkMode(mode providers.Mode, walled bool) error {
	if !slices.Contains(d.modes, mode) && (mode != providers.PlanMode || !walled) {
		return fmt.Errorf("%s cannot be held to %s mode; use one of %v", d.title, mode, d.modes)
	}
	return nil
}
