package api

import (
	"context"

	"agentd/daemon/wire"
	"agentd/daemon/wire/route"
)

func pullRoutes(r *router) {
	handle(r, route.GetPullRequest, func(ctx context.Context, in *route.PullQuery) (wire.PullRequest, error) {
		return r.Forge.Get(ctx, in.ID, in.Refresh)
	})
	handle(r, route.ListPullRequests, func(ctx context.Context, in *route.PullQuery) (wire.PullRequests, error) {
		return r.Forge.List(ctx, in.ID, in.Refresh)
	})
	handle(r, route.UpdatePullRequest, withBody(r.Forge.Update))
	handleAction(r, route.ForgetPullRequest, func(ctx context.Context, in *route.ID) error { return r.Forge.Forget(ctx, in.ID) })
	handleList(r, route.ListPullComments, byID(r.Forge.Comments))
	handle(r, route.SendPullComments, withBody(r.Forge.SendComments))
	handle(r, route.ImportTasks, withBody(r.Forge.Import))
}
