package process

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync/atomic"
)

// scopes is the command that UseScopes found to work.
var scopes atomic.Pointer[Spec]

// UseScopes gives each later process that has a Spec.Scope a scope of its own in the user's systemd.
// When memory runs short, systemd-oomd kills a whole cgroup, which would otherwise hold the daemon and every agent.
func UseScopes(ctx context.Context) error {
	env := NewEnv(os.Environ())
	program, err := env.Find("systemd-run")
	if err != nil {
		return err
	}
	env = env.Only(func(name string) bool { return name == "XDG_RUNTIME_DIR" || name == "DBUS_SESSION_BUS_ADDRESS" })
	// From version 253 on, a scope ends with any process that the kernel kills for memory, unless it is told otherwise.
	// Older versions refuse to be told.
	for _, policy := range [][]string{{"--property=OOMPolicy=continue"}, nil} {
		command := append([]string{program, "--user", "--scope", "--quiet", "--collect"}, policy...)
		_, said, failed := Output(ctx, Spec{Command: slices.Concat(command, []string{"--", program, "--version"}), Env: env})
		if failed == nil {
			scopes.Store(&Spec{Command: command, Env: env})
			return nil
		}
		err = errors.Join(failed, errors.New(strings.TrimSpace(said)))
	}
	return err
}

// scoped returns how to start program, as the spec says. The process stays the same one, with the same descriptors.
func (s Spec) scoped(program string) (string, Spec) {
	run := scopes.Load()
	if run == nil || s.Scope == "" {
		return program, s
	}
	// To systemd-run, "self" would be systemd-run.
	program = strings.Replace(program, "/proc/self/", fmt.Sprintf("/proc/%d/", os.Getpid()), 1)
	unit := fmt.Sprintf("--unit=agentd-%s-%.8s", s.Scope, strings.ToLower(rand.Text()))
	s.Command = slices.Concat(run.Command, []string{unit, "--description=agentd " + s.Scope, "--", program}, s.Command[1:])
	s.Env = s.Env.With(run.Env)
	return s.Command[0], s
}
