package claude

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"agentd/lazy"
	"agentd/providers"
	"agentd/providers/internal/files"
)

// In any of its modes, the CLI runs what an allow rule, a skill, a sub-agent's definition or a hook permits.
// So in plan and ask mode a guard is on: a hook of agentd's own, whose refusal or question outranks
// them all. It permits only what the user has. What it lets pass still goes through the CLI's own checks.

const (
	guardHook    = "guard"
	worktreeHook = "worktree"
	byGuard      = "guard:" // starts the id of a request that the guard makes, in place of the CLI
	// hookSeconds is how long the CLI waits for a daemon that is away. In milliseconds, it must fit 31 bits.
	hookSeconds = 20 * 24 * 60 * 60

	planRefusal     = "Plan mode is read-only, so this was not run. Read and search with plain commands instead, then present a plan."
	askReason       = "The session is in ask mode."
	worktreeRefusal = "agentd shows only the work in this folder, so there can be no other worktree. Use a sub-agent without isolation."
)

// lookup is a call of an MCP tool that the guard holds until the CLI says whether the tool only reads.
type lookup struct {
	RequestID string  `json:"request_id"`
	Tool      string  `json:"tool"`
	Call      request `json:"call,omitzero"`
}

func needsGuard(mode providers.Mode) bool {
	return mode == providers.PlanMode || mode == providers.AskMode
}

// initialize opens the protocol. Sent again, it replaces the hooks.
func (m *machine) initialize(step *providers.Step) {
	hooks := object{"WorktreeCreate": []object{{"hookCallbackIds": []string{worktreeHook}}}}
	if m.Guarded {
		tools := slices.DeleteFunc(slices.Sorted(maps.Keys(actions)), func(tool string) bool {
			return actions[tool] != providers.RunCommand && actions[tool] != providers.EditFiles
		})
		matcher := "^(" + strings.Join(tools, "|") + "|" + mcpPrefix + ".*)$"
		hooks["PreToolUse"] = []object{{"matcher": matcher, "hookCallbackIds": []string{guardHook}, "timeout": hookSeconds}}
	}
	fields := object{"forwardSubagentText": true, "hooks": hooks}
	if m.Resumed { // or the CLI would reuse the system prompt of the conversation's first request
		fields["systemPromptSnapshot"] = false
	}
	m.control(step, initialize, fields)
	if m.Guarded {
		m.control(step, listHooks, object{})
	}
}

// followMode turns the guard on or off, as the mode needs.
func (m *machine) followMode(step *providers.Step) {
	if m.Guarded == needsGuard(m.Settings.Mode) {
		return
	}
	m.Guarded = !m.Guarded
	if !m.FixedHooks {
		m.initialize(step)
	}
	m.guardSkills(step)
}

// guardSkills covers the commands in a skill's own text, which pass no hook and cannot be asked about.
func (m *machine) guardSkills(step *providers.Step) {
	settings := object{"disableSkillShellExecution": nil}
	if m.Guarded {
		settings["disableSkillShellExecution"] = true
	}
	m.control(step, setSettings, object{"settings": settings})
}

// confirmMode sets the CLI's mode. Every CLI replies, and after all earlier requests, so held messages wait for that.
func (m *machine) confirmMode(step *providers.Step) {
	m.Switching++
	m.control(step, setMode, object{"mode": permissionModes[m.Settings.Mode]})
	m.release(step)
}

// refuseMode ends a process that cannot be held to its mode.
func (m *machine) refuseMode(step *providers.Step, why string) {
	m.Explained, m.Held = true, nil
	step.Emit(providers.Fatal{Code: codeModeRefused, Reason: "Claude Code cannot be held to " + string(m.Settings.Mode) + " mode: " + why})
}

// onMode follows a change that the agent made itself, as with its EnterPlanMode tool.
func (m *machine) onMode(step *providers.Step, name string) {
	for mode, known := range permissionModes {
		if known == name && mode != m.Settings.Mode && m.Switching == 0 {
			m.Settings.Mode = mode
			step.Emit(providers.ModeChanged{Mode: mode})
			m.followMode(step)
		}
	}
}

func (m *machine) onHook(step *providers.Step, id string, r *request) {
	if r.Hook != guardHook {
		refuse(step, id, worktreeRefusal)
		return
	}
	var hooked struct {
		Tool  string         `json:"tool_name"`
		ID    string         `json:"tool_use_id"`
		Input jsontext.Value `json:"tool_input"`
	}
	_ = unmarshal(r.Input, &hooked) // a call that cannot be read counts as one that writes
	call, in := request{Tool: hooked.Tool, ToolUseID: hooked.ID, Input: hooked.Input}, parseInput(rawInput(hooked.Input))
	isOwn := func(server string) bool { return strings.HasPrefix(call.Tool, mcpPrefix+server+"__") }
	switch {
	case slices.ContainsFunc(m.Servers, isOwn):
		m.judge(step, id, &call, true)
	case strings.HasPrefix(call.Tool, mcpPrefix):
		m.Lookups = append(m.Lookups, lookup{RequestID: id, Tool: call.Tool, Call: call})
		m.control(step, listServers, object{})
	case actions[call.Tool] == providers.EditFiles:
		m.judge(step, id, &call, m.isPlanFile(in.FilePath))
	default:
		m.judge(step, id, &call, call.Tool != "PowerShell" && onlyReads(in.Command))
	}
}

// judge answers the guard's hook.
func (m *machine) judge(step *providers.Step, id string, call *request, harmless bool) {
	switch {
	case harmless || !needsGuard(m.Settings.Mode):
		reply(step, id, object{})
	case m.Settings.Mode == providers.PlanMode:
		decide(step, id, "deny", planRefusal)
	case m.Deputy: // it would answer the CLI's question, so the guard asks the user itself
		step.Emit(put(m.approval(byGuard+id, call)))
	default:
		decide(step, id, "ask", askReason)
	}
}

// answerGuard passes on the user's answer to a question of the guard's own.
func (m *machine) answerGuard(step *providers.Step, id string, answer providers.Answer) {
	switch {
	case answer.Decision != providers.Allow && !answer.Decision.Lasting():
		decide(step, id, "deny", cmp.Or(answer.Message, "The user denied this."))
	case m.Settings.Mode == providers.PlanMode: // asked before the mode changed
		decide(step, id, "deny", planRefusal)
	default:
		decide(step, id, "allow", "The user allowed this.")
	}
}

func decide(step *providers.Step, id, decision, reason string) {
	reply(step, id, object{"hookSpecificOutput": object{
		"hookEventName": "PreToolUse", "permissionDecision": decision, "permissionDecisionReason": reason,
	}})
}

// isPlanFile reports whether a file is in the CLI's own folder for plans, or in the one that the user's
// settings name. The CLI ignores a setting that leads out of the session's folder.
func (m *machine) isPlanFile(path string) bool {
	if m.Settings.Mode != providers.PlanMode || filepath.Ext(path) != ".md" {
		return false
	}
	folder := filepath.Dir(files.Absolute(m.Dir, path))
	return m.ConfigDir != "" && folder == filepath.Join(files.Absolute(m.Dir, m.ConfigDir), "plans") ||
		m.PlansDir != "" && folder == files.Absolute(m.Dir, m.PlansDir) && strings.HasPrefix(folder+"/", m.Dir+"/")
}

var notInToolName = lazy.Regexp(`[^a-zA-Z0-9_-]`)

func (m *machine) onServers(step *providers.Step, servers []server) {
	readOnly := map[string]bool{}
	for _, s := range servers {
		for _, tool := range s.Tools {
			readOnly[notInToolName().ReplaceAllString(mcpPrefix+s.Name+"__"+tool.Name, "_")] = tool.Annotations.ReadOnly
		}
	}
	for _, call := range m.Lookups {
		m.judge(step, call.RequestID, &call.Call, readOnly[call.Tool])
	}
	m.Lookups = nil
}

func writes(request providers.Entry) bool {
	return request.Kind == providers.ApproveCommand || request.Kind == providers.ApproveFileChange
}
