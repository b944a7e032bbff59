package api

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"agentd/daemon/config"
	"agentd/daemon/history/search"
	"agentd/daemon/wire"
	"agentd/daemon/wire/route"
	"agentd/providers"
	"agentd/store"
)

func historyRoutes(r *router) {
	handleList(r, route.Search, func(ctx context.Context, in *route.SearchQuery) ([]wire.SearchHit, error) {
		const mostHits = 200
		return r.Search.Search(ctx, search.Query{
			Text: in.Text, ProjectID: in.ProjectID, SessionID: in.SessionID, Agent: in.Agent, Type: providers.EntryType(in.Type),
			SearchScope: store.SearchScope{Source: in.Source, Archived: either(in.Archived), Since: in.Since, Until: in.Until},
			Limit:       min(in.Limit, mostHits), Offset: in.Offset,
		})
	})
	handleRaw(r, route.ExportSession, func(ctx context.Context, in *route.ExportQuery) (*huma.StreamResponse, error) {
		s, err := r.Sessions.Get(ctx, in.ID)
		write, mediaType, extension := r.Export.Markdown, "text/markdown; charset=utf-8", ".md"
		if in.Format == "jsonl" {
			write, mediaType, extension = r.Export.JSONLines, "application/jsonl", ".jsonl"
		}
		return &huma.StreamResponse{Body: func(call huma.Context) {
			call.SetHeader("Content-Type", mediaType)
			call.SetHeader("Content-Disposition", `attachment; filename="`+s.ID+extension+`"`)
			if write(ctx, s, call.BodyWriter()) != nil {
				panic(http.ErrAbortHandler) // so that half a file does not look whole
			}
		}}, err
	})
	handle(r, route.ImportSession, func(ctx context.Context, in *route.Upload) (wire.Session, error) {
		return r.Export.Import(ctx, in.Content)
	}, bodyLimit(-1))

	handle(r, route.GetMirror, bare(r.Mirror.Coverage))
	handle(r, route.GetEntryOrigin, func(ctx context.Context, in *route.OriginPath) (wire.EntryOrigin, error) {
		return r.Mirror.Origin(ctx, in.ID, in.Index)
	})
	handle(r, route.TakeOverSession, byID(r.Mirror.Takeover))
	handle(r, route.Sweep, func(ctx context.Context, in *route.Body[wire.SweepRequest]) (wire.SweepResult, error) {
		return r.Retention.Sweep(ctx, in.Body)
	})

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
	handle(r, route.GetBudget, bare(r.Usage.Budget))
	handle(r, route.SetBudget, func(ctx context.Context, in *route.Body[wire.BudgetChange]) (wire.Budget, error) {
		return r.Usage.SetDailyBudget(ctx, in.Body.DailyUSD)
	})
}
