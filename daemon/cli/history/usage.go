package history

import (
	"context"
	"math"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"agentd/daemon/cli/app"
	"agentd/daemon/cli/render"
	"agentd/daemon/config"
	"agentd/daemon/wire"
	"agentd/daemon/wire/quote"
	"agentd/daemon/wire/route"
)

func usageCommand(a *app.App) *cobra.Command {
	var within scope
	by := wire.ByDay
	cmd := &cobra.Command{
		Use:   "usage",
		Short: "Show tokens and cost",
		Long: `Show tokens and cost, for conversations in agentd and in terminals, or tool calls by count and size.
Costs are at the API's list prices: with a subscription they are an equivalent, and not a bill.`,
		Example: `  agentd usage --since 30d
  agentd usage --by model --here
  agentd usage --by tool --session fix-login`,
	}
	within.addFlags(cmd)
	app.ChoiceFlag(cmd, &by, "by", "sum by this `MEASURE`", wire.ByDay, wire.ByProject, wire.BySession, wire.ByModel, "tool")
	return app.Command(cmd, func(ctx context.Context, _ []string) error {
		query, err := scopeQuery(ctx, a, &within)
		if err != nil {
			return err
		}
		if by == "tool" {
			return app.ShowList(ctx, a, route.GetToolUsage, query, toolTable(a))
		}
		request := route.ReportQuery{UsageQuery: query, By: by, Zone: config.LocalZone()}
		return app.Show(ctx, a, route.GetUsage, request, func(report wire.UsageReport) { printUsage(a, by, report) })
	})
}

func printUsage(a *app.App, by string, report wire.UsageReport) {
	row := func(name any, t wire.UsageTotal) []any {
		cost := "unknown"
		if t.CostUSD != nil {
			cost = render.Dollars(t.CostUSD)
		} else if t.PricedUSD > 0 {
			cost = render.Dollars(&t.PricedUSD) + " + unknown"
		}
		return []any{name, render.Tokens(t.InputTokens), render.Tokens(t.OutputTokens), render.Tokens(t.CacheReadTokens), render.Tokens(t.CacheWriteTokens), cost}
	}
	var rows [][]any
	for _, sum := range report.Items {
		if by == wire.BySession {
			sum.Name = render.ShortID(sum.Key) + "  " + render.Cut(quote.Line(sum.Name), 40)
		}
		rows = append(rows, row(sum.Name, sum.UsageTotal))
	}
	if len(rows) > 1 {
		rows = append(rows, row(render.Bold("total"), report.Total))
	}
	a.List([]string{strings.ToUpper(by), "INPUT", "OUTPUT", "CACHE READ", "CACHE WRITE", "COST"}, rows, "Nothing was spent.")
}

func toolTable(a *app.App) func([]wire.ToolUsage) {
	return app.Table(a, []string{"TOOL", "CALLS", "INPUT", "OUTPUT"}, "No tool was called.", func(t wire.ToolUsage) []any {
		return []any{t.Tool, t.Calls, humanize.IBytes(uint64(t.InputBytes)), humanize.IBytes(uint64(t.OutputBytes))}
	})
}

func budgetCommand(a *app.App) *cobra.Command {
	return app.Command(&cobra.Command{
		Use:   "budget [USD]",
		Short: "Show or set the daily budget",
		Long: `Show or set what all agents together may spend in a day; 0 means no limit. At 80% sessions are
warned. At 100% they are interrupted, and their messages wait until midnight or until it is raised.`,
		Example: `  agentd budget 25
  agentd session set fix-login --budget 5   # for one session`,
	}, func(ctx context.Context, args []string) error {
		show := func(budget wire.Budget) {
			if budget.DailyUSD == nil {
				a.Out.Linef("Spent %s today. There is no daily budget.", render.Dollars(&budget.TodayUSD))
			} else {
				a.Out.Linef("Spent %s of %s today.", render.Dollars(&budget.TodayUSD), render.Dollars(budget.DailyUSD))
			}
		}
		if len(args) == 0 {
			return app.Show(ctx, a, route.GetBudget, route.None{}, show)
		}
		usd, err := strconv.ParseFloat(strings.TrimPrefix(args[0], "$"), 64)
		if err != nil || usd < 0 || math.IsInf(usd, 0) || math.IsNaN(usd) {
			return app.Usagef("%q is not an amount; give US dollars, such as 12.50, or 0 for no budget", args[0])
		}
		return app.Show(ctx, a, route.SetBudget, route.With(wire.BudgetChange{DailyUSD: usd}), show)
	})
}
