// Package history has the commands that search, cost, export and tidy conversations.
package history

import (
	"github.com/spf13/cobra"

	"agentd/daemon/cli/app"
)

// Commands lists them in the order of the help.
func Commands(a *app.App) []*cobra.Command {
	return []*cobra.Command{
		searchCommand(a),
		usageCommand(a),
		budgetCommand(a),
		exportCommand(a),
		importCommand(a),
		mirrorCommand(a),
		sweepCommand(a),
	}
}
