// Package api is the HTTP front door: it authorises, translates and calls down.
//
// The Go types of its routes are the OpenAPI document. Every refusal, whoever
// makes it, is an RFC 9457 problem with a stable code. Over TCP a request needs a
// known Host, no foreign Origin and a token; the private Unix socket needs none.
package api

import (
	"log/slog"
	"net/http"
	"net/http/pprof"

	"agentd/daemon/agents"
	"agentd/daemon/api/auth"
	"agentd/daemon/api/mcp"
	"agentd/daemon/history/export"
	"agentd/daemon/history/mirror"
	"agentd/daemon/history/retention"
	"agentd/daemon/history/search"
	"agentd/daemon/history/usage"
	"agentd/daemon/review"
	"agentd/daemon/review/checkpoint"
	"agentd/daemon/review/forge"
	"agentd/daemon/review/land"
	"agentd/daemon/review/radar"
	"agentd/daemon/session"
	"agentd/daemon/team/board"
	"agentd/daemon/team/handoff"
	"agentd/daemon/team/queue"
	"agentd/daemon/team/report"
	"agentd/daemon/workspace"
	"agentd/daemon/workspace/terminal"
	"agentd/patch"
	"agentd/web"
)

// Services is what the routes call. They are nil while the OpenAPI document is made
// without a daemon, so registering a route may name their methods, but not call them.
type Services struct {
	Log          *slog.Logger
	AllowedHosts []string
	Daemon       Daemon
	Auth         *auth.Service
	Feed         *patch.Feed
	Workspace    *workspace.Service
	Agents       *agents.Roster
	Sessions     *session.Manager
	Search       *search.Index
	Export       *export.Service
	Mirror       *mirror.Service
	Retention    *retention.Service
	Usage        *usage.Service
	Review       *review.Service
	Checkpoints  *checkpoint.Service
	Radar        *radar.Radar
	Land         *land.Service
	Forge        *forge.Service
	Board        *board.Service
	Handoffs     *handoff.Service
	MCP          *mcp.Server
	Queue        *queue.Service
	Report       *report.Service
	Terminals    *terminal.Service
}

// groups lists the routes, by area.
var groups = []func(*router){
	daemonRoutes,
	placeRoutes,
	projectRoutes,
	sessionRoutes,
	entryRoutes,
	messageRoutes,
	streamRoutes,
	historyRoutes,
	worktreeRoutes,
	reviewRoutes,
	pullRoutes,
	boardRoutes,
	handoffRoutes,
	terminalRoutes,
}

// Handlers returns those for the TCP listener, for the private Unix socket and for what places call.
func Handlers(services Services) (tcp, socket, places http.Handler) {
	r := newRouter(services)

	site := http.NewServeMux()
	site.HandleFunc("GET /healthz", health)
	site.Handle("/api/", r)
	site.HandleFunc("/mcp", r.serveMCP)
	site.Handle("/", web.Handler())

	private := http.NewServeMux()
	private.HandleFunc("/debug/pprof/", pprof.Index)
	private.HandleFunc("/debug/pprof/profile", pprof.Profile)
	private.HandleFunc("/debug/pprof/symbol", pprof.Symbol)
	private.HandleFunc("/debug/pprof/trace", pprof.Trace)
	private.HandleFunc("/mcp", r.servePrivateMCP)
	private.Handle("/", site)

	return observed(r.Log, r.checkAddress(r.requireToken(site))), observed(r.Log, private), observed(r.Log, http.HandlerFunc(r.servePlace))
}

func health(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	_, _ = w.Write([]byte(`{"status":"ok"}` + "\n"))
}
