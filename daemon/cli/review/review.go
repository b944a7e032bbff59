package review

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"agentd/daemon/cli/app"
	"agentd/daemon/cli/client"
	"agentd/daemon/cli/render"
	"agentd/daemon/cli/watch"
	"agentd/daemon/wire"
	"agentd/daemon/wire/route"
	"agentd/lazy"
)

func conflictsCommand(a *app.App) *cobra.Command {
	return app.Command(&cobra.Command{
		Use:   "conflicts [PROJECT]",
		Short: "Show which branches would not merge, with each other or with their base",
		Long: "Show which branches would not merge, with each other or with their base, counting uncommitted work. " +
			"Outside a repository, it looks at every project.",
		Example: `  agentd conflicts`,
	}, func(ctx context.Context, args []string) error {
		projects, err := projectsInView(ctx, a, args)
		if err != nil {
			return err
		}
		all := wire.Radar{Conflicts: []wire.BranchPair{}, Overlaps: []wire.BranchPair{}}
		var rows [][]any
		for _, p := range projects {
			found, err := client.Call(ctx, a.Daemon, route.ListConflicts, route.On(p.ID))
			if err != nil {
				return err
			}
			all.Conflicts, all.Overlaps = append(all.Conflicts, found.Conflicts...), append(all.Overlaps, found.Overlaps...)
			rows = slices.Concat(rows, pairRows(p, render.Red("conflict"), found.Conflicts), pairRows(p, render.Dim("same files"), found.Overlaps))
		}
		return a.Print(all, func() {
			a.List([]string{"PROJECT", "BRANCH", "WITH", "RESULT", "FILES"}, rows, "No conflicts.")
		})
	})
}

func pairRows(p wire.Project, result render.Styled, pairs []wire.BranchPair) (rows [][]any) {
	for _, pair := range pairs {
		rows = append(rows, []any{p.Name, render.Bold(pair.Branches[0]), render.Bold(pair.Branches[1]), result, strings.Join(pair.Paths, ", ")})
	}
	return rows
}

// projectsInView is the named project, else that of the current folder, else all.
func projectsInView(ctx context.Context, a *app.App, args []string) ([]wire.Project, error) {
	if len(args) > 0 {
		p, err := a.NamedProject(ctx, args)
		return []wire.Project{p}, err
	}
	if p, err := a.KnownProject(ctx); err != nil || p.ID != "" {
		return []wire.Project{p}, err
	}
	return client.List(ctx, a.Daemon, route.ListProjects, route.None{})
}

func fixCommand(a *app.App) *cobra.Command {
	var request wire.FixRequest
	cmd := &cobra.Command{
		Use:   "fix SESSION",
		Short: "Hand a conflict, a failed check or set-up, or a review's findings to the agent",
		Example: `  agentd fix fix-login
  agentd fix fix-login --with add-search
  agentd fix fix-login --check`,
	}
	cmd.Flags().StringVar(&request.With, "with", "", "the conflict with this `BRANCH`; by default that with the base, else all")
	check := cmd.Flags().Bool("check", false, "the last failure of the check")
	setup := cmd.Flags().Bool("setup", false, "the last failure of the set-up")
	review := cmd.Flags().Bool("review", false, "the findings of its last reviewer")
	wait := cmd.Flags().BoolP("wait", "w", false, "show the conversation until the turn ends, and fail unless the problem is then gone")
	return a.OnSession(cmd, func(ctx context.Context, s wire.Session, _ []string) error {
		switch {
		case *check && *setup, (*check || *setup) && *review, (*check || *setup || *review) && request.With != "":
			return app.Usagef("give only one of --with, --check, --setup and --review")
		case *review:
			request.Problem = "review"
		case *check:
			request.Problem = "check"
		case *setup:
			request.Problem = "setup"
		}
		if !*wait || *review { // nothing can tell whether findings were dealt with
			return tell(ctx, a, s, route.HandToAgent, request, *wait)
		}
		verdict, err := fixVerdict(ctx, a, s, request)
		if err == nil {
			err = tell(ctx, a, s, route.HandToAgent, request, true)
		}
		if err != nil {
			return err
		}
		return verdict()
	})
}

// tell calls an action that becomes a message to the agent.
func tell[T any](ctx context.Context, a *app.App, s wire.Session, action route.Route[route.IDBody[T], wire.Message], body T, wait bool) error {
	if !wait {
		return app.Show(ctx, a, action, route.OnWith(s.ID, body), a.PrintMessage)
	}
	sent, err := client.Call(ctx, a.Daemon, action, route.OnWith(s.ID, body))
	if err != nil {
		return err
	}
	return watch.FollowMessage(ctx, a, s, sent, false)
}

var commentPlace = lazy.Regexp(`^(.+?)(?::(\d{1,9})(?:-(\d{1,9}))?)?$`)

func commentCommand(a *app.App) *cobra.Command {
	var comments wire.CommentsRequest
	cmd := &cobra.Command{
		Use:     "comment SESSION FILE[:LINE[-LINE]] TEXT...",
		Short:   "Send comments on lines to the agent as one message",
		Example: `  agentd comment fix-login auth/login.go:42 "This races" auth/login_test.go:10-30 "No sleeps, please"`,
	}
	cmd.Flags().StringVarP(&comments.Summary, "message", "m", "", "add this `TEXT` about the work as a whole")
	wait := cmd.Flags().BoolP("wait", "w", false, "show the conversation until the turn ends, as run does")
	return a.OnSession(cmd, func(ctx context.Context, s wire.Session, rest []string) error {
		for pair := range slices.Chunk(rest, 2) {
			place := commentPlace().FindStringSubmatch(pair[0])
			if len(pair) < 2 || place == nil {
				return app.Usagef("give a place and then its comment, in quotes, for each one")
			}
			line, _ := strconv.Atoi(place[2]) // zero if absent
			end, _ := strconv.Atoi(place[3])
			comments.Comments = append(comments.Comments, wire.LineComment{Path: place[1], Line: line, EndLine: end, Body: pair[1]})
		}
		return tell(ctx, a, s, route.SendComments, comments, *wait)
	})
}

func reviewCommand(a *app.App) *cobra.Command {
	var request wire.ReviewerRequest
	cmd := &cobra.Command{
		Use:   "review SESSION [INSTRUCTIONS]",
		Short: "Have a second agent review a session's diff, read-only",
		Example: `  agentd review fix-login
  agentd review fix-login --agent codex "Look hardest at the locking"`,
		Annotations: app.TakesText,
	}
	a.AgentFlag(cmd, &request.Agent)
	cmd.Flags().StringVar(&request.Model, "model", "", "use this `MODEL`")
	detach := cmd.Flags().Bool("detach", false, "return at once instead of waiting for the findings")
	send := cmd.Flags().Bool("send", false, "then give the findings to the session's agent")
	cmd.MarkFlagsMutuallyExclusive("detach", "send")
	return a.OnSession(cmd, func(ctx context.Context, s wire.Session, words []string) error {
		request.Instructions = strings.Join(words, " ")
		reviewer, err := client.Call(ctx, a.Daemon, route.AskReviewer, route.OnWith(s.ID, request))
		if err != nil {
			return err
		}
		const started = "%s reviews %s in session %s."
		name := cmp.Or(s.Branch, render.ShortID(s.ID))
		if *detach {
			return a.Print(reviewer, func() { a.Out.Linef(started, reviewer.Agent, name, render.ShortID(reviewer.ID)) })
		}
		a.Notes.Linef(started, reviewer.Agent, name, render.ShortID(reviewer.ID))
		err = watch.AwaitTurn(ctx, a, &watch.Watch{App: a, Session: reviewer, Ask: true}, wire.Turn{})
		if err != nil || !*send {
			return err
		}
		_, err = client.Call(ctx, a.Daemon, route.HandToAgent, route.OnWith(s.ID, wire.FixRequest{Problem: "review"}))
		if err == nil {
			a.Notes.Linef("Sent the findings to %s.", name)
		}
		return err
	})
}
