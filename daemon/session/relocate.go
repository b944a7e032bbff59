package session

import (
	"context"

	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/daemon/workspace"
	"agentd/store"
)

// MoveProject has a project and its sessions follow their repository to path.
func (m *Manager) MoveProject(ctx context.Context, projectID, path string) (wire.MovedProject, error) {
	return m.Workspace.MoveProject(ctx, projectID, path, func(ctx context.Context, move workspace.Move) error {
		if err := m.relocate(ctx, projectID, projectID, move); err != nil || move.TwinID == "" {
			return err
		}
		return m.relocate(ctx, move.TwinID, projectID, move)
	})
}

func (m *Manager) relocate(ctx context.Context, from, to string, move workspace.Move) error {
	sessions, err := m.List(ctx, store.SessionFilter{ProjectID: from})
	if err != nil {
		return err
	}
	for _, s := range sessions {
		err := m.Edit(ctx, s.ID, func(d Draft) error {
			if err := d.Interject(); err != nil { // an idle process was told the old paths
				return err
			}
			d.Session.Worktree, d.Session.Cwd = move.Path(d.Session.Worktree), move.Path(d.Session.Cwd)
			if from != to {
				d.JoinProject(to, d.Session.Worktree)
			}
			return nil
		})
		if err != nil && !problem.Is(err, problem.UnknownSession) {
			return err
		}
	}
	return nil
}
