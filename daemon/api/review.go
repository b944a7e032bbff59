package api

import (
	"context"

	"agentd/daemon/review"
	"agentd/daemon/wire"
	"agentd/daemon/wire/route"
)

func reviewRoutes(r *router) {
	handle(r, route.GetDiff, func(ctx context.Context, in *route.DiffQuery) (wire.Diff, error) {
		return r.Review.Diff(ctx, in.ID, review.DiffRequest{Turn: in.Turn.Get(), Path: in.Path, Pathspecs: in.Pathspec, Context: in.Context, Summary: in.Summary})
	})
	handle(r, route.SendComments, withBody(r.Review.SendComments))
	handle(r, route.AskReviewer, withBody(r.Review.AskReviewer))
	handle(r, route.HandToAgent, withBody(r.Land.Fix))

	handleList(r, route.ListCheckpoints, byID(r.Checkpoints.List))
	handle(r, route.Rewind, withBody(r.Checkpoints.Rewind))
	handle(r, route.UndoRewind, func(ctx context.Context, in *route.IDBody[wire.UndoRequest]) (wire.RewindResult, error) {
		return r.Checkpoints.UndoRewind(ctx, in.ID, in.Body.ID, in.Body.DryRun)
	})
	handleList(r, route.ListRewinds, byID(r.Checkpoints.Rewinds))
	handle(r, route.ForkSession, withBody(r.Checkpoints.Fork))

	handle(r, route.ListConflicts, byID(r.Radar.Conflicts))
	handle(r, route.UpdateBranch, withBody(r.Review.Update))
	handle(r, route.Merge, withBody(r.Land.Merge))
	handle(r, route.Push, withBody(r.Forge.Push))
}
