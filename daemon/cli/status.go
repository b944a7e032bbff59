package cli

import (
	"errors"
	"runtime"
	"time"

	"github.com/spf13/cobra"

	"agentd/daemon/api"
	"agentd/daemon/cli/client"
	"agentd/daemon/config"
	"agentd/daemon/version"
	"agentd/daemon/wire"
)

func (a *app) statusCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "status",
		Short:   "Say whether the daemon runs, and where its log is",
		Long:    "Say whether the daemon runs, and where its address, data and log are. Exit 1 if it does not run.",
		Example: "  agentd status\n  agentd status --json | jq -r .url",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			info, err := a.daemonInfo(cmd.Context())
			if errors.Is(err, client.ErrNoDaemon) {
				return a.printNotRunning()
			} else if err != nil {
				return err
			}
			result := struct {
				Running bool `json:"running"`
				wire.DaemonInfo
			}{true, info}
			return a.print(result, func() { a.printStatus(info) })
		},
	}
}

func (a *app) printStatus(info wire.DaemonInfo) {
	how := ""
	if info.Service {
		how = " under systemd"
	}
	a.out.Linef("agentd %s is %s%s (pid %d, up %s).", info.Version, green("running"), how, info.PID, time.Since(info.StartedAt).Round(time.Second))
	a.out.Linef("%s %s\n%s %s\n%s %s", dim("url "), info.URL, dim("home"), info.Home, dim("log "), info.Log)
	if info.Import != nil {
		a.out.Linef("%s", describeImport(info.Import))
	}
	for _, alert := range info.Alerts {
		a.out.Linef("%s %s", yellow("warning:"), alert.Message)
	}
	if mismatch := versionMismatch(info); mismatch != "" && a.link == nil {
		a.out.Linef("%s %s; `agentd restart` replaces the daemon, and the agents go on.", yellow("warning:"), mismatch)
	}
}

// versionMismatch names both builds if the daemon's is not this one.
func versionMismatch(info wire.DaemonInfo) string {
	if sameBuild(info.Version, info.Commit) {
		return ""
	}
	return "the daemon is " + info.Version + " (" + info.Commit + ") and this command is " + version.Version + " (" + version.Commit + ")"
}

func sameBuild(release, commit string) bool {
	return release == version.Version && commit == version.Commit
}

func (a *app) printNotRunning() error {
	paths, err := config.Locate()
	if err != nil {
		return err
	}
	if a.link != nil {
		err = a.print(map[string]any{"running": false}, func() { a.out.Linef("agentd is not running on %s.", a.link.Host) })
	} else {
		err = a.print(map[string]any{"running": false, "home": paths.Home, "log": paths.Log}, func() {
			a.out.Linef("%s.\n%s %s\n%s %s", client.ErrNoDaemon, dim("home"), paths.Home, dim("log "), paths.Log)
		})
	}
	if err != nil {
		return err
	}
	return exitError(exitFailure)
}

func (a *app) versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Print the version and the commit",
		Example: "  agentd version",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			platform := runtime.GOOS + "/" + runtime.GOARCH
			build := map[string]string{"version": version.Version, "commit": version.Commit, "go": runtime.Version(), "platform": platform}
			return a.print(build, func() {
				a.out.Linef("agentd %s (commit %s, %s, %s)", version.Version, version.Commit, runtime.Version(), platform)
			})
		},
	}
}

func (a *app) openAPICommand() *cobra.Command {
	return &cobra.Command{
		Use:     "openapi",
		Short:   "Print the OpenAPI document, without a daemon",
		Example: "  agentd openapi > openapi.json",
		Hidden:  true,
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			document, err := api.OpenAPI()
			if err != nil {
				return err
			}
			_, err = a.out.Write(append(document, '\n'))
			return err
		},
	}
}
