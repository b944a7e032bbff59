package team

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"agentd/daemon/cli/app"
	"agentd/daemon/cli/render"
	"agentd/daemon/wire"
	"agentd/daemon/wire/quote"
	"agentd/daemon/wire/route"
)

const (
	reportTitleWidth  = 32
	reportReasonWidth = 200
	reportReasonLines = 3
)

func reportCommand(a *app.App) *cobra.Command {
	var since app.TimeFlag
	cmd := &cobra.Command{
		Use:   "report",
		Short: "Say what needs you, what failed, what landed and what is ready",
		Long: `Say what needs you, what failed and why, what is ready and what landed, each with its check, its diff's size,
its cost and the next command. What still calls for you is listed whatever its age.`,
		Example: "  agentd report\n  agentd report --since 7d",
	}
	cmd.Flags().Var(&since, "since", "look back to `WHEN`: a date, or an age such as 7d (default: 24h)")
	return a.OnProject(cmd, func(ctx context.Context, p wire.Project, _ []string) error {
		return app.Show(ctx, a, route.GetReport, route.ProjectPeriod{ID: p.ID, Since: since.Time}, func(report wire.Report) {
			a.Out.Linef("%s %s.", render.Bold(p.Name+":"), report.Summary())
			for _, section := range report.Sections() {
				printReportSection(a, section)
			}
			if len(report.Ready) > 1 {
				a.Out.Linef("\n`agentd land` lands all that is ready.")
			}
			a.Out.Linef("\nSince %s: %s tokens, %s.", report.Since.Local().Format("Mon 2 Jan 15:04"), render.Tokens(report.Usage.Tokens()), reportCost(report.Usage))
		})
	})
}

func reportCost(spent wire.UsageTotal) string {
	if spent.CostUSD == nil {
		return render.Dollars(&spent.PricedUSD) + " for those that have a price"
	}
	return render.Dollars(spent.CostUSD)
}

// printReportSection makes a table, unless there are reasons, which need lines of their own.
func printReportSection(a *app.App, section wire.ReportSection) {
	a.Out.Linef("\n%s", render.Bold(section.Title))
	explains := slices.ContainsFunc(section.Items, func(i wire.ReportItem) bool { return i.Reason != "" })
	var rows [][]any
	for _, item := range section.Items {
		name, facts := cmp.Or(item.TaskID, render.ShortID(item.SessionID), string(item.Kind)), render.Dim(strings.Join(item.Facts(), ", "))
		if !explains {
			rows = append(rows, []any{"", name, render.Cut(quote.Line(item.Title), reportTitleWidth), facts, render.Cyan(item.Next)})
			continue
		}
		a.Out.Table(nil, [][]any{{"", name, item.Title, facts}})
		lines := strings.FieldsFunc(item.Reason, func(r rune) bool { return r == '\n' })
		for _, line := range lines[:min(len(lines), reportReasonLines)] {
			a.Out.Linef("      %s", render.Cut(quote.Line(line), reportReasonWidth))
		}
		a.Out.Linef("      %s", render.Cyan(item.Next))
	}
	a.Out.Table(nil, rows)
}
