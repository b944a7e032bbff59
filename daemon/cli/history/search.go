package history

import (
	"cmp"
	"context"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"agentd/daemon/cli/app"
	"agentd/daemon/cli/render"
	"agentd/daemon/wire"
	"agentd/daemon/wire/quote"
	"agentd/daemon/wire/route"
)

func searchCommand(a *app.App) *cobra.Command {
	var within scope
	var query route.SearchQuery
	cmd := &cobra.Command{
		Use:   "search QUERY",
		Short: "Find words in all conversations, newest first",
		Long: `Find the entries that hold every word of QUERY. End a word with * to match its start, and put a
phrase in double quotes. Case and accents do not matter, and no text is a syntax error.
To search titles, use agentd ls --title.`,
		Example: `  agentd search main.go
  agentd search '"connection refused"' --here --since 7d
  agentd search 'migrat*' --type user --agent codex`,
		Annotations: app.TakesText,
	}
	within.addFlags(cmd)
	cmd.Flags().StringVar(&query.Agent, "agent", "", "only with the agent of this `NAME`")
	cmd.Flags().IntVarP(&query.Limit, "limit", "n", 20, "at most `N`, up to 200")
	app.ChoiceFlag(cmd, &query.Type, "type", "only entries of this `TYPE`", "user", "assistant", "thinking", "tool_use", "tool_result", "approval_request", "system", "error")
	app.ChoiceFlag(cmd, &query.Source, "source", "only in sessions that began in this `SOURCE`", "agentd", "terminal")
	archived := cmd.Flags().Bool("archived", false, "only in archived sessions")
	app.CompleteFlag(cmd, "agent", a.CompleteAgent)
	return app.Command(cmd, func(ctx context.Context, args []string) error {
		if query.Limit < 1 {
			return app.Usagef("--limit must be 1 or more")
		}
		in, err := scopeQuery(ctx, a, &within)
		if err != nil {
			return err
		}
		query.Text = strings.Join(args, " ")
		query.ProjectID, query.SessionID, query.Since, query.Until = in.ProjectID, in.SessionID, in.Since, in.Until
		if cmd.Flags().Changed("archived") {
			query.Archived = strconv.FormatBool(*archived)
		}
		return app.ShowList(ctx, a, route.Search, query, func(hits []wire.SearchHit) { printHits(a, hits) })
	})
}

func printHits(a *app.App, hits []wire.SearchHit) {
	if len(hits) == 0 {
		a.Notes.Linef("Nothing matches.")
	}
	for i, hit := range hits {
		if i == 0 || hits[i-1].SessionID != hit.SessionID {
			a.Out.Linef("%s  %s  %s", render.Cyan(render.ShortID(hit.SessionID)), render.Bold(quote.Line(cmp.Or(hit.Title, "untitled"))),
				render.Dim(strings.TrimSpace(hit.Branch+"  "+hit.Agent+"  "+render.Ago(hit.Time))))
		}
		a.Out.Printf("  %s ", render.Dim(a.Out.Sprintf("#%d %s", hit.Index, hit.Type)))
		for _, part := range hit.Parts {
			if part.Match {
				a.Out.Printf("%s", render.Yellow(part.Text))
			} else {
				a.Out.Printf("%s", part.Text)
			}
		}
		a.Out.Linef("")
	}
}
