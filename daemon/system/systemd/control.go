package systemd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/google/renameio/v2"

	"agentd/daemon/system/process"
)

// Reachable returns an error unless the user has a systemd of their own to talk to.
func Reachable(ctx context.Context) error {
	if _, err := systemctl(ctx, "show", "--property=Version"); err != nil {
		return fmt.Errorf("cannot reach a systemd user manager (%w); without one, use `agentd start --detach`", err)
	}
	return nil
}

// WriteUnit puts the unit in place, without telling systemd.
func WriteUnit(path, unit string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return renameio.WriteFile(path, []byte(unit), 0o644)
}

// Enable has the installed unit start at log-in, and (re)starts it now. It returns once the daemon answers.
func Enable(ctx context.Context) error {
	for _, args := range [][]string{{"daemon-reload"}, {"enable", Name}} {
		if _, err := systemctl(ctx, args...); err != nil {
			return err
		}
	}
	return launch(ctx, "restart")
}

// Start starts the installed service. It returns once the daemon answers.
func Start(ctx context.Context) error { return launch(ctx, "start") }

func launch(ctx context.Context, verb string) error {
	if _, err := systemctl(ctx, verb, Name); err != nil {
		return fmt.Errorf("%w; `agentd doctor` or `journalctl --user -u agentd` may say more", err)
	}
	return nil
}

// Remove stops the service, which leaves the agents running, and deletes its unit.
func Remove(ctx context.Context, path string) error {
	if Reachable(ctx) != nil {
		// Nothing runs it, but the link that enabled it may be there.
		_ = os.Remove(filepath.Join(filepath.Dir(path), "default.target.wants", Name))
		return os.Remove(path)
	}
	if _, err := systemctl(ctx, "disable", "--now", Name); err != nil {
		return err
	}
	if err := os.Remove(path); err != nil {
		return err
	}
	_, err := systemctl(ctx, "daemon-reload")
	return err
}

// Restart restarts the service, if pid is its daemon. It returns once the new one answers.
func Restart(ctx context.Context, pid int) error {
	main, err := systemctl(ctx, "show", "--property=MainPID", "--value", Name)
	if err != nil || main != strconv.Itoa(pid) {
		return errors.Join(fmt.Errorf("the daemon (pid %d) is a service, but not the user unit %s; restart it through what started it", pid, Name), err)
	}
	return launch(ctx, "restart")
}

// Lingering reports whether the user's services go on after the last log-out.
func Lingering(ctx context.Context) bool {
	answer, err := run(ctx, "loginctl", "show-user", strconv.Itoa(os.Getuid()), "--property=Linger", "--value")
	return err == nil && answer == "yes"
}

func systemctl(ctx context.Context, args ...string) (string, error) {
	return run(ctx, "systemctl", append([]string{"--user"}, args...)...)
}

func run(ctx context.Context, program string, args ...string) (string, error) {
	out, stderr, err := process.Output(ctx, process.Spec{Command: append([]string{program}, args...), Env: process.NewEnv(os.Environ()), Background: true})
	if err != nil {
		return "", fmt.Errorf("%s %s: %s", program, strings.Join(args, " "), cmp.Or(strings.TrimSpace(stderr), err.Error()))
	}
	return strings.TrimSpace(out), nil
}
