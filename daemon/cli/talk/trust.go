package talk

import (
	"context"
	"slices"
	"strings"

	"agentd/daemon/cli/app"
	"agentd/daemon/cli/client"
	"agentd/daemon/cli/render"
	"agentd/daemon/wire"
	"agentd/daemon/wire/route"
)

// askTrust puts the question once for each project, and only to a user at a terminal.
func askTrust(ctx context.Context, a *app.App) error {
	if !a.Interactive() {
		return nil
	}
	p, err := a.Project(ctx)
	if err != nil || p.Trusted || p.TrustAsked {
		return err
	}
	commands, err := client.Call(ctx, a.Daemon, route.GetProjectCommands, route.On(p.ID))
	if err != nil {
		a.Notes.Linef("%s", render.Yellow(err.Error())) // it stays untrusted, and the question is left for next time
		return nil
	}
	a.Out.Linef("A repository can name commands to run: set-up scripts, hooks and MCP servers.\n" +
		"Until you trust it, agents work there without them.")
	for _, command := range []struct{ key, text string }{
		{"copy", strings.Join(commands.Copy, " ")}, {"setup", commands.Setup},
		{"teardown", commands.Teardown}, {"check", commands.Check}, {"dev", commands.Dev},
	} {
		if slices.Contains(commands.HeldBack, command.key) {
			a.Out.Linef("  %s %q", render.Dim(".agentd.toml "+command.key+":"), command.text)
		}
	}
	trusted, err := a.Confirm("Trust " + p.Path + "?")
	if err != nil {
		return err
	}
	if !trusted {
		a.Out.Linef("%s", render.Dim("`agentd project trust` changes this later."))
	}
	a.Out.Linef("")
	answer := wire.ProjectChange{Trusted: &trusted, Fingerprint: commands.Fingerprint}
	_, err = client.Call(ctx, a.Daemon, route.UpdateProject, route.OnWith(p.ID, answer))
	return err
}
