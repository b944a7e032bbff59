package machine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"sync"
	"syscall"

	"github.com/spf13/cobra"

	"agentd/daemon/cli/app"
	"agentd/daemon/cli/client"
	"agentd/daemon/cli/client/remote"
	"agentd/daemon/cli/render"
	"agentd/daemon/config"
	"agentd/daemon/version"
)

// forward offers a page of the host's dashboard on a local port, until it is interrupted.
func forward(ctx context.Context, a *app.App, page string, flags openFlags) error {
	paths, err := config.Locate()
	if err != nil {
		return err
	}
	host := a.Link.Host
	port := cmp.Or(int(flags.port), host.Port())
	page = fmt.Sprintf("http://127.0.0.1:%d%s", port, page)
	forward, err := remote.Listen(host, port, filepath.Join(paths.Home, "forwards"))
	if errors.Is(err, remote.ErrForwarded) {
		return offerLink(ctx, a, page, flags)
	} else if err != nil {
		return err
	}
	defer forward.Close()
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	if err := offerLink(ctx, a, page, flags); err != nil {
		return err
	}
	a.Notes.Linef("%s", render.Dim(fmt.Sprintf("Forwarding to %s until Ctrl-C, which leaves the agents at work.", host)))

	var mu sync.Mutex
	down := false
	return forward.Serve(ctx, a.Link, func(err error) {
		mu.Lock()
		defer mu.Unlock()
		if err != nil && !down {
			a.Warn(err.Error())
		} else if err == nil && down {
			a.Notes.Linef("Connected to %s again.", host)
		}
		down = err != nil
	})
}

// relayCommand is what --host runs on the other machine.
func relayCommand(a *app.App) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "relay",
		Short:   "Serve --host over stdin and stdout",
		Example: "  ssh box agentd relay",
		Hidden:  true,
	}
	start := cmd.Flags().Bool("start", false, "start the daemon if need be")
	return app.Command(cmd, func(ctx context.Context, _ []string) error {
		if *start {
			if err := a.EnsureDaemon(ctx); err != nil {
				return err
			}
		}
		dir, err := os.UserHomeDir()
		if err != nil {
			return err
		}
		hello := remote.Hello{Version: version.Version, Commit: version.Commit, Dir: dir}
		if info, err := a.DaemonInfo(ctx); err == nil {
			hello.Version, hello.Commit = info.Version, info.Commit // it is the daemon that answers
		}
		return remote.Relay(ctx, a.Stdin, os.Stdout, hello, func(ctx context.Context, door remote.Door) (net.Conn, error) {
			return dialDoor(ctx, a, door)
		})
	})
}

func dialDoor(ctx context.Context, a *app.App, door remote.Door) (net.Conn, error) {
	if door == remote.Private {
		return a.Dial(ctx)
	}
	// Asked each time, so that a token never goes to whoever took the port of a daemon that has stopped.
	info, err := a.DaemonInfo(ctx)
	if err != nil {
		return nil, client.ErrNoDaemon
	}
	return new(net.Dialer).DialContext(ctx, "tcp", strings.TrimPrefix(info.URL, "http://"))
}
