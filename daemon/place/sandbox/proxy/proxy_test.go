package proxy

import (
	"bufio"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// world is a network that exists only here. Nothing is looked up or dialled for real.
type world struct {
	mu              sync.Mutex
	looked, dialled []string
	refused         []Refusal
	connect         func() (net.Conn, error)
}

var names = map[string][]string{
	"pkg.example.com":   {"203.0.113.1"},
	"a.b.example.org":   {"::ffff:203.0.113.2"},
	"other.test":        {"203.0.113.3"},
	"mixed.example.org": {"10.0.0.1", "203.0.113.4"},
	"inner.example.org": {"10.0.0.1"},
	"db.example.org":    {"10.0.0.2"},
	"loop.example.org":  {"127.0.0.1", "::1", "0.0.0.0"},
	"self.example.org":  {"203.0.113.99"},
	"nat.example.org":   {"64:ff9b::a00:1", "2002:a00:1::", "100.64.0.1", "fe80::1%eth0", "169.254.0.1"},
	"gateway.corp.test": {"10.0.0.3"},
}

func newProxy(t testing.TB, hosts ...string) (*Proxy, *world) {
	gateway, _ := ParseEndpoint("https://gateway.corp.test/v1")
	rules := []Rule{gateway}
	for _, host := range hosts {
		rule, err := ParseRule(host)
		if err != nil {
			t.Fatal(err)
		}
		rules = append(rules, rule)
	}
	w := &world{connect: func() (net.Conn, error) { return nil, errors.New("nobody is there") }}
	note := func(list *[]string, text string) {
		w.mu.Lock()
		defer w.mu.Unlock()
		*list = append(*list, text)
	}
	return &Proxy{
		Rules: func() []Rule { return rules },
		Refused: func(r Refusal) {
			w.mu.Lock()
			defer w.mu.Unlock()
			w.refused = append(w.refused, r)
		},
		Network: Network{
			Resolve: func(_ context.Context, name string) (addrs []netip.Addr, err error) {
				note(&w.looked, name)
				for _, text := range names[name] {
					addrs = append(addrs, netip.MustParseAddr(text))
				}
				return addrs, nil
			},
			Dial: func(_ context.Context, to netip.AddrPort) (net.Conn, error) {
				note(&w.dialled, to.String())
				return w.connect()
			},
			Own: func() ([]net.Addr, error) {
				return []net.Addr{&net.IPNet{IP: net.ParseIP("203.0.113.99"), Mask: net.CIDRMask(24, 32)}}, nil
			},
		},
	}, w
}

var listed = []string{"PKG.example.com.", "*.example.org", "10.0.0.2:5432", "127.0.0.1:8080"}

func TestOnlyAnAddressThatPassedIsDialled(t *testing.T) {
	for _, tt := range []struct {
		also, target, dialled string
		refused               Refusal
	}{
		{target: "pkg.example.com:443", dialled: "203.0.113.1:443"},
		{target: "A.b.example.org.:22", dialled: "203.0.113.2:22"},
		{target: "mixed.example.org:80", dialled: "203.0.113.4:80"},
		{target: "db.example.org:5432", dialled: "10.0.0.2:5432"},
		{target: "[::1]:8080", dialled: "127.0.0.1:8080 [::1]:8080"},
		{target: "gateway.corp.test:443", dialled: "10.0.0.3:443"},
		{target: "gateway.corp.test:22", refused: Refusal{Host: "gateway.corp.test:22"}},
		{target: "other.test:443", refused: Refusal{Host: "other.test"}},
		{target: "example.org:443", refused: Refusal{Host: "example.org"}},
		{target: "badexample.org:443", refused: Refusal{Host: "badexample.org"}},
		{target: "203.0.113.1:443", refused: Refusal{Host: "203.0.113.1:443"}},
		{target: "localhost:8081", refused: Refusal{Host: "localhost:8081"}},
		{target: "inner.example.org:443", refused: Refusal{"10.0.0.1:443", "inner.example.org"}},
		{target: "db.example.org:22", refused: Refusal{"10.0.0.2:22", "db.example.org"}},
		{target: "loop.example.org:80", refused: Refusal{"localhost:80", "loop.example.org"}},
		{target: "self.example.org:80", refused: Refusal{"203.0.113.99:80", "self.example.org"}},
		{target: "nat.example.org:80", refused: Refusal{"169.254.0.1:80", "nat.example.org"}},
		{also: "*", target: "other.test:443", dialled: "203.0.113.3:443"},
		{also: "*", target: "203.0.113.7:443", dialled: "203.0.113.7:443"},
		{also: "*", target: "[::ffff:10.0.0.1]:80", refused: Refusal{Host: "10.0.0.1:80"}},
		{also: "*", target: "0.0.0.0:80", refused: Refusal{Host: "localhost:80"}},
		{also: "*:443", target: "other.test:22", refused: Refusal{Host: "other.test:22"}},
	} {
		p, w := newProxy(t, append(strings.Fields(tt.also), listed...)...)
		_, err := p.Open(t.Context(), tt.target)
		refusal, _ := errors.AsType[Refusal](err)
		if got := strings.Join(w.dialled, " "); got != tt.dialled || refusal != tt.refused || (len(w.refused) == 1) != (tt.dialled == "") {
			t.Errorf("%s: dialled %q and refused %v (told %v); want %q and %v", tt.target, got, refusal, w.refused, tt.dialled, tt.refused)
		}
		if tt.dialled == "" && tt.refused.Behind == "" && len(w.looked) > 0 {
			t.Errorf("%s: looked up %v", tt.target, w.looked)
		}
	}
}

func TestParseRule(t *testing.T) {
	for text, want := range map[string]string{
		"Go.Dev": "go.dev", "*.a.test:8443": "*.a.test:8443", "*": "*", "[::1]:5432": "localhost:5432", "fd00::1": "fd00::1", "[fd00::1]:80": "[fd00::1]:80",
		"": "not a host", "https://a.test": "not a host", "a.test/x": "not a host", "a*.test": "not a host", "*.10.0.0.1": "not a host", "*.*": "not a host",
		"a b": "not a host", "fe80::1%eth0": "not a host", strings.Repeat("a", 254): "not a host",
		"a.test:": "no valid port", "a.test:0": "no valid port", "a.test:65536": "no valid port", "localhost": "name a port", "127.0.0.2": "name a port",
	} {
		rule, err := ParseRule(text)
		if err == nil && rule.String() != want || err != nil && (!strings.Contains(want, " ") || !strings.Contains(err.Error(), want)) {
			t.Errorf("ParseRule(%q) = %v, %v; want %s", text, rule, err, want)
		}
	}
}

// serve runs a proxy whose hosts all lead to origin. Each call of send makes a connection to it.
func serve(ctx context.Context, t *testing.T, origin http.HandlerFunc) (send func(request string) net.Conn) {
	server := httptest.NewServer(origin)
	t.Cleanup(server.Close)
	p, w := newProxy(t, listed...)
	w.connect = func() (net.Conn, error) { return net.Dial("tcp", server.Listener.Addr().String()) }
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	go p.Serve(ctx, listener) //nolint:errcheck // it ends with ctx
	return func(request string) net.Conn {
		conn, err := net.Dial("tcp", listener.Addr().String())
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { conn.Close() })
		_ = conn.SetDeadline(time.Now().Add(time.Minute)) // it only bounds a test that fails
		_, _ = io.WriteString(conn, request)
		return conn
	}
}

func TestServe(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	send := serve(ctx, t, func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, "served "+r.Host+r.RequestURI+r.Header.Get("Proxy-Authorization"))
	})
	const tunnel = "CONNECT pkg.example.com:443 HTTP/1.1\r\nHost: x\r\n\r\n"
	for request, want := range map[string]string{
		"GET http://pkg.example.com/a?b;c HTTP/1.0\r\nHost: other.test\r\nProxy-Authorization: x\r\n\r\n": "served pkg.example.com/a?b;c",
		tunnel + "GET /early HTTP/1.0\r\n\r\n":                                                    "served /early",
		"GET http://other.test/ HTTP/1.0\r\nHost: pkg.example.com\r\n\r\n":                        "can allow it.\n",
		"CONNECT other.test:443 HTTP/1.0\r\n\r\n":                                                 "can allow it.\n",
		"GET / HTTP/1.0\r\nHost: pkg.example.com\r\n\r\n":                                         "names no host and port\n",
		"GET http://pkg.example.com/ HTTP/1.0\r\nA: " + strings.Repeat("a", maxHeaderBytes+8<<10): "Too Large",
	} {
		if got, _ := io.ReadAll(send(request)); !strings.HasSuffix(string(got), want) {
			t.Errorf("%.80q was answered %q, want %q", request, got, want)
		}
	}

	open := bufio.NewReader(send(tunnel))
	_, _ = open.Peek(1)
	cancel()
	if rest, _ := io.ReadAll(open); !strings.HasSuffix(string(rest), "200 OK\r\n\r\n") {
		t.Errorf("a tunnel that was ended said %q", rest)
	}
}

func TestAnAnswerMayBeginBeforeItsRequestHasEnded(t *testing.T) {
	send := serve(t.Context(), t, func(w http.ResponseWriter, r *http.Request) {
		answer := http.NewResponseController(w)
		_, _ = answer.EnableFullDuplex(), answer.Flush()
		_, _ = io.Copy(w, r.Body)
	})
	conn := send("POST http://pkg.example.com/ HTTP/1.1\r\nHost: x\r\nTransfer-Encoding: chunked\r\n\r\n4\r\none \r\n")
	answer, err := http.ReadResponse(bufio.NewReader(conn), nil)
	if err != nil {
		t.Fatal(err)
	}
	defer answer.Body.Close()
	_, _ = io.WriteString(conn, "3\r\ntwo\r\n0\r\n\r\n")
	if got, err := io.ReadAll(answer.Body); string(got) != "one two" || err != nil {
		t.Errorf("the answer is %q, %v", got, err)
	}
}

func TestARefusalLeavesNoConnectionToReuse(t *testing.T) {
	conn := serve(t.Context(), t, nil)("POST http://other.test/ HTTP/1.1\r\nHost: x\r\nContent-Length: 3\r\n\r\nabc")
	if got, err := io.ReadAll(conn); !strings.Contains(string(got), "Connection: close") || !strings.HasSuffix(string(got), "can allow it.\n") {
		t.Errorf("the answer is %q, %v", got, err)
	}
}

// oneConn is a listener that has one connection.
type oneConn struct {
	net.Listener
	conns chan net.Conn
}

func (l oneConn) Close() error { return nil }

func (l oneConn) Accept() (net.Conn, error) {
	if conn, ok := <-l.conns; ok {
		return conn, nil
	}
	return nil, net.ErrClosed
}

// script is a client that says its piece and hangs up.
type script struct {
	net.Conn
	text io.Reader
}

func (s script) Read(buffer []byte) (int, error) { return s.text.Read(buffer) }

func FuzzServe(f *testing.F) {
	for _, seed := range []string{
		"CONNECT pkg.example.com:443 HTTP/1.1\r\nHost: a\r\n\r\n", "CONNECT [::ffff:127.0.0.1]:1 HTTP/1.0\r\n\r\n", "CONNECT /x HTTP/1.0\r\n\r\n",
		"GET http://u@inner.example.org:80/ HTTP/1.1\r\nHost: pkg.example.com\r\n\r\nGET https://10.0.0.1/ HTTP/1.1\r\nHost: a\r\n\r\n",
		"POST http://pkg.example.com HTTP/1.1\r\nHost: a\r\nTransfer-Encoding: chunked\r\n\r\n1\r\na\r\n0\r\n\r\n",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, request string) {
		p, w := newProxy(t, "pkg.example.com", "*.example.org")
		ours, theirs := net.Pipe()
		listener := oneConn{conns: make(chan net.Conn, 1)}
		listener.conns <- script{theirs, strings.NewReader(request)}
		close(listener.conns)
		_ = p.Serve(t.Context(), listener)
		_, _ = io.Copy(io.Discard, ours)

		w.mu.Lock()
		defer w.mu.Unlock()
		for _, address := range w.dialled {
			host, _, _ := net.SplitHostPort(address)
			if !slices.Contains([]string{"203.0.113.1", "203.0.113.2", "203.0.113.4"}, host) && address != "10.0.0.3:443" {
				t.Errorf("dialled %s", address)
			}
		}
		for _, name := range w.looked {
			if name != "pkg.example.com" && name != "gateway.corp.test" && !strings.HasSuffix(name, ".example.org") {
				t.Errorf("looked up %q", name)
			}
		}
		for _, refusal := range w.refused {
			if _, err := ParseRule(refusal.Host); err != nil {
				t.Errorf("the user could not allow what was refused: %v", err)
			}
		}
	})
}
