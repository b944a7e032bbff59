// Package review has the commands that look at a branch's work and merge it.
package review

import (
	"github.com/spf13/cobra"

	"agentd/daemon/cli/app"
)

// Commands lists them in the order of the help.
func Commands(a *app.App) []*cobra.Command {
	return []*cobra.Command{
		diffCommand(a),
		commentCommand(a),
		reviewCommand(a),
		checkpointsCommand(a),
		rewindCommand(a),
		conflictsCommand(a),
		fixCommand(a),
		updateCommand(a),
		mergeCommand(a),
		landCommand(a),
		pushCommand(a),
		prCommand(a),
		worktreeCommand(a),
	}
}
