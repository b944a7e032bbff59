package cli

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"agentd/daemon/cli/client"
	"agentd/daemon/wire"
	"agentd/daemon/wire/route"
)

func (a *app) conflictsCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "conflicts [PROJECT]",
		Short: "Show which branches would not merge, with each other or with their base",
		Long: "Show which branches would not merge, with each other or with their base, counting uncommitted work. " +
			"Outside a repository, it looks at every project.",
		Example: `  agentd conflicts`,
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			projects, err := a.projectsInView(cmd.Context(), args)
			if err != nil {
				return err
			}
			all := wire.Radar{Conflicts: []wire.BranchPair{}, Overlaps: []wire.BranchPair{}}
			var rows [][]any
			for _, p := range projects {
				found, err := client.Call(cmd.Context(), a.daemon, route.ListConflicts, route.On(p.ID))
				if err != nil {
					return err
				}
				all.Conflicts, all.Overlaps = append(all.Conflicts, found.Conflicts...), append(all.Overlaps, found.Overlaps...)
				rows = slices.Concat(rows, pairRows(p, red("conflict"), found.Conflicts), pairRows(p, dim("same files"), found.Overlaps))
			}
			return a.print(all, func() {
				a.list([]string{"PROJECT", "BRANCH", "WITH", "RESULT", "FILES"}, rows, "No conflicts.")
			})
		},
	}
}

func pairRows(p project, result styled, pairs []wire.BranchPair) (rows [][]any) {
	for _, pair := range pairs {
		rows = append(rows, []any{p.Name, bold(pair.Branches[0]), bold(pair.Branches[1]), result, strings.Join(pair.Paths, ", ")})
	}
	return rows
}

// projectsInView is the named project, else that of the current folder, else all.
func (a *app) projectsInView(ctx context.Context, args []string) ([]project, error) {
	if len(args) > 0 {
		p, err := a.namedProject(ctx, args)
		return []project{p}, err
	}
	if p, err := a.knownProject(ctx); err != nil || p.ID != "" {
		return []project{p}, err
	}
	return client.List(ctx, a.daemon, route.ListProjects, route.None{})
}

func (a *app) fixCommand() *cobra.Command {
	var request wire.FixRequest
	var check, setup, wait bool
	cmd := a.onSession(&cobra.Command{
		Use:   "fix SESSION",
		Short: "Hand a conflict, a failed check or a failed set-up to the agent",
		Example: `  agentd fix fix-login
  agentd fix fix-login --with add-search
  agentd fix fix-login --check`,
	}, func(cmd *cobra.Command, s wire.Session, _ []string) error {
		switch {
		case check && setup, (check || setup) && request.With != "":
			return usagef("give only one of --with, --check and --setup")
		case check:
			request.Problem = "check"
		case setup:
			request.Problem = "setup"
		}
		if !wait {
			return tell(cmd, a, s, route.HandToAgent, request)
		}
		verdict, err := a.fixVerdict(cmd.Context(), s, request)
		if err == nil {
			err = tell(cmd, a, s, route.HandToAgent, request)
		}
		if err != nil {
			return err
		}
		return verdict()
	})
	cmd.Flags().StringVar(&request.With, "with", "", "the conflict with this `BRANCH`; by default that with the base, else all")
	cmd.Flags().BoolVar(&check, "check", false, "the last failure of the check")
	cmd.Flags().BoolVar(&setup, "setup", false, "the last failure of the set-up")
	cmd.Flags().BoolVarP(&wait, "wait", "w", false, "show the conversation until the turn ends, and fail unless the problem is then gone")
	return cmd
}

// tell calls an action that becomes a message to the agent.
func tell[T any](cmd *cobra.Command, a *app, s wire.Session, action route.Route[route.IDBody[T], wire.Message], body T) error {
	sent, err := client.Call(cmd.Context(), a.daemon, action, route.OnWith(s.ID, body))
	if err != nil {
		return err
	} else if cmd.Flag("wait").Value.String() == "true" {
		return a.followMessage(cmd.Context(), s, sent, false)
	}
	return a.printMessage(sent)
}

var commentPlace = regexp.MustCompile(`^(.+?)(?::(\d{1,9})(?:-(\d{1,9}))?)?$`)

func (a *app) commentCommand() *cobra.Command {
	var comments wire.CommentsRequest
	cmd := a.onSession(&cobra.Command{
		Use:     "comment SESSION FILE[:LINE[-LINE]] TEXT...",
		Short:   "Send comments on lines to the agent as one message",
		Example: `  agentd comment fix-login auth/login.go:42 "This races" auth/login_test.go:10-30 "No sleeps, please"`,
		Args:    cobra.MinimumNArgs(3),
	}, func(cmd *cobra.Command, s wire.Session, rest []string) error {
		for pair := range slices.Chunk(rest, 2) {
			place := commentPlace.FindStringSubmatch(pair[0])
			if len(pair) < 2 || place == nil {
				return usagef("give a place and then its comment, in quotes, for each one")
			}
			line, _ := strconv.Atoi(place[2]) // zero if absent
			end, _ := strconv.Atoi(place[3])
			comments.Comments = append(comments.Comments, wire.LineComment{Path: place[1], Line: line, EndLine: end, Body: pair[1]})
		}
		return tell(cmd, a, s, route.SendComments, comments)
	})
	cmd.Flags().StringVarP(&comments.Summary, "message", "m", "", "add this `TEXT` about the work as a whole")
	cmd.Flags().BoolP("wait", "w", false, "show the conversation until the turn ends, as run does")
	return cmd
}

func (a *app) reviewCommand() *cobra.Command {
	var request wire.ReviewerRequest
	var detach bool
	cmd := a.onSession(&cobra.Command{
		Use:   "review SESSION [INSTRUCTIONS]",
		Short: "Have a second agent review a session's diff, read-only",
		Example: `  agentd review fix-login
  agentd review fix-login --agent codex "Look hardest at the locking"`,
		Args: cobra.MinimumNArgs(1),
	}, func(cmd *cobra.Command, s wire.Session, words []string) error {
		request.Instructions = strings.Join(words, " ")
		reviewer, err := client.Call(cmd.Context(), a.daemon, route.AskReviewer, route.OnWith(s.ID, request))
		if err != nil {
			return err
		}
		const started = "%s reviews %s in session %s."
		name := cmp.Or(s.Branch, shortID(s.ID))
		if detach {
			return a.print(reviewer, func() { a.out.Linef(started, reviewer.Agent, name, shortID(reviewer.ID)) })
		}
		a.notes.Linef(started, reviewer.Agent, name, shortID(reviewer.ID))
		return a.awaitTurn(cmd.Context(), &watch{app: a, session: reviewer, ask: true}, wire.Turn{})
	})
	a.agentFlag(cmd, &request.Agent)
	cmd.Flags().StringVar(&request.Model, "model", "", "use this `MODEL`")
	cmd.Flags().BoolVar(&detach, "detach", false, "return at once instead of waiting for the findings")
	return cmd
}
