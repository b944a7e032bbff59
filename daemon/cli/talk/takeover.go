package talk

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"agentd/daemon/cli/app"
	"agentd/daemon/cli/client"
	"agentd/daemon/cli/render"
	"agentd/daemon/system/process"
	"agentd/daemon/wire"
	"agentd/daemon/wire/route"
)

func takeoverCommand(a *app.App) *cobra.Command {
	return a.OnSession(&cobra.Command{
		Use:   "takeover SESSION",
		Short: "Go on in the agent's own terminal interface",
		Long: `End agentd's process for a session, and open the same conversation in the agent's own terminal interface.
What is said there shows up in the session, and a message goes on from it. With --json, the command is
printed instead of run. For a session in a place, the interface runs there.`,
		Example: `  agentd takeover fix-login`,
	}, func(ctx context.Context, s wire.Session, _ []string) error {
		if !a.JSON && !a.Interactive() {
			return app.Usagef("takeover needs a terminal; --json prints the command instead")
		}
		if s.Place != wire.Host && !a.JSON {
			return takeOverInPlace(ctx, a, s)
		}
		env, err := a.AgentEnv(ctx, s)
		if err != nil {
			return err
		}
		t, err := client.Call(ctx, a.Daemon, route.TakeOverSession, route.On(s.ID))
		if err != nil {
			return err
		}
		if a.JSON {
			return a.Out.JSON(t)
		}
		if !t.Mirrored {
			a.Notes.Linef("%s the mirror is off for this folder, so the session will not show what is said there.", render.Yellow("warning:"))
		}
		return execAgent(t, env)
	})
}

// takeOverInPlace shows a terminal of the daemon's, which ends with this command.
func takeOverInPlace(ctx context.Context, a *app.App, s wire.Session) error {
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGHUP, syscall.SIGTERM)
	defer stop()
	terminal, err := client.Call(ctx, a.Daemon, route.OpenAgentTerminal, route.On(s.ID))
	if err != nil {
		return err
	}
	path := route.TerminalPath{ID: s.ID, TerminalID: terminal.ID}
	defer client.Call(context.WithoutCancel(ctx), a.Daemon, route.DeleteTerminal, path) //nolint:errcheck // it also ends with the daemon
	conn, err := client.Socket(ctx, a.Daemon, route.StreamTerminal, path)
	if err != nil {
		return err
	}
	code, err := relayTerminal(ctx, conn)
	if err == nil && code != 0 {
		return app.ExitError(code)
	}
	return err
}

// execAgent replaces this process with the agent, which then has the terminal and its signals to itself.
func execAgent(t wire.Takeover, env process.Env) error {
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
