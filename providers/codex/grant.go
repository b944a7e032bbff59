package codex

import (
	"strconv"

	"agentd/providers"
	"agentd/providers/internal/files"
)

// grant is a rule that covers exactly one subject. Paths in it are relative
// to the worktree, so that a grant for the project holds in every worktree.
func grant(kind, subject string) string { return "codex:" + kind + ": " + subject }

// commandGrants covers the very same command in the same folder, and nothing that asks for more than to run.
func (m *machine) commandGrants(a ask) []string {
	if host := a.NetworkApprovalContext.Host; host != "" {
		return []string{grant("network", host)}
	}
	if a.Command == "" || a.AdditionalPermissions != nil || a.Kind != "" && a.Kind != "command" {
		return nil
	}
	if dir := files.RelativeTo(m.Options.Worktree, a.Cwd); dir != "." && dir != "" {
		return []string{grant("run in "+strconv.Quote(dir), unwrap(a.Command))}
	}
	return []string{grant("run", unwrap(a.Command))}
}

func (m *machine) editGrants(changes []providers.Change) (grants []string) {
	for _, change := range changes {
		grants = append(grants, grant("edit", files.RelativeTo(m.Options.Worktree, change.Path)))
		if change.MovedTo != "" {
			grants = append(grants, grant("edit", files.RelativeTo(m.Options.Worktree, change.MovedTo)))
		}
	}
	return grants
}
