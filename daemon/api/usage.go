package api

import (
	"context"

	"agentd/daemon/config"
	"agentd/daemon/wire"
	"agentd/daemon/wire/route"
	"agentd/store"
)

func usageRoutes(r *router) {
	handle(r, route.GetUsage, func(ctx context.Context, in *route.ReportQuery) (wire.UsageReport, error) {
		zone, err := config.Zone(in.Zone)
		if err != nil {
			return wire.UsageReport{}, err
		}
		return r.Usage.Report(ctx, in.By, store.UsageFilter(in.UsageQuery), zone)
	})
	handleList(r, route.GetToolUsage, func(ctx context.Context, in *route.UsageQuery) ([]wire.ToolUsage, error) {
		return r.Usage.Tools(ctx, store.UsageFilter(*in))
	})
	handle(r, route.GetBudget, func(ctx context.Context, _ *route.None) (wire.Budget, error) { return r.Usage.Budget(ctx) })
	handle(r, route.SetBudget, func(ctx context.Context, in *route.Body[wire.BudgetChange]) (wire.Budget, error) {
		return r.Usage.SetDailyBudget(ctx, in.Body.DailyUSD)
	})
}
