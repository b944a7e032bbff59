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
	sandbox       string // in place of profile, for a Codex that has none
	collaboration string
}

func policyOf(mode providers.Mode) policy {
	switch mode {
	case providers.PlanMode: // Codex's own plan mode is only a prompt
		return policy{"never", planProfile, "read-only", "plan"}
	case providers.AskMode:
		return policy{"untrusted", editProfile, "workspace-write", "default"}
	case providers.FullMode:
		return policy{"never", ":danger-full-access", "danger-full-access", "default"}
	default:
		return policy{"on-request", editProfile, "workspace-write", "default"}
	}
}

// Configure implements providers.Machine.
func (m *machine) Configure(s providers.Settings) (providers.Step, error) {
	if s.Trusted != m.Options.Trusted || s.Network != m.Options.Network {
		return providers.Step{}, providers.ErrRelaunch
	}
	was := m.Options.Settings
	m.Options.Settings = s
	if m.Main != "" && (s.Mode != was.Mode || s.Model != was.Model || s.Effort != was.Effort) {
		m.pushSettings()
		m.emit(providers.Described{Model: m.model()})
	}
	return m.flush(), nil
}

// pushSettings is for the turns that no message starts. Each message carries the settings itself.
func (m *machine) pushSettings() {
	m.request(awaited{Method: "thread/settings/update"}, m.turnSettings())
}

func (m *machine) model() string {
	return cmp.Or(m.Options.Model, m.Defaults.Model, m.thread(m.Main).Model)
}

// threadPolicy is the mode, as thread/start, resume and fork spell it.
func (m *machine) threadPolicy() object {
	p := policyOf(m.Options.Mode)
	params := object{"approvalPolicy": p.approval, "approvalsReviewer": "user"}
	if m.Legacy {
		params["sandbox"] = p.sandbox
	} else {
		params["permissions"] = p.profile
	}
	return params
}

// turnSettings is the mode, model and effort, as turn/start spells them.
func (m *machine) turnSettings() object {
	p := policyOf(m.Options.Mode)
	settings := object{"model": m.model()}
	params := object{
		"threadId": m.Main, "model": m.model(), "approvalPolicy": p.approval,
		"collaborationMode": object{"mode": p.collaboration, "settings": settings},
	}
	if effort := cmp.Or(m.Options.Effort, m.Defaults.Effort); effort != "" {
		params["effort"], settings["reasoning_effort"] = effort, effort
	}
	switch {
	case !m.Legacy:
		params["permissions"] = p.profile
	case m.Options.Mode == providers.PlanMode:
		params["sandboxPolicy"] = object{"type": "readOnly"}
	case m.Options.Mode == providers.FullMode:
		params["sandboxPolicy"] = object{"type": "dangerFullAccess"}
	default:
		params["sandboxPolicy"] = object{"type": "workspaceWrite", "writableRoots": writableRoots(m.Options), "networkAccess": m.Options.Network}
	}
	return params
}

// writableRoots are the checkout and, for a linked worktree, the parts of the git folder that a commit writes.
func writableRoots(o providers.Options) []string {
	roots := []string{cmp.Or(o.Worktree, o.Dir)}
	if o.GitDir != o.GitCommonDir {
		roots = append(roots, o.GitDir)
		for _, name := range []string{"objects", "refs", "logs", "reftable", "lfs"} {
			roots = append(roots, filepath.Join(o.GitCommonDir, name))
		}
	}
	return roots
}

// planPermissions is read-only without exception. Codex runs a command that one of the user's
// rules allows outside the sandbox, unless the profile hides some path, so this one does.
func planPermissions() object {
	return object{"extends": ":read-only", "filesystem": object{"/nonexistent/agentd": "none"}}
}

// editPermissions lets the agent commit, but not write git's hooks or config.
func editPermissions(o providers.Options) object {
	access := object{}
	for _, root := range writableRoots(o) {
		access[root] = "write"
	}
	if o.GitDir != "" {
		// A main checkout keeps its index and HEAD beside its hooks, so the folder itself must be
		// writable. Codex guards a missing path by creating an empty file there, which would
		// break git for everyone if that path were commondir, worktrees or modules.
		guarded := []string{"hooks", "config", "config.worktree"}
		if o.GitDir != o.GitCommonDir {
			guarded = []string{"commondir", "gitdir", "config.worktree"}
		}
		access[o.GitDir] = "write"
		for _, name := range guarded {
			access[filepath.Join(o.GitDir, name)] = "read"
		}
	}
	return object{"extends": ":workspace", "filesystem": access, "network": object{"enabled": o.Network}}
}
