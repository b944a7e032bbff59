package api

import (
	"context"
	"time"

	"agentd/daemon/history/usage"
	"agentd/daemon/wire"
	"agentd/store"
)

// UsageQuery is the part of a route's input that selects what was spent.
type UsageQuery struct {
	ProjectID string    `query:"project_id"`
	SessionID string    `query:"session_id"`
	Since     time.Time `query:"since"`
	Until     time.Time `query:"until" doc:"Exclusive"`
}

type reportQuery struct {
	UsageQuery
	By   string `query:"by" enum:"day,project,session,model" default:"day"`
	Zone string `query:"tz" doc:"The time zone of the days, as an IANA name or an offset; the daemon's by default"`
}

func usageRoutes(r *router) {
	route(r, "GET /usage", "getUsage", "Sum tokens and cost",
		func(ctx context.Context, in *reportQuery) (*reply[wire.UsageReport], error) {
			zone, err := usage.Zone(in.Zone)
			if err != nil {
				return nil, err
			}
			return respond(r.Usage.Report(ctx, in.By, store.UsageFilter(in.UsageQuery), zone))
		})
	route(r, "GET /usage/tools", "getToolUsage", "Count tool calls and their sizes",
		func(ctx context.Context, in *UsageQuery) (*reply[wire.List[wire.ToolUsage]], error) {
			return respondList(r.Usage.Tools(ctx, store.UsageFilter(*in)))
		})
	route(r, "GET /budget", "getBudget", "Get the daily budget and what is used of it",
		func(ctx context.Context, _ *none) (*reply[wire.Budget], error) { return respond(r.Usage.Budget(ctx)) })
	route(r, "PATCH /budget", "setBudget", "Set the daily budget",
		func(ctx context.Context, in *struct{ Body wire.BudgetChange }) (*reply[wire.Budget], error) {
			return respond(r.Usage.SetDailyBudget(ctx, in.Body.DailyUSD))
		})
}
