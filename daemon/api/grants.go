package api

import (
	"context"
	"net/http"

	"agentd/daemon/wire"
)

func grantRoutes(r *router) {
	route(r, "GET /projects/{id}/grants", "listGrants", "List the grants of a project and of its sessions",
		func(ctx context.Context, in *projectInput) (*reply[wire.List[wire.Grant]], error) {
			return respondList(r.Sessions.Grants(ctx, in.ID))
		})
	route(r, "POST /projects/{id}/grants", "addGrant", "Grant a rule to a project, and allow the waiting requests that it covers",
		func(ctx context.Context, in *struct {
			ID   string `path:"id"`
			Body wire.NewGrant
		},
		) (*reply[wire.Grant], error) {
			return respond(r.Sessions.AddGrant(ctx, in.ID, in.Body.Rule))
		}, status(http.StatusCreated))
	route(r, "DELETE /grants/{id}", "removeGrant", "Take a grant back, from awake agents too",
		func(ctx context.Context, in *struct {
			ID string `path:"id"`
		},
		) (*none, error) {
			return nil, r.Sessions.RemoveGrant(ctx, in.ID)
		})
}
