package api

import (
	"context"

	"agentd/daemon/team/board"
	"agentd/daemon/wire"
	"agentd/daemon/wire/route"
	"agentd/store"
)

type picture struct {
	ContentType string `header:"Content-Type"`
	Body        []byte
}

func handoffRoutes(r *router) {
	handleList(r, route.ListHandoffs, byID(r.Handoffs.List))
	handle(r, route.GetHandoff, func(ctx context.Context, in *route.HandoffVersion) (wire.Resumption, error) {
		return r.Handoffs.Resume(ctx, board.User(), store.HandoffKey{ProjectID: in.ID, Branch: in.Branch, Version: in.Version})
	})
	handle(r, route.SaveHandoff, func(ctx context.Context, in *route.HandoffBody[wire.HandoffChange]) (wire.Handoff, error) {
		return r.Handoffs.Save(ctx, board.User(), in.ID, in.Branch, in.Body)
	})
	handleList(r, route.ListHandoffVersions, func(ctx context.Context, in *route.HandoffLog) ([]wire.Handoff, error) {
		return r.Handoffs.Versions(ctx, store.HandoffKey{ProjectID: in.ID, Branch: in.Branch, Version: in.From}, in.Limit)
	})
	handleRaw(r, route.GetHandoffScreenshot, func(ctx context.Context, in *route.HandoffVersion) (*picture, error) {
		png, err := r.Handoffs.Screenshot(ctx, store.HandoffKey{ProjectID: in.ID, Branch: in.Branch, Version: in.Version})
		return &picture{ContentType: "image/png", Body: png}, err
	})
	handle(r, route.RevertHandoff, func(ctx context.Context, in *route.HandoffBody[wire.HandoffRevert]) (wire.Handoff, error) {
		return r.Handoffs.Revert(ctx, board.User(), store.HandoffKey{ProjectID: in.ID, Branch: in.Branch, Version: in.Body.Version})
	})

	handleList(r, route.ListRecords, func(ctx context.Context, in *route.RecordQuery) ([]wire.Record, error) {
		return r.Board.Records(ctx, store.HistoryFilter{ProjectID: in.ID, AgentID: in.AgentID, Since: in.Since, Limit: in.Limit, Offset: in.Offset})
	})
	handle(r, route.AddRecord, withBodyAsUser(r.Board.AddRecord))
	handle(r, route.GetRecord, byIDAsUser(r.Board.Record))
	handleDelete(r, route.DeleteRecord, r.Board.DeleteRecord)
}
