package session

import (
	"context"
	"encoding/base64"
	"errors"
	"io"
	"slices"
	"strings"
	"time"

	"agentd/daemon/wire/problem"
	"agentd/providers"
	"agentd/store"
)

// The limits of one message.
const (
	MaxTextBytes  = 1 << 20
	MaxImageBytes = 20 << 20
	maxIDLength   = 200
)

// sendPatience is how long Send waits to be able to say "sent" and not "queued".
const sendPatience = 2 * time.Second

var imageTypes = []string{"image/png", "image/jpeg", "image/gif", "image/webp"}

// Prompt is a message as a client gives it.
type Prompt struct {
	Content string            `json:"content" required:"false" doc:"At most 1 MiB"`
	Images  []providers.Image `json:"images,omitempty" doc:"At most 20 MiB together"`
	ID      string            `json:"id,omitempty" doc:"The same id twice is one message"`
	Steer   bool              `json:"steer,omitempty" doc:"Join the running turn instead of waiting for it"`
}

// Validate refuses a prompt that no agent could be sent.
func (p Prompt) Validate() error {
	switch {
	case strings.TrimSpace(p.Content) == "" && len(p.Images) == 0:
		return problem.EmptyMessage.New("the message is empty; give it content or an image")
	case len(p.Content) > MaxTextBytes:
		return problem.MessageTooLarge.New(
			"the message has %d bytes of text, and the limit is 1 MiB; put it in a file and name that", len(p.Content))
	case len(p.ID) > maxIDLength:
		return problem.InvalidMessageID.New("a message's id may have at most %d bytes; use a UUID", maxIDLength)
	}
	var total int64
	for i, image := range p.Images {
		if !slices.Contains(imageTypes, image.MediaType) {
			return problem.InvalidImage.New("image %d has the media_type %q; use one of %s", i+1, image.MediaType, strings.Join(imageTypes, ", "))
		}
		size, err := io.Copy(io.Discard, base64.NewDecoder(base64.StdEncoding, strings.NewReader(image.Data)))
		if err != nil || size == 0 {
			return problem.InvalidImage.New("the data of image %d is not base64; encode the file's bytes, with no data: prefix", i+1)
		}
		total += size
	}
	if total > MaxImageBytes {
		return problem.ImagesTooLarge.New(
			"the images have %d bytes together, and the limit is 20 MiB; send fewer or smaller ones", total)
	}
	return nil
}

// Send stores a message, and wakes the session if need be. Once it returns, the message is on disk.
func (m *Manager) Send(ctx context.Context, id string, p Prompt) (Message, error) {
	if err := p.Validate(); err != nil {
		return Message{}, err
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
		return Message{}, err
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
func (m *Manager) Message(ctx context.Context, id, messageID string) (found Message, err error) {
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
		return Decode(doc, &found)
	})
	return found, err
}

// Messages lists those that are queued or have failed, oldest first.
func (m *Manager) Messages(ctx context.Context, id string) ([]Message, error) {
	return store.Get(ctx, m.Store, func(tx *store.Tx) ([]Message, error) {
		if _, err := readRecord(tx, id); err != nil {
			return nil, err
		}
		return listedMessages(tx, id)
	})
}

func listedMessages(tx *store.Tx, id string) (listed []Message, err error) {
	open, err := readOpenMessages(tx, id)
	for _, m := range open {
		if m.State.listed() {
			listed = append(listed, m.Message)
		}
	}
	return listed, err
}

// MessageChange edits a message that is queued or has failed. Nil fields stay as they are.
type MessageChange struct {
	Content *string `json:"content,omitempty"`
	Steer   *bool   `json:"steer,omitempty"`
}

// EditMessage changes a message that the agent does not have. One that has failed is queued again.
func (m *Manager) EditMessage(ctx context.Context, id, messageID string, change MessageChange) (Message, error) {
	return m.changeMessage(ctx, id, messageID, func(a *actor, queued *message) error {
		if change.Content != nil && *change.Content != queued.Content {
			err := Prompt{Content: *change.Content}.Validate()
			if err != nil && (queued.ImageCount == 0 || !problem.Is(err, problem.EmptyMessage)) {
				return err
			}
			queued.Content = *change.Content
			a.retract(queued)
		}
		if change.Steer != nil {
			queued.Steer = *change.Steer
		}
		if queued.State == MessageFailed {
			queued.Attempt, queued.Attempts = "", 0
			a.retract(queued)
		}
		a.state.Paused = false
		a.move(queued, MessageQueued, "")
		return nil
	})
}

// Withdraw takes back a message that the agent does not have.
func (m *Manager) Withdraw(ctx context.Context, id, messageID string) (Message, error) {
	return m.changeMessage(ctx, id, messageID, func(a *actor, queued *message) error {
		a.retract(queued)
		a.move(queued, MessageWithdrawn, "")
		return nil
	})
}

func (m *Manager) changeMessage(ctx context.Context, id, messageID string, change func(*actor, *message) error) (result Message, err error) {
	err = m.do(ctx, id, func(a *actor) error {
		queued := a.messageByID(messageID)
		if queued == nil || !queued.State.listed() {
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
