package talk

import (
	"cmp"
	"context"
	"strconv"

	"github.com/spf13/cobra"

	"agentd/daemon/cli/app"
	"agentd/daemon/cli/client"
	"agentd/daemon/cli/render"
	"agentd/daemon/wire"
	"agentd/daemon/wire/route"
)

func lsCommand(a *app.App) *cobra.Command {
	var (
		agent, status, source, title string
		here, archived               bool
		limit                        int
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
				return app.Usagef("--limit must be 1 or more")
			}
			ctx := cmd.Context()
			filter := route.SessionQuery{Agent: agent, Status: status, Source: source, Title: title, Archived: strconv.FormatBool(archived), Order: "updated"}
			if source == "" && !archived {
				filter.Mirrored = "false"
			}
			if here {
				p, err := a.NamedProject(ctx, nil)
				if err != nil {
					return err
				}
				filter.ProjectID = p.ID
			}
			found, err := firstSessions(ctx, a, limit+1, filter)
			if err != nil {
				return err
			}
			projects, err := client.List(ctx, a.Daemon, route.ListProjects, route.None{})
			if err != nil {
				return err
			}
			shown := found[:min(len(found), limit)]
			return a.Print(wire.ListOf(shown), func() {
				sessionTable(a, shown, projects)
				if len(found) > limit {
					a.Notes.Linef("%s", render.Dim("There are more; -n shows them."))
				}
				if source == "" && !archived {
					mentionMirrored(ctx, a)
				}
			})
		},
	}
	cmd.Flags().StringVar(&title, "title", "", "only those whose title has these `WORDS`")
	cmd.Flags().BoolVar(&here, "here", false, "only those of the current repository")
	cmd.Flags().BoolVar(&archived, "archived", false, "the archived ones instead")
	cmd.Flags().StringVar(&agent, "agent", "", "only those of the agent of this `NAME`")
	cmd.Flags().IntVarP(&limit, "limit", "n", 20, "at most `N`")
	app.ChoiceFlag(cmd, &status, "status", "only those of this `STATUS`", "running", "waiting", "idle", "dormant", "error", "queued")
	app.ChoiceFlag(cmd, &source, "source", "only those from this `SOURCE`", wire.FromAgentd, wire.FromTerminal)
	app.CompleteFlag(cmd, "agent", a.CompleteAgent)
	return cmd
}

func firstSessions(ctx context.Context, a *app.App, n int, filter route.SessionQuery) ([]wire.Session, error) {
	var found []wire.Session
	for len(found) < n {
		filter.Limit, filter.Offset = min(n-len(found), app.MaxSessionsPage), len(found)
		page, err := client.List(ctx, a.Daemon, route.ListSessions, filter)
		found = append(found, page...)
		if err != nil || len(page) < filter.Limit {
			return found, err
		}
	}
	return found, nil
}

const maxNameWidth = 28

func sessionTable(a *app.App, sessions []wire.Session, projects []wire.Project) {
	if len(sessions) == 0 {
		a.Notes.Linef("No sessions. `agentd run -b BRANCH PROMPT` starts one.")
		return
	}
	names := map[string]string{}
	for _, p := range projects {
		names[p.ID] = p.Name
	}
	var rows [][]any
	for _, s := range sessions {
		branch := cmp.Or(s.Branch, "-")
		if a.Out.TTY != nil {
			branch = render.Cut(branch, maxNameWidth)
		}
		rows = append(rows, []any{
			render.ShortID(s.ID), render.StatusLabel(s.Status), cmp.Or(names[s.ProjectID], "-"), render.Bold(branch), s.Agent + render.InPlace(s.Place),
			render.Dollars(s.Usage.CostUSD), render.Dim(render.Ago(s.UpdatedAt)), s.Title,
		})
	}
	a.Out.Table([]string{"ID", "STATUS", "PROJECT", "BRANCH", "AGENT", "COST", "ACTIVE", "TITLE"}, rows)
}

// mentionMirrored says what a list of sessions leaves out.
func mentionMirrored(ctx context.Context, a *app.App) {
	if status, err := client.Call(ctx, a.Daemon, route.GetMirror, route.None{}); err == nil && status.Sessions > 0 {
		a.Notes.Linef("%s", render.Dim("Not shown: "+render.DescribeMirrored(status)))
	}
}
