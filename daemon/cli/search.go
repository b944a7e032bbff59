package cli

import (
	"cmp"
	"strings"

	"github.com/spf13/cobra"

	"agentd/daemon/cli/client"
	"agentd/daemon/wire"
	"agentd/daemon/wire/route"
)

func (a *app) searchCommand() *cobra.Command {
	var (
		within      scope
		agent, kind string
		limit       int
	)
	cmd := &cobra.Command{
		Use:   "search QUERY",
		Short: "Find words in all conversations, newest first",
		Long: `Find the entries that hold every word of QUERY. End a word with * to match its start, and put a
phrase in double quotes. Case and accents do not matter, and no text is a syntax error.`,
		Example: `  agentd search main.go
  agentd search '"connection refused"' --here --since 7d
  agentd search 'migrat*' --type user --agent codex`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if limit < 1 {
				return usagef("--limit must be 1 or more")
			}
			query, err := a.scopeQuery(cmd.Context(), &within)
			if err != nil {
				return err
			}
			hits, err := client.List(cmd.Context(), a.daemon, route.Search, route.SearchQuery{
				Text: strings.Join(args, " "), Agent: agent, Type: kind, Limit: limit,
				ProjectID: query.ProjectID, SessionID: query.SessionID, Since: query.Since, Until: query.Until,
			})
			if err != nil {
				return err
			}
			return a.print(wire.ListOf(hits), func() { a.printHits(hits) })
		},
	}
	within.addFlags(cmd)
	cmd.Flags().StringVar(&agent, "agent", "", "only with the agent of this `NAME`")
	cmd.Flags().IntVarP(&limit, "limit", "n", 20, "at most `N`, up to 200")
	choiceFlag(cmd, &kind, "type", "only entries of this `TYPE`", "user", "assistant", "thinking", "tool_use", "tool_result", "approval_request", "system", "error")
	completeFlag(cmd, "agent", a.completeAgent)
	return cmd
}

func (a *app) printHits(hits []wire.SearchHit) {
	if len(hits) == 0 {
		a.notes.Linef("Nothing matches.")
	}
	for i, hit := range hits {
		if i == 0 || hits[i-1].SessionID != hit.SessionID {
			a.out.Linef("%s  %s  %s", cyan(shortID(hit.SessionID)), bold(oneLine(cmp.Or(hit.Title, "untitled"))),
				dim(strings.TrimSpace(hit.Branch+"  "+hit.Agent+"  "+ago(hit.Time))))
		}
		a.out.Printf("  %s ", dim(a.out.Sprintf("#%d %s", hit.Index, hit.Type)))
		for _, part := range hit.Parts {
			if part.Match {
				a.out.Printf("%s", yellow(part.Text))
			} else {
				a.out.Printf("%s", part.Text)
			}
		}
		a.out.Linef("")
	}
}
