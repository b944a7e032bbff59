package machine

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"agentd/daemon"
	"agentd/daemon/cli/app"
	"agentd/daemon/cli/client"
	"agentd/daemon/cli/render"
	"agentd/daemon/config"
	"agentd/daemon/system/process"
	"agentd/daemon/system/systemd"
	"agentd/daemon/wire"
	"agentd/daemon/wire/route"
)

type startFlags struct {
	listen     string
	insecure   bool
	detach     bool
	open       bool
	keepAgents bool
	automatic  bool
	reportFD   int
}

func startCommand(a *app.App) *cobra.Command {
	var flags startFlags
	cmd := &cobra.Command{
		Use:   "start",
		Short: "Start the daemon",
		Long: `Start the daemon, in the foreground unless --detach. It adopts the agents that an earlier one left running.
Every project's agents get this shell's variables, which they do not from a daemon that starts by itself.

Ctrl-C stops the agents too, unless --keep-agents. SIGTERM and a closed terminal leave them running.`,
		Example: `  agentd start --detach --open
  agentd start --listen 127.0.0.1:0`,
	}
	cmd.Flags().StringVar(&flags.listen, "listen", "", "listen on `ADDR`; port 0 picks a free one (default "+config.DefaultListen+")")
	cmd.Flags().BoolVar(&flags.insecure, "insecure-listen", false, "allow an address beyond loopback, although nothing is encrypted")
	cmd.Flags().BoolVarP(&flags.detach, "detach", "d", false, "run in the background")
	cmd.Flags().BoolVar(&flags.open, "open", false, "open the dashboard in a browser")
	cmd.Flags().BoolVar(&flags.keepAgents, "keep-agents", false, "leave the agents running on Ctrl-C")
	cmd.Flags().IntVar(&flags.reportFD, reportFlag, 0, "")
	_ = cmd.Flags().MarkHidden(reportFlag) // fails only for a flag that is not there
	cmd.Flags().BoolVar(&flags.automatic, automaticFlag, false, "")
	_ = cmd.Flags().MarkHidden(automaticFlag)
	return onHome(cmd, func(ctx context.Context, paths config.Paths, _ []string) error {
		if !flags.detach {
			return runForeground(ctx, a, paths, flags)
		}
		if err := spawnDaemon(a, paths, flags); err != nil {
			return err
		}
		return announce(ctx, a, flags.open, true)
	})
}

// checkedSettings reads config.toml, and refuses one with which no daemon would find its agents.
func checkedSettings(paths config.Paths) (config.Config, error) {
	cfg, err := config.Load(paths.ConfigFile)
	if err == nil {
		_, err = daemon.Roster(paths, cfg)
	}
	return cfg, err
}

func runForeground(ctx context.Context, a *app.App, paths config.Paths, flags startFlags) error {
	report := reporter(flags.reportFD)
	notifier := systemd.TakeNotifier()
	signals := stopSignals() // before the start, so that none is missed
	defer signal.Stop(signals)

	d, err := startDaemon(ctx, paths, flags, notifier.Supervised())
	report(err)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go notifier.Watchdog(ctx, func(ctx context.Context) error { return ping(ctx, a) })
	// Nobody reads a service's output in time to use a sign-in link, and it is kept in a log.
	attended := flags.reportFD == 0 && !notifier.Supervised()
	if err := errors.Join(notifier.Ready("Listening on "+d.Info().URL), announce(ctx, a, flags.open, attended)); err != nil {
		a.Warn(err.Error())
	}

	select {
	case received := <-signals:
		signal.Stop(signals) // a second Ctrl-C ends the process at once
		_ = notifier.Stopping()
		if _, err := d.Stop(ctx, flags.keepAgents || received != os.Interrupt); err != nil {
			return err
		}
	case <-d.Done():
		_ = notifier.Stopping()
	}
	stopped, err := d.Wait()
	a.Notes.Linef("%s", describeStop(stopped))
	return err
}

func startDaemon(ctx context.Context, paths config.Paths, flags startFlags, service bool) (*daemon.Daemon, error) {
	cfg, err := config.Load(paths.ConfigFile)
	if err != nil {
		return nil, err
	}
	cfg.InsecureListen = cfg.InsecureListen || flags.insecure
	options := daemon.Options{Paths: paths, Config: cfg, Listen: flags.listen, Service: service, Automatic: flags.automatic}
	if flags.reportFD == 0 {
		options.Console = os.Stderr
	}
	return daemon.Start(ctx, options)
}

// stopSignals catches the signals that end a daemon, but honours nohup.
func stopSignals() chan os.Signal {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	hangUps := signals
	if signal.Ignored(syscall.SIGHUP) {
		hangUps = make(chan os.Signal, 1) // caught and dropped, since every shell and command would inherit an ignored signal
	}
	signal.Notify(hangUps, syscall.SIGHUP)
	return signals
}

// started is what start and restart print.
type started struct {
	wire.DaemonInfo
	Link string `json:"link,omitempty"`
}

// announce says where the daemon that has just started is.
func announce(ctx context.Context, a *app.App, open, withLink bool) error {
	info, err := a.DaemonInfo(ctx)
	if err != nil {
		return err
	}
	result := started{DaemonInfo: info}
	if withLink {
		if result.Link, err = signInLink(ctx, a, info.URL+"/"); err != nil {
			return err
		}
	}
	err = a.Print(result, func() {
		a.Out.Linef("agentd %s is running at %s (pid %d).", info.Version, render.Bold(info.URL), info.PID)
		if withLink {
			a.Out.Linef("Sign in: %s", render.Cyan(result.Link))
		}
		announceImport(a, info)
	})
	if open {
		err = errors.Join(err, browse(ctx, a, info.URL+"/"))
	}
	return err
}

func ping(ctx context.Context, a *app.App) error {
	_, err := a.DaemonInfo(ctx)
	return err
}

// AgentEnvironment is this shell's, with what the configuration adds for a session's agent. Keys never travel over the API.
func AgentEnvironment(ctx context.Context, a *app.App, s wire.Session) (process.Env, error) {
	paths, err := config.Locate()
	if err != nil {
		return nil, err
	}
	cfg, err := config.Load(paths.ConfigFile)
	if err != nil {
		return nil, err
	}
	var p wire.Project
	if s.ProjectID != "" {
		if p, err = client.Call(ctx, a.Daemon, route.GetProject, route.On(s.ProjectID)); err != nil {
			return nil, err
		}
	}
	return daemon.AgentEnvironment(paths, cfg, s.Agent, p.Path)
}
