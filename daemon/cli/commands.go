package cli

import (
	"github.com/spf13/cobra"

	"agentd/daemon/cli/app"
	"agentd/daemon/cli/history"
	"agentd/daemon/cli/machine"
	"agentd/daemon/cli/review"
	"agentd/daemon/cli/sessions"
	"agentd/daemon/cli/talk"
	"agentd/daemon/cli/team"
)

type commandGroup struct {
	title    string
	commands []*cobra.Command
}

// commandGroups lists every command, under the headings of the help and the manual.
func commandGroups(a *app.App) []commandGroup {
	return []commandGroup{
		{"Talk to agents", talk.Commands(a)},
		{"Review and merge", review.Commands(a)},
		{"History and cost", history.Commands(a)},
		{"Work as a team", team.Commands(a)},
		{"Sessions and projects", sessions.Commands(a)},
		{"The daemon", machine.Commands(a)},
	}
}
