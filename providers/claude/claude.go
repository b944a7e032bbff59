// Package claude speaks Claude Code's stream-json protocol and reads its transcripts.
//
// It passes only flags that every 2.x CLI knows, because an unknown flag is fatal; what is
// newer is asked for in requests and settings, which an older CLI ignores. It never makes the
// CLI write a settings file, and tells it no grant: it asks, and the session answers.
package claude

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"agentd/providers"
	"agentd/providers/internal/wire"
)

// Protocol is Claude Code's.
type Protocol struct{}

// Capabilities implements providers.Protocol.
func (Protocol) Capabilities() providers.Capabilities {
	return providers.Capabilities{
		Modes: []providers.Mode{providers.PlanMode, providers.AskMode, providers.EditMode, providers.FullMode},
		Steer: true, Images: true, Effort: true, Rewind: true,
	}
}

// Machine implements providers.Protocol.
func (Protocol) Machine() providers.Machine { return &machine{} }

// permissionModes has the CLI's name for each mode.
var permissionModes = map[providers.Mode]string{
	providers.PlanMode: "plan",
	providers.AskMode:  "default",
	providers.EditMode: "acceptEdits",
	providers.FullMode: "bypassPermissions",
}

// Launch implements providers.Protocol. A new or forked conversation takes RunID as its native id.
func (Protocol) Launch(o providers.Options) (providers.Launch, error) {
	mode, ok := permissionModes[o.Mode]
	if !ok {
		return providers.Launch{}, fmt.Errorf("unknown mode %q; use plan, ask, edit or full", o.Mode)
	}
	if strings.HasPrefix(o.Resume.NativeID, "-") {
		return providers.Launch{}, fmt.Errorf("%q is not the id of a Claude Code conversation", o.Resume.NativeID)
	}
	rules, unread := repositoryRules(o)
	settings := wire.Encode(launchSettings(o, rules))
	if len(settings) > maxArgumentBytes {
		return providers.Launch{}, fmt.Errorf("the permission rules in the repository's %s take over %d KiB; shorten them", sharedSettings, maxArgumentBytes>>10)
	}
	launch := providers.Launch{
		Args: []string{
			"-p", "--input-format", "stream-json", "--output-format", "stream-json", "--verbose",
			"--include-partial-messages", "--replay-user-messages", "--permission-prompt-tool", "stdio",
			"--permission-mode", mode, "--settings", string(settings),
		},
		Env: []string{
			"CLAUDE_CODE_EMIT_SESSION_STATE_EVENTS=1",
			// These two select TodoWrite, whose every call has the whole list, so that it outlives a process.
			"CLAUDE_CODE_ENABLE_TODO_TOOLS=1", "CLAUDE_CODE_ENABLE_TASKS=0",
			"CLAUDE_CODE_DISABLE_CRON=1", // what it schedules lives in the process, and would end unseen when that is parked
		},
	}
	option := func(name, value string) {
		if value != "" {
			launch.Args = append(launch.Args, name, value)
		}
	}
	option("--model", o.Model)
	option("--effort", o.Effort)
	option("--resume", o.Resume.NativeID)
	if o.Resume.NativeID == "" {
		option("--session-id", o.RunID)
	} else if o.Resume.Fork {
		launch.Args = append(launch.Args, "--fork-session")
		option("--session-id", o.RunID)
		option("--resume-session-at", o.Resume.Anchor)
	}
	if o.Ephemeral {
		launch.Args = append(launch.Args, "--no-session-persistence")
	}

	instructions := strings.TrimSpace(fixedFolderNote + "\n\n" + o.Instructions)
	if !o.Trusted {
		// This keeps out hooks, MCP servers, helpers, env, skills and agents, but CLAUDE.md too.
		option("--setting-sources", "user")
		notes, cut := repositoryNotes(o)
		launch.HeldBack, launch.Missing = heldBack(o), slices.Concat(unread, cut)
		instructions = strings.TrimSpace(instructions + "\n\n" + notes)
	}
	option("--append-system-prompt", instructions)

	servers, err := serversFor(o, &launch)
	if len(servers) > 0 {
		launch.Files = map[string][]byte{serversFile: wire.Encode(object{"mcpServers": servers})}
		option("--mcp-config", filepath.Join(o.RunDir, serversFile))
	}
	return launch, err
}

// A request does not say where its command would run, so each command starts in the session's folder, where grants
// take it to. The CLI tells the model that a cd lasts, so the note corrects that.
const (
	fixedFolder     = "CLAUDE_BASH_MAINTAIN_PROJECT_WORKING_DIR"
	fixedFolderNote = "Each shell command starts in your primary working directory: a cd lasts only until the end of its own command."
)

// otherFolderTools would take the work to a place where no diff, checkpoint or merge sees it.
var otherFolderTools = []string{"EnterWorktree", "ExitWorktree", "Agent(isolation:worktree)", "Agent(isolation:remote)"}

func launchSettings(o providers.Options, rules permissions) object {
	for _, server := range o.MCPServers {
		rules.Allow = append(rules.Allow, mcpPrefix+server.Name)
	}
	rules.Deny = append(append(rules.Deny, otherFolderTools...), "ScheduleWakeup") // as for CLAUDE_CODE_DISABLE_CRON
	if o.Mode == providers.FullMode {                                              // a process that may bypass permissions does so in plan mode too
		rules.Deny = append(rules.Deny, "EnterPlanMode")
	}
	// By default a model judges which commands may run in plan mode.
	settings := object{"permissions": rules, "useAutoModeDuringPlan": false, "env": object{fixedFolder: "1"}}
	if o.Confined {
		settings["sandbox"] = object{"enabled": false}
	}
	return settings
}

// object is a JSON object on its way to the CLI.
type object = map[string]any
