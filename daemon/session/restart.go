package session

import (
	"context"
	"errors"

	"agentd/daemon/wire"
	"agentd/providers"
	"agentd/store"
)

// Restart empties the conversation under the same id, and keeps the old one as an archived session.
func (m *Manager) Restart(ctx context.Context, id, agent string) (wire.Session, error) {
	change := wire.SessionChange{Agent: ifSet(agent), Archived: new(false)}
	s, err := m.Get(ctx, id)
	if err == nil {
		_, err = m.applyChange(s, change)
	}
	if err == nil {
		err = m.whenStopped(ctx, id, byUser, func(a *actor) error { return a.restart(change) })
	}
	if err != nil {
		return wire.Session{}, err
	}
	return m.Get(ctx, id)
}

func (a *actor) restart(change wire.SessionChange) error {
	next, err := a.applyChange(a.Session, change)
	if err != nil {
		return err
	}
	a.closeEntries(anyEntry)
	old := a.record
	old.ID, old.Archived, old.Pinned, old.Status, old.StatusReason, old.state.Failure = newID(), true, false, wire.SessionDormant, "", ""
	old.advanceRevision(a.boot)
	if row := old.row(old.doc()); old.EntryCount > 0 {
		a.save(func(tx *store.Tx) error {
			err := errors.Join(tx.PutSession(row), tx.MoveConversation(a.ID, row.ID), tx.DeleteGrants(a.ID))
			if err == nil && row.Ephemeral {
				err = tx.DeleteSession(row.ID)
			}
			return err
		})
		a.afterCommit(func() error {
			a.Changed.Publish(row.ID)
			if row.Ephemeral {
				a.Erased.Publish(row.ID)
			}
			return nil
		})
	}
	for _, m := range a.messages {
		m.Index = nil
		a.move(m, m.State, m.Error)
	}
	next.Title, next.Activity, next.LastOutcome, next.Context, next.Source = "", "", "", nil, wire.FromAgentd
	next.EntryCount, next.Usage, next.UpdatedAt, next.Adopted = 0, providers.Usage{}.Plus(providers.Usage{}), now(), false
	a.Session, a.state = next, state{Lineage: a.state.Lineage}
	a.state.Lineage.Floor = a.rev + 1
	clear(a.keys)
	a.announce(Restarted, 0)
	a.batch.reread, a.batch.sync = true, true
	return nil
}
