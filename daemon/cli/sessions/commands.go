// Package sessions has the commands that manage sessions, their messages and jobs, projects, agents and places.
package sessions

import (
	"github.com/spf13/cobra"

	"agentd/daemon/cli/app"
)

// Commands lists them in the order of the help.
func Commands(a *app.App) []*cobra.Command {
	return []*cobra.Command{
		sessionCommand(a),
		messageCommand(a),
		jobCommand(a),
		projectCommand(a),
		agentsCommand(a),
		placeCommand(a),
	}
}
