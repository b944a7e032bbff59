package api

import (
	"context"

	"github.com/danielgtaylor/huma/v2"

	"agentd/daemon/auth"
)

type exchangeInput struct {
	UserAgent string `header:"User-Agent" hidden:"true"`
	Body      exchangeRequest
}

type exchangeRequest struct {
	Code string `json:"code"`
}

type tokenInput struct {
	ID string `path:"id"`
}

func authRoutes(r *router) {
	route(r, "POST /auth/codes", "createSignInCode", "Make a single-use sign-in code",
		func(context.Context, *none) (*reply[auth.SignInCode], error) {
			return respond(r.Auth.NewCode(), nil)
		})
	route(r, "POST /auth/exchange", "exchangeSignInCode", "Exchange a sign-in code for a token",
		func(ctx context.Context, in *exchangeInput) (*reply[auth.IssuedToken], error) {
			return respond(r.Auth.Exchange(ctx, in.Body.Code, in.UserAgent))
		}, bodyLimit(4<<10), withoutToken)
	route(r, "GET /auth/tokens", "listTokens", "List the tokens that were issued",
		func(ctx context.Context, _ *none) (*reply[List[auth.Token]], error) {
			return respondList(r.Auth.Tokens(ctx))
		})
	route(r, "DELETE /auth/tokens/{id}", "revokeToken", "Revoke a token and close its streams",
		func(ctx context.Context, in *tokenInput) (*none, error) {
			return nil, r.Auth.Revoke(ctx, in.ID)
		})
	route(r, "POST /auth/rotate", "rotateToken", "Replace the token file and revoke every other token and code",
		func(ctx context.Context, _ *none) (*reply[auth.Rotation], error) {
			return respond(r.Auth.Rotate(ctx))
		})
}

// withoutToken documents a route that [public] lets through.
func withoutToken(op *huma.Operation) { op.Security = []map[string][]string{{}} }
