package session

import (
	"context"
	"path/filepath"

	"agentd/daemon/wire"
	"agentd/store"
)

// Fork creates a session for r that starts with another's entries before an index, and remembers just those.
// Settings that r leaves out are the other's. It touches no file beyond making r's worktree.
func (m *Manager) Fork(ctx context.Context, id string, before int, r wire.OpenRequest) (wire.Session, error) {
	var source record
	var start timeline
	err := m.Store.Read(ctx, func(tx *store.Tx) (err error) {
		if source, err = readRecord(tx, id); err != nil {
			return err
		}
		unsettled, err := tx.UnsettledEntries(id)
		if before = min(before, source.EntryCount); len(unsettled) > 0 {
			before = min(before, unsettled[0].Index)
		}
		if err == nil {
			start, err = m.timelineBefore(tx, &source, before)
		}
		return err
	})
	if err != nil {
		return wire.Session{}, err
	}
	fork, err := m.applyChange(wire.Session{
		ProjectID: source.ProjectID, Source: wire.FromAgentd, Title: source.Title, Ephemeral: source.Ephemeral || r.Ephemeral,
		Agent: source.Agent, Model: source.Model, Effort: source.Effort, Mode: source.Mode,
	}, settingsOf(r))
	if err != nil {
		return wire.Session{}, err
	}
	if r.Dir == "" {
		r.Dir, _ = filepath.Rel(source.Worktree, source.Cwd) // the top, if they have nothing in common
	}
	if fork, _, err = m.settleIn(ctx, fork, r); err != nil {
		return wire.Session{}, err
	}
	return m.create(ctx, fork, func(a *actor) error {
		a.save(func(tx *store.Tx) error { return tx.CopyEntries(id, a.ID, before) })
		a.EntryCount = before
		a.enter(start)
		a.note(CodeForked, "Forked from session "+id+".")
		return nil
	})
}
