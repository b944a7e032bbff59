package api

import (
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/gorilla/websocket"

	"agentd/daemon/api/auth"
	"agentd/daemon/wire/problem"
	"agentd/daemon/wire/route"
)

// checkAddress keeps other web pages out: one that rebinds its own name to this
// machine has an unknown Host, and one that calls across origins has a foreign Origin.
func (r *router) checkAddress(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		foreign := func(origin string) bool { return !ownOrigin(origin, req.Host, r.AllowedHosts) }
		switch {
		case !knownHost(req, r.AllowedHosts):
			writeProblem(w, req, problem.UnknownHost.New(
				"agentd does not answer to the name %q; if it is yours, add it to allowed_hosts in config.toml and run `agentd restart`", req.Host))
		case slices.ContainsFunc(req.Header.Values("Origin"), foreign):
			writeProblem(w, req, problem.ForeignOrigin.New(
				"a page at %q may not call agentd; if that is a proxy of yours, add its host to allowed_hosts in config.toml", req.Header.Get("Origin")))
		default:
			next.ServeHTTP(w, req)
		}
	})
}

// knownHost allows any port on loopback, because a tunnel has a port of its own.
func knownHost(req *http.Request, allowed []string) bool {
	name := (&url.URL{Host: req.Host}).Hostname()
	if strings.EqualFold(name, "localhost") || listed(allowed, name) || listed(allowed, req.Host) {
		return true
	}
	ip, err := netip.ParseAddr(name)
	if err != nil {
		return false
	}
	local, ok := req.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr)
	return ip.IsLoopback() || ok && local.AddrPort().Addr().Unmap() == ip
}

// ownOrigin compares ports too: another port of this machine is some agent's dev server.
func ownOrigin(origin, host string, allowed []string) bool {
	page, err := url.Parse(origin)
	if err != nil || page.Host == "" || (origin != "http://"+page.Host && origin != "https://"+page.Host) {
		return false
	}
	return canonicalHost(page.Host) == canonicalHost(host) || listed(allowed, page.Host)
}

func canonicalHost(host string) string {
	host = strings.ToLower(host)
	if port, ok := strings.CutPrefix(host, "localhost:"); ok {
		return "127.0.0.1:" + port
	}
	return host
}

func listed(hosts []string, host string) bool {
	return slices.ContainsFunc(hosts, func(known string) bool { return strings.EqualFold(known, host) })
}

// requireToken lets a request through with a context that ends when its token is revoked.
func (r *router) requireToken(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		if public(req) {
			next.ServeHTTP(w, req)
			return
		}
		ctx, release, err := r.Auth.Admit(req.Context(), offeredToken(req))
		if err != nil {
			w.Header().Set("WWW-Authenticate", `Bearer realm="agentd"`)
			writeProblem(w, req, err)
			return
		}
		defer release()
		if auth.Caller(ctx).ProjectID != "" && req.URL.Path != "/mcp" {
			writeProblem(w, req, problem.TokenLimited.New("this token is for one project's MCP tools only; use it at /mcp"))
			return
		}
		next.ServeHTTP(w, req.WithContext(ctx))
	})
}

// public reports whether a request needs no token: the dashboard's files, /healthz, and signing in.
func public(req *http.Request) bool {
	if req.Method == http.MethodPost && req.URL.EscapedPath() == route.Prefix+"/auth/exchange" {
		return true
	}
	// The mux cleans the escaped path, so a/..%2F.. is clean to it: judge both forms.
	for _, form := range []string{req.URL.Path, path.Clean(req.URL.Path), path.Clean(req.URL.EscapedPath())} {
		if door, _, _ := strings.Cut(strings.TrimPrefix(form, "/"), "/"); door == "api" || door == "mcp" {
			return false
		}
	}
	return true
}

func offeredToken(req *http.Request) string {
	if scheme, token, _ := strings.Cut(req.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		return strings.TrimSpace(token)
	}
	if websocket.IsWebSocketUpgrade(req) {
		for protocol := range strings.SplitSeq(strings.Join(req.Header.Values("Sec-WebSocket-Protocol"), ","), ",") {
			if token, ok := strings.CutPrefix(strings.TrimSpace(protocol), "bearer."); ok {
				return token
			}
		}
	}
	return ""
}
