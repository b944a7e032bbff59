package cli

import (
	"context"
	"slices"
	"strings"

	"agentd/daemon/cli/client"
	"agentd/daemon/wire"
	"agentd/daemon/wire/route"
)

// askTrust puts the question once for each project, and only to a user at a terminal.
func (a *app) askTrust(ctx context.Context) error {
	if !a.interactive() {
		return nil
	}
	p, err := a.project(ctx)
	if err != nil || p.Trusted || p.TrustAsked {
		return err
	}
	commands, err := client.Call(ctx, a.daemon, route.GetProjectCommands, route.On(p.ID))
	if err != nil {
		a.notes.Linef("%s", yellow(err.Error())) // it stays untrusted, and the question is left for next time
		return nil
	}
	a.out.Linef("A repository can name commands to run: set-up scripts, hooks and MCP servers.\n" +
		"Until you trust it, agents work there without them.")
	for _, command := range []struct{ key, text string }{
		{"copy", strings.Join(commands.Copy, " ")}, {"setup", commands.Setup},
		{"teardown", commands.Teardown}, {"check", commands.Check}, {"dev", commands.Dev},
	} {
		if slices.Contains(commands.HeldBack, command.key) {
			a.out.Linef("  %s %q", dim(".agentd.toml "+command.key+":"), command.text)
		}
	}
	trusted, err := a.confirm("Trust " + p.Path + "?")
	if err != nil {
		return err
	}
	if !trusted {
		a.out.Linef("%s", dim("`agentd project trust` changes this later."))
	}
	a.out.Linef("")
	answer := wire.ProjectChange{Trusted: &trusted, Fingerprint: commands.Fingerprint}
	_, err = client.Call(ctx, a.daemon, route.UpdateProject, route.OnWith(p.ID, answer))
	return err
}
