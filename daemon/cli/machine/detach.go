package machine

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"agentd/daemon"
	"agentd/daemon/cli/app"
	"agentd/daemon/cli/client"
	"agentd/daemon/cli/render"
	"agentd/daemon/config"
	"agentd/daemon/system/process"
	"agentd/daemon/system/systemd"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/daemon/wire/route"
)

// reportFlag names the descriptor on which a detached daemon says how its start went.
const reportFlag = "report-fd"

// automaticFlag tells a daemon that nobody started it by hand, so that it has only the user's own variables.
const automaticFlag = "automatic"

const (
	// handoverTime bounds the wait for a daemon that is on its way in or out.
	handoverTime = time.Minute
	// lockInterval spaces looks at the lock. Waiting on it would take it from a daemon that is starting.
	lockInterval = 10 * time.Millisecond
)

// EnsureDaemon starts a daemon in the background unless one answers. Any number of commands may race to it.
func EnsureDaemon(ctx context.Context, a *app.App) error {
	err := ping(ctx, a)
	if !client.Transient(err) || a.Link != nil { // a relay starts the daemon of its own machine
		return err
	}
	paths, err := config.Locate()
	if err != nil {
		return err
	}
	_, err = client.Retry(ctx, handoverTime, func() (route.None, error) {
		if _, held, _ := daemon.Holder(paths); !held { // if the lock cannot be read, the start says why
			if err := launchDaemon(ctx, a, paths); err == nil {
				a.Notes.Linef("%s", render.Dim("Started agentd in the background; `agentd stop` ends it."))
				if info, err := a.DaemonInfo(ctx); err == nil {
					explainEnvironment(a, info, paths)
					announceImport(a, info)
				}
			} else if !problem.Is(err, problem.AlreadyRunning) {
				return route.None{}, err
			}
		}
		return route.None{}, ping(ctx, a)
	})
	if pid, held, _ := daemon.Holder(paths); held && client.Transient(err) {
		return unresponsive(pid, paths)
	}
	return err
}

// launchDaemon prefers the user's service: a daemon beside it would lack its watchdog, and keep it from starting.
func launchDaemon(ctx context.Context, a *app.App, paths config.Paths) error {
	if path, _ := systemd.UnitFor(paths); path != "" && systemd.Reachable(ctx) == nil {
		return systemd.Start(ctx)
	}
	return spawnDaemon(a, paths, startFlags{automatic: true})
}

// explainEnvironment says what a daemon that has just started did not take from this shell.
func explainEnvironment(a *app.App, info wire.DaemonInfo, paths config.Paths) {
	if hasShellEnvironment(info) {
		return
	}
	a.Notes.Linef("%s", render.Dim("The daemon serves every project, so it has only your general variables. Put others in "+paths.EnvFile+
		", or in a project's env in config.toml, and run `agentd restart`."))
}

func hasShellEnvironment(info wire.DaemonInfo) bool {
	return info.ShellEnvironment != nil && *info.ShellEnvironment
}

// userEnvironment is this shell's, less what belongs to the project that it is in.
func userEnvironment(a *app.App) process.Env {
	dir, _ := os.Getwd() // a folder that is gone is in no project
	env := daemon.UserEnvironment(os.Environ(), dir)
	if a.Dir != "" {
		dir, _ = filepath.Abs(config.ExpandHome(a.Dir))
		env = daemon.UserEnvironment(env, dir)
	}
	return env
}

func unresponsive(pid int, paths config.Paths) error {
	return fmt.Errorf("agentd (pid %d) holds %s but does not answer; look at %s, then `kill %d` it, which leaves the agents running", pid, paths.Home, paths.Log, pid)
}

// startReport is a start's outcome. An empty Error means that the daemon answers.
type startReport struct{ Code, Error string }

// spawnDaemon starts this binary as a daemon in a session of its own, and waits until it answers or gives up.
func spawnDaemon(a *app.App, paths config.Paths, flags startFlags) error {
	if err := paths.Create(); err != nil {
		return err
	}
	crashLog, err := openCrashLog(paths.CrashLog)
	if err != nil {
		return err
	}
	defer crashLog.Close()
	executable, err := os.Executable()
	if err != nil {
		return err
	}
	reports, reportEnd, err := os.Pipe()
	if err != nil {
		return err
	}
	defer reports.Close()

	cmd := exec.Command(executable, "start", "--"+reportFlag+"=3")
	if flags.listen != "" {
		cmd.Args = append(cmd.Args, "--listen="+flags.listen)
	}
	if flags.insecure {
		cmd.Args = append(cmd.Args, "--insecure-listen")
	}
	cmd.Dir = "/" // holds no folder of the user's open
	cmd.Env = append(cmd.Environ(), "NOTIFY_SOCKET=")
	if flags.automatic {
		cmd.Args, cmd.Env = append(cmd.Args, "--"+automaticFlag), userEnvironment(a)
	}
	if os.Getenv("AGENTD_HOME") != "" {
		cmd.Env = append(cmd.Env, "AGENTD_HOME="+paths.Home) // it may have been relative
	}
	cmd.Stderr, cmd.ExtraFiles = crashLog, []*os.File{reportEnd}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	err = cmd.Start()
	reportEnd.Close()
	if err != nil {
		return fmt.Errorf("cannot start the daemon: %w", err)
	}

	var report startReport
	if json.NewDecoder(reports).Decode(&report) != nil {
		return fmt.Errorf("the daemon ended as it started (%w); %s may say why", cmd.Wait(), paths.CrashLog)
	}
	go func() { _ = cmd.Wait() }() // no zombie, should it end before we do
	if report.Error != "" {
		return &problem.Error{Code: report.Code, Message: report.Error}
	}
	return nil
}

// openCrashLog appends, so that a restart keeps the last crash, but starts over once the file is large.
func openCrashLog(path string) (*os.File, error) {
	flags := os.O_WRONLY | os.O_CREATE | os.O_APPEND
	if info, err := os.Stat(path); err == nil && info.Size() > 1<<20 {
		flags |= os.O_TRUNC
	}
	return os.OpenFile(path, flags, 0o600)
}

// reporter returns the function with which a daemon answers spawnDaemon.
func reporter(fd int) func(error) {
	if fd == 0 {
		return func(error) {}
	}
	syscall.CloseOnExec(fd) // an agent that is woken during the start must not hold it
	pipe := os.NewFile(uintptr(fd), "report")
	return func(err error) {
		defer pipe.Close()
		var report startReport
		if err != nil {
			report = startReport{Code: problem.Code(err), Error: err.Error()}
		}
		_ = json.NewEncoder(pipe).Encode(report) // the command that started us may have gone
	}
}

// awaitExit waits until the daemon with that pid has let go of the home, which it does by exiting.
func awaitExit(ctx context.Context, paths config.Paths, pid int) error {
	ctx, cancel := context.WithTimeout(ctx, handoverTime)
	defer cancel()
	for tick := time.Tick(lockInterval); ; {
		if holder, held, err := daemon.Holder(paths); err != nil || !held || holder != pid {
			return err
		}
		select {
		case <-tick:
		case <-ctx.Done():
			return errors.Join(unresponsive(pid, paths), context.Cause(ctx))
		}
	}
}

// announceImport tells whoever has just started the daemon that it reads their earlier conversations.
func announceImport(a *app.App, info wire.DaemonInfo) {
	if info.Import != nil && info.Import.First {
		a.Notes.Linef("Importing the conversations from your terminal. `agentd status` shows how far; mirror = false in config.toml turns it off.")
	}
}
