package cli

import (
	"context"
	"fmt"
	"os"
	"syscall"

	"github.com/spf13/cobra"

	"agentd/daemon"
	"agentd/daemon/cli/client"
	"agentd/daemon/system/process"
	"agentd/daemon/wire"
	"agentd/daemon/wire/route"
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
		env, err := a.agentEnvironment(cmd.Context(), s)
		if err != nil {
			return err
		}
		t, err := client.Call(cmd.Context(), a.daemon, route.TakeOverSession, route.On(s.ID))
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

// agentEnvironment is this shell's, with what the configuration adds for a session's agent. Keys never travel over the API.
func (a *app) agentEnvironment(ctx context.Context, s wire.Session) (process.Env, error) {
	paths, cfg, err := settings()
	if err != nil {
		return nil, err
	}
	var p wire.Project
	if s.ProjectID != "" {
		if p, err = client.Call(ctx, a.daemon, route.GetProject, route.On(s.ProjectID)); err != nil {
			return nil, err
		}
	}
	return daemon.AgentEnvironment(paths, cfg, s.Agent, p.Path)
}

// become replaces this process with the agent, which then has the terminal and its signals to itself.
func become(t wire.Takeover, env process.Env) error {
	t.Env["PWD"] = t.Dir
	env = env.With(process.Pairs(t.Env)).Only(func(name string) bool {
		value, given := t.Env[name]
		return !given || value != ""
	})
	if err := os.Chdir(t.Dir); err != nil {
		return err
	}
	return fmt.Errorf("cannot start %s: %w", t.Command[0], syscall.Exec(t.Command[0], t.Command, env))
}
