// Package talk has the commands that start agents, and read and answer them.
package talk

import (
	"github.com/spf13/cobra"

	"agentd/daemon/cli/app"
)

// Commands lists them in the order of the help.
func Commands(a *app.App) []*cobra.Command {
	return []*cobra.Command{
		runCommand(a),
		lsCommand(a),
		attachCommand(a),
		logCommand(a),
		sendCommand(a),
		waitCommand(a),
		approveCommand(a),
		denyCommand(a),
		grantCommand(a),
		acceptPlanCommand(a),
		interruptCommand(a),
		takeoverCommand(a),
		pathCommand(a),
	}
}
