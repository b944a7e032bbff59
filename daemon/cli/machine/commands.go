// Package machine has the commands that run, stop and look after the daemon of this machine.
//
// They are the daemon itself, or must work without one, so unlike other commands they may use its packages.
package machine

import (
	"context"

	"github.com/spf13/cobra"

	"agentd/daemon/cli/app"
	"agentd/daemon/config"
)

// Commands lists them in the order of the help.
func Commands(a *app.App) []*cobra.Command {
	return []*cobra.Command{
		startCommand(a),
		stopCommand(a),
		restartCommand(a),
		statusCommand(a),
		openCommand(a),
		demoCommand(a),
		doctorCommand(a),
		serviceCommand(a),
		tokenCommand(a),
		backupCommand(a),
		uninstallCommand(a),
		versionCommand(a),
		openAPICommand(a),
		relayCommand(a),
	}
}

// onHome completes a command that works on the files of this machine's daemon.
func onHome(cmd *cobra.Command, run func(ctx context.Context, paths config.Paths, args []string) error) *cobra.Command {
	return app.Command(cmd, func(ctx context.Context, args []string) error {
		paths, err := config.Locate()
		if err != nil {
			return err
		}
		return run(ctx, paths, args)
	})
}
