package daemon

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"sync"
	"syscall"
	"time"

	"agentd/daemon/api"
	"agentd/daemon/config"
	"agentd/daemon/wire/problem"
)

// listeners are the two listeners: TCP for browsers and programs, a Unix socket for the CLI.
type listeners struct {
	tcp, socket net.Listener
	servers     []*http.Server
	endRequests context.CancelFunc
}

func bind(o Options) (*listeners, error) {
	tcp, err := ListenTCP(cmp.Or(o.Listen, o.Config.Listen), o.Config.InsecureListen)
	if err != nil {
		return nil, err
	}
	_ = os.Remove(o.Paths.Socket) // we hold the lock, so it can only be a dead daemon's
	socket, err := net.Listen("unix", o.Paths.Socket)
	if err != nil {
		tcp.Close()
		return nil, fmt.Errorf("cannot make the daemon's socket: %w", err)
	}
	d := &listeners{tcp: tcp, socket: socket}
	if err := os.Chmod(o.Paths.Socket, 0o600); err != nil {
		return nil, errors.Join(err, d.close())
	}
	return d, nil
}

// ListenTCP binds the daemon's address, or says why not and what to do.
func ListenTCP(address string, insecure bool) (net.Listener, error) {
	if err := config.CheckListen(address, insecure); err != nil {
		return nil, err
	}
	network := "tcp"
	if host, _, _ := net.SplitHostPort(address); net.ParseIP(host).To4() != nil {
		network = "tcp4" // or 0.0.0.0 would mean every IPv6 address too
	}
	listener, err := net.Listen(network, address)
	// A daemon that was killed has its port until the last of its threads is back from the disk.
	for deadline := time.Now().Add(2 * time.Second); errors.Is(err, syscall.EADDRINUSE) && time.Now().Before(deadline); {
		time.Sleep(10 * time.Millisecond)
		listener, err = net.Listen(network, address)
	}
	const fix = "choose another with `agentd start --listen 127.0.0.1:PORT`, or with listen in config.toml"
	switch {
	case errors.Is(err, syscall.EADDRINUSE):
		return nil, problem.PortTaken.New("cannot listen on %s: the port is already in use; stop the program that has it, or %s", address, fix)
	case err != nil:
		return nil, problem.CannotListen.New("cannot listen on %s: %v; %s", address, cmp.Or(errors.Unwrap(err), err), fix)
	}
	return listener, nil
}

// url is where a browser on this machine finds the daemon.
func (d *listeners) url() string {
	address := *d.tcp.Addr().(*net.TCPAddr)
	if address.IP.IsUnspecified() {
		address.IP = net.IPv4(127, 0, 0, 1)
	}
	return "http://" + address.String()
}

func (d *listeners) serve(services api.Services, failed func(error)) {
	requests, cancel := context.WithCancel(context.Background())
	d.endRequests = cancel
	tcp, socket, places := api.Handlers(services)
	newServer := func(handler http.Handler) *http.Server {
		return &http.Server{
			Handler:           handler,
			BaseContext:       func(net.Listener) context.Context { return requests },
			ConnContext:       api.PlaceContext,
			ErrorLog:          slog.NewLogLogger(services.Log.Handler(), slog.LevelInfo),
			ReadHeaderTimeout: 30 * time.Second,
			IdleTimeout:       2 * time.Minute,
		}
	}
	d.servers = []*http.Server{newServer(tcp), newServer(socket), newServer(places)}
	for i, listener := range []net.Listener{d.tcp, d.socket, services.Workspace.Places.Listener()} {
		go func() {
			if err := d.servers[i].Serve(listener); !errors.Is(err, http.ErrServerClosed) {
				failed(err)
			}
		}()
	}
}

// stopAccepting stops accepting. Its result waits for the requests under way, then ends
// those that remain, and the WebSockets, which a server does not count as requests.
func (d *listeners) stopAccepting() (drain func(limit time.Duration)) {
	patience, giveUp := context.WithCancel(context.Background())
	var draining sync.WaitGroup
	for _, server := range d.servers {
		draining.Go(func() {
			if server.Shutdown(patience) != nil {
				server.Close()
			}
		})
	}
	return func(limit time.Duration) {
		defer giveUp()
		defer time.AfterFunc(limit, giveUp).Stop()
		draining.Wait()
		d.endRequests()
	}
}

// close is for a start that failed; after a shutdown the servers have closed the listeners.
func (d *listeners) close() error {
	d.tcp.Close()
	d.socket.Close()
	return nil
}
