package api

import (
	"context"
	"time"

	"agentd/daemon/team/board"
	"agentd/daemon/wire"
	"agentd/store"
)

// HandoffPath names the handoff of a project, or of one of its branches.
type HandoffPath struct {
	ID     string `path:"id"`
	Branch string `query:"branch" doc:"Leave it out for the project's own handoff"`
}

func (p HandoffPath) at(version int) store.HandoffKey {
	return store.HandoffKey{ProjectID: p.ID, Branch: p.Branch, Version: version}
}

type handoffVersionInput struct {
	HandoffPath
	Version int `query:"version" minimum:"0" doc:"The current one by default"`
}

type handoffLogInput struct {
	HandoffPath
	From  int `query:"from" minimum:"0" doc:"The newest version to list"`
	Limit int `query:"limit" minimum:"1" maximum:"200" default:"20"`
}

type saveHandoffInput struct {
	HandoffPath
	Body wire.HandoffChange
}

type revertHandoffInput struct {
	HandoffPath
	Body wire.HandoffRevert
}

type picture struct {
	ContentType string `header:"Content-Type"`
	Body        []byte
}

type listRecordsInput struct {
	ID      string    `path:"id"`
	AgentID string    `query:"agent_id"`
	Since   time.Time `query:"since"`
	Limit   int       `query:"limit" minimum:"1" maximum:"200" default:"20"`
	Offset  int       `query:"offset" minimum:"0"`
}

func handoffRoutes(r *router) {
	route(r, "GET /projects/{id}/handoffs", "listHandoffs", "List the current version of each of a project's handoffs",
		func(ctx context.Context, in *projectInput) (*reply[wire.List[wire.Handoff]], error) {
			return respondList(r.Handoffs.List(ctx, in.ID))
		})
	route(r, "GET /projects/{id}/handoff", "getHandoff", "Get a handoff, with recent progress and how far the repository has moved since",
		func(ctx context.Context, in *handoffVersionInput) (*reply[wire.Resumption], error) {
			return respond(r.Handoffs.Resume(ctx, board.User(), in.at(in.Version)))
		})
	route(r, "POST /projects/{id}/handoff", "saveHandoff", "Save a new version of a handoff",
		func(ctx context.Context, in *saveHandoffInput) (*reply[wire.Handoff], error) {
			return respond(r.Handoffs.Save(ctx, board.User(), in.ID, in.Branch, in.Body))
		}, status(201))
	route(r, "GET /projects/{id}/handoff/versions", "listHandoffVersions", "List a handoff's versions, newest first",
		func(ctx context.Context, in *handoffLogInput) (*reply[wire.List[wire.Handoff]], error) {
			return respondList(r.Handoffs.Versions(ctx, in.at(in.From), in.Limit))
		})
	route(r, "GET /projects/{id}/handoff/screenshot", "getHandoffScreenshot", "Get the picture of the page that was kept with a handoff, as a PNG",
		func(ctx context.Context, in *handoffVersionInput) (*picture, error) {
			png, err := r.Handoffs.Screenshot(ctx, in.at(in.Version))
			return &picture{ContentType: "image/png", Body: png}, err
		})
	route(r, "POST /projects/{id}/handoff/revert", "revertHandoff", "Add a version that is a copy of an earlier one",
		func(ctx context.Context, in *revertHandoffInput) (*reply[wire.Handoff], error) {
			return respond(r.Handoffs.Revert(ctx, board.User(), in.at(in.Body.Version)))
		}, status(201))
}

func recordRoutes(r *router) {
	route(r, "GET /projects/{id}/records", "listRecords", "List the records that were stored in a project, newest first",
		func(ctx context.Context, in *listRecordsInput) (*reply[wire.List[wire.Record]], error) {
			return respondList(r.Board.Records(ctx, store.HistoryFilter{ProjectID: in.ID, AgentID: in.AgentID, Since: in.Since, Limit: in.Limit, Offset: in.Offset}))
		})
	route(r, "POST /projects/{id}/records", "addRecord", "Store a record",
		func(ctx context.Context, in *boardBody[wire.NewRecord]) (*reply[wire.Record], error) {
			return respond(r.Board.AddRecord(ctx, board.User(), in.ID, in.Body))
		}, status(201))
	route(r, "GET /records/{id}", "getRecord", "Get a record",
		func(ctx context.Context, in *boardItemInput) (*reply[wire.Record], error) {
			return respond(r.Board.Record(ctx, board.User(), in.ID))
		})
	route(r, "DELETE /records/{id}", "deleteRecord", "Delete a record",
		func(ctx context.Context, in *boardItemInput) (*none, error) {
			return nil, r.Board.DeleteRecord(ctx, in.ID)
		})
}
