package api

import (
	"cmp"
	"context"

	"github.com/danielgtaylor/huma/v2"

	"agentd/daemon/wire"
	"agentd/daemon/wire/route"
)

func authRoutes(r *router) {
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
	handleList(r, route.ListTokens, func(ctx context.Context, _ *route.None) ([]wire.Token, error) {
		return r.Auth.Tokens(ctx)
	})
	handleAction(r, route.RevokeToken, func(ctx context.Context, in *route.ID) error {
		return r.Auth.Revoke(ctx, in.ID)
	})
	handle(r, route.RotateToken, func(ctx context.Context, _ *route.None) (wire.TokenRotation, error) {
		return r.Auth.Rotate(ctx)
	})
}

// withoutToken documents a route that [public] lets through.
func withoutToken(op *huma.Operation) { op.Security = []map[string][]string{{}} }
