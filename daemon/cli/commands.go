package cli

import "github.com/spf13/cobra"

type commandGroup struct {
	title    string
	commands []*cobra.Command
}

// commandGroups lists every command, under the headings of the help and the manual.
func (a *app) commandGroups() []commandGroup {
	return []commandGroup{
		{"Talk to agents", []*cobra.Command{
			a.runCommand(),
			a.lsCommand(),
			a.attachCommand(),
			a.logCommand(),
			a.sendCommand(),
			a.waitCommand(),
			a.approveCommand(),
			a.denyCommand(),
			a.grantCommand(),
			a.acceptPlanCommand(),
			a.interruptCommand(),
			a.takeoverCommand(),
			a.pathCommand(),
		}},
		{"Review and merge", []*cobra.Command{
			a.diffCommand(),
			a.commentCommand(),
			a.reviewCommand(),
			a.checkpointsCommand(),
			a.rewindCommand(),
			a.conflictsCommand(),
			a.fixCommand(),
			a.updateCommand(),
			a.mergeCommand(),
			a.pushCommand(),
			a.worktreeCommand(),
		}},
		{"History and cost", []*cobra.Command{
			a.searchCommand(),
			a.usageCommand(),
			a.budgetCommand(),
			a.exportCommand(),
			a.importCommand(),
			a.mirrorCommand(),
			a.sweepCommand(),
		}},
		{"Work as a team", []*cobra.Command{
			a.taskCommand(),
			a.queueCommand(),
			a.boardCommand(),
			a.noteCommand(),
			a.workerCommand(),
			a.claimCommand(),
			a.handoffCommand(),
			a.mcpCommand(),
		}},
		{"Sessions and projects", []*cobra.Command{
			a.sessionCommand(),
			a.messageCommand(),
			a.jobCommand(),
			a.projectCommand(),
			a.agentsCommand(),
		}},
		{"The daemon", []*cobra.Command{
			a.startCommand(),
			a.stopCommand(),
			a.restartCommand(),
			a.statusCommand(),
			a.openCommand(),
			a.demoCommand(),
			a.doctorCommand(),
			a.serviceCommand(),
			a.tokenCommand(),
			a.backupCommand(),
			a.uninstallCommand(),
			a.versionCommand(),
			a.openAPICommand(),
			a.relayCommand(),
		}},
	}
}
