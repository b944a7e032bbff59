package wire

import (
	"encoding/base64"
	"io"
	"slices"
	"strings"
	"time"

	"agentd/daemon/wire/problem"
	"agentd/providers"
)

// MessageState is how far a message has come.
type MessageState string

// The states of a message.
const (
	MessageQueued    MessageState = "queued"
	MessageSent      MessageState = "sent"
	MessageDelivered MessageState = "delivered"
	MessageFailed    MessageState = "failed"
	MessageWithdrawn MessageState = "withdrawn"
)

// Listed reports whether a message is in the session's document. Once sent, it is an entry instead.
func (s MessageState) Listed() bool { return s == MessageQueued || s == MessageFailed }

// Message is a prompt on its way to the agent.
type Message struct {
	ID         string       `json:"id"`
	State      MessageState `json:"state" enum:"queued,sent,delivered,failed,withdrawn"`
	Content    string       `json:"content"`
	ImageCount int          `json:"image_count,omitempty"`
	Steer      bool         `json:"steer,omitempty"`
	Held       bool         `json:"held,omitempty" doc:"It is being edited, so neither it nor a later one begins a turn"`
	Index      *int         `json:"index,omitempty" doc:"Its user entry, once it was sent"`
	Error      string       `json:"error,omitempty" doc:"Why it failed"`
	CreatedAt  time.Time    `json:"created_at"`
}

// The limits of one message.
const (
	MaxTextBytes  = 1 << 20
	MaxImageBytes = 20 << 20
	maxIDLength   = 200
)

var imageTypes = []string{"image/png", "image/jpeg", "image/gif", "image/webp"}

// Prompt is a message as a client gives it.
type Prompt struct {
	Content string            `json:"content" maxBytes:"1048576" required:"false" doc:"At most 1 MiB"`
	Images  []providers.Image `json:"images,omitempty" doc:"At most 20 MiB together"`
	ID      string            `json:"id,omitempty" maxBytes:"200" doc:"The same id twice is one message"`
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

// MessageChange edits a message that is queued or has failed. Nil fields stay as they are.
type MessageChange struct {
	Content *string `json:"content,omitempty" maxBytes:"1048576"`
	Steer   *bool   `json:"steer,omitempty"`
	Held    *bool   `json:"held,omitempty" doc:"Keep it from being sent, as while it is edited. Any change without this lets it go"`
}
