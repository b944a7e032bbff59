package session

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"path/filepath"

	"agentd/daemon/session/entrylog"
	"agentd/daemon/session/record"
	"agentd/daemon/session/run"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/providers"
	"agentd/store"
)

// Timeline is which entries counted at some moment. To its holder it is opaque JSON.
type Timeline = json.RawMessage

// WithTimeline writes in the transaction that leaves a timeline. Restore goes back to it.
type WithTimeline func(tx *store.Tx, left Timeline) error

// Rewind marks everything from a user entry on as undone, and makes the agent forget it.
// It touches no file.
func (m *Manager) Rewind(ctx context.Context, id string, index int, also WithTimeline) error {
	if _, err := m.UserEntry(ctx, id, index); err != nil {
		return err
	}
	return m.rewrite(ctx, id, also, "Rewound the conversation to just before "+m.NameMessage(ctx, id, index)+".", func(r *record.Record) record.Timeline {
		return record.Timeline{Floor: r.State.Epochs.Floor, End: index, Undone: r.State.Undone}
	})
}

// NameMessage names a user's entry by its first words, since a reader of the conversation sees no numbers.
func (m *Manager) NameMessage(ctx context.Context, id string, index int) string {
	e, err := m.ReadEntry(ctx, id, index)
	if words := TitleFrom(e.Content); err == nil && words != "" {
		return "“" + words + "”"
	}
	return "a message without text"
}

// Restore goes back to a timeline that Rewind or Restore left.
func (m *Manager) Restore(ctx context.Context, id string, to Timeline, also WithTimeline) error {
	var t record.Timeline
	if err := wire.Decode(to, &t); err != nil {
		return err
	}
	return m.rewrite(ctx, id, also, "Took back the rewind.", func(*record.Record) record.Timeline { return t })
}

func (m *Manager) rewrite(ctx context.Context, id string, also WithTimeline, note string, choose func(*record.Record) record.Timeline) error {
	if s, err := m.Get(ctx, id); err != nil {
		return err
	} else if s.Status.Busy() {
		return Busy(s)
	}
	return m.whenStopped(ctx, id, run.Replaced, func(a *actor) error {
		to := choose(&a.rec)
		if to.Floor != a.rec.State.Epochs.Floor {
			return problem.NothingToUndo.New("the session was restarted after that rewind; its archived copy has the old conversation")
		}
		if err := m.Store.Read(m.ctx, func(tx *store.Tx) error { return m.findMemory(tx, &a.rec, &to) }); err != nil {
			return err
		}
		left := wire.Encode(record.Timeline{Floor: a.rec.State.Epochs.Floor, End: a.rec.EntryCount, Undone: a.rec.State.Undone})
		a.batch.Save(func(tx *store.Tx) error { return also(tx, left) })
		a.entries.SetTimeline(to)
		a.entries.Note(CodeRewound, note)
		return nil
	})
}

// findMemory sets the point in the agent's own record at which a timeline ends. Without one, the agent gets a replay.
func (m *Manager) findMemory(tx *store.Tx, r *record.Record, t *record.Timeline) error {
	var anchor []byte
	err := tx.EachAnchorBefore(r.ID, t.End, func(index int, found []byte) bool {
		if record.Covers(t.Undone, index) {
			return true
		}
		anchor = found
		return false
	})
	agent, unknown := m.Agents.Get(r.Agent)
	if err != nil || anchor == nil || unknown != nil || !agent.Protocol.Capabilities().Rewind {
		t.Memory.Lost = "its own record cannot be taken back to that point"
		return err
	}
	return wire.Decode(anchor, &t.Memory)
}

// Fork creates a session for r that starts with another's entries before an index, and remembers just those.
// Settings that r leaves out are the other's. It touches no file beyond making r's worktree.
func (m *Manager) Fork(ctx context.Context, id string, before int, r wire.OpenRequest) (wire.Session, error) {
	var source record.Record
	var start record.Timeline
	err := m.Store.Read(ctx, func(tx *store.Tx) (err error) {
		if source, err = record.Read(tx, id); err != nil {
			return err
		}
		unsettled, err := tx.UnsettledEntries(id)
		before = min(before, source.EntryCount)
		if len(unsettled) > 0 {
			before = min(before, unsettled[0].Index)
		}
		start = record.Timeline{End: before, Undone: source.State.Undone}
		return errors.Join(err, m.findMemory(tx, &source, &start))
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
	if fork, _, err = m.placeSession(ctx, fork, r); err != nil {
		return wire.Session{}, err
	}
	return m.create(ctx, fork, func(a *actor) error {
		a.batch.Save(func(tx *store.Tx) error { return tx.CopyEntries(id, a.id, before) })
		a.rec.EntryCount = before
		a.entries.SetTimeline(start)
		a.entries.Note(CodeForked, "Forked from session "+id+".")
		return nil
	})
}

// Restart empties the conversation under the same id, and keeps the old one as an archived session.
func (m *Manager) Restart(ctx context.Context, id, agent string) (wire.Session, error) {
	change := wire.SessionChange{Agent: ifSet(agent), Archived: new(false)}
	return m.stopAndChange(ctx, id, func(a *actor) error {
		_, err := m.applyChange(a.rec.Session, change)
		return err
	}, func(a *actor) error { return a.restart(change) })
}

func (a *actor) restart(change wire.SessionChange) error {
	next, err := a.mgr.applyChange(a.rec.Session, change)
	if err != nil {
		return err
	}
	a.entries.Close(nil)
	old := a.rec
	old.ID, old.Archived, old.Pinned, old.Status, old.StatusReason, old.State.Failure = newID(), true, false, wire.SessionDormant, "", ""
	old.AdvanceRevision(a.mgr.boot)
	if row := old.Row(old.Doc()); old.EntryCount > 0 {
		a.batch.Save(func(tx *store.Tx) error {
			err := errors.Join(tx.PutSession(row), tx.MoveConversation(a.id, row.ID), tx.DeleteGrants(a.id))
			if err == nil && row.Ephemeral {
				err = tx.DeleteSession(row.ID)
			}
			return err
		})
		a.batch.AfterCommit(func() error {
			a.mgr.Changed.Publish(row.ID)
			if row.Ephemeral {
				a.mgr.Erased.Publish(row.ID)
			}
			return nil
		})
	}
	for _, m := range a.messages {
		m.Index = nil
		a.move(m, m.State, m.Error)
	}
	next.Title, next.Activity, next.LastOutcome, next.Context, next.Source = "", "", "", nil, wire.FromAgentd
	next.EntryCount, next.Usage, next.UpdatedAt, next.Adopted = 0, providers.Usage{}.Plus(providers.Usage{}), store.Now(), false
	a.rec.Session, a.rec.State = next, record.State{Epochs: a.rec.State.Epochs}
	a.rec.State.Epochs.Floor = a.rec.Rev + 1
	a.entries = entrylog.New(&a.rec, &a.batch)
	a.announce(Restarted, 0)
	a.batch.Reread, a.batch.Sync = true, true
	return nil
}

// Busy refuses what has to wait for a session's turn to end.
func Busy(s wire.Session) *problem.Error {
	where := cmp.Or(s.Branch, s.Cwd)
	if s.Status == wire.SessionWaiting {
		return problem.SessionBusy.New("session %s is waiting for an answer in %s", s.ID, where).Offer(problem.Answer(s.ID))
	}
	return problem.SessionBusy.New("session %s is %s in %s; wait for its turn to end", s.ID, s.Status, where).Offer(problem.Interrupt(s.ID))
}
