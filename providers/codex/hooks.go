package codex

import (
	_ "embed"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"agentd/providers"
	"agentd/providers/internal/wire"
)

// hookScript is agentd's own hook. It does what no setting of Codex's can.
//
//go:embed hook.sh
var hookScript []byte

// Files in the run folder.
const (
	hookFile = "hook.sh"
	modeFile = "mode" // tells the hook the mode
)

// askMark is what the hook puts before each command in ask mode.
const askMark = ": agentd; "

// announcement starts the message in which the hook tells of a command.
const announcement = "agentd: "

const cannotAsk = "Codex has its hooks turned off, and without one it would not ask about the commands that its own rules allow. " +
	"Set `features.hooks = true` in its config.toml, or use another mode than ask."

func hookCommand(o providers.Options, event string) string {
	words := []string{"/bin/sh", filepath.Join(o.RunDir, hookFile), event, filepath.Join(o.RunDir, modeFile)}
	if o.GitDir != o.GitCommonDir {
		words = append(words, o.GitDir)
	}
	return shellescape.QuoteCommand(words)
}

// hookArgs add the hook to the process, and not to the thread, so that hooks/list gives its hash.
func hookArgs(o providers.Options) (args []string) {
	for _, event := range []string{"PreToolUse", "PostToolUse"} {
		command := wire.Encode(hookCommand(o, event)) // a JSON string is a TOML string
		args = append(args, "-c", fmt.Sprintf(`hooks.%s=[{matcher="^Bash$",hooks=[{type="command",command=%s}]}]`, event, command))
	}
	return args
}

// hooksListed approves agentd's own hook and those of a trusted repository: Codex skips any whose hash it was not given.
func (m *machine) hooksListed(f wire.Frame) {
	type hook struct {
		Key, EventName, Matcher, Command, Source, SourcePath, CurrentHash, TrustStatus string
		Enabled, IsManaged                                                             bool
	}
	states := object{}
	for _, list := range wire.Decode[struct{ Data []struct{ Hooks []hook } }](f.Result).Data {
		for _, h := range list.Hooks {
			repository := h.Source == "project"
			runs := h.Enabled && !h.IsManaged && (repository && m.Options.Trusted || !repository && h.TrustStatus == "trusted")
			// Of two hooks that rewrite a command, the slower one wins.
			rival := runs && h.EventName == "preToolUse" && matchesShell(h.Matcher)
			switch {
			case h.Source == "sessionFlags" && strings.Contains(h.Command, m.Options.RunID):
				states[h.Key] = object{"trusted_hash": h.CurrentHash, "enabled": true}
				m.Hooked, rival = true, false
			case !h.Enabled, h.IsManaged, repository && !m.Options.Trusted:
			case h.EventName == "permissionRequest":
				states[h.Key] = object{"enabled": false}
				m.lacks("The PermissionRequest hook in " + h.SourcePath + " is off, since it could answer in your place.")
			case rival && m.Options.Mode == providers.AskMode:
				states[h.Key] = object{"enabled": false}
				m.lacks("In ask mode the PreToolUse hook in " + h.SourcePath + " is off, since it could rewrite a command into one that is not asked about.")
			case repository:
				states[h.Key] = object{"trusted_hash": h.CurrentHash}
			case h.TrustStatus != "trusted":
				m.lacks("The " + h.EventName + " hook in " + h.SourcePath + " does not run until you approve it, with /hooks in Codex itself.")
			}
			m.Rivals = m.Rivals || rival
		}
	}
	m.configure("hooks.state", states)
}

func matchesShell(matcher string) bool {
	matches, err := regexp.MatchString(matcher, "Bash")
	return matches || err != nil // "*" is no regular expression, and matches all
}

// announced is a command that the hook has seen, and of which Codex has not told yet.
type announced struct {
	ID      string `json:"id"`
	Command string `json:"command"`
}

func (m *machine) hookCompleted(t *thread, run hookRun) {
	if run.Source == "sessionFlags" && len(run.Entries) == 1 && strings.HasPrefix(run.Entries[0].Text, announcement) {
		callID := run.ID[strings.LastIndex(run.ID, ":")+1:]
		t.Announced = append(t.Announced, announced{callID, strings.TrimPrefix(run.Entries[0].Text, announcement)})
		return
	}
	m.hookRan(run)
}

func (t *thread) told(callID string) {
	t.Announced = slices.DeleteFunc(t.Announced, func(a announced) bool { return a.ID == callID })
}

// showUntold adds the commands that Codex has passed over in silence, once the model has moved on.
func (m *machine) showUntold(t *thread) {
	for _, untold := range t.Announced {
		it := item{Type: "commandExecution", ID: untold.ID, Command: untold.Command, Status: "failed"}
		it.AggregatedOutput = "The sandbox, a rule or a hook stopped this command, perhaps part of the way. Codex gave its output only to the model."
		m.finishCall(t, it)
	}
	t.Announced = nil
}

// tellHook keeps the mode's file up to date. Codex writes it, since a machine cannot.
func (m *machine) tellHook() {
	m.request(awaited{Method: "fs/writeFile"}, object{"path": filepath.Join(m.Options.RunDir, modeFile), "dataBase64": []byte(m.Options.Mode)})
}
