// Package app is what all commands share: the client, the printers, common flags, and the names that users type.
package app

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"time"

	"agentd/daemon/cli/client"
	"agentd/daemon/cli/client/remote"
	"agentd/daemon/cli/render"
	"agentd/daemon/config"
	"agentd/daemon/wire"
	"agentd/daemon/wire/route"
)

// App is what all commands share.
type App struct {
	Stdin  *os.File
	Out    *render.Printer // results
	Notes  *render.Printer // progress, hints and errors
	Daemon *client.Client
	Link   *remote.Link // set with --host

	// These two need the daemon's own packages, so they are handed in.
	EnsureDaemon func(context.Context) error                           // starts one in the background unless one answers
	AgentEnv     func(context.Context, wire.Session) ([]string, error) // what a session's agent would get in this shell

	BrowserEnv []string // the user's environment, which the demo gives up

	JSON bool   // --json
	Dir  string // -C
	Host string // --host
}

// New returns an App on this process's standard streams.
func New() *App {
	a := &App{Stdin: os.Stdin, Out: render.NewPrinter(os.Stdout), Notes: render.NewPrinter(os.Stderr), BrowserEnv: os.Environ()}
	a.Daemon = client.New(a.Dial)
	return a
}

// Dial reaches the daemon that the commands are meant for.
func (a *App) Dial(ctx context.Context) (net.Conn, error) {
	if a.Link != nil {
		return a.Link.Dial(ctx, remote.Private)
	} else if a.Host != "" {
		return nil, client.ErrNoDaemon // a shell asks for completions, which are not worth a log-in
	}
	paths, err := config.Locate()
	if err != nil {
		return nil, err
	}
	if err := config.CheckOwner(filepath.Dir(paths.Socket)); errors.Is(err, fs.ErrNotExist) {
		return nil, client.ErrNoDaemon
	} else if err != nil {
		return nil, err
	}
	return client.Unix(paths.Socket)(ctx)
}

// AnswerTime is how long a daemon has to answer a simple question before it counts as stuck.
const AnswerTime = 30 * time.Second

// DaemonInfo asks the daemon to describe itself, and gives up after AnswerTime.
func (a *App) DaemonInfo(ctx context.Context) (wire.DaemonInfo, error) {
	stuck := fmt.Errorf("agentd has not answered for %v; `agentd doctor` says what to do", AnswerTime)
	ctx, cancel := context.WithTimeoutCause(ctx, AnswerTime, stuck)
	defer cancel()
	return client.Call(ctx, a.Daemon, route.GetDaemon, route.None{})
}
