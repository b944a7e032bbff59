package cli

import (
	"context"
	"slices"
	"strings"

	"agentd/daemon/cli/client"
	"agentd/daemon/wire"
)

// askTrust puts the question once for each project, and only to a user at a terminal.
func (a *app) askTrust(ctx context.Context, p project) error {
	if p.Trusted || p.TrustAsked || !a.interactive() {
		return nil
	}
	commands, err := client.Get[wire.ProjectCommands](ctx, a.daemon, client.Path("/projects/%s/commands", p.ID))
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
	answer := map[string]any{"trusted": trusted, "fingerprint": commands.Fingerprint}
	_, err = client.Patch[client.None](ctx, a.daemon, client.Path("/projects/%s", p.ID), answer)
	return err
}
