package api

import (
	"context"
	"net"
	"net/http"

	"agentd/daemon/api/auth"
	"agentd/daemon/place"
	"agentd/daemon/place/sandbox"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/daemon/wire/route"
)

func placeRoutes(r *router) {
	handleList(r, route.ListPlaces, func(ctx context.Context, _ *route.None) ([]wire.Place, error) {
		return r.Workspace.Places.List(ctx), nil
	})
	handle(r, route.TestPlace, byID(func(ctx context.Context, name string) (wire.PlaceReport, error) {
		return sandbox.Test(ctx, r.Workspace.Places, name)
	}))
	handle(r, route.AllowHost, withBody(func(ctx context.Context, name string, in wire.AllowedHost) (wire.AllowedHost, error) {
		host, err := sandbox.Allow(ctx, r.Workspace.Places, name, in.Host)
		return wire.AllowedHost{Host: host}, err
	}))
}

type worktreeKey struct{}

// PlaceContext is the ConnContext of the server that places call.
func PlaceContext(ctx context.Context, conn net.Conn) context.Context {
	if call, ok := conn.(*place.Call); ok {
		return context.WithValue(ctx, worktreeKey{}, call.Worktree.WorkTree)
	}
	return ctx
}

// servePlace is all that a place reaches at home: MCP, as a session of its own worktree.
func (r *router) servePlace(w http.ResponseWriter, req *http.Request) {
	agent, found, err := r.Board.CallerByKey(req.Context(), auth.Hash(offeredToken(req)))
	if found {
		var s wire.Session
		s, err = r.Sessions.Get(req.Context(), agent.SessionID)
		found = s.Worktree == req.Context().Value(worktreeKey{})
	}
	switch {
	case err != nil:
		writeProblem(w, req, err)
	case !found || req.URL.Path != "/mcp":
		writeProblem(w, req, problem.InvalidToken.New("from a place, agentd answers only the MCP calls of that worktree's agents"))
	default:
		r.MCP.Serve(w, req, agent)
	}
}
