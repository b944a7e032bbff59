// Package machine has the commands that run, stop and look after the daemon of this machine.
//
// They are the daemon itself, or must work without one, so unlike other commands they may use its packages.
package machine

import (
	"github.com/spf13/cobra"

	"agentd/daemon/cli/app"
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
