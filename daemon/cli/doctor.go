package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"agentd/daemon/cli/client"
	"agentd/daemon/cli/doctor"
	"agentd/daemon/config"
	"agentd/daemon/wire"
	"agentd/daemon/wire/route"
)

func (a *app) doctorCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "doctor",
		Short: "Check the installation, and give the fix for each fault",
		Long: `Check git, the settings, each agent and its log-in, the agents' environment, the port, permissions,
the database, the projects, disk space and stray runs. It needs no daemon and calls no model. Exit 1 if a check fails.`,
		Example: "  agentd doctor",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			paths, err := config.Locate()
			if err != nil {
				return err
			}
			findings := doctor.Examine(cmd.Context(), paths, a.runningDaemon(cmd.Context()))
			if err := a.print(wire.ListOf(findings), func() { a.printFindings(findings) }); err != nil {
				return err
			}
			if slices.ContainsFunc(findings, func(f doctor.Finding) bool { return f.Status == doctor.Failed }) {
				return exitError(exitFailure)
			}
			return nil
		},
	}
}

// runningDaemon returns nil if no daemon answers.
func (a *app) runningDaemon(ctx context.Context) *doctor.Running {
	ctx, cancel := context.WithTimeout(ctx, answerTime)
	defer cancel()
	info, err := a.daemonInfo(ctx)
	if err != nil {
		return nil
	}
	list, err := client.List(ctx, a.daemon, route.ListAgents, route.None{})
	if err != nil {
		return nil
	}
	return &doctor.Running{DaemonInfo: info, Agents: list}
}

func (a *app) printFindings(findings []doctor.Finding) {
	paint := map[doctor.Status]func(string) styled{doctor.OK: green, doctor.Absent: dim, doctor.Warning: yellow, doctor.Failed: red}
	width := 0
	for _, f := range findings {
		width = max(width, textWidth(f.Check))
	}
	for _, f := range findings { // not a Table, which would cut the fixes
		a.out.Linef("%-7s  %s%s  %s", paint[f.Status](string(f.Status)), f.Check, strings.Repeat(" ", width-textWidth(f.Check)), f.Detail)
		if f.Fix != "" {
			a.out.Linef("%-7s  %s  %s %s", "", strings.Repeat(" ", width), dim("fix:"), f.Fix)
		}
	}
}
