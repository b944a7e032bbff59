package session

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/google/uuid"

	"agentd/daemon/session/entrylog"
	"agentd/daemon/session/record"
	"agentd/daemon/session/run"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/daemon/wire/quote"
	"agentd/patch"
	"agentd/providers"
	"agentd/store"
)

// sendPatience is how long Send waits to be able to say "sent" and not "queued".
const sendPatience = 2 * time.Second

// Send stores a message, and wakes the session if need be. Once it returns, the message is on disk.
func (m *Manager) Send(ctx context.Context, id string, p wire.Prompt) (wire.Message, error) {
	if err := p.Validate(); err != nil {
		return wire.Message{}, err
	}
	var moved <-chan struct{} // nil for a repeat
	err := m.do(ctx, id, func(a *actor) error {
		if p.ID != "" {
			if _, err := a.mgr.Message(a.mgr.ctx, id, p.ID); !problem.Is(err, problem.UnknownMessage) {
				return err
			}
		}
		if agent, err := a.mgr.Agents.Get(a.rec.Agent); err != nil {
			return err
		} else if len(p.Images) > 0 && !agent.Protocol.Capabilities().Images {
			return problem.ImagesUnsupported.New("%s takes no images; save the image in the worktree and name its path", a.rec.Agent)
		}
		a.rec.Archived = false
		p.ID = a.enqueue(p).ID
		moved = a.await(func() bool { return !a.aboutToSend(p.ID) })
		return nil
	})
	if err != nil {
		return wire.Message{}, err
	}
	if moved != nil {
		patience, cancel := context.WithTimeout(ctx, sendPatience)
		defer cancel()
		_ = m.wait(patience, moved) // either way it is stored
	}
	return m.Message(context.WithoutCancel(ctx), id, p.ID)
}

// aboutToSend reports whether a message is next, with nothing in its way that takes long.
func (a *actor) aboutToSend(id string) bool {
	next := record.NextMessage(a.messages, false)
	return next != nil && next.ID == id && a.rec.State.Turn == nil && a.holdReason() == ""
}

// EditMessage changes a message that the agent does not have. One that has failed is queued again.
func (m *Manager) EditMessage(ctx context.Context, id, messageID string, change wire.MessageChange) (wire.Message, error) {
	return m.changeMessage(ctx, id, messageID, func(a *actor, queued *record.Message) error {
		if change.Held != nil && change.Content == nil && change.Steer == nil { // opening an editor tries nothing again
			queued.Held = *change.Held
			a.move(queued, queued.State, queued.Error)
			return nil
		}
		if change.Content != nil && *change.Content != queued.Content {
			err := wire.Prompt{Content: *change.Content}.Validate()
			if err != nil && (queued.ImageCount == 0 || !problem.Is(err, problem.EmptyMessage)) {
				return err
			}
			queued.Content = *change.Content
			a.entries.Retract(queued)
		}
		if change.Steer != nil {
			queued.Steer = *change.Steer
		}
		if queued.State == wire.MessageFailed {
			queued.Attempt, queued.Attempts = "", 0
			a.entries.Retract(queued)
		}
		a.rec.State.Paused, queued.Held = false, change.Held != nil && *change.Held
		a.move(queued, wire.MessageQueued, "")
		return nil
	})
}

// Withdraw takes back a message that the agent does not have.
func (m *Manager) Withdraw(ctx context.Context, id, messageID string) (wire.Message, error) {
	return m.changeMessage(ctx, id, messageID, func(a *actor, queued *record.Message) error {
		a.entries.Retract(queued)
		a.move(queued, wire.MessageWithdrawn, "")
		return nil
	})
}

// WithdrawAhead is Withdraw for a message that may not have arrived. Its id is then taken, so that it counts as a repeat.
func (m *Manager) WithdrawAhead(ctx context.Context, id, messageID string) (found wire.Message, err error) {
	err = m.do(ctx, id, func(a *actor) (err error) {
		if found, err = a.mgr.Message(a.mgr.ctx, id, messageID); !problem.Is(err, problem.UnknownMessage) {
			return err
		}
		absent := &record.Message{Message: wire.Message{ID: messageID, CreatedAt: store.Now()}}
		a.move(absent, wire.MessageWithdrawn, "")
		found = absent.Message
		return nil
	})
	if err != nil || found.State == wire.MessageWithdrawn {
		return found, err
	}
	return m.Withdraw(ctx, id, messageID)
}

func (m *Manager) changeMessage(ctx context.Context, id, messageID string, change func(*actor, *record.Message) error) (result wire.Message, err error) {
	err = m.do(ctx, id, func(a *actor) error {
		queued := a.messageByID(messageID)
		if queued == nil || !queued.State.Listed() {
			found, err := a.mgr.Message(a.mgr.ctx, id, messageID)
			if err != nil {
				return err
			}
			return problem.MessageNotQueued.New("message %s is already %s; send another instead", messageID, found.State)
		}
		err := change(a, queued)
		result = queued.Message
		return err
	})
	return result, err
}

// maxAttempts keeps an agent that always drops a message from getting it for ever.
const maxAttempts = 3

func (a *actor) enqueue(p wire.Prompt) *record.Message {
	m := &record.Message{Message: wire.Message{
		ID: cmp.Or(p.ID, uuid.NewString()), Content: p.Content, ImageCount: len(p.Images), Steer: p.Steer, CreatedAt: store.Now(),
	}}
	a.messages, a.rec.State.Paused = append(a.messages, m), false
	a.move(m, wire.MessageQueued, "")
	if len(p.Images) > 0 {
		images := wire.Encode(p.Images)
		a.batch.Save(func(tx *store.Tx) error { return tx.PutMessageImages(a.id, m.ID, images) })
	}
	if a.rec.Title == "" {
		a.rec.Title = TitleFrom(p.Content)
	}
	return m
}

// move stores and publishes a message in a new state.
func (a *actor) move(m *record.Message, state wire.MessageState, failure string) {
	path := patch.Path("messages", m.ID)
	wasListed := m.State.Listed()
	m.State, m.Error = state, failure
	if state.Listed() {
		a.batch.Ops.Add(path, wire.Encode(m.Message))
	} else if wasListed {
		a.batch.Ops.Remove(path)
	}
	doc := wire.Encode(m)
	a.batch.Save(func(tx *store.Tx) error { return tx.PutMessage(a.id, m.ID, string(state), doc) })
	a.batch.Sync = a.batch.Sync || state != wire.MessageDelivered

	if state == wire.MessageDelivered || state == wire.MessageWithdrawn {
		a.messages = slices.DeleteFunc(a.messages, func(other *record.Message) bool { return other == m })
		if m.ImageCount > 0 {
			a.batch.Save(func(tx *store.Tx) error { return tx.DeleteMessageImages(a.id, m.ID) })
		}
	}
}

func (a *actor) findMessage(match func(*record.Message) bool) *record.Message {
	if i := slices.IndexFunc(a.messages, match); i >= 0 {
		return a.messages[i]
	}
	return nil
}

func (a *actor) messageByID(id string) *record.Message {
	return a.findMessage(func(m *record.Message) bool { return m.ID == id })
}

func (a *actor) messageByAttempt(attempt string) *record.Message {
	return a.findMessage(func(m *record.Message) bool { return m.Attempt == attempt && attempt != "" })
}

func (a *actor) delivered(m *record.Message) {
	if m == nil {
		return
	}
	if m.Replays {
		a.run.NeedsReplay = false
		a.useOwnRecord()
	}
	if a.rec.State.Turn == nil || !a.rec.State.Turn.Preface {
		a.move(m, wire.MessageDelivered, "")
	}
}

func (a *actor) dropped(m *record.Message, running *record.RunningTurn) {
	if m != nil && m.State == wire.MessageSent {
		a.resend(m, running, "the agent did not take it")
	}
}

// resend queues a message that the agent has not read again, unless the user has called it off since.
func (a *actor) resend(m *record.Message, running *record.RunningTurn, failure string) bool {
	switch {
	case a.run.Stopping == run.ByUser:
		failure = "the session was stopped before the agent read it"
	case running != nil && running.Interrupting && running.MessageID == m.ID:
		failure = "it was interrupted before the agent read it"
	case m.Attempts < maxAttempts:
		a.move(m, wire.MessageQueued, "")
		return true
	}
	a.move(m, wire.MessageFailed, failure)
	return false
}

// resendUnread queues the messages that the agent was given again, and reports whether there were any.
func (a *actor) resendUnread(failure string, attempted bool) (queued bool) {
	for _, m := range a.messages {
		if m.State == wire.MessageSent {
			if !attempted {
				m.Attempts--
			}
			queued = a.resend(m, a.rec.State.Turn, failure) || queued
		}
	}
	return queued
}

func (a *actor) failMessages(state wire.MessageState, failure string) {
	for _, m := range a.messages {
		if m.State == state {
			a.move(m, wire.MessageFailed, failure)
		}
	}
}

// lastingErrors would end every later turn too.
var lastingErrors = []string{providers.CodeUsageLimit, providers.CodeAuth}

// pauseQueue keeps the queued messages from failing one after the other. They go on when the
// user sends or edits a message, or changes the agent or the model.
func (a *actor) pauseQueue(pause bool) {
	a.rec.State.Paused = pause && slices.ContainsFunc(a.messages, record.InState(wire.MessageQueued))
	if a.rec.State.Paused {
		a.entries.Note(CodePaused, "The queued messages wait, since they would fail in the same way. "+
			"They go on when you send or edit a message, or change the agent or the model.")
	}
}

// settleFirstMessage settles the message that began a turn, for an agent that gave no receipt.
func (a *actor) settleFirstMessage(ended *record.RunningTurn) {
	switch m := a.messageByID(ended.MessageID); {
	case m == nil || m.State != wire.MessageSent:
	case a.rec.LastOutcome == providers.Succeeded:
		a.delivered(m)
	default:
		a.move(m, wire.MessageFailed, "the turn ended before the agent confirmed that it had read it")
	}
}

// TitleFrom makes a session's title from its first prompt.
func TitleFrom(prompt string) string {
	const titleLimit = 60
	return quote.Line(entrylog.Headline(quote.Plain(entrylog.Prefix(prompt, 4096)), titleLimit))
}
