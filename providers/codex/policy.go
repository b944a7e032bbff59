package codex

import (
	"cmp"
	"path/filepath"

	"agentd/providers"
)

// The permission profiles that each thread is given.
const (
	editProfile = "agentd" // also for ask mode
	planProfile = "agentd-plan"
)

// policy is how Codex enforces a mode.
type policy struct {
	approval      string
	profile       string
	collaboration string
}

func policyOf(o providers.Options) policy {
	switch o.Mode {
	case providers.PlanMode: // Codex's own plan mode is only a prompt
		if o.Confined { // with no sandbox of its own and nobody to ask, it would call any MCP tool
			return policy{"on-request", editProfile, "plan"}
		}
		return policy{"never", planProfile, "plan"}
	case providers.AskMode:
		return policy{"untrusted", editProfile, "default"}
	case providers.FullMode:
		return policy{"never", ":danger-full-access", "default"}
	default:
		return policy{"on-request", editProfile, "default"}
	}
}

// Configure implements providers.Machine.
func (m *machine) Configure(s providers.Settings) (providers.Step, error) {
	was := m.Options.Settings
	if s.Trusted != was.Trusted || s.Network != was.Network || s.Mode != was.Mode && !m.canChangeTo(s.Mode) {
		return providers.Step{}, providers.ErrRelaunch
	}
	if s.Mode.Stricter(was.Mode) && (m.busy() || len(m.subagents()) > 0) { // a turn keeps the sandbox that it began with
		return providers.Step{}, providers.ErrRelaunch
	}
	m.Options.Settings = s
	if m.Main != "" && s.Mode != was.Mode {
		m.tellHook()
	}
	if m.Main != "" && (s.Mode != was.Mode || s.Model != was.Model || s.Effort != was.Effort) {
		m.pushSettings()
		m.Emit(providers.Described{Model: m.model()})
	}
	return m.Flush(), nil
}

// canChangeTo reports whether this process has the hooks that another mode needs. A new one gets them, or says why not.
func (m *machine) canChangeTo(mode providers.Mode) bool {
	switch {
	case mode == providers.PlanMode && m.Options.Confined && !m.Options.ReadOnly:
		return false
	case m.Options.RunDir == "": // the process is older than agentd's hook
		return false
	case mode == providers.AskMode:
		return m.Hooked && !m.Rivals
	}
	return m.Options.Mode != providers.AskMode || !m.Rivals
}

// pushSettings is for the turns that no message starts. Each message carries the settings itself.
func (m *machine) pushSettings() {
	m.request(awaited{Method: "thread/settings/update"}, m.turnSettings())
}

func (m *machine) model() string {
	return cmp.Or(m.Options.Model, m.Defaults.Model, m.thread(m.Main).Model)
}

// turnSettings is the mode, model and effort, as turn/start spells them.
func (m *machine) turnSettings() object {
	p := policyOf(m.Options)
	settings := object{"model": m.model()}
	params := object{
		"threadId": m.Main, "model": m.model(), "approvalPolicy": p.approval, "permissions": p.profile,
		"collaborationMode": object{"mode": p.collaboration, "settings": settings},
	}
	if effort := cmp.Or(m.Options.Effort, m.Defaults.Effort); effort != "" {
		params["effort"], settings["reasoning_effort"] = effort, effort
	}
	if len(m.Plugins) > 0 {
		params["disabledPluginIds"] = m.disabledPlugins()
	}
	return params
}

// guardReview makes the coming review read-only in ask mode: a reviewer asks about nothing. The next message undoes it.
func (m *machine) guardReview() {
	params := m.turnSettings()
	if m.Options.Mode == providers.AskMode {
		params["permissions"] = planProfile
	}
	m.request(awaited{Method: "thread/settings/update"}, params)
}

// planPermissions is read-only without exception. Codex runs a command that one of the user's
// rules allows outside the sandbox, unless the profile hides some path, so this one does.
func planPermissions() object {
	return object{"extends": ":read-only", "filesystem": object{"/nonexistent/agentd": "none"}}
}

// editPermissions lets the agent write the checkout and, in a linked worktree, what a commit needs.
//
// The shared git folder itself stays read-only, so in the main checkout a commit has to ask. Whoever can
// add a file there can add commondir, which gives every git another config. Codex could guard that
// name only with an empty file, which would break git for everyone.
func editPermissions(o providers.Options) object {
	if o.Confined { // Codex starts no sandbox for this, but unlike with full access it still asks
		return object{"filesystem": object{":root": "write"}, "network": object{"enabled": true}}
	}
	access := object{cmp.Or(o.Worktree, o.Dir): "write"}
	if o.GitCommonDir != "" {
		access[o.GitCommonDir] = "read"
	}
	if o.GitDir != o.GitCommonDir {
		access[o.GitDir] = "write"
		for _, name := range []string{"objects", "refs", "logs", "reftable", "lfs"} {
			access[filepath.Join(o.GitCommonDir, name)] = "write"
		}
		for _, name := range []string{"commondir", "gitdir", "config.worktree"} {
			access[filepath.Join(o.GitDir, name)] = "read"
		}
	}
	return object{"extends": ":workspace", "filesystem": access, "network": object{"enabled": o.Network}}
}
