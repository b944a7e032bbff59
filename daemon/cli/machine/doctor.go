package machine

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"agentd/daemon/cli/app"
	"agentd/daemon/cli/client"
	"agentd/daemon/cli/doctor"
	"agentd/daemon/cli/render"
	"agentd/daemon/config"
	"agentd/daemon/wire"
	"agentd/daemon/wire/route"
)

func doctorCommand(a *app.App) *cobra.Command {
	return onHome(&cobra.Command{
		Use:   "doctor",
		Short: "Check the installation, and give the fix for each fault",
		Long: `Check git, the settings, each agent and its log-in, the agents' environment, the port, permissions,
the database, the projects, disk space and stray runs. It needs no daemon and calls no model. Exit 1 if a check fails.`,
		Example: "  agentd doctor",
	}, func(ctx context.Context, paths config.Paths, _ []string) error {
		findings := doctor.Examine(ctx, paths, runningDaemon(ctx, a))
		if err := a.Print(wire.ListOf(findings), func() { printFindings(a, findings) }); err != nil {
			return err
		}
		if slices.ContainsFunc(findings, func(f doctor.Finding) bool { return f.Status == doctor.Failed }) {
			return app.ExitError(app.ExitFailure)
		}
		return nil
	})
}

// runningDaemon returns nil if no daemon answers.
func runningDaemon(ctx context.Context, a *app.App) *doctor.Running {
	ctx, cancel := context.WithTimeout(ctx, app.AnswerTime)
	defer cancel()
	info, err := a.DaemonInfo(ctx)
	if err != nil {
		return nil
	}
	list, err := client.List(ctx, a.Daemon, route.ListAgents, route.None{})
	if err != nil {
		return nil
	}
	return &doctor.Running{DaemonInfo: info, Agents: list}
}

func printFindings(a *app.App, findings []doctor.Finding) {
	paint := map[doctor.Status]func(string) render.Styled{doctor.OK: render.Green, doctor.Absent: render.Dim, doctor.Warning: render.Yellow, doctor.Failed: render.Red}
	width := 0
	for _, f := range findings {
		width = max(width, render.Width(f.Check))
	}
	for _, f := range findings { // not a Table, which would cut the fixes
		a.Out.Linef("%-7s  %s%s  %s", paint[f.Status](string(f.Status)), f.Check, strings.Repeat(" ", width-render.Width(f.Check)), f.Detail)
		if f.Fix != "" {
			a.Out.Linef("%-7s  %s  %s %s", "", strings.Repeat(" ", width), render.Dim("fix:"), f.Fix)
		}
	}
}
