package api

import (
	"cmp"
	"context"

	"github.com/danielgtaylor/huma/v2"

	"agentd/daemon/wire"
)

type exchangeInput struct {
	UserAgent string `header:"User-Agent" hidden:"true"`
	Body      wire.ExchangeRequest
}

type tokenInput struct {
	ID string `path:"id"`
}

func authRoutes(r *router) {
	route(r, "POST /auth/codes", "createSignInCode", "Make a single-use sign-in code",
		func(context.Context, *none) (*reply[wire.SignInCode], error) {
			return respond(r.Auth.NewCode(), nil)
		})
	route(r, "POST /auth/exchange", "exchangeSignInCode", "Exchange a sign-in code for a token",
		func(ctx context.Context, in *exchangeInput) (*reply[wire.IssuedToken], error) {
			return respond(r.Auth.Exchange(ctx, in.Body.Code, in.UserAgent))
		}, bodyLimit(4<<10), withoutToken)
	route(r, "POST /auth/tokens", "createToken", "Make a token that shares one project with an outside agent",
		func(ctx context.Context, in *struct{ Body wire.NewToken }) (*reply[wire.IssuedToken], error) {
			project, err := r.Workspace.Project(ctx, in.Body.ProjectID)
			if err != nil {
				return nil, err
			}
			return respond(r.Auth.Issue(ctx, cmp.Or(in.Body.Name, "An agent in "+project.Name), project.ID))
		}, status(201))
	route(r, "GET /auth/tokens", "listTokens", "List the tokens that were issued",
		func(ctx context.Context, _ *none) (*reply[wire.List[wire.Token]], error) {
			return respondList(r.Auth.Tokens(ctx))
		})
	route(r, "DELETE /auth/tokens/{id}", "revokeToken", "Revoke a token and close its streams",
		func(ctx context.Context, in *tokenInput) (*none, error) {
			return nil, r.Auth.Revoke(ctx, in.ID)
		})
	route(r, "POST /auth/rotate", "rotateToken", "Replace the token file and revoke every other token and code",
		func(ctx context.Context, _ *none) (*reply[wire.TokenRotation], error) {
			return respond(r.Auth.Rotate(ctx))
		})
}

// withoutToken documents a route that [public] lets through.
func withoutToken(op *huma.Operation) { op.Security = []map[string][]string{{}} }
