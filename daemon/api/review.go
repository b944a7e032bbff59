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

	handleList(r, route.Land, withBody(r.Land.Land))
	handleList(r, route.ListLandings, byID(r.Land.List))
	handle(r, route.GetLanding, byID(r.Land.Get))
	handle(r, route.CancelLanding, byID(r.Land.Cancel))
	handle(r, route.GetCheck, byID(r.Workspace.StoredCheck))
	handle(r, route.ReadCheckLog, func(ctx context.Context, in *route.CheckLogQuery) (wire.CheckLog, error) {
		return r.Workspace.ReadCheckLog(ctx, in.ID, in.Offset)
	})
}

func pullRoutes(r *router) {
	handle(r, route.GetPullRequest, func(ctx context.Context, in *route.PullQuery) (wire.PullRequest, error) {
		return r.Forge.Get(ctx, in.ID, in.Refresh)
	})
	handle(r, route.ListPullRequests, func(ctx context.Context, in *route.PullQuery) (wire.PullRequests, error) {
		return r.Forge.List(ctx, in.ID, in.Refresh)
	})
	handle(r, route.UpdatePullRequest, withBody(r.Forge.Update))
	handleDelete(r, route.ForgetPullRequest, r.Forge.Forget)
	handleList(r, route.ListPullComments, byID(r.Forge.Comments))
	handle(r, route.SendPullComments, withBody(r.Forge.SendComments))
	handle(r, route.ImportTasks, withBody(r.Forge.Import))
}
