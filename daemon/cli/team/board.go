package team

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"agentd/daemon/cli/app"
	"agentd/daemon/cli/render"
	"agentd/daemon/wire"
	"agentd/daemon/wire/route"
)

func boardCommand(a *app.App) *cobra.Command {
	var to wire.Board
	cmd := &cobra.Command{
		Use:   "board",
		Short: "Show or set a project's goal, standing instructions and team settings",
		Long: `Show the current repository's goal, standing instructions and team settings, after changing those that
flags name. Every agent is given the goal and the instructions when it starts. A TEXT of "-" is read from stdin.`,
		Example: `  agentd board --goal "Ship the new checkout by March"
  agentd board --instructions - < TEAM.md
  agentd board --validation=false`,
	}
	flags := cmd.Flags()
	flags.StringVar(&to.Goal, "goal", "", "what the project is for, as `TEXT`")
	flags.StringVar(&to.Instructions, "instructions", "", "the `TEXT` that every agent is to follow")
	flags.StringVar(&to.FallbackActivity, "fallback-activity", "", "what a worker does when there is no task, as `TEXT`")
	flags.BoolVar(&to.Validation, "validation", false, "hold finished tasks in review until you or another agent accept them")
	flags.BoolVar(&to.CapturePage, "capture-page", false, "keep the dev server's page with each handoff")
	flags.BoolVar(&to.MergeContext, "merge-context", false, "have an agent merge each handoff's old and new key context")
	expected := expectFlag(cmd)
	return a.OnProject(cmd, func(ctx context.Context, p wire.Project, _ []string) error {
		change := wire.BoardChange{
			Goal: app.Given(cmd, "goal", to.Goal), Instructions: app.Given(cmd, "instructions", to.Instructions),
			FallbackActivity: app.Given(cmd, "fallback-activity", to.FallbackActivity), Validation: app.Given(cmd, "validation", to.Validation),
			CapturePage: app.Given(cmd, "capture-page", to.CapturePage), MergeContext: app.Given(cmd, "merge-context", to.MergeContext),
		}
		if err := a.ReadStdinFor(change.Goal, change.Instructions, change.FallbackActivity); err != nil {
			return err
		}
		show := func(s wire.Board) {
			a.PrintFields("project", p.Name, "validation", render.YesNo(s.Validation), "capture page", render.YesNo(s.CapturePage), "merge context", render.YesNo(s.MergeContext))
			a.PrintSection("Goal", cmp.Or(s.Goal, "None yet; set one with --goal."))
			a.PrintSection("Instructions", s.Instructions)
			a.PrintSection("Fallback activity", s.FallbackActivity)
		}
		if change == (wire.BoardChange{}) {
			return app.Show(ctx, a, route.GetBoard, route.On(p.ID), show)
		}
		change.ExpectedVersion = expected()
		return app.Show(ctx, a, route.UpdateBoard, route.OnWith(p.ID, change), show)
	})
}

// expectFlag adds --expect. Its result is nil unless that was given.
func expectFlag(cmd *cobra.Command) func() *int {
	version := cmd.Flags().Int("expect", 0, "refuse unless this is the current `VERSION`")
	return func() *int { return app.Given(cmd, "expect", *version) }
}
