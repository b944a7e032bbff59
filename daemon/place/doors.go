package place

import (
	"context"
	"net"
	"strconv"
	"sync"

	"agentd/daemon/place/link"
	"agentd/daemon/system/mux"
)

// maxCalls is how many connections a far end may have open at home.
const maxCalls = 64

// serve takes what comes over a link, and what comes for the worktree's first port, until the link ends.
func (s *Site) serve(session mux.Session) {
	defer context.AfterFunc(s.service.ctx, func() { session.Close() })()
	if w := s.stored(); !w.ReadOnly {
		defer s.forward(w.Port)()
	}
	open := make(chan struct{}, maxCalls)
	for conn, err := session.Accept(); err == nil; conn, err = session.Accept() {
		select {
		case open <- struct{}{}:
		case <-session.CloseChan():
			return
		}
		select {
		case s.service.calls <- &Call{Conn: conn, Worktree: s.stored().Worktree, closed: sync.OnceFunc(func() { <-open })}:
		case <-session.CloseChan():
			return
		}
	}
}

// Call is a connection that something in a place has made to the daemon.
type Call struct {
	net.Conn
	Worktree Worktree
	closed   func()
}

// Close closes the connection.
func (c *Call) Close() error {
	defer c.closed()
	return c.Conn.Close()
}

// Listener returns what places connect to. Each of its connections is a *Call.
func (s *Service) Listener() net.Listener {
	ctx, cancel := context.WithCancel(s.ctx)
	return listener{s.calls, ctx.Done(), cancel}
}

type listener struct {
	calls  <-chan *Call
	closed <-chan struct{}
	close  func()
}

func (l listener) Accept() (net.Conn, error) {
	select {
	case call := <-l.calls:
		return call, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

func (l listener) Addr() net.Addr { return &net.UnixAddr{Net: "unix", Name: "places"} }

func (l listener) Close() error {
	l.close()
	return nil
}

// forward joins a port of this machine's loopback to the same one in the place, until stop is called.
func (s *Site) forward(port int) (stop func()) {
	home, err := new(net.ListenConfig).Listen(s.service.ctx, "tcp", net.JoinHostPort("127.0.0.1", strconv.Itoa(port)))
	if err != nil {
		s.service.log.Warn("cannot forward a worktree's port", "place", s.Place, "error", err)
		return func() {}
	}
	go mux.Forward(home, func() (net.Conn, error) { return s.Dial(s.service.ctx, port) })
	return func() { home.Close() }
}

// Dial connects to a port of the place's loopback.
func (s *Site) Dial(ctx context.Context, port int) (net.Conn, error) {
	defer s.use()()
	conn, err := s.request(ctx, link.Request{Dial: &link.Dial{Port: port}}, new(any))
	if err != nil {
		return nil, s.explain(err)
	}
	return conn.Conn, nil
}
