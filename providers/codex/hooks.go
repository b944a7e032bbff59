package codex

import (
	_ "embed"
	"fmt"
	"path/filepath"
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
		Key, EventName, Command, Source, SourcePath, CurrentHash, TrustStatus string
		Enabled, IsManaged                                                    bool
	}
	states := object{}
	for _, list := range wire.Decode[struct{ Data []struct{ Hooks []hook } }](f.Result).Data {
		for _, h := range list.Hooks {
			repository := h.Source == "project"
			switch {
			case h.Source == "sessionFlags" && strings.Contains(h.Command, m.Options.RunID):
				states[h.Key] = object{"trusted_hash": h.CurrentHash, "enabled": true}
				m.Hooked = true
			case !h.Enabled, h.IsManaged, repository && !m.Options.Trusted:
			case h.EventName == "permissionRequest":
				states[h.Key] = object{"enabled": false}
				m.lacks("The PermissionRequest hook in " + h.SourcePath + " is off, since it could answer in your place.")
			case repository:
				states[h.Key] = object{"trusted_hash": h.CurrentHash}
			case h.TrustStatus != "trusted":
				m.lacks("The " + h.EventName + " hook in " + h.SourcePath + " does not run until you approve it, with /hooks in Codex itself.")
			}
		}
	}
	m.configure("hooks.state", states)
}

// tellHook keeps the mode's file up to date. Codex writes it, since a machine cannot.
func (m *machine) tellHook() {
	m.request(awaited{Method: "fs/writeFile"}, object{"path": filepath.Join(m.Options.RunDir, modeFile), "dataBase64": []byte(m.Options.Mode)})
}
