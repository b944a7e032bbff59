package api

import (
	"cmp"
	"context"

	"github.com/danielgtaylor/huma/v2"

	"agentd/daemon/wire"
	"agentd/daemon/wire/route"
)

// Daemon is the running process.
type Daemon interface {
	Info() wire.DaemonInfo
	// Stop begins the shutdown, and returns once the agents have been dealt with.
	Stop(ctx context.Context, keepAgents bool) (wire.StopResult, error)
}

func daemonRoutes(r *router) {
	handle(r, route.GetDaemon, func(context.Context, *route.None) (wire.DaemonInfo, error) {
		return r.Daemon.Info(), nil
	})
	handle(r, route.StopDaemon, func(ctx context.Context, in *route.Body[wire.StopRequest]) (wire.StopResult, error) {
		return r.Daemon.Stop(ctx, in.Body.KeepAgents)
	})

	handleList(r, route.ListAgents, func(ctx context.Context, _ *route.None) ([]wire.Agent, error) {
		return r.Agents.List(ctx), nil
	})

	handle(r, route.CreateSignInCode, func(context.Context, *route.None) (wire.SignInCode, error) {
		return r.Auth.NewCode(), nil
	})
	handle(r, route.ExchangeSignInCode, func(ctx context.Context, in *route.Exchange) (wire.IssuedToken, error) {
		return r.Auth.Exchange(ctx, in.Body.Code, in.UserAgent)
	}, bodyLimit(4<<10), withoutToken)
	handle(r, route.CreateToken, func(ctx context.Context, in *route.Body[wire.NewToken]) (wire.IssuedToken, error) {
		project, err := r.Workspace.Project(ctx, in.Body.ProjectID)
		if err != nil {
			return wire.IssuedToken{}, err
		}
		return r.Auth.Issue(ctx, cmp.Or(in.Body.Name, "An agent in "+project.Name), project.ID)
	})
	handleList(r, route.ListTokens, bare(r.Auth.Tokens))
	handleDelete(r, route.RevokeToken, r.Auth.Revoke)
	handle(r, route.RotateToken, bare(r.Auth.Rotate))
}

// withoutToken documents a route that [public] lets through.
func withoutToken(op *huma.Operation) { op.Security = []map[string][]string{{}} }
