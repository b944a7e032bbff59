package machine

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"

	"github.com/spf13/cobra"

	"agentd/daemon"
	"agentd/daemon/cli/app"
	"agentd/daemon/cli/client"
	"agentd/daemon/cli/render"
	"agentd/daemon/config"
	"agentd/daemon/system/systemd"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/daemon/wire/route"
	"agentd/daemon/workspace/terminal"
)

// stopResult is what stop prints.
type stopResult struct {
	WasRunning bool `json:"was_running"`
	wire.StopResult
}

func stopCommand(a *app.App) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "stop",
		Short: "Stop the daemon and its agents",
		Long: `Stop the daemon and, unless --keep-agents, every agent, also those that an earlier daemon left running.
Every conversation is kept, and a message wakes it again.`,
		Example: `  agentd stop
  agentd stop --keep-agents`,
	}
	keepAgents := cmd.Flags().Bool("keep-agents", false, "leave the agents running for the next daemon")
	return onHome(cmd, func(ctx context.Context, paths config.Paths, _ []string) error {
		result, err := stopDaemon(ctx, a, paths, *keepAgents)
		if err != nil {
			return err
		}
		return a.Print(result, func() { a.Out.Linef("%s", result.describe()) })
	})
}

// stopDaemon returns once the daemon's process has ended.
func stopDaemon(ctx context.Context, a *app.App, paths config.Paths, keepAgents bool) (stopResult, error) {
	result := stopResult{StopResult: wire.StopResult{KeptAgents: keepAgents}}
	pid, held, err := daemon.Holder(paths)
	if err != nil {
		return result, err
	}
	result.WasRunning = held
	if held {
		stopped, err := askToStop(ctx, a, paths, pid, keepAgents)
		if err == nil {
			err = awaitExit(ctx, paths, pid)
		}
		if err != nil {
			return result, err
		} else if stopped != nil && (keepAgents || !stopped.KeptAgents) {
			result.StopResult = *stopped
			return result, nil
		}
	}
	// There was no daemon, or it was on its way out already, perhaps keeping its agents.
	if !keepAgents {
		result.StoppedAgents, err = daemon.StopOrphans(ctx, paths)
	}
	return result, err
}

// askToStop returns nil if the daemon ends before it answers. It keeps asking one that does not listen yet.
func askToStop(ctx context.Context, a *app.App, paths config.Paths, pid int, keepAgents bool) (*wire.StopResult, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, handoverTime, unresponsive(pid, paths))
	defer cancel()
	return client.Retry(ctx, 2*handoverTime, func() (*wire.StopResult, error) {
		if holder, held, err := daemon.Holder(paths); err != nil || !held || holder != pid {
			return nil, err
		}
		stopped, err := client.Call(ctx, a.Daemon, route.StopDaemon, route.With(wire.StopRequest{KeepAgents: keepAgents}))
		return &stopped, err
	})
}

func (r stopResult) describe() string {
	switch {
	case r.WasRunning:
		return describeStop(r.StopResult)
	case r.StoppedAgents > 0:
		return fmt.Sprintf("agentd was not running. Stopped %s that it had left running.", render.Plural(r.StoppedAgents, "agent"))
	}
	return "agentd is not running."
}

func describeStop(stopped wire.StopResult) string {
	switch {
	case stopped.KeptAgents:
		return "Stopped agentd and kept the agents running; the next start adopts them."
	case stopped.Unreached != "":
		return "Stopped agentd, but agents may still run in a place: " + stopped.Unreached + "\nRun `agentd stop` again once it can be reached."
	case stopped.StoppedAgents == 0:
		return "Stopped agentd. No agents were running."
	}
	return fmt.Sprintf("Stopped agentd and %s; a message wakes any session again.", render.Plural(stopped.StoppedAgents, "agent"))
}

func restartCommand(a *app.App) *cobra.Command {
	return onHome(&cobra.Command{
		Use:   "restart",
		Short: "Replace the daemon with the binary now on disk; agents go on",
		Long: `Replace the daemon, to upgrade it or to apply config.toml. Agents go on working, and clients reconnect.

The new daemon runs in the background, or under systemd if the old one did. It gets all of this shell's
variables only if the old one was started with "agentd start".
It keeps the address, unless listen has changed in config.toml. If the settings are wrong, the old one stays.`,
		Example: "  agentd restart",
	}, func(ctx context.Context, paths config.Paths, _ []string) error {
		if err := restartDaemon(ctx, a, paths); err != nil {
			return err
		}
		return announce(ctx, a, false, false)
	})
}

func restartDaemon(ctx context.Context, a *app.App, paths config.Paths) error {
	old, err := a.DaemonInfo(ctx)
	if client.Transient(err) {
		return a.EnsureDaemon(ctx)
	} else if err != nil {
		return err
	}
	flags, err := nextStartFlags(paths, old)
	if err != nil {
		return fmt.Errorf("%w\nThe daemon was left running", err)
	}
	if old.Service {
		return systemd.Restart(ctx, old.PID)
	} else if os.Getenv(terminal.MarkerVariable) != "" {
		return errors.New("this terminal ends with the daemon, before it could start the next; restart from another, or run `agentd service install` there")
	}
	if _, err := stopDaemon(ctx, a, paths, true); err != nil {
		return err
	}
	flags.automatic = !hasShellEnvironment(old)
	if err := spawnDaemon(a, paths, flags); problem.Is(err, problem.AlreadyRunning) {
		return a.EnsureDaemon(ctx) // another command was quicker
	} else if err != nil {
		return errors.Join(err, errors.New("the old daemon has stopped; its agents go on, and the next start adopts them"))
	}
	explainUpgrade(a, old, paths)
	return nil
}

// explainUpgrade tells of the variables that are lost with a daemon too old to say how it was started: it had all of a shell's.
func explainUpgrade(a *app.App, old wire.DaemonInfo, paths config.Paths) {
	if old.ShellEnvironment == nil {
		explainEnvironment(a, old, paths)
	}
}

// nextStartFlags checks all that can be checked while the old daemon runs, and says how to start the new one.
func nextStartFlags(paths config.Paths, old wire.DaemonInfo) (startFlags, error) {
	cfg, err := checkedSettings(paths)
	if err != nil {
		return startFlags{}, err
	}
	if cfg.Listen == old.ConfiguredListen {
		return startFlags{listen: old.Listen, insecure: config.CheckListen(old.Listen, false) != nil}, config.CheckListen(cfg.Listen, cfg.InsecureListen)
	}
	if port(cfg.Listen) == port(old.Listen) { // it cannot be tried while the old daemon has it
		return startFlags{}, config.CheckListen(cfg.Listen, cfg.InsecureListen)
	}
	listener, err := daemon.ListenTCP(cfg.Listen, cfg.InsecureListen)
	if err != nil {
		return startFlags{}, err
	}
	return startFlags{}, listener.Close()
}

func port(address string) string {
	_, port, _ := net.SplitHostPort(address)
	return port
}
