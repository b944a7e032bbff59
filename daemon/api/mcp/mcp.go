// Package mcp is the agents' front door: the board and the history as MCP tools, a resource and a prompt.
//
// It authorises, translates and calls down. Every request's token is checked anew.
// A tool needs nothing that a restart would lose, so a client's calls go on working across one.
package mcp

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"sync"
	"time"

	sdkauth "github.com/modelcontextprotocol/go-sdk/auth"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"agentd/daemon/history/search"
	"agentd/daemon/history/usage"
	"agentd/daemon/session"
	"agentd/daemon/team/board"
	"agentd/daemon/team/handoff"
	"agentd/daemon/wire"
	"agentd/daemon/wire/tool"
	"agentd/daemon/workspace"
)

const (
	// sessionlessSince is the first version of the protocol that has no sessions.
	sessionlessSince = "2026-07-28"
	// sessionTimeout frees the session of a client that left without a word. Only subscriptions end with it.
	sessionTimeout = 24 * time.Hour
	// maxRequest leaves room for the largest record with every character escaped.
	maxRequest = 8 << 20
)

// Options is what a Server is built from.
type Options struct {
	Log        *slog.Logger
	Board      *board.Service
	Handoffs   *handoff.Service
	Sessions   *session.Manager
	Search     *search.Index
	Usage      *usage.Service
	Workspace  *workspace.Service
	Executable string // this program, which agents start as `agentd mcp`
	Home       string // by which that finds this daemon
}

// Server is safe for concurrent use.
type Server struct {
	Options
	open     func() *door // built on first use, to keep it out of the daemon's start
	stopping context.Context
	stop     context.CancelFunc
}

type door struct {
	protocol            *sdk.Server
	tools               handlers
	sessions, stateless http.Handler
}

// New returns a server, which every agent that starts from now on is given. Call it before the sessions are recovered.
func New(o Options) *Server {
	s := &Server{Options: o}
	s.stopping, s.stop = context.WithCancel(context.Background())
	s.open = sync.OnceValue(func() *door {
		protocol := tool.Offer(s)
		handler := func(stateless bool) http.Handler {
			return sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return protocol }, &sdk.StreamableHTTPOptions{
				Stateless: stateless, SessionTimeout: sessionTimeout, MaxRequestBodyBytes: maxRequest,
				DisableLocalhostProtection: true, // the API has checked Host and Origin, and knows allowed_hosts
			})
		}
		return &door{protocol, newHandlers(), handler(false), handler(true)}
	})
	o.Sessions.AddLaunchHook(s.beforeLaunch)
	o.Handoffs.Saved.Subscribe(func(h wire.Handoff) { go s.announce(h) })
	return s
}

// Run waits for ctx to end, and then ends the streams, which would hold up the daemon's shutdown.
func (s *Server) Run(ctx context.Context) {
	<-ctx.Done()
	s.stop()
}

// Serve answers one request of streamable HTTP, whose token has been checked.
func (s *Server) Serve(w http.ResponseWriter, req *http.Request, caller board.Caller) {
	ctx, cancel := context.WithCancel(req.Context())
	defer cancel()
	if req.Method == http.MethodGet || req.Header.Get("Mcp-Method") == "subscriptions/listen" {
		defer context.AfterFunc(s.stopping, cancel)()
	}
	// The SDK ties a session to whoever opened it only if it has seen a token itself.
	admitted := sdkauth.RequireBearerToken(func(context.Context, string, *http.Request) (*sdkauth.TokenInfo, error) {
		return &sdkauth.TokenInfo{UserID: fmt.Sprint(caller)}, nil
	}, &sdkauth.RequireBearerTokenOptions{AllowMissingExpiration: true})
	req = req.Clone(context.WithValue(ctx, callerKey{}, caller))
	req.Header.Set("Authorization", "Bearer admitted")
	admitted(s.open().handlerFor(req)).ServeHTTP(w, req)
}

type callerKey struct{}

// callerOf returns who made a request. In a session that is whoever opened it, since nobody else may use it.
func callerOf(ctx context.Context) board.Caller { return ctx.Value(callerKey{}).(board.Caller) }

// handlerFor serves a call in a session that an earlier daemon had as one that needs no session.
func (d *door) handlerFor(req *http.Request) http.Handler {
	if req.Header.Get("Mcp-Protocol-Version") >= sessionlessSince {
		return d.stateless
	}
	id := req.Header.Get("Mcp-Session-Id")
	if id == "" || req.Method != http.MethodPost {
		return d.sessions
	}
	for known := range d.protocol.Sessions() {
		if known.ID() == id {
			return d.sessions
		}
	}
	return d.stateless
}
