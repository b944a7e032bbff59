package cli

import (
	"context"
	"math"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"agentd/daemon/cli/client"
	"agentd/daemon/wire"
	"agentd/daemon/wire/route"
)

func (a *app) usageCommand() *cobra.Command {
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
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			query, err := a.scopeQuery(cmd.Context(), &within)
			if err != nil {
				return err
			}
			if by == "tool" {
				return a.showToolUsage(cmd.Context(), query)
			}
			report, err := client.Call(cmd.Context(), a.daemon, route.GetUsage, route.ReportQuery{UsageQuery: query, By: by, Zone: localZone()})
			if err != nil {
				return err
			}
			return a.print(report, func() { a.printUsage(by, report) })
		},
	}
	within.addFlags(cmd)
	choiceFlag(cmd, &by, "by", "sum by this `MEASURE`", wire.ByDay, wire.ByProject, wire.BySession, wire.ByModel, "tool")
	return cmd
}

// localZone names this machine's time zone for a daemon that may be in another.
func localZone() string {
	name, set := os.LookupEnv("TZ")
	if !set {
		link, _ := os.Readlink("/etc/localtime") // without it, the offset will do
		_, name, _ = strings.Cut(link, "zoneinfo/")
	}
	if _, err := time.LoadLocation(name); err != nil || name == "" {
		return time.Now().Format("-07:00")
	}
	return name
}

func (a *app) printUsage(by string, report wire.UsageReport) {
	row := func(name any, t wire.UsageTotal) []any {
		cost := "unknown"
		if t.CostUSD != nil {
			cost = dollars(t.CostUSD)
		} else if t.PricedUSD > 0 {
			cost = dollars(&t.PricedUSD) + " + unknown"
		}
		return []any{name, tokens(t.InputTokens), tokens(t.OutputTokens), tokens(t.CacheReadTokens), tokens(t.CacheWriteTokens), cost}
	}
	var rows [][]any
	for _, sum := range report.Items {
		if by == wire.BySession {
			sum.Name = shortID(sum.Key) + "  " + cut(oneLine(sum.Name), 40)
		}
		rows = append(rows, row(sum.Name, sum.UsageTotal))
	}
	if len(rows) > 1 {
		rows = append(rows, row(bold("total"), report.Total))
	}
	a.list([]string{strings.ToUpper(by), "INPUT", "OUTPUT", "CACHE READ", "CACHE WRITE", "COST"}, rows, "Nothing was spent.")
}

func (a *app) showToolUsage(ctx context.Context, query route.UsageQuery) error {
	tools, err := client.List(ctx, a.daemon, route.GetToolUsage, query)
	if err != nil {
		return err
	}
	return a.print(wire.ListOf(tools), func() {
		var rows [][]any
		for _, t := range tools {
			rows = append(rows, []any{t.Tool, t.Calls, humanize.IBytes(uint64(t.InputBytes)), humanize.IBytes(uint64(t.OutputBytes))})
		}
		a.list([]string{"TOOL", "CALLS", "INPUT", "OUTPUT"}, rows, "No tool was called.")
	})
}

func (a *app) budgetCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "budget [USD]",
		Short: "Show or set the daily budget",
		Long: `Show or set what all agents together may spend in a day; 0 means no limit. At 80% sessions are
warned. At 100% they are interrupted, and their messages wait until midnight or until it is raised.`,
		Example: `  agentd budget 25
  agentd session set fix-login --budget 5   # for one session`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			budget, err := a.budget(cmd.Context(), args)
			if err != nil {
				return err
			}
			return a.print(budget, func() {
				if budget.DailyUSD == nil {
					a.out.Linef("Spent %s today. There is no daily budget.", dollars(&budget.TodayUSD))
				} else {
					a.out.Linef("Spent %s of %s today.", dollars(&budget.TodayUSD), dollars(budget.DailyUSD))
				}
			})
		},
	}
}

func (a *app) budget(ctx context.Context, args []string) (wire.Budget, error) {
	if len(args) == 0 {
		return client.Call(ctx, a.daemon, route.GetBudget, route.None{})
	}
	usd, err := strconv.ParseFloat(strings.TrimPrefix(args[0], "$"), 64)
	if err != nil || usd < 0 || math.IsInf(usd, 0) || math.IsNaN(usd) {
		return wire.Budget{}, usagef("%q is not an amount; give US dollars, such as 12.50, or 0 for no budget", args[0])
	}
	return client.Call(ctx, a.daemon, route.SetBudget, route.With(wire.BudgetChange{DailyUSD: usd}))
}
