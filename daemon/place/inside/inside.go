// Package inside is agentd as it runs in a place: the far end of a link.
//
// It starts keepers and commands, and keeps nothing in memory that a later one would miss. Agents
// outlive a link as they outlive a daemon. Commands and terminals end with the link that started them.
package inside

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"syscall"
	"time"

	"agentd/daemon/config"
	"agentd/daemon/place/link"
	"agentd/daemon/system/mux"
	"agentd/daemon/system/process"
	"agentd/daemon/system/tail"
	"agentd/daemon/version"
)

// recheck is how often a far end without a link looks whether anything still runs beside it.
const recheck = time.Second

// Main is `agentd inside ROOT [FD]`, where args is what follows "inside". ROOT is the folder for its runs.
// It serves one link on stdin and stdout or, given the descriptor of a listener, each one that comes there.
func Main(args []string) int {
	if len(args) != 1 && len(args) != 2 {
		fmt.Fprintln(os.Stderr, "agentd inside is started by the daemon; to work in a place, use agentd run --place")
		return 2
	}
	var err error
	switch {
	case len(args) == 1:
		err = serveStdio(args[0])
	case args[1] == link.StopWord:
		err = stopSite(args[0])
	default:
		var server *Server
		if server, err = start(args[0]); err == nil {
			err = server.listenOn(args[1])
		}
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "agentd inside:", err)
		return 1
	}
	return 0
}

// Server is a far end.
type Server struct {
	paths   config.Paths
	watcher *tail.Watcher
	env     process.Env // on another machine, what its processes get besides their own
}

// start is New for the program itself, which also ends the commands that an earlier far end left there.
func start(root string) (*Server, error) {
	s, err := New(root)
	if err == nil {
		process.Supervise(s.paths.Processes)
	}
	return s, err
}

// New prepares the folder root.
func New(root string) (*Server, error) {
	s := &Server{paths: config.In(root)}
	if err := s.paths.Create(); err != nil {
		return nil, err
	}
	var err error
	s.watcher, err = tail.NewWatcher()
	return s, err
}

// Close is for a server that has no link.
func (s *Server) Close() error { return s.watcher.Close() }

func (s *Server) listenOn(descriptor string) error {
	fd, err := strconv.Atoi(descriptor)
	if err != nil {
		return err
	}
	syscall.CloseOnExec(fd)
	listener, err := net.FileListener(os.NewFile(uintptr(fd), "listener"))
	if err != nil {
		return err
	}
	return s.Listen(listener)
}

// Listen serves one link after another. It is for a pid namespace of its own,
// and returns once it has had a link, has none now, and nothing else runs there.
func (s *Server) Listen(listener net.Listener) error {
	conns := make(chan net.Conn)
	go func() {
		defer close(conns)
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			conns <- conn
		}
	}()
	for patience := time.Minute; ; patience = recheck { // the first link may be slow to come
		select {
		case conn, open := <-conns:
			if !open {
				return errors.New("its listener has closed")
			}
			_ = s.Serve(context.Background(), conn) // the daemon dials again
		case <-time.After(patience):
		}
		if process.Alone() {
			return nil
		}
	}
}

// Serve returns when the link has ended, and every command that it started.
func (s *Server) Serve(ctx context.Context, stream io.ReadWriteCloser) error {
	defer stream.Close()
	_ = os.Remove(s.paths.Socket) // an earlier link's
	agents, err := new(net.ListenConfig).Listen(ctx, "unix", s.paths.Socket)
	if err != nil {
		return err
	}
	defer agents.Close()
	session, err := mux.Answer(stream, link.Word, link.Hello{Protocol: link.Protocol, Version: version.Version, Root: s.paths.Home, Home: s.env.Get("HOME")})
	if err != nil {
		return err
	}
	go mux.Forward(agents, session.Open) // the connections of `agentd mcp` go home

	var requests sync.WaitGroup
	defer requests.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	context.AfterFunc(ctx, func() { session.Close() })
	for conn, err := session.Accept(); err == nil; conn, err = session.Accept() {
		requests.Go(func() {
			far := link.Far(conn)
			defer far.Close()
			if err := s.handle(ctx, far); err != nil {
				far.Fail(err)
			}
		})
	}
	return nil
}

func (s *Server) handle(ctx context.Context, conn *link.Conn) error {
	var request link.Request
	switch err := conn.Expect(&request); {
	case err != nil:
		return err
	case request.Sweep != nil:
		return s.sweep(conn, *request.Sweep)
	case request.Follow != nil:
		return s.follow(ctx, conn, *request.Follow)
	case request.Drop != nil:
		drop(filepath.Join(s.paths.Runs, request.Drop.Run))
		return conn.SendJSON(link.Value, nil)
	case request.Exec != nil && request.Exec.Spec.Terminal:
		s.localize(&request.Exec.Spec)
		return terminal(conn, request.Exec.Spec)
	case request.Exec != nil:
		s.localize(&request.Exec.Spec)
		return execute(ctx, conn, *request.Exec)
	case request.End != nil:
		process.End(request.End.Mark)
		return conn.SendJSON(link.Value, nil)
	case request.Dial != nil:
		return dial(ctx, conn, request.Dial.Port)
	case request.Copy != nil:
		return s.serveCopy(ctx, conn, *request.Copy)
	case request.Git != nil:
		return serveGit(ctx, conn, *request.Git)
	}
	return fmt.Errorf("agentd %s runs there, and does not know this request; stop the worktree's sessions, so that it is started anew", version.Version)
}

func dial(ctx context.Context, conn *link.Conn, port int) (err error) {
	for _, host := range []string{"127.0.0.1", "::1"} { // there may be no file that says what localhost is
		var server net.Conn
		if server, err = new(net.Dialer).DialContext(ctx, "tcp", net.JoinHostPort(host, strconv.Itoa(port))); err == nil {
			_ = conn.SendJSON(link.Value, nil) // a failure shows in Join
			mux.Join(conn, server)
			return nil
		}
	}
	return err
}
