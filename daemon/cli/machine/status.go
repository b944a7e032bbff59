package machine

import (
	"context"
	"errors"
	"runtime"
	"time"

	"github.com/spf13/cobra"

	"agentd/daemon/api"
	"agentd/daemon/cli/app"
	"agentd/daemon/cli/client"
	"agentd/daemon/cli/render"
	"agentd/daemon/config"
	"agentd/daemon/version"
	"agentd/daemon/wire"
)

func statusCommand(a *app.App) *cobra.Command {
	return app.Command(&cobra.Command{
		Use:     "status",
		Short:   "Say whether the daemon runs, and where its log is",
		Long:    "Say whether the daemon runs, and where its address, data and log are. Exit 1 if it does not run.",
		Example: "  agentd status\n  agentd status --json | jq -r .url",
	}, func(ctx context.Context, _ []string) error {
		info, err := a.DaemonInfo(ctx)
		if errors.Is(err, client.ErrNoDaemon) {
			return printNotRunning(a)
		} else if err != nil {
			return err
		}
		result := struct {
			Running bool `json:"running"`
			wire.DaemonInfo
		}{true, info}
		return a.Print(result, func() { printStatus(a, info) })
	})
}

func printStatus(a *app.App, info wire.DaemonInfo) {
	how := ""
	if info.Service {
		how = " under systemd"
	}
	a.Out.Linef("agentd %s is %s%s (pid %d, up %s).", info.Version, render.Green("running"), how, info.PID, time.Since(info.StartedAt).Round(time.Second))
	a.Out.Linef("%s %s\n%s %s\n%s %s", render.Dim("url "), info.URL, render.Dim("home"), info.Home, render.Dim("log "), info.Log)
	if info.Import != nil {
		a.Out.Linef("%s", render.DescribeImport(info.Import))
	}
	for _, alert := range info.Alerts {
		a.Out.Linef("%s %s", render.Yellow("warning:"), alert.Message)
	}
	if mismatch := versionMismatch(info); mismatch != "" && a.Link == nil {
		a.Out.Linef("%s %s; `agentd restart` replaces the daemon, and the agents go on.", render.Yellow("warning:"), mismatch)
	}
}

// versionMismatch names both builds if the daemon's is not this one.
func versionMismatch(info wire.DaemonInfo) string {
	if SameBuild(info.Version, info.Commit) {
		return ""
	}
	return "the daemon is " + info.Version + " (" + info.Commit + ") and this command is " + version.Version + " (" + version.Commit + ")"
}

// SameBuild reports whether a release and a commit are those of this binary.
func SameBuild(release, commit string) bool {
	return release == version.Version && commit == version.Commit
}

func printNotRunning(a *app.App) error {
	paths, err := config.Locate()
	if err != nil {
		return err
	}
	if a.Link != nil {
		err = a.Print(map[string]any{"running": false}, func() { a.Out.Linef("agentd is not running on %s.", a.Link.Host) })
	} else {
		err = a.Print(map[string]any{"running": false, "home": paths.Home, "log": paths.Log}, func() {
			a.Out.Linef("%s.\n%s %s\n%s %s", client.ErrNoDaemon, render.Dim("home"), paths.Home, render.Dim("log "), paths.Log)
		})
	}
	if err != nil {
		return err
	}
	return app.ExitError(app.ExitFailure)
}

func versionCommand(a *app.App) *cobra.Command {
	return app.Command(&cobra.Command{
		Use:     "version",
		Short:   "Print the version and the commit",
		Example: "  agentd version",
	}, func(context.Context, []string) error {
		platform := runtime.GOOS + "/" + runtime.GOARCH
		build := map[string]string{"version": version.Version, "commit": version.Commit, "go": runtime.Version(), "platform": platform}
		return a.Print(build, func() {
			a.Out.Linef("agentd %s (commit %s, %s, %s)", version.Version, version.Commit, runtime.Version(), platform)
		})
	})
}

func openAPICommand(a *app.App) *cobra.Command {
	return app.Command(&cobra.Command{
		Use:     "openapi",
		Short:   "Print the OpenAPI document, without a daemon",
		Example: "  agentd openapi > openapi.json",
		Hidden:  true,
	}, func(context.Context, []string) error {
		document, err := api.OpenAPI()
		if err != nil {
			return err
		}
		_, err = a.Out.Write(append(document, '\n'))
		return err
	})
}
