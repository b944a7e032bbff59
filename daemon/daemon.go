// Package daemon builds agentd's parts, runs them and shuts them down.
//
// One daemon runs for each home. A start that fails leaves no listener or file that
// claims otherwise, and agents are stopped only when that is asked for by name.
package daemon

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"os"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/google/renameio/v2"

	"agentd/daemon/agents"
	"agentd/daemon/config"
	"agentd/daemon/history/mirror"
	"agentd/daemon/system/process"
	"agentd/daemon/version"
	"agentd/daemon/wire"
	"agentd/daemon/worker"
	"agentd/patch"
)

// drainTime bounds the wait for requests that are under way at a shutdown.
const drainTime = 5 * time.Second

// Options is what a daemon is started with.
type Options struct {
	Paths     config.Paths
	Config    config.Config
	Listen    string    // overrides Config.Listen
	Console   io.Writer // also gets warnings and errors; may be nil
	Service   bool      // systemd runs it
	Automatic bool      // a command started it, with UserEnvironment
}

// Daemon is a running daemon.
type Daemon struct {
	Options
	log       *slog.Logger
	feed      *patch.Feed
	info      wire.DaemonInfo
	listeners *listeners
	mirror    *mirror.Service
	workers   *worker.Group
	closers   []func() error

	// stopAgents ends every agent's process and counts them.
	stopAgents func(context.Context) wire.StopResult

	stopWorkers func()
	stopOnce    sync.Once
	stopped     wire.StopResult // set before agentsDone closes
	agentsDone  chan struct{}   // the agents have been stopped, or are being kept
	closeErr    error           // set before closed closes
	closed      chan struct{}
}

// Start returns once the daemon answers. The home stays locked until the process exits.
func Start(ctx context.Context, options Options) (_ *Daemon, err error) {
	if err := options.Paths.Create(); err != nil {
		return nil, err
	}
	if err := lock(options.Paths); err != nil {
		return nil, err
	}
	d := &Daemon{Options: options, feed: patch.NewFeed(), agentsDone: make(chan struct{}), closed: make(chan struct{})}
	d.log = d.openLog()
	d.workers = &worker.Group{Log: d.log, Feed: d.feed}
	defer func() {
		if err != nil {
			d.log.Info("start failed", "error", err)
			err = errors.Join(err, d.close())
		}
	}()
	_ = os.Remove(d.Paths.DaemonJSON) // a killed daemon's, if any

	// Bind first: a taken port is found before anything is migrated or adopted.
	if d.listeners, err = bind(d.Options); err != nil {
		return nil, err
	}
	d.onClose(d.listeners.close)
	d.info = d.describe()
	// Before anything is recovered: a killed daemon's git or check may still be writing in a checkout.
	if ended := process.Supervise(d.Paths.Processes); ended > 0 {
		d.log.Info("ended the commands of an earlier daemon", "commands", ended)
	}
	d.onClose(func() error { process.EndLeftovers(d.Paths.Processes); return nil })
	if d.Service {
		if err := process.UseScopes(ctx); err != nil {
			d.log.Warn("cannot make systemd scopes, so the agents share the daemon's cgroup", "error", err)
		}
	}
	services, err := d.build(ctx)
	if err != nil {
		return nil, err
	}
	d.stopWorkers = d.workers.Start()
	d.log.Info("started", "version", version.Version, "pid", d.info.PID, "url", d.info.URL)
	if err := d.writeDaemonJSON(); err != nil {
		// A full disk must not keep the agents from being adopted.
		d.log.Warn("cannot write daemon.json", "error", err)
	}
	d.listeners.serve(services, func(err error) {
		d.log.Error("cannot accept connections", "error", err)
		d.stop(true, err)
	})
	return d, nil
}

// onClose has a part closed at the end, before the parts that were built before it.
func (d *Daemon) onClose(closePart func() error) { d.closers = append(d.closers, closePart) }

func (d *Daemon) close() error {
	var err error
	for _, closePart := range slices.Backward(d.closers) {
		err = errors.Join(err, closePart())
	}
	return err
}

// Stop begins the shutdown, and returns once the agents have been dealt with. The first call decides.
func (d *Daemon) Stop(ctx context.Context, keepAgents bool) (wire.StopResult, error) {
	d.stop(keepAgents, nil)
	select {
	case <-d.agentsDone:
		return d.stopped, nil
	case <-ctx.Done():
		return wire.StopResult{}, ctx.Err()
	}
}

func (d *Daemon) stop(keepAgents bool, cause error) {
	d.stopOnce.Do(func() { go d.shutDown(keepAgents, cause) })
}

func (d *Daemon) shutDown(keepAgents bool, cause error) {
	defer close(d.closed)
	_ = os.Remove(d.Paths.DaemonJSON) // it may never have been written
	drain := d.listeners.stopAccepting()
	d.stopWorkers() // first, so that none of them wakes an agent that was just stopped
	d.stopped.KeptAgents = keepAgents
	if !keepAgents {
		d.stopped = d.stopAgents(context.Background())
	}
	close(d.agentsDone)
	drain(drainTime)
	d.log.Info("stopped", "kept_agents", keepAgents, "stopped_agents", d.stopped.StoppedAgents)
	d.closeErr = errors.Join(cause, d.close())
}

// Done is closed when the daemon has shut down.
func (d *Daemon) Done() <-chan struct{} { return d.closed }

// Wait returns what became of the agents, once the daemon has shut down.
func (d *Daemon) Wait() (wire.StopResult, error) {
	<-d.closed
	return d.stopped, d.closeErr
}

// Info implements api.Daemon.
func (d *Daemon) Info() wire.DaemonInfo {
	info := d.info
	info.Alerts, info.Import = d.feed.Alerts(), d.mirror.Import()
	info.Goroutines = runtime.NumGoroutine()
	if open, err := os.ReadDir("/dev/fd"); err == nil {
		info.Descriptors = len(open) - 1 // less the one that reads the folder
	}
	return info
}

func (d *Daemon) describe() wire.DaemonInfo {
	env, _ := environment(d.Paths) // if it is wrong, build says so
	hostname, _ := os.Hostname()   // only ever shown
	return wire.DaemonInfo{
		PID: os.Getpid(), Version: version.Version, Commit: version.Commit,
		URL: d.listeners.url(), Listen: d.listeners.tcp.Addr().String(), ConfiguredListen: d.Config.Listen,
		AllowedHosts: append([]string{}, d.Config.AllowedHosts...),
		Home:         d.Paths.Home, Log: d.Paths.Log, Hostname: hostname,
		AgentSettings: agents.Settings(env),
		Service:       d.Service, ShellEnvironment: new(!d.Service && !d.Automatic), StartedAt: time.Now().UTC(),
	}
}

// daemonJSON is daemon.json.
type daemonJSON struct {
	PID     int    `json:"pid"`
	URL     string `json:"url"`
	Version string `json:"version"`
}

func (d *Daemon) writeDaemonJSON() error {
	data, err := json.Marshal(daemonJSON{PID: d.info.PID, URL: d.info.URL, Version: d.info.Version})
	if err != nil {
		return err
	}
	return renameio.WriteFile(d.Paths.DaemonJSON, append(data, '\n'), 0o600, renameio.WithTempDir(d.Paths.Home))
}
