package sessions

import (
	"cmp"
	"context"
	"strings"

	"github.com/spf13/cobra"

	"agentd/daemon/cli/app"
	"agentd/daemon/cli/render"
	"agentd/daemon/config"
	"agentd/daemon/wire"
	"agentd/daemon/wire/route"
)

func placeCommand(a *app.App) *cobra.Command {
	return app.Group(&cobra.Command{Use: "place", Short: "List and test the places where agents run, and let a sandbox reach a host"},
		placeListCommand(a), placeTestCommand(a), placeAllowCommand(a))
}

func placeListCommand(a *app.App) *cobra.Command {
	cmd := &cobra.Command{Use: "ls", Short: "List the places, and whether each is ready", Example: "  agentd place ls"}
	return a.OnDaemon(cmd, func(ctx context.Context, _ []string) error {
		return app.ShowList(ctx, a, route.ListPlaces, route.None{}, func(places []wire.Place) {
			var rows [][]any
			for _, p := range places {
				ready := render.Green("ready")
				if !p.Ready {
					ready = render.Red("not ready")
				}
				rows = append(rows, []any{render.Bold(p.Name), p.Kind, ready})
			}
			a.Out.Table([]string{"NAME", "KIND", "STATUS"}, rows)
			for _, p := range places {
				if !p.Ready {
					a.Notes.Linef("%s: %s", p.Name, p.Reason)
				}
			}
		})
	})
}

func placeTestCommand(a *app.App) *cobra.Command {
	return a.OnDaemon(&cobra.Command{
		Use:     "test PLACE",
		Short:   "Check that a place is ready, and show what a sandbox can read, write and reach",
		Example: "  agentd place test sandbox",
	}, func(ctx context.Context, args []string) error {
		section := func(title string, lines ...string) {
			a.Out.Linef("\n%s", render.Bold(title))
			for _, line := range lines {
				a.Out.Linef("  %s", line)
			}
		}
		list := func(words []string) string { return cmp.Or(strings.Join(words, ", "), "none") }
		return app.Show(ctx, a, route.TestPlace, route.On(args[0]), func(r wire.PlaceReport) {
			a.Out.Linef("%s is ready.", render.Bold(r.Place))
			if r.Kind != config.Sandbox {
				return
			}
			section("Can read", append([]string{"the project's git objects"}, r.Read...)...)
			section("Can write", append([]string{"the worktree, and a git folder and a /tmp of its own"}, r.Write...)...)
			section("Can reach", append([]string{"any public address, during the set-up only"}, r.Reach...)...)
			section("Variables", list(r.Env))
			for _, agent := range r.Agents {
				section("Once "+agent.Agent+" runs there", "copies of: "+list(agent.Files), "hosts: "+list(agent.Reach), "variables: "+list(agent.Env))
			}
		})
	})
}

func placeAllowCommand(a *app.App) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "allow HOST",
		Short: "Let a sandbox reach a host, at once and from now on",
		Long:  "HOST is a name, *.NAME, * for any public address, or an address. Each may have a port, and localhost must.",
		Example: `  agentd place allow go.dev
  agentd place allow localhost:5432`,
	}
	place := cmd.Flags().String("place", config.Sandbox, "the `PLACE`, of the kind sandbox")
	return a.OnDaemon(cmd, func(ctx context.Context, args []string) error {
		return app.Show(ctx, a, route.AllowHost, route.OnWith(*place, wire.AllowedHost{Host: args[0]}), func(allowed wire.AllowedHost) {
			a.Out.Linef("The place %s may reach %s.", *place, render.Bold(allowed.Host))
		})
	})
}
