package machine

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"sync"
	"syscall"

	"github.com/spf13/cobra"

	"agentd/daemon"
	"agentd/daemon/cli/app"
	"agentd/daemon/cli/client"
	"agentd/daemon/cli/render"
	"agentd/daemon/cli/watch"
	"agentd/daemon/config"
	"agentd/daemon/wire"
	"agentd/daemon/wire/route"
	"agentd/providers/demo"
)

// demoConfig has a short orphan_after, so that the agents of a demo that is killed soon end too.
const demoConfig = `listen = "127.0.0.1:0"
default_agent = "demo"
orphan_after = "10s"
mirror = false
`

const demoGitConfig = `[user]
name = agentd demo
email = demo@example.com
`

func demoCommand(a *app.App) *cobra.Command {
	var flags openFlags
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Watch three scripted agents at work in a throw-away repository",
		Long: `Open the dashboard on three scripted agents in a throw-away repository. The first to finish has its work
checked and landed. It needs no account, reads and writes nothing of yours, runs beside your own daemon,
and deletes all it made on Ctrl-C.`,
		Example: "  agentd demo",
	}
	listen := cmd.Flags().String("listen", "", "listen on `ADDR` (default: a free port on loopback)")
	cmd.Flags().BoolVar(&flags.print, "print", false, "only print the link, and open no browser")
	return app.Command(cmd, func(ctx context.Context, _ []string) error {
		signals := stopSignals()
		defer signal.Stop(signals)
		signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) // a closed stdout must not skip the clean-up
		root, err := os.MkdirTemp("", "agentd-demo-")
		if err != nil {
			return fmt.Errorf("cannot make the demo's folder: %w; set TMPDIR to a folder that you can write", err)
		}
		return errors.Join(runDemo(ctx, a, root, *listen, flags, signals), os.RemoveAll(root))
	})
}

func runDemo(ctx context.Context, a *app.App, root, listen string, flags openFlags, signals <-chan os.Signal) (err error) {
	if root, err = filepath.Abs(root); err != nil {
		return err
	}
	paths, err := enterSandbox(root)
	if err != nil {
		return err
	}
	files, tasks := demo.Showcase()
	repository := filepath.Join(root, "shipit")
	if err := makeRepository(ctx, repository, files); err != nil {
		return err
	}
	d, err := startDaemon(ctx, paths, startFlags{listen: listen}, false)
	if err != nil {
		return err
	}
	defer func() {
		_, stopErr := d.Stop(ctx, false)
		_, waitErr := d.Wait()
		_, orphanErr := daemon.StopOrphans(ctx, paths) // someone may have run stop --keep-agents
		err = errors.Join(err, stopErr, waitErr, orphanErr)
	}()

	toLand, err := startTasks(ctx, a, repository, tasks)
	if err != nil {
		return err
	}
	a.Notes.Linef("Three %s agents are at work in %s; no model is behind them.", render.Bold("scripted"), repository)
	a.Notes.Linef("Try the commands too: %s", render.Bold("AGENTD_HOME="+paths.Home+" agentd ls"))
	if err := offerLink(ctx, a, d.Info().URL+"/", flags); err != nil {
		return err
	}
	a.Notes.Linef("%s", render.Dim("Ctrl-C ends the demo and deletes it."))
	showing, stopShowing := context.WithCancel(ctx)
	var landing sync.WaitGroup
	defer landing.Wait()
	defer stopShowing()
	landing.Go(func() {
		if err := showLanding(showing, a, toLand); err != nil && showing.Err() == nil {
			a.Warn(err.Error())
		}
	})
	select {
	case <-signals:
	case <-d.Done():
	}
	return nil
}

// enterSandbox gives this process a home in root and none of the user's
// environment, so that no key, transcript or git setting of theirs is in reach.
func enterSandbox(root string) (config.Paths, error) {
	paths := config.In(filepath.Join(root, "agentd"))
	env := map[string]string{"HOME": root, "AGENTD_HOME": paths.Home, "GIT_CONFIG_NOSYSTEM": "1"}
	for _, name := range []string{"PATH", "LANG", "SHELL", "TERM", "TMPDIR", "TZ", "USER"} {
		if value, ok := os.LookupEnv(name); ok {
			env[name] = value
		}
	}
	os.Clearenv()
	err := paths.Create()
	for name, value := range env {
		err = errors.Join(err, os.Setenv(name, value))
	}
	return paths, errors.Join(err,
		os.WriteFile(paths.ConfigFile, []byte(demoConfig), 0o600),
		os.WriteFile(filepath.Join(root, ".gitconfig"), []byte(demoGitConfig), 0o600))
}

func makeRepository(ctx context.Context, dir string, files fs.FS) error {
	if err := os.CopyFS(dir, files); err != nil {
		return err
	}
	for _, args := range [][]string{{"init", "--initial-branch=main"}, {"add", "--all"}, {"commit", "--message=Bump and compare versions"}} {
		cmd := exec.CommandContext(ctx, "git", args...)
		cmd.Dir = dir
		if out, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("git %s: %w; the demo needs git\n%s", args[0], err, out)
		}
	}
	return nil
}

func startTasks(ctx context.Context, a *app.App, repository string, tasks []demo.Task) (toLand wire.RunResult, err error) {
	p, err := a.AddProject(ctx, repository)
	if err != nil {
		return toLand, err
	}
	if _, err := client.Call(ctx, a.Daemon, route.UpdateProject, route.OnWith(p.ID, wire.ProjectChange{Trusted: new(true)})); err != nil {
		return toLand, err
	}
	for _, task := range tasks {
		request := wire.RunRequest{Path: repository, Branch: task.Branch, Message: wire.Prompt{Content: task.Prompt}}
		begun, err := client.Call(ctx, a.Daemon, route.Run, route.With(request))
		if err != nil {
			return toLand, err
		} else if task.Lands {
			toLand = begun
		}
	}
	return toLand, nil
}

// showLanding lands a session's work once its turn has ended.
func showLanding(ctx context.Context, a *app.App, begun wire.RunResult) error {
	s := begun.Session
	for update, err := range a.Daemon.Follow(ctx, s.ID, 0) {
		if err != nil {
			return err
		} else if !update.Offline && !update.Session.Status.Busy() {
			break
		}
	}
	a.Notes.Linef("\nOne agent has finished: %s", render.Bold("agentd land "+s.Branch))
	landings, err := client.List(ctx, a.Daemon, route.Land, route.OnWith(s.ProjectID, wire.LandRequest{SessionIDs: []string{s.ID}}))
	if err == nil {
		err = watch.AwaitLandings(ctx, a, landings)
	}
	if err == nil {
		a.Notes.Linef("%s %s; the report on Home shows it.", render.Bold(s.Branch+":"), watch.LandingStep(landings[0]))
	}
	return err
}
