package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"agentd/daemon/system/git/wall"
	"agentd/daemon/system/process"
)

// ErrAbsent is wrapped by the error of a system that does not have bubblewrap, or cannot.
var ErrAbsent = errors.New("bubblewrap is not installed")

const installIt = "install the package bubblewrap, 0.8 or newer"

// ordinary is the id that root has in a sandbox. Some agents refuse to work unasked as root.
const ordinary = 1000

func ids() (uid, gid string) {
	return strconv.Itoa(cmp.Or(os.Getuid(), ordinary)), strconv.Itoa(cmp.Or(os.Getgid(), ordinary))
}

// bubblewrap returns the command that runs a program in a view.
func bubblewrap(env process.Env, v *view, program ...string) ([]string, error) {
	if runtime.GOOS != "linux" {
		return nil, fmt.Errorf("%w, and exists only for Linux; use a place of the kind ssh or kubernetes, or run agentd in a Linux virtual machine and reach it with `agentd --host`", ErrAbsent)
	}
	path, err := env.Find("bwrap")
	if err != nil {
		return nil, fmt.Errorf("%w; %s", ErrAbsent, installIt)
	}
	mounts, err := v.arguments()
	uid, gid := ids()
	return slices.Concat([]string{
		path, "--unshare-user", "--unshare-pid", "--unshare-ipc", "--unshare-uts", "--unshare-net", "--unshare-cgroup-try",
		"--disable-userns", "--cap-drop", "ALL", "--uid", uid, "--gid", gid, "--hostname", "sandbox",
		"--new-session", "--die-with-parent", "--chdir", "/", "--dev", "/dev", "--proc", "/proc",
	}, mounts, []string{
		"--remount-ro", "/proc", // root could set the kernel's parameters there, whatever its id inside
		"--remount-ro", "/", "--",
	}, program), err
}

// Check starts an empty sandbox, tries what git needs in order to share a worktree with one, and
// returns bubblewrap's path. Its error has the form "cause; fix".
func Check(ctx context.Context, env process.Env) (path string, err error) {
	v := newView()
	v.read(system...)
	command, err := bubblewrap(env, v, "/bin/sh", "-c", ":")
	if err != nil {
		return "", err
	}
	if _, said, err := process.Output(ctx, process.Spec{Command: command}); err != nil {
		return "", cmp.Or(ctx.Err(), explain(cmp.Or(strings.TrimSpace(said), err.Error())))
	}
	return command[0], wall.CanShare(ctx, env)
}

// explain adds the fix to what bubblewrap has said.
func explain(said string) error {
	has := func(signs ...string) bool {
		return slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(said, sign) })
	}
	said = strings.ReplaceAll(said, ";", ",")
	switch {
	case has("Unknown option"):
		return errors.New("bubblewrap is too old; " + installIt)
	case has("uid map", "RTM_NEWADDR", "RTM_NEWLINK"):
		return fmt.Errorf("this system restricts user namespaces (%s); give bwrap an AppArmor profile with the rule userns, as Ubuntu needs since 24.04", said)
	case has("namespace", "mount proc", "make / slave", "pivot_root"):
		return fmt.Errorf("this system forbids user namespaces (%s); set the sysctls user.max_user_namespaces above 0 and kernel.unprivileged_userns_clone to 1, "+
			"or for a container run it with --security-opt seccomp=unconfined, apparmor=unconfined and systempaths=unconfined", said)
	}
	return errors.New(said)
}
