package review

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"agentd/daemon/cli/app"
	"agentd/daemon/cli/client"
	"agentd/daemon/cli/render"
	"agentd/daemon/cli/watch"
	"agentd/daemon/wire"
	"agentd/daemon/wire/quote"
	"agentd/daemon/wire/route"
)

// endedLandings is how many of those that have ended a person is shown.
const endedLandings = 20

func listLandings(ctx context.Context, a *app.App) error {
	p, err := a.Project(ctx)
	if err != nil {
		return err
	}
	return app.ShowList(ctx, a, route.ListLandings, route.On(p.ID), func(landings []wire.Landing) {
		older := max(len(landings)-endedLandings, 0)
		live := slices.DeleteFunc(slices.Clone(landings[:older]), func(l wire.Landing) bool { return !l.State.Live() })
		landingTable(a, append(live, landings[older:]...), "Nothing has landed in this project, and nothing is on its way.")
	})
}

// printLandings follows the table with all that its cells could not hold.
func printLandings(a *app.App, landings []wire.Landing, whenEmpty string) error {
	return a.Print(wire.ListOf(landings), func() {
		landingTable(a, landings, whenEmpty)
		told := map[string]bool{} // a red target fails them all for one reason
		for _, l := range landings {
			for _, warning := range l.Warnings {
				a.Warn(l.Branch + ": " + warning)
			}
			if l.State != wire.LandingFailed || told[l.Reason] {
				continue
			}
			told[l.Reason] = true
			a.Notes.Linef("\n%s %s", render.Red(l.Branch+":"), l.Reason)
			if l.CheckID != "" {
				a.Notes.Linef("Its last check's whole output: agentd land --log %s", l.CheckID)
			}
		}
	})
}

func landingTable(a *app.App, landings []wire.Landing, whenEmpty string) {
	var rows [][]any
	for _, l := range landings {
		rows = append(rows, []any{render.Bold(watch.LandingName(l)), l.Branch, l.Into, render.State(l.State), render.ShortID(l.Commit), l.CheckID, landingRemark(l)})
	}
	a.List([]string{"WORK", "BRANCH", "INTO", "STATE", "COMMIT", "CHECK", "WHY"}, rows, whenEmpty)
}

func landingRemark(l wire.Landing) string {
	var remarks []string
	if l.Fixes > 0 {
		remarks = append(remarks, "went back to its agent "+render.Plural(l.Fixes, "time"))
	}
	if l.Flaky {
		remarks = append(remarks, "the check is flaky")
	}
	reason, _, _ := strings.Cut(l.Reason, "\n")
	return cmp.Or(strings.TrimSuffix(reason, ":"), strings.Join(remarks, "; "))
}

// printCheckLog prints a log as it is read, except as JSON, which is one document.
func printCheckLog(ctx context.Context, a *app.App, id string) error {
	if id == "" {
		return app.Usagef("CHECK is empty")
	}
	var (
		whole strings.Builder
		safe  quote.Cleaner // a colour code may span two pages
	)
	for query := (route.CheckLogQuery{ID: id}); a.Out.Err == nil; {
		page, err := client.Call(ctx, a.Daemon, route.ReadCheckLog, query)
		if err != nil {
			return err
		}
		if a.JSON {
			whole.WriteString(page.Text)
		} else {
			a.Out.Printf("%s", safe.Clean(page.Text))
		}
		if query.Offset = page.Next; page.Next >= page.Size {
			page.Text = whole.String()
			return a.Print(page, func() { a.Out.Printf("%s", safe.Flush()) })
		}
	}
	return nil
}
