package session

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/providers"
	"agentd/store"
)

// span is the entries with From <= index < To.
type span struct {
	From int `json:"from"`
	To   int `json:"to"`
}

func covers(spans []span, index int) bool {
	return slices.ContainsFunc(spans, func(s span) bool { return s.From <= index && index < s.To })
}

// extend adds an index that lies after all spans.
func extend(spans []span, index int) []span {
	if last := len(spans) - 1; last >= 0 && spans[last].To == index {
		spans[last].To++
		return spans
	}
	return append(spans, span{index, index + 1})
}

// Timeline is which entries counted at some moment. To its holder it is opaque JSON.
type Timeline = json.RawMessage

// WithTimeline writes in the transaction that leaves a timeline. Restore goes back to it.
type WithTimeline func(tx *store.Tx, left Timeline) error

type timeline struct {
	Floor  int64  `json:"floor,omitempty"`
	End    int    `json:"end"`
	Undone []span `json:"undone,omitempty"`
	Memory memory `json:"-"` // found anew, since the agent's own record may have grown
}

func (a *actor) timeline() timeline {
	return timeline{Floor: a.state.Lineage.Floor, End: a.EntryCount, Undone: a.state.Undone}
}

// Rewind marks everything from a user entry on as undone, and makes the agent forget it.
// It touches no file.
func (m *Manager) Rewind(ctx context.Context, id string, index int, also WithTimeline) error {
	if _, err := m.UserEntry(ctx, id, index); err != nil {
		return err
	}
	return m.rewrite(ctx, id, also, func(a *actor) (timeline, string, error) {
		to, err := store.Get(a.ctx, a.Store, func(tx *store.Tx) (timeline, error) { return a.timelineBefore(tx, &a.record, index) })
		return to, fmt.Sprintf("Rewound the conversation to just before message %d.", index), err
	})
}

// Restore goes back to a timeline that Rewind or Restore left.
func (m *Manager) Restore(ctx context.Context, id string, to Timeline, also WithTimeline) error {
	var t timeline
	if err := wire.Decode(to, &t); err != nil {
		return err
	}
	return m.rewrite(ctx, id, also, func(a *actor) (timeline, string, error) {
		if t.Floor != a.state.Lineage.Floor {
			return t, "", problem.NothingToUndo.New("the session was restarted after that rewind; its archived copy has the old conversation")
		}
		exact, err := store.Get(a.ctx, a.Store, func(tx *store.Tx) (memory, error) { return a.memoryOf(tx, a.ID, a.Agent, t) })
		t.Memory = exact
		return t, "Took back the rewind.", err
	})
}

func (m *Manager) rewrite(ctx context.Context, id string, also WithTimeline, choose func(*actor) (timeline, string, error)) error {
	if s, err := m.Get(ctx, id); err != nil {
		return err
	} else if s.Status.Busy() {
		return problem.SessionBusy.New("the session is %s; interrupt it, or wait for its turn to end", s.Status)
	}
	return m.whenStopped(ctx, id, replaced, func(a *actor) error {
		to, note, err := choose(a)
		if err != nil {
			return err
		}
		left := wire.Encode(a.timeline())
		a.save(func(tx *store.Tx) error { return also(tx, left) })
		a.enter(to)
		a.note(CodeRewound, note)
		return nil
	})
}

// enter makes a timeline the present one. Rows are marked and never removed, so streams catch up as ever.
func (a *actor) enter(t timeline) {
	var undone []span
	for _, s := range append(slices.Clone(t.Undone), span{t.End, a.EntryCount}) {
		if s.To = min(s.To, a.EntryCount); s.From < s.To {
			undone = append(undone, s)
		}
	}
	revived := a.state.Undone
	a.save(func(tx *store.Tx) (err error) {
		for _, s := range revived {
			err = errors.Join(err, tx.MarkUndone(a.ID, s.From, s.To, false, a.rev))
		}
		for _, s := range undone {
			err = errors.Join(err, tx.MarkUndone(a.ID, s.From, s.To, true, a.rev))
		}
		return err
	})
	a.state.Undone, a.state.Memory, a.Context = undone, t.Memory, nil
	clear(a.keys)
	a.batch.reread, a.batch.sync = true, true
}

// retract undoes the entry of a message that no agent has read, if it has one, so that no replay repeats it.
func (a *actor) retract(m *message) {
	if m.Index == nil {
		return
	}
	entry := span{*m.Index, *m.Index + 1}
	a.save(func(tx *store.Tx) error { return tx.MarkUndone(a.ID, entry.From, entry.To, true, a.rev) })
	m.Index, a.state.Undone, a.batch.reread = nil, append(a.state.Undone, entry), true
}

// timelineBefore is the timeline of a session as it was just before an entry.
func (m *Manager) timelineBefore(tx *store.Tx, r *record, index int) (t timeline, err error) {
	t = timeline{End: index, Undone: r.state.Undone}
	t.Memory, err = m.memoryOf(tx, r.ID, r.Agent, t)
	return t, err
}

// memoryOf finds the point in the agent's own record at which a timeline ends. Without one, it will replay.
func (m *Manager) memoryOf(tx *store.Tx, id, agentName string, t timeline) (memory, error) {
	lost := memory{Lost: "its own record cannot be taken back to that point"}
	var anchor []byte
	err := tx.EachAnchorBefore(id, t.End, func(index int, found []byte) bool {
		if covers(t.Undone, index) {
			return true
		}
		anchor = found
		return false
	})
	agent, unknown := m.Agents.Get(agentName)
	if err != nil || anchor == nil || unknown != nil || !agent.Protocol.Capabilities().Rewind {
		return lost, err
	}
	var found memory
	err = wire.Decode(anchor, &found)
	return found, err
}

// UserEntry returns the entry at an index, and refuses unless it is a message of the user's that still counts.
func (m *Manager) UserEntry(ctx context.Context, id string, index int) (providers.Entry, error) {
	e, err := m.ReadEntry(ctx, id, index)
	switch {
	case err != nil:
		return e, err
	case e.Type != providers.User || e.ParentID != "":
		return e, problem.NotAMessage.New("entry %d is of the type %s; give the index of one of your messages", index, e.Type)
	case e.Undone:
		return e, problem.AlreadyUndone.New("message %d was already undone by a rewind; choose an earlier one, or undo the rewind", index)
	}
	return e, nil
}
