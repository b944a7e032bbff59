package cli

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"agentd/daemon"
	"agentd/daemon/cli/client"
	"agentd/daemon/wire"
)

func (a *app) takeoverCommand() *cobra.Command {
	return a.onSession(&cobra.Command{
		Use:   "takeover SESSION",
		Short: "Go on in the agent's own terminal interface",
		Long: `End agentd's process for a session, and open the same conversation in the agent's own terminal interface.
What is said there shows up in the session, and a message goes on from it. With --json, the command is
printed instead of run.`,
		Example: `  agentd takeover fix-login`,
	}, func(cmd *cobra.Command, s wire.Session, _ []string) error {
		if !a.json && !a.interactive() {
			return usagef("takeover needs a terminal; --json prints the command instead")
		}
		env, err := agentEnvironment(s.Agent)
		if err != nil {
			return err
		}
		t, err := client.Post[wire.Takeover](cmd.Context(), a.daemon, client.Path("/sessions/%s/takeover", s.ID), nil)
		if err != nil {
			return err
		}
		if a.json {
			return a.out.JSON(t)
		}
		if !t.Mirrored {
			a.notes.Linef("%s the mirror is off for this folder, so the session will not show what is said there.", yellow("warning:"))
		}
		return become(t, env)
	})
}

// agentEnvironment is this shell's, with what the configuration adds for an agent. Keys never travel over the API.
func agentEnvironment(name string) ([]string, error) {
	paths, cfg, err := settings()
	if err != nil {
		return nil, err
	}
	roster, err := daemon.Roster(paths, cfg)
	if err != nil {
		return nil, err
	}
	defer roster.Close()
	agent, err := roster.Get(name)
	return agent.Env, err
}

// become replaces this process with the agent, which then has the terminal and its signals to itself.
func become(t wire.Takeover, env []string) error {
	t.Env["PWD"] = t.Dir
	for name, value := range t.Env {
		env = slices.DeleteFunc(env, func(variable string) bool { return strings.HasPrefix(variable, name+"=") })
		if value != "" {
			env = append(env, name+"="+value)
		}
	}
	if err := os.Chdir(t.Dir); err != nil {
		return err
	}
	return fmt.Errorf("cannot start %s: %w", t.Command[0], syscall.Exec(t.Command[0], t.Command, env))
}
