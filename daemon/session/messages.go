package session

import (
	"context"
	"errors"
	"time"

	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/store"
)

// sendPatience is how long Send waits to be able to say "sent" and not "queued".
const sendPatience = 2 * time.Second

// Send stores a message, and wakes the session if need be. Once it returns, the message is on disk.
func (m *Manager) Send(ctx context.Context, id string, p wire.Prompt) (wire.Message, error) {
	if err := p.Validate(); err != nil {
		return wire.Message{}, err
	}
	var moved <-chan struct{} = always
	err := m.do(ctx, id, func(a *actor) error {
		if p.ID != "" {
			if _, err := a.Message(a.ctx, id, p.ID); !problem.Is(err, problem.UnknownMessage) {
				return err // nil for a repeat
			}
		}
		if agent, err := a.Agents.Get(a.Agent); err != nil {
			return err
		} else if len(p.Images) > 0 && !agent.Protocol.Capabilities().Images {
			return problem.ImagesUnsupported.New("%s takes no images; save the image in the worktree and name its path", a.Agent)
		}
		a.Archived = false
		p.ID = a.enqueue(p).ID
		moved = a.await(func() bool { return !a.aboutToSend(p.ID) })
		return nil
	})
	if err != nil {
		return wire.Message{}, err
	}
	patience, cancel := context.WithTimeout(ctx, sendPatience)
	defer cancel()
	_ = m.wait(patience, moved) // either way it is stored
	return m.Message(context.WithoutCancel(ctx), id, p.ID)
}

// aboutToSend reports whether a message is next, with nothing in its way that takes long.
func (a *actor) aboutToSend(id string) bool {
	next := nextMessage(a.messages, false)
	return next != nil && next.ID == id && a.state.Turn == nil && a.holdReason() == ""
}

// Message returns a message in any state.
func (m *Manager) Message(ctx context.Context, id, messageID string) (found wire.Message, err error) {
	err = m.Store.Read(ctx, func(tx *store.Tx) error {
		doc, err := tx.Message(id, messageID)
		if errors.Is(err, store.ErrNotFound) {
			if _, err := readRecord(tx, id); err != nil {
				return err
			}
			return problem.UnknownMessage.New("session %s has no message %q", id, messageID)
		} else if err != nil {
			return err
		}
		return wire.Decode(doc, &found)
	})
	return found, err
}

// Messages lists those that are queued or have failed, oldest first.
func (m *Manager) Messages(ctx context.Context, id string) ([]wire.Message, error) {
	return store.Get(ctx, m.Store, func(tx *store.Tx) ([]wire.Message, error) {
		if _, err := readRecord(tx, id); err != nil {
			return nil, err
		}
		return listedMessages(tx, id)
	})
}

func listedMessages(tx *store.Tx, id string) (listed []wire.Message, err error) {
	open, err := readOpenMessages(tx, id)
	for _, m := range open {
		if m.State.Listed() {
			listed = append(listed, m.Message)
		}
	}
	return listed, err
}

// EditMessage changes a message that the agent does not have. One that has failed is queued again.
func (m *Manager) EditMessage(ctx context.Context, id, messageID string, change wire.MessageChange) (wire.Message, error) {
	return m.changeMessage(ctx, id, messageID, func(a *actor, queued *message) error {
		if change.Content != nil && *change.Content != queued.Content {
			err := wire.Prompt{Content: *change.Content}.Validate()
			if err != nil && (queued.ImageCount == 0 || !problem.Is(err, problem.EmptyMessage)) {
				return err
			}
			queued.Content = *change.Content
			a.retract(queued)
		}
		if change.Steer != nil {
			queued.Steer = *change.Steer
		}
		if queued.State == wire.MessageFailed {
			queued.Attempt, queued.Attempts = "", 0
			a.retract(queued)
		}
		a.state.Paused = false
		a.move(queued, wire.MessageQueued, "")
		return nil
	})
}

// Withdraw takes back a message that the agent does not have.
func (m *Manager) Withdraw(ctx context.Context, id, messageID string) (wire.Message, error) {
	return m.changeMessage(ctx, id, messageID, func(a *actor, queued *message) error {
		a.retract(queued)
		a.move(queued, wire.MessageWithdrawn, "")
		return nil
	})
}

func (m *Manager) changeMessage(ctx context.Context, id, messageID string, change func(*actor, *message) error) (result wire.Message, err error) {
	err = m.do(ctx, id, func(a *actor) error {
		queued := a.messageByID(messageID)
		if queued == nil || !queued.State.Listed() {
			found, err := a.Message(a.ctx, id, messageID)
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
