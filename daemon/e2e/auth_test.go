package e2e

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"agentd/daemon/e2e/harness"
	"agentd/daemon/wire"
)

// with makes a request with other headers; an empty value removes one. A path that starts with // is outside the API.
func with(d *harness.Daemon, method, path string, body any, headers ...string) harness.Reply {
	d.T.Helper()
	request := d.Request(method, path, body)
	if strings.HasPrefix(path, "//") {
		request.URL, _ = url.Parse(d.URL + path[1:])
	}
	for i := 0; i < len(headers); i += 2 {
		switch name, value := headers[i], headers[i+1]; {
		case name == "Host":
			request.Host = value
		case value == "":
			request.Header.Del(name)
		default:
			request.Header.Set(name, value)
		}
	}
	reply, err := d.Send(request)
	harness.Must(d.T, err)
	return reply
}

func exchange(d *harness.Daemon, link string) harness.Reply {
	d.T.Helper()
	_, code, _ := strings.Cut(strings.TrimSpace(link), "#code=")
	return with(d, "POST", "/auth/exchange", harness.Fields{"code": code}, "Authorization", "", "Origin", d.URL)
}

// signIn does with a link what the dashboard does, and returns the token.
func signIn(d *harness.Daemon, link string) string {
	d.T.Helper()
	var issued struct{ Token string }
	exchange(d, link).Into(&issued)
	return issued.Token
}

// browserSocket opens the overview stream as a page does. The connection is nil if it is refused.
func browserSocket(d *harness.Daemon, origin string, subprotocols ...string) (*websocket.Conn, int) {
	d.T.Helper()
	dialer := websocket.Dialer{Subprotocols: subprotocols}
	conn, response, err := dialer.Dial("ws"+strings.TrimPrefix(d.URL, "http")+"/api/v1/stream", http.Header{"Origin": {origin}})
	if !errors.Is(err, websocket.ErrBadHandshake) {
		harness.Must(d.T, err)
		d.T.Cleanup(func() { conn.Close() })
	}
	defer response.Body.Close()
	return conn, response.StatusCode
}

func awaitClosed(t *testing.T, conn *websocket.Conn) {
	t.Helper()
	harness.Must(t, conn.SetReadDeadline(time.Now().Add(harness.Patience())))
	for {
		if _, _, err := conn.ReadMessage(); err != nil {
			if timeout, ok := errors.AsType[net.Error](err); ok && timeout.Timeout() {
				t.Error("the stream stayed open")
			}
			return
		}
	}
}

func TestEveryRouteNeedsTheToken(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	document := harness.Get[struct{ Paths map[string]map[string]any }](d, "/openapi.json")
	if len(document.Paths) < 20 {
		t.Fatalf("only %d paths are described", len(document.Paths))
	}
	for path, methods := range document.Paths {
		for method := range methods {
			if path != "/auth/exchange" {
				path := regexp.MustCompile(`{\w+}`).ReplaceAllString(path, "x")
				with(d, strings.ToUpper(method), path, nil, "Authorization", "").Want(401).Refused("token_required")
			}
		}
	}
	for _, path := range []string{"/openapi.json", "/nowhere", "//mcp", "//%61pi/v1/daemon", "//x/../api/v1/daemon", "/sessions/..%2F..%2F..%2F", "/daemon?token=" + d.Token} {
		with(d, "GET", path, nil, "Authorization", "", "Cookie", "token="+d.Token).Want(401)
	}
	with(d, "GET", "/daemon", nil, "Authorization", "Bearer "+d.Token[:len(d.Token)-1]).Want(401).Refused("invalid_token")
	with(d, "GET", "/daemon", nil, "Authorization", "Basic "+d.Token).Want(401)
	with(d, "GET", "//healthz", nil, "Authorization", "").Want(200)
	contains(t, "the page's type", with(d, "GET", "//sessions/x", nil, "Authorization", "").Header.Get("Content-Type"), "text/html")
}

func TestHostAndOriginAreChecked(t *testing.T) {
	t.Parallel()
	d := harness.Start(t, `allowed_hosts = ["box.example", "proxy.example:8443"]`)
	own := strings.TrimPrefix(d.URL, "http://")
	_, port, _ := net.SplitHostPort(own)
	for _, tt := range []struct{ host, origin, refusal string }{
		{own, d.URL, ""},
		{"localhost:" + port, "http://localhost:" + port, ""},
		{"[::1]:" + port, "", ""},
		{"127.0.0.1:20001", "http://127.0.0.1:20001", ""}, // through a tunnel
		{"BOX.example", "https://box.example", ""},
		{own, "https://box.example", ""}, // a proxy that rewrites Host
		{"proxy.example:8443", "https://proxy.example:8443", ""},
		{"other.example:" + port, "", "unknown_host"},
		{"other.example:" + port, "http://other.example:" + port, "unknown_host"},
		{"localhost.other.example", "", "unknown_host"},
		{"192.0.2.1:" + port, "", "unknown_host"},
		{"proxy.example", "", "unknown_host"},
		{own, "https://other.example", "foreign_origin"},
		{own, "http://127.0.0.1:3000", "foreign_origin"}, // an agent's dev server
		{"box.example", "https://box.example:3000", "foreign_origin"},
		{own, "null", "foreign_origin"},
		{own, d.URL + ".other.example", "foreign_origin"},
	} {
		for _, path := range []string{"/daemon", "//healthz"} {
			if reply := with(d, "GET", path, nil, "Host", tt.host, "Origin", tt.origin); tt.refusal == "" {
				reply.OK()
			} else {
				reply.Want(403).Refused(tt.refusal, "allowed_hosts")
			}
		}
	}

	conn, _ := browserSocket(d, d.URL, "agentd", "bearer."+d.Token)
	equal(t, "the subprotocol", conn.Subprotocol(), "agentd")
	_, status := browserSocket(d, d.URL, "agentd", "bearer.wrong")
	equal(t, "the status for a wrong token", status, 401)
	_, status = browserSocket(d, "http://127.0.0.1:3000", "agentd", "bearer."+d.Token)
	equal(t, "the status for a foreign page", status, 403)

	d.Run("open", "--qr").OK("https://box.example/#code=", "▀")
}

func TestListeningBeyondLoopbackNeedsAFlagAndIsStillGuarded(t *testing.T) {
	t.Parallel()
	d := harness.New(t)
	d.Start("--listen", "0.0.0.0:0", "--insecure-listen")
	contains(t, "the bound address", harness.Get[wire.DaemonInfo](d, "/daemon").Listen, "0.0.0.0:")
	with(d, "GET", "/daemon", nil, "Authorization", "").Want(401)
	with(d, "GET", "/daemon", nil, "Host", "other.example").Want(403)

	d.Configure("listen = '0.0.0.0:0'\ninsecure_listen = true")
	d.Restart()
	d.Configure("insecure_listen = false")
	d.Run("restart").Exits(1, "beyond loopback", "left running")
}

func TestSignInCodesAndRevocation(t *testing.T) {
	t.Parallel()
	d := harness.Start(t, `log_level = "debug"`)
	link := d.Run("open").OK(d.URL + "/#code=").Stdout
	var racing sync.WaitGroup
	var winners atomic.Int32
	for range 8 {
		racing.Go(func() {
			if exchange(d, link).Status == 200 {
				winners.Add(1)
			}
		})
	}
	racing.Wait()
	equal(t, "uses of one code", winners.Load(), 1)
	exchange(d, link).Want(401).Refused("invalid_code", "agentd open")
	exchange(d, "#code=").Want(401)

	first, second := signIn(d, d.Run("open").Stdout), signIn(d, d.Run("open").Stdout)
	d.Restart()
	works := func(token string) bool {
		return with(d, "GET", "/daemon", nil, "Authorization", "Bearer "+token).Status == 200
	}
	equal(t, "who gets in after a restart", []bool{works(first), works(second)}, []bool{true, true})

	firstStream, _ := browserSocket(d, d.URL, "agentd", "bearer."+first)
	d.Run("token", "revoke", harness.List[wire.Token](d, "/auth/tokens")[1].ID).OK()
	d.Run("token", "revoke", "nothing").Exits(1, "agentd token ls")
	awaitClosed(t, firstStream)
	equal(t, "who gets in after a revocation", []bool{works(first), works(second)}, []bool{false, true})

	own, unused := d.Token, d.Run("open").Stdout
	ownStream, _ := browserSocket(d, d.URL, "agentd", "bearer."+own)
	secondStream, _ := browserSocket(d, d.URL, "agentd", "bearer."+second)
	d.Do("GET", "/sessions/"+second, nil) // a token where none belongs
	stored := d.Root.Read(d.Paths.Database) + d.Root.Read(d.Paths.Database+"-wal")
	d.Run("token", "rotate").OK("signed out", d.Paths.Token)
	awaitClosed(t, ownStream)
	awaitClosed(t, secondStream)
	exchange(d, unused).Want(401)
	d.Restart()
	equal(t, "who gets in after a rotation", []bool{works(own), works(second), works(d.Token)}, []bool{false, false, true})

	contains(t, "the log", d.Log(), `"path":"/api/v1/sessions/[token]"`)
	for _, secret := range []string{own, first, second, d.Token} {
		if strings.Contains(stored+d.Log()+d.Output(), secret) {
			t.Errorf("the database, the log or the output holds the token %s", secret)
		}
	}
	for line := range strings.Lines(d.Log()) {
		if !json.Valid([]byte(line)) {
			t.Errorf("a line of the log is not JSON: %s", line)
		}
	}
}

func TestEveryRefusalIsAProblem(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	d.Do("GET", "/nowhere", nil).Want(404).Refused("unknown_route", "openapi.json")
	d.Do("PUT", "/daemon", nil).Want(405).Refused("method_not_allowed", "use GET")
	d.Do("GET", "/stream", nil).Refused("websocket_required")
	d.Do("GET", "/sessions?limit=many", nil).Refused("invalid_request", "limit")
	d.Do("POST", "/daemon/stop", `{"keep_agents":`).Refused("malformed_json", "not valid JSON")
	d.Do("POST", "/daemon/stop", `{} {}`).Refused("malformed_json")
	d.Do("POST", "/daemon/stop", `[]`).Refused("invalid_request", "expected object")
	d.Do("POST", "/daemon/stop", `{"keep_agent":true}`).Refused("invalid_request", `unknown field "keep_agent"`)
	d.Do("POST", "/daemon/stop", `{"keep_agents":"yes"}`).Refused("invalid_request", "keep_agents", "boolean")
	d.Do("POST", "/auth/exchange", nil).Refused("invalid_request", "code")
	equal(t, "an empty list", strings.TrimSpace(string(d.Do("GET", "/auth/tokens", nil).OK().Body)), `{"items":[]}`)

	// This body never comes, so only a refusal that does not wait for it can arrive.
	request := d.Request("POST", "/daemon/stop", nil)
	never, unblock := io.Pipe()
	defer unblock.Close()
	request.Body, request.GetBody, request.ContentLength = never, nil, 1<<30
	reply, err := d.Send(request)
	harness.Must(t, err)
	reply.Want(413).Refused("body_too_large", "8.0 MiB")

	request = d.Request("POST", "/auth/exchange", strings.Repeat(" ", 5000))
	request.ContentLength = -1 // in chunks, of no stated length
	reply, err = d.Send(request)
	harness.Must(t, err)
	reply.Want(413).Refused("body_too_large")

	with(d, "POST", "/projects", `{"path":"/no/such/folder"}`, "Content-Type", "application/x-www-form-urlencoded").Refused("invalid_path", "/no/such/folder")
	d.Do("POST", "/daemon/stop", nil).Want(200)
	d.Stop()
}

func TestProfilesAreOnlyOnTheSocket(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	private := http.Client{Transport: &http.Transport{DisableKeepAlives: true, DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "unix", d.Paths.Socket)
	}}}
	response, err := private.Get("http://localhost/debug/pprof/goroutine?debug=1")
	harness.Must(t, err)
	defer response.Body.Close()
	profile, err := io.ReadAll(response.Body)
	harness.Must(t, err)
	contains(t, "the profile", string(profile), "goroutine profile")
	if strings.Contains(string(with(d, "GET", "//debug/pprof/goroutine?debug=1", nil).Body), "goroutine profile") {
		t.Error("a profile is served over TCP")
	}
	if info := harness.Get[wire.DaemonInfo](d, "/daemon"); info.Goroutines < 3 || info.Descriptors < 5 {
		t.Errorf("%d goroutines and %d descriptors cannot be right", info.Goroutines, info.Descriptors)
	}
}
