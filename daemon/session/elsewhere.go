package session

import (
	"context"
	"time"

	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/providers"
	"agentd/store"
)

// openElsewhere reports whether another process has the conversation open. The session must have none itself.
func (a *actor) openElsewhere() bool {
	m := a.state.Memory
	agent, err := a.Agents.Get(m.Agent)
	transcripts, keepsThem := agent.Protocol.(providers.Transcripts)
	return err == nil && keepsThem && m.NativeID != "" && !m.Fork && transcripts.InUse(agent.Getenv, m.NativeID)
}

// HandOver ends a session's process so that a terminal can have its conversation, and returns the session.
func (m *Manager) HandOver(ctx context.Context, id string) (wire.Session, error) {
	check := func(a *actor) error {
		switch memory := a.state.Memory; {
		case a.Ephemeral:
			return problem.Ephemeral.New("an ephemeral session leaves no record that %s could open", a.Agent)
		case memory.NativeID == "" || memory.Fork || memory.Agent != a.Agent:
			return problem.NoNativeConversation.New(
				"%s has no record of this conversation as it is now; send the session a message first", a.Agent)
		case a.run == nil && a.openElsewhere():
			return problem.ConversationInUse.New("another %s has this conversation open; go on there, or close it first", a.Agent)
		}
		return nil
	}
	err := m.do(ctx, id, check)
	if err == nil {
		err = m.whenStopped(ctx, id, byUser, check)
	}
	if err != nil {
		return wire.Session{}, err
	}
	return m.Get(ctx, id)
}

// inUse reports whether anyone would miss the session now.
func (a *actor) inUse() bool {
	return a.Pinned || !a.atRest() || len(a.state.Ended) > 0 || a.Status.Busy() || a.hub.Watched(a.id) || a.openElsewhere()
}

// Expire deletes a session that was last active before a time and is not awake, open or pinned.
// It reports whether it did, or with dryRun would have.
func (m *Manager) Expire(ctx context.Context, id string, before time.Time, dryRun bool) (expired bool, err error) {
	err = m.do(ctx, id, func(a *actor) error {
		if expired = a.UpdatedAt.Before(before) && a.state.KeptSince.Before(before) && !a.inUse(); !expired || dryRun {
			return nil
		}
		return a.erase()
	})
	return expired && err == nil, err
}

// KeepAnew has retention count from now, however old the conversation is.
func (d Draft) KeepAnew() { d.actor.state.KeptSince = now() }

// ErrAtWork refuses entries from elsewhere while the session's own agent is in a turn.
var ErrAtWork = problem.SessionBusy.New("the session's agent is at work; wait for its turn to end")

// Interject prepares for entries that the session's agent has not seen: an idle process
// is stopped, so that the next one reads them from the agent's own record.
func (d Draft) Interject() error {
	a := d.actor
	if a.atWork() {
		return ErrAtWork
	}
	if a.run != nil {
		a.stop(replaced)
	}
	return nil
}

// Undo marks everything from an index on as undone, because the agent's own record was taken back.
func (d Draft) Undo(from int, note providers.Entry) {
	a := d.actor
	a.enter(timeline{End: from, Undone: a.state.Undone, Memory: a.state.Memory})
	note.Type, note.Code = providers.System, CodeRewound
	a.add(note)
}

// JoinProject puts a session that has none into a project. A turn that was about to begin passes its hooks again.
func (d Draft) JoinProject(projectID, worktree string) {
	a := d.actor
	a.ProjectID, a.Worktree = projectID, worktree
	a.save(func(tx *store.Tx) error { return tx.MoveToProject(a.id, projectID) })
	a.closeGate()
}
