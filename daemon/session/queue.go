package session

import (
	"cmp"
	"slices"

	"github.com/google/uuid"

	"agentd/daemon/wire"
	"agentd/patch"
	"agentd/providers"
	"agentd/store"
)

// maxAttempts keeps an agent that always drops a message from getting it for ever.
const maxAttempts = 3

// message is a Message as it is stored.
type message struct {
	wire.Message
	Attempt  string `json:"attempt,omitempty"` // the id that the agent was last given
	Attempts int    `json:"attempts,omitempty"`
	Replays  bool   `json:"replays,omitempty"` // this attempt carries the conversation too
}

func inState(state wire.MessageState) func(*message) bool {
	return func(m *message) bool { return m.State == state }
}

func readOpenMessages(tx *store.Tx, id string) ([]*message, error) {
	docs, err := tx.OpenMessages(id)
	messages := make([]*message, len(docs))
	for i, doc := range docs {
		if err := wire.Decode(doc, &messages[i]); err != nil {
			return nil, err
		}
	}
	return messages, err
}

func (a *actor) loadMessages(tx *store.Tx) (err error) {
	a.messages, err = readOpenMessages(tx, a.ID)
	return err
}

func (a *actor) enqueue(p wire.Prompt) *message {
	m := &message{Message: wire.Message{
		ID: cmp.Or(p.ID, uuid.NewString()), Content: p.Content, ImageCount: len(p.Images), Steer: p.Steer, CreatedAt: now(),
	}}
	a.messages, a.state.Paused = append(a.messages, m), false
	a.move(m, wire.MessageQueued, "")
	if len(p.Images) > 0 {
		images := wire.Encode(p.Images)
		a.save(func(tx *store.Tx) error { return tx.PutMessageImages(a.ID, m.ID, images) })
	}
	if a.Title == "" {
		a.Title = TitleFrom(p.Content)
	}
	return m
}

// move stores and publishes a message in a new state.
func (a *actor) move(m *message, state wire.MessageState, failure string) {
	path := patch.Path("messages", m.ID)
	wasListed := m.State.Listed()
	m.State, m.Error = state, failure
	if state.Listed() {
		a.batch.ops.Add(path, wire.Encode(m.Message))
	} else if wasListed {
		a.batch.ops.Remove(path)
	}
	doc := wire.Encode(m)
	a.save(func(tx *store.Tx) error { return tx.PutMessage(a.ID, m.ID, string(state), doc) })
	a.batch.sync = a.batch.sync || state != wire.MessageDelivered

	if state == wire.MessageDelivered || state == wire.MessageWithdrawn {
		a.messages = slices.DeleteFunc(a.messages, func(other *message) bool { return other == m })
		if m.ImageCount > 0 {
			a.save(func(tx *store.Tx) error { return tx.DeleteMessageImages(a.ID, m.ID) })
		}
	}
}

func (a *actor) findMessage(match func(*message) bool) *message {
	if i := slices.IndexFunc(a.messages, match); i >= 0 {
		return a.messages[i]
	}
	return nil
}

func (a *actor) messageByID(id string) *message {
	return a.findMessage(func(m *message) bool { return m.ID == id })
}

func (a *actor) messageByAttempt(attempt string) *message {
	return a.findMessage(func(m *message) bool { return m.Attempt == attempt && attempt != "" })
}

func (a *actor) delivered(m *message) {
	if m == nil {
		return
	}
	if m.Replays {
		a.run.OwesReplay = false
		a.trustMemory()
	}
	if a.state.Turn == nil || !a.state.Turn.Preface {
		a.move(m, wire.MessageDelivered, "")
	}
}

func (a *actor) dropped(m *message, running *turn) {
	if m != nil && m.State == wire.MessageSent {
		a.resend(m, running, "the agent did not take it")
	}
}

// resend queues a message that the agent has not read again, unless the user has called it off since.
func (a *actor) resend(m *message, running *turn, failure string) bool {
	switch {
	case a.run.Stopping == byUser:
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
			queued = a.resend(m, a.state.Turn, failure) || queued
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
	a.state.Paused = pause && slices.ContainsFunc(a.messages, inState(wire.MessageQueued))
	if a.state.Paused {
		a.note(CodePaused, "The queued messages wait, since they would fail in the same way. "+
			"They go on when you send or edit a message, or change the agent or the model.")
	}
}

// concludeOpening settles the message that began a turn, for an agent that gave no receipt.
func (a *actor) concludeOpening(ended *turn) {
	switch m := a.messageByID(ended.MessageID); {
	case m == nil || m.State != wire.MessageSent:
	case a.LastOutcome == providers.Succeeded:
		a.delivered(m)
	default:
		a.move(m, wire.MessageFailed, "the turn ended before the agent confirmed that it had read it")
	}
}

// TitleFrom makes a session's title from its first prompt.
func TitleFrom(prompt string) string {
	const titleLimit = 60
	return headline(prompt, titleLimit)
}
