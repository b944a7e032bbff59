// Package team has the commands of the board, the queue and handoffs.
package team

import (
	"github.com/spf13/cobra"

	"agentd/daemon/cli/app"
)

// Commands lists them in the order of the help.
func Commands(a *app.App) []*cobra.Command {
	return []*cobra.Command{
		taskCommand(a),
		queueCommand(a),
		reportCommand(a),
		boardCommand(a),
		noteCommand(a),
		workerCommand(a),
		claimCommand(a),
		handoffCommand(a),
		mcpCommand(a),
	}
}
