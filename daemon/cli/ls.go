package cli

import (
	"cmp"
	"context"
	"strconv"

	"github.com/spf13/cobra"

	"agentd/daemon/cli/client"
	"agentd/daemon/wire"
	"agentd/daemon/wire/route"
)

func (a *app) lsCommand() *cobra.Command {
	var (
		agent, status, source string
		here, archived        bool
		limit                 int
	)
	cmd := &cobra.Command{
		Use:     "ls",
		Aliases: []string{"list"},
		Short:   "List sessions, the most recently active first",
		Long:    "List sessions, the most recently active first. Those that only ever ran in a terminal need --source terminal.",
		Example: `  agentd ls
  agentd ls --here --status waiting
  agentd ls --here --source terminal
  agentd ls -n 500 --json`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if limit < 1 {
				return usagef("--limit must be 1 or more")
			}
			ctx := cmd.Context()
			filter := route.SessionQuery{Agent: agent, Status: status, Source: source, Archived: strconv.FormatBool(archived), Order: "updated"}
			if source == "" && !archived {
				filter.Mirrored = "false"
			}
			if here {
				p, err := a.namedProject(ctx, nil)
				if err != nil {
					return err
				}
				filter.ProjectID = p.ID
			}
			found, err := a.firstSessions(ctx, limit+1, filter)
			if err != nil {
				return err
			}
			projects, err := client.List(ctx, a.daemon, route.ListProjects, route.None{})
			if err != nil {
				return err
			}
			shown := found[:min(len(found), limit)]
			return a.print(wire.ListOf(shown), func() {
				a.sessionTable(shown, projects)
				if len(found) > limit {
					a.notes.Linef("%s", dim("There are more; -n shows them."))
				}
				if source == "" && !archived {
					a.mentionMirrored(ctx)
				}
			})
		},
	}
	cmd.Flags().BoolVar(&here, "here", false, "only those of the current repository")
	cmd.Flags().BoolVar(&archived, "archived", false, "the archived ones instead")
	cmd.Flags().StringVar(&agent, "agent", "", "only those of the agent of this `NAME`")
	cmd.Flags().IntVarP(&limit, "limit", "n", 20, "at most `N`")
	choiceFlag(cmd, &status, "status", "only those of this `STATUS`", "running", "waiting", "idle", "dormant", "error", "queued")
	choiceFlag(cmd, &source, "source", "only those from this `SOURCE`", wire.FromAgentd, wire.FromTerminal)
	completeFlag(cmd, "agent", a.completeAgent)
	return cmd
}

func (a *app) firstSessions(ctx context.Context, n int, filter route.SessionQuery) ([]wire.Session, error) {
	var found []wire.Session
	for len(found) < n {
		filter.Limit, filter.Offset = min(n-len(found), maxSessionsPage), len(found)
		page, err := client.List(ctx, a.daemon, route.ListSessions, filter)
		found = append(found, page...)
		if err != nil || len(page) < filter.Limit {
			return found, err
		}
	}
	return found, nil
}

const maxNameWidth = 28

func (a *app) sessionTable(sessions []wire.Session, projects []project) {
	if len(sessions) == 0 {
		a.notes.Linef("No sessions. `agentd run -b BRANCH PROMPT` starts one.")
		return
	}
	names := map[string]string{}
	for _, p := range projects {
		names[p.ID] = p.Name
	}
	var rows [][]any
	for _, s := range sessions {
		branch := cmp.Or(s.Branch, "-")
		if a.out.tty != nil {
			branch = cut(branch, maxNameWidth)
		}
		rows = append(rows, []any{
			shortID(s.ID), statusLabel(s.Status), cmp.Or(names[s.ProjectID], "-"), bold(branch), s.Agent,
			dollars(s.Usage.CostUSD), dim(ago(s.UpdatedAt)), s.Title,
		})
	}
	a.out.Table([]string{"ID", "STATUS", "PROJECT", "BRANCH", "AGENT", "COST", "ACTIVE", "TITLE"}, rows)
}

func statusLabel(status wire.SessionStatus) styled {
	switch text := string(status); status {
	case wire.SessionRunning:
		return green(text)
	case wire.SessionWaiting:
		return yellow(text)
	case wire.SessionQueued:
		return cyan(text)
	case wire.SessionErrored:
		return red(text)
	case wire.SessionDormant:
		return dim(text)
	default:
		return styled{text: text}
	}
}
