package claude

import (
	"slices"
	"strings"

	"agentd/providers"
)

// In its plan mode the CLI asks before it writes, and runs any command that an allow rule covers.
// To make it read-only, each such rule is outranked by an ask rule, and what is asked is refused.
// Commands that the CLI knows to be read-only still run unasked.

const planRefusal = "Plan mode is read-only, so this was not run. Read and search instead, then present a plan."

func (m *machine) switchMode(step *providers.Step, mode providers.Mode) {
	if mode == providers.PlanMode {
		m.control(step, getSettings, object{}) // its reply leads to guardPlan
	} else {
		m.liftGuard(step)
	}
	// Every CLI replies to this, and after the request above: held messages wait for it.
	m.Switching++
	m.control(step, setMode, object{"mode": permissionModes[mode]})
	m.release(step)
}

// liftGuard takes away the rules that guardPlan set.
func (m *machine) liftGuard(step *providers.Step) {
	m.control(step, setSettings, object{"settings": object{"permissions": permissions{}, "sandbox": nil}})
}

// guardPlan outranks the rules that would let something run, given the allow rules of all settings files.
func (m *machine) guardPlan(step *providers.Step, allowed []string) {
	if m.Settings.Mode != providers.PlanMode {
		return
	}
	guard := permissions{Ask: []string{"EnterWorktree"}}
	for _, text := range allowed {
		tool, _, _ := strings.Cut(text, "(")
		server, isMCP := strings.CutPrefix(tool, mcpPrefix)
		server, _, _ = strings.Cut(server, "__")
		if actions[tool] == providers.RunCommand || isMCP && !slices.Contains(m.Servers, server) {
			guard.Ask = append(guard.Ask, text)
		}
	}
	sandbox := object{"autoAllowBashIfSandboxed": false}
	m.control(step, setSettings, object{"settings": object{"permissions": guard, "sandbox": sandbox}})
}

// onMode follows a change that the agent made itself, as with its EnterPlanMode tool.
func (m *machine) onMode(step *providers.Step, name string) {
	for mode, known := range permissionModes {
		if known != name || mode == m.Settings.Mode || m.Switching > 0 {
			continue
		}
		m.Settings.Mode = mode
		step.Emit(providers.ModeChanged{Mode: mode})
		if mode == providers.PlanMode {
			m.control(step, getSettings, object{})
		} else {
			m.liftGuard(step)
		}
	}
}

func writes(request providers.Entry) bool {
	return request.Kind == providers.ApproveCommand || request.Kind == providers.ApproveFileChange || request.Tool == "EnterWorktree"
}

// planVerdict answers, in plan mode, the requests that are not the user's to decide.
func planVerdict(r *request, request providers.Entry) (answer object, decided bool) {
	// Without this, a user who allows all commands could not even list a folder.
	if askedByGuard := r.RuleSource == "flagSettings"; askedByGuard && r.Tool == "Bash" && onlyReads(request.Command) {
		return object{"behavior": "allow", "updatedInput": inputFields(request.Input)}, true
	}
	return denial(planRefusal), writes(request)
}

var (
	readers = []string{
		"cat", "echo", "find", "grep", "head", "ls", "pwd", "rg", "tail", "wc",
		"git blame", "git diff", "git log", "git ls-files", "git show", "git status",
	}
	// writingOptions start the options with which one of the readers writes a file or runs a program.
	writingOptions = []string{"-delete", "-exec", "-ok", "-fls", "-fprint", "--ou", "--ext", "--pre", "--hostname-bin"}
)

// onlyReads accepts a pipeline of plain readers. It refuses whatever needs a shell's grammar to be understood.
func onlyReads(command string) bool {
	if strings.ContainsAny(command, ";&<>$`(){}\\\n\r") {
		return false
	}
	for stage := range strings.SplitSeq(command, "|") {
		stage = strings.TrimSpace(stage) + " "
		if !slices.ContainsFunc(readers, func(reader string) bool { return strings.HasPrefix(stage, reader+" ") }) {
			return false
		}
	}
	for word := range strings.FieldsSeq(command) {
		bare := strings.NewReplacer(`"`, "", "'", "").Replace(word)
		// A pattern that the shell expands could match a file that is named like an option.
		quoted := len(word) > 1 && word[0] == word[len(word)-1] && bare == word[1:len(word)-1]
		if !quoted && strings.ContainsAny(word, "*?[") ||
			slices.ContainsFunc(writingOptions, func(option string) bool { return strings.HasPrefix(bare, option) }) {
			return false
		}
	}
	return true
}
