package machine

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"agentd/daemon"
	"agentd/daemon/agents"
	"agentd/daemon/cli/app"
	"agentd/daemon/cli/render"
	"agentd/daemon/config"
	"agentd/daemon/system/systemd"
)

func serviceCommand(a *app.App) *cobra.Command {
	install := onHome(&cobra.Command{
		Use:   "install",
		Short: "Install the unit, enable it and start it",
		Long: `Install the unit with this shell's PATH, enable it and start it. A running daemon hands its agents over.
Run it again after PATH or agentd's place has changed.`,
		Example: "  agentd service install",
	}, func(ctx context.Context, paths config.Paths, _ []string) error { return installService(ctx, a, paths) })
	remove := app.Command(&cobra.Command{
		Use:     "uninstall",
		Short:   "Stop the service and remove its unit; agents go on",
		Example: "  agentd service uninstall",
	}, func(ctx context.Context, _ []string) error { return uninstallService(ctx, a) })
	show := onHome(&cobra.Command{
		Use:     "print",
		Short:   "Print the unit that install would write",
		Example: "  agentd service print",
	}, func(_ context.Context, paths config.Paths, _ []string) error {
		path, unit, err := serviceUnit(paths)
		if err != nil {
			return err
		}
		return a.Print(map[string]string{"path": path, "unit": unit}, func() { a.Out.Printf("%s", unit) })
	})
	return app.Group(&cobra.Command{
		Use:     "service",
		Short:   "Run the daemon as a systemd user service",
		Example: "  agentd service install",
	}, install, remove, show)
}

// serviceUnit returns the unit for this binary and this shell, and where it belongs.
func serviceUnit(paths config.Paths) (path, unit string, err error) {
	if path, err = systemd.UnitPath(); err != nil {
		return "", "", err
	}
	executable, err := stableExecutable()
	if err != nil {
		return "", "", err
	}
	dir, _ := os.Getwd() // a folder that is gone is in no project
	environ := daemon.UserEnvironment(os.Environ(), dir)
	for i, variable := range environ {
		if value, ok := strings.CutPrefix(variable, "AGENTD_HOME="); ok && value != "" {
			environ[i] = "AGENTD_HOME=" + paths.Home // it may have been relative
		}
	}
	unit, err = systemd.Unit(executable, environ)
	return path, unit, err
}

// stableExecutable prefers the name that agentd was called by: a package manager's link outlasts the versioned file behind it.
func stableExecutable() (string, error) {
	executable, err := os.Executable()
	if err != nil {
		return "", err
	}
	called, _ := exec.LookPath(os.Args[0]) // if not found, the comparison fails
	link, _ := os.Stat(called)
	if target, err := os.Stat(executable); err == nil && os.SameFile(link, target) {
		return filepath.Abs(called)
	}
	return executable, nil
}

// installedService is what service install prints.
type installedService struct {
	Path      string   `json:"path"`
	EnvFile   string   `json:"env_file"`
	Lacks     []string `json:"lacks"`
	Lingering bool     `json:"lingering"`
}

func installService(ctx context.Context, a *app.App, paths config.Paths) error {
	if _, err := checkedSettings(paths); err != nil {
		return err
	}
	envFile, err := config.LoadEnv(paths.EnvFile)
	if err != nil {
		return err
	}
	path, unit, err := serviceUnit(paths)
	if err != nil {
		return err
	}
	if err := systemd.Reachable(ctx); err != nil {
		return err
	}
	if err := systemd.WriteUnit(path, unit); err != nil {
		return fmt.Errorf("cannot write the unit: %w", err)
	}
	if info, err := a.DaemonInfo(ctx); err == nil && !info.Service {
		if _, err := stopDaemon(ctx, a, paths, true); err != nil {
			return err
		}
	}
	if err := systemd.Enable(ctx); err != nil {
		return fmt.Errorf("%w\nThe unit is at %s; `agentd start --detach` runs the daemon without it", err, path)
	}
	result := installedService{Path: path, EnvFile: paths.EnvFile, Lacks: agents.Lacking(os.Environ(), agents.Settings(envFile)), Lingering: systemd.Lingering(ctx)}
	return a.Print(result, func() {
		a.Out.Linef("Installed and started %s.", path)
		if len(result.Lacks) > 0 {
			a.Out.Linef("This shell has %s, which the service lacks. Put those that agents need in %s, as NAME=value, and run `agentd restart`.",
				render.Bold(strings.Join(result.Lacks, ", ")), paths.EnvFile)
		}
		if !result.Lingering {
			a.Out.Linef("When you log out, systemd ends the service and the agents. To keep them, and to start at boot: %s", render.Bold("loginctl enable-linger"))
		}
	})
}

func uninstallService(ctx context.Context, a *app.App) error {
	path, err := systemd.UnitPath()
	if err != nil {
		return err
	}
	if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
		return a.Print(map[string]any{"path": path, "removed": false}, func() { a.Out.Linef("The service is not installed: there is no %s.", path) })
	}
	if err := systemd.Remove(ctx, path); err != nil {
		return err
	}
	return a.Print(map[string]any{"path": path, "removed": true}, func() {
		a.Out.Linef("Removed %s. Any agents go on: `agentd start` adopts them, and `agentd stop` ends them.", path)
	})
}
