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
	filter := route.SessionQuery{Order: "updated"}
	cmd := &cobra.Command{
		Use:     "ls",
		Aliases: []string{"list"},
		Short:   "List sessions, the most recently active first",
		Long:    "List sessions, the most recently active first. Those that only ever ran in a terminal need --source terminal.",
		Example: `  agentd ls
  agentd ls --here --status waiting
  agentd ls --here --source terminal
  agentd ls -n 500 --json`,
	}
	cmd.Flags().StringVar(&filter.Title, "title", "", "only those whose title has these `WORDS`")
	here := cmd.Flags().Bool("here", false, "only those of the current repository")
	archived := cmd.Flags().Bool("archived", false, "the archived ones instead")
	cmd.Flags().StringVar(&filter.Agent, "agent", "", "only those of the agent of this `NAME`")
	limit := cmd.Flags().IntP("limit", "n", 20, "at most `N`")
	app.ChoiceFlag(cmd, &filter.Status, "status", "only those of this `STATUS`", "running", "waiting", "idle", "dormant", "error", "queued")
	app.ChoiceFlag(cmd, &filter.Source, "source", "only those from this `SOURCE`", wire.FromAgentd, wire.FromTerminal)
	app.CompleteFlag(cmd, "agent", a.CompleteAgent)
	return app.Command(cmd, func(ctx context.Context, _ []string) error {
		if *limit < 1 {
			return app.Usagef("--limit must be 1 or more")
		}
		filter.Archived = strconv.FormatBool(*archived)
		if filter.Source == "" && !*archived {
			filter.Mirrored = "false"
		}
		if *here {
			p, err := a.NamedProject(ctx, nil)
			if err != nil {
				return err
			}
			filter.ProjectID = p.ID
		}
		found, err := firstSessions(ctx, a, *limit+1, filter)
		if err != nil {
			return err
		}
		projects, err := client.List(ctx, a.Daemon, route.ListProjects, route.None{})
		if err != nil {
			return err
		}
		shown := found[:min(len(found), *limit)]
		return a.Print(wire.ListOf(shown), func() {
			sessionTable(a, shown, projects)
			if len(found) > *limit {
				a.Notes.Linef("%s", render.Dim("There are more; -n shows them."))
			}
			if filter.Mirrored == "false" {
				mentionMirrored(ctx, a)
			}
		})
	})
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
			render.ShortID(s.ID), render.State(s.Status), cmp.Or(names[s.ProjectID], "-"), render.Bold(branch), s.Agent + render.InPlace(s.Place),
			render.Dollars(s.Usage.CostUSD), render.Dim(render.Ago(s.UpdatedAt)), s.Title,
		})
	}
	a.List([]string{"ID", "STATUS", "PROJECT", "BRANCH", "AGENT", "COST", "ACTIVE", "TITLE"}, rows, "No sessions. `agentd run -b BRANCH PROMPT` starts one.")
}

// mentionMirrored says what a list of sessions leaves out.
func mentionMirrored(ctx context.Context, a *app.App) {
	if status, err := client.Call(ctx, a.Daemon, route.GetMirror, route.None{}); err == nil && status.Sessions > 0 {
		a.Notes.Linef("%s", render.Dim("Not shown: "+render.DescribeMirrored(status)))
	}
}
