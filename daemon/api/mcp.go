package api

import (
	"net/http"

	"agentd/daemon/api/auth"
	"agentd/daemon/team/board"
)

// serveMCP serves a request that was admitted, or that came over the private socket without a token.
func (r *router) serveMCP(w http.ResponseWriter, req *http.Request) {
	token := auth.Caller(req.Context())
	r.MCP.Serve(w, req, board.Caller{TokenID: token.ID, ProjectID: token.ProjectID})
}

// servePrivateMCP holds `agentd mcp` to the token that it offers. An agent's own is good nowhere else.
func (r *router) servePrivateMCP(w http.ResponseWriter, req *http.Request) {
	if req.Header.Get("Authorization") == "" {
		r.serveMCP(w, req)
		return
	}
	switch agent, found, err := r.Board.CallerByKey(req.Context(), auth.Hash(offeredToken(req))); {
	case err != nil:
		writeProblem(w, req, err)
	case found:
		r.MCP.Serve(w, req, agent)
	default:
		r.requireToken(http.HandlerFunc(r.serveMCP)).ServeHTTP(w, req)
	}
}
