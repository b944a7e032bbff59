// Package proxy is a sandbox's only way to the network.
//
// A name is looked up only if a rule has it, since a look-up carries data too. Then each of its addresses is
// judged, and the very address that passed is dialled. A private one passes only if a rule names it as well.
package proxy

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/netip"
	"slices"
	"time"

	"golang.org/x/net/netutil"
)

const (
	maxConnections = 512 // of one listener; more wait
	maxHeaderBytes = 64 << 10
	maxAddresses   = 8 // that are tried for one name
	headerTime     = time.Minute
	dialTime       = 10 * time.Second // for each address
)

// Refusal is the error for a host that may not be reached.
type Refusal struct { //nolint:errname // it is also what the user is told
	Host   string `json:"host"`             // what would have to be allowed
	Behind string `json:"behind,omitempty"` // the listed name that led there
}

func (r Refusal) Error() string {
	if r.Behind != "" {
		return fmt.Sprintf("The sandbox refused a connection to %s, which leads to the private address %s.", r.Behind, r.Host)
	}
	return fmt.Sprintf("The sandbox refused a connection to %s.", r.Host)
}

// Network is what a proxy stands on.
type Network struct {
	Resolve func(ctx context.Context, name string) ([]netip.Addr, error)
	Dial    func(ctx context.Context, to netip.AddrPort) (net.Conn, error)
	Own     func() ([]net.Addr, error) // this machine's addresses, which count as private
}

// System is this machine's network.
func System() Network {
	return Network{
		Resolve: func(ctx context.Context, name string) ([]netip.Addr, error) {
			return net.DefaultResolver.LookupNetIP(ctx, "ip", name)
		},
		Dial: func(ctx context.Context, to netip.AddrPort) (net.Conn, error) {
			return (&net.Dialer{Timeout: dialTime}).DialContext(ctx, "tcp", to.String())
		},
		Own: net.InterfaceAddrs,
	}
}

// Proxy serves CONNECT and plain HTTP.
type Proxy struct {
	Network
	Rules   func() []Rule // asked at each request
	Refused func(Refusal)
}

// Serve answers on a listener until that fails or ctx ends, which also ends every connection.
func (p *Proxy) Serve(ctx context.Context, listener net.Listener) error {
	quiet := log.New(io.Discard, "", 0)
	plain := &httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) { r.Out.URL.RawQuery = r.In.URL.RawQuery },
		Transport: &http.Transport{
			DialContext:       func(ctx context.Context, _, address string) (net.Conn, error) { return p.Open(ctx, address) },
			DisableKeepAlives: true, DisableCompression: true, // so each request is judged, and passed on as it is
		},
		FlushInterval: -1, ErrorLog: quiet,
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) { fail(w, err) },
	}
	server := &http.Server{
		MaxHeaderBytes: maxHeaderBytes, ReadHeaderTimeout: headerTime, ErrorLog: quiet,
		BaseContext: func(net.Listener) context.Context { return ctx },
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			switch {
			case r.Method == http.MethodConnect:
				p.tunnel(ctx, w, r.URL.Host)
			case r.URL.Scheme == "http", r.URL.Scheme == "https":
				// Otherwise the answer's first byte closes the request's body, and one more read of that cuts the answer off.
				_ = http.NewResponseController(w).EnableFullDuplex() // this server always can
				plain.ServeHTTP(w, r)
			default:
				fail(w, errNoHost)
			}
		}),
	}
	server.SetKeepAlivesEnabled(false) // in full duplex, a body that was left unread would break the next request
	defer context.AfterFunc(ctx, func() { server.Close() })()
	return server.Serve(netutil.LimitListener(listener, maxConnections))
}

// Forward joins each connection of a listener to an address, for clients that know no proxy. It returns when the listener fails.
func (p *Proxy) Forward(ctx context.Context, listener net.Listener, address string) {
	listener = netutil.LimitListener(listener, maxConnections)
	for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
		go func() {
			defer conn.Close()
			if far, err := p.Open(ctx, address); err == nil {
				join(conn, far)
			}
		}()
	}
}

func (p *Proxy) tunnel(ctx context.Context, w http.ResponseWriter, address string) {
	far, err := p.Open(ctx, address)
	if err != nil {
		fail(w, err)
		return
	}
	defer far.Close()
	conn, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { far.Close() })()
	early, _ := buffered.Peek(buffered.Reader.Buffered())
	_, _ = io.WriteString(conn, "HTTP/1.1 200 OK\r\n\r\n") // a failure of either shows in join
	if len(early) > 0 {
		_, _ = far.Write(early)
	}
	join(conn, far)
}

// join copies both ways until the far side has no more to say. A client may well have finished before that.
func join(client, far net.Conn) {
	defer far.Close()
	go func() {
		_, err := io.Copy(far, client)
		if half, ok := far.(interface{ CloseWrite() error }); err != nil || !ok || half.CloseWrite() != nil {
			_ = far.Close()
		}
	}()
	_, _ = io.Copy(client, far)
}

var errNoHost = errors.New("this is the sandbox's proxy, and the request names no host and port")

func fail(w http.ResponseWriter, err error) {
	if refusal, refused := errors.AsType[Refusal](err); refused {
		http.Error(w, refusal.Error()+" The user has been told, and can allow it.", http.StatusForbidden)
	} else if errors.Is(err, errNoHost) {
		http.Error(w, errNoHost.Error(), http.StatusBadRequest)
	} else {
		http.Error(w, err.Error(), http.StatusBadGateway)
	}
}

// Open connects to HOST:PORT, if the rules allow it.
func (p *Proxy) Open(ctx context.Context, address string) (conn net.Conn, err error) {
	host, port, _ := net.SplitHostPort(address)
	t, ok := target(host, port)
	if !ok {
		return nil, errNoHost
	}
	addrs, err := p.judge(ctx, t)
	if refusal, refused := errors.AsType[Refusal](err); refused {
		p.Refused(refusal)
	}
	for _, addr := range addrs[:min(len(addrs), maxAddresses)] {
		if conn, err = p.Dial(ctx, netip.AddrPortFrom(addr, t.Port)); err == nil {
			break
		}
	}
	return conn, err
}

// judge returns the addresses of a target that may be dialled, or else an error.
func (p *Proxy) judge(ctx context.Context, t Rule) (allowed []netip.Addr, err error) {
	rules := p.Rules()
	anyPublic := slices.ContainsFunc(rules, func(r Rule) bool { return r.Host == "*" && r.hasPort(t) })
	isEndpoint := slices.ContainsFunc(rules, func(r Rule) bool { return r.Endpoint && r.covers(t) })
	if !anyPublic && !Covers(rules, t) {
		if !t.IsAddress() && (t.Port == 80 || t.Port == 443) {
			t.Port = 0
		}
		return nil, Refusal{Host: t.String()}
	}
	addrs, err := p.addresses(ctx, t)
	own, ownErr := p.Own()
	if err = errors.Join(err, ownErr); err != nil {
		return nil, err
	}
	refusal := Refusal{Host: t.String()}
	for _, addr := range addrs {
		addr = addr.Unmap().WithZone("")
		at := Rule{Host: canonical(addr.String()), Port: t.Port}
		isOwn := slices.ContainsFunc(own, func(a net.Addr) bool {
			prefix, err := netip.ParsePrefix(a.String())
			return err == nil && prefix.Addr() == addr
		})
		if isEndpoint || isPublic(addr) && !isOwn || Covers(rules, at) {
			allowed = append(allowed, addr)
		} else if at != t {
			refusal = Refusal{Host: at.String(), Behind: t.Host}
		}
	}
	if len(allowed) == 0 {
		return nil, refusal
	}
	return allowed, nil
}

func (p *Proxy) addresses(ctx context.Context, t Rule) ([]netip.Addr, error) {
	if t.IsLoopback() {
		return []netip.Addr{netip.AddrFrom4([4]byte{127, 0, 0, 1}), netip.IPv6Loopback()}, nil
	}
	if addr, err := netip.ParseAddr(t.Host); err == nil {
		return []netip.Addr{addr}, nil
	}
	return p.Resolve(ctx, t.Host)
}
