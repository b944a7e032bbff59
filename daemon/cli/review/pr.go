package review

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"agentd/daemon/cli/app"
	"agentd/daemon/cli/client"
	"agentd/daemon/cli/render"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/daemon/wire/quote"
	"agentd/daemon/wire/route"
)

const pullTitleWidth, pullReasonLength = 40, 200

func prCommand(a *app.App) *cobra.Command {
	return app.Group(&cobra.Command{
		Use:   "pr",
		Short: "See pull requests, and have agents follow them",
		Long:  "`agentd push SESSION --pr` opens one. One that was opened by hand is found by its branch.",
	},
		a.OnProject(&cobra.Command{Use: "ls", Short: "List the project's pull requests, as the forge has them now", Example: "  agentd pr ls"},
			func(ctx context.Context, p wire.Project, _ []string) error { return listPulls(ctx, a, p) }),
		a.OnSession(&cobra.Command{Use: "show SESSION", Short: "Show a session's pull request, as the forge has it now", Example: "  agentd pr show fix-login"},
			func(ctx context.Context, s wire.Session, _ []string) error {
				return app.Show(ctx, a, route.GetPullRequest, route.PullQuery{ID: s.ID, Refresh: true}, func(pull wire.PullRequest) { printPull(a, pull) })
			}),
		prFollowCommand(a), prCommentsCommand(a), prSendCommand(a), prForgetCommand(a),
	)
}

func listPulls(ctx context.Context, a *app.App, p wire.Project) error {
	return app.Show(ctx, a, route.ListPullRequests, route.PullQuery{ID: p.ID, Refresh: true}, func(pulls wire.PullRequests) {
		var rows [][]any
		for _, pull := range pulls.Items {
			rows = append(rows, []any{
				render.Cyan(fmt.Sprint("#", pull.Number)), cmp.Or(pull.TaskID, render.ShortID(pull.SessionID)), render.Cut(pull.Title, pullTitleWidth),
				pullFacts(pull), quote.Excerpt(quote.Line(following(pull)), pullReasonLength),
			})
		}
		a.List([]string{"PR", "SESSION", "TITLE", "STATE", "AGENT"}, rows, "No pull requests. `agentd push SESSION --pr` opens one.")
		a.Warn(pulls.Warnings...)
	})
}

func pullFacts(pull wire.PullRequest) render.Styled {
	facts := strings.Join(pull.Facts(), ", ")
	switch {
	case pull.State == wire.PullMerged:
		return render.Green(facts)
	case pull.State == wire.PullClosed:
		return render.Dim(facts)
	case pull.NeedsUser():
		return render.Yellow(facts)
	}
	return render.Plain(facts)
}

// following says what agentd does about a pull request.
func following(pull wire.PullRequest) string {
	switch {
	case pull.Fixing:
		return "mends it: " + cmp.Or(pull.Held, pull.Reason)
	case pull.Reason != "":
		return "has stopped: " + pull.Reason
	case pull.Follow && pull.State == wire.PullOpen:
		return "follows it"
	}
	return ""
}

func printPull(a *app.App, pull wire.PullRequest) {
	var failed []string
	for _, check := range pull.Failures {
		failed = append(failed, check.Name)
	}
	a.Out.Linef("%s %s", render.Cyan(fmt.Sprint("#", pull.Number)), render.Bold(pull.Title))
	a.PrintFields("address", pull.URL, "state", strings.Join(pull.Facts(), ", "), "branch", pull.Branch+" into "+pull.Base, "task", pull.TaskID,
		"failed", strings.Join(failed, ", "), "its agent", following(pull))
	if pull.Fault != "" {
		a.Warn(pull.Fault)
	}
}

func prFollowCommand(a *app.App) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "follow SESSION",
		Short:   "Hand a pull request's failed checks and conflicts to the agent, and push its fixes",
		Example: "  agentd pr follow fix-login\n  agentd pr follow fix-login --stop",
	}
	stop := cmd.Flags().Bool("stop", false, "hand over and push nothing more")
	return a.OnSession(cmd, func(ctx context.Context, s wire.Session, _ []string) error {
		change := wire.PullChange{Follow: !*stop}
		return app.Show(ctx, a, route.UpdatePullRequest, route.OnWith(s.ID, change), func(pull wire.PullRequest) { printPull(a, pull) })
	})
}

func prCommentsCommand(a *app.App) *cobra.Command {
	return a.OnSession(&cobra.Command{
		Use: "comments SESSION", Short: "Show the comments on a session's pull request", Example: "  agentd pr comments fix-login",
	}, func(ctx context.Context, s wire.Session, _ []string) error {
		pull, err := client.Call(ctx, a.Daemon, route.GetPullRequest, route.PullQuery{ID: s.ID, Refresh: true})
		if err != nil {
			return err
		}
		return app.ShowList(ctx, a, route.ListPullComments, route.On(s.ID), func(comments []wire.PullComment) {
			for _, c := range comments {
				printComment(a, c)
			}
			if pull.Unsent > 0 {
				a.Out.Linef("`agentd pr send %s [DIGEST...]` passes %s on to the agent.", render.ShortID(s.ID), render.Plural(pull.Unsent, "new comment"))
			} else if len(comments) == 0 {
				a.Out.Linef("#%d has no comments.", pull.Number)
			}
			if pull.Fault != "" {
				a.Warn(pull.Fault)
			}
		})
	})
}

func printComment(a *app.App, c wire.PullComment) {
	state := render.Yellow("new")
	if c.Sent {
		state = render.Dim("sent")
	}
	a.Out.Linef("%s  %s  %s  %s", render.Cyan(c.Digest), state, render.Bold(c.Author), quote.Line(c.Place()))
	for line := range strings.SplitSeq(c.Body, "\n") {
		a.Out.Linef("  > %s", line)
	}
	a.Out.Linef("")
}

func prSendCommand(a *app.App) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "send SESSION [DIGEST...]",
		Short: "Pass a pull request's comments on to the agent",
		Long: "Pass on the comments with these digests, which `agentd pr comments` shows, or else all that have not been sent. " +
			"If the pull request is followed, what the agent then does is checked and pushed.",
		Example: "  agentd pr send fix-login\n  agentd pr send fix-login 3fa2c81d07b9e644 -m \"Keep the old name too\"",
	}
	note := cmd.Flags().StringP("message", "m", "", "add this `TEXT` of your own")
	return a.OnSession(cmd, func(ctx context.Context, s wire.Session, digests []string) error {
		request := wire.SendPullComments{Digests: digests, Note: *note}
		return app.Show(ctx, a, route.SendPullComments, route.OnWith(s.ID, request), a.PrintMessage)
	})
}

func prForgetCommand(a *app.App) *cobra.Command {
	return a.OnProject(&cobra.Command{
		Use: "forget NUMBER", Short: "Stop reading a pull request, such as one whose repository is gone", Example: "  agentd pr forget 12",
	}, func(ctx context.Context, p wire.Project, args []string) error {
		pulls, err := client.Call(ctx, a.Daemon, route.ListPullRequests, route.PullQuery{ID: p.ID})
		if err != nil {
			return err
		}
		for _, pull := range pulls.Items {
			if fmt.Sprint(pull.Number) != strings.TrimPrefix(args[0], "#") {
				continue
			}
			if _, err := client.Call(ctx, a.Daemon, route.ForgetPullRequest, route.On(pull.ID)); err != nil {
				return err
			}
			return a.Print(pull, func() { a.Out.Linef("Forgot #%d, which stays on the forge as it is.", pull.Number) })
		}
		return problem.NoPullRequest.New("no pull request has the number %.20q; `agentd pr ls` lists them", args[0])
	})
}
