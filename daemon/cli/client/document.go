package client

import (
	"encoding/json"
	"fmt"
	"strings"

	jsonpatch "github.com/evanphx/json-patch/v5"
)

// The parts of a session's document.
const (
	sessionKey  = "session"
	messagesKey = "messages"
	entriesKey  = "entries"
)

// member is a part of the document that is patched on its own, so that the cost of an
// operation never depends on the length of the conversation.
type member struct {
	value json.RawMessage
	// Chunks wait here until the value is read. Applying each at once would copy the text so far.
	pending jsonpatch.Patch
}

func (m *member) decode(into any) error {
	if len(m.pending) > 0 {
		value, err := m.pending.Apply(m.value)
		if err != nil {
			return err
		}
		m.value, m.pending = value, nil
	}
	return json.Unmarshal(m.value, into)
}

// members holds the children of one object, by key.
type members map[string]*member

// apply performs an operation whose path has been cut down to "KEY" or "KEY/…".
func (all members) apply(op jsonpatch.Operation, path string) error {
	key, inner, nested := strings.Cut(path, "/")
	switch {
	case nested && all[key] == nil:
		return fmt.Errorf("%s is not in the document", key)
	case nested:
		rebased, err := json.Marshal("/" + inner)
		if err != nil {
			return err
		}
		op["path"] = (*json.RawMessage)(&rebased)
		all[key].pending = append(all[key].pending, op)
	case op.Kind() == "remove":
		delete(all, key)
	default:
		all[key] = &member{value: Value(op)}
	}
	return nil
}

// Value is what an operation adds, or replaces with.
func Value(op jsonpatch.Operation) json.RawMessage {
	if op["value"] == nil {
		return json.RawMessage("null")
	}
	return *op["value"]
}

// document is the client's copy of a session's stream.
type document struct {
	top     members // everything but the entries
	entries members
}

// effect is what one operation did to the entries.
type effect struct {
	snapshot bool   // all were replaced
	entry    string // the key of the one that changed
	chunk    string // its new text, if that was the only change
}

func (d *document) apply(op jsonpatch.Operation) (effect, error) {
	path, err := op.Path()
	if err != nil {
		return effect{}, err
	}
	path = strings.TrimPrefix(path, "/")
	if path == entriesKey {
		var window map[string]json.RawMessage
		if err := json.Unmarshal(Value(op), &window); err != nil {
			return effect{}, err
		}
		d.entries = make(members, len(window))
		for key, value := range window {
			d.entries[key] = &member{value: value}
		}
		return effect{snapshot: true}, nil
	}
	path, inEntries := strings.CutPrefix(path, entriesKey+"/")
	if !inEntries {
		return effect{}, d.top.apply(op, path)
	}
	key, inner, _ := strings.Cut(path, "/")
	did := effect{entry: key}
	if inner == "chunks/-" && op.Kind() == "add" {
		if err := json.Unmarshal(Value(op), &did.chunk); err != nil {
			return effect{}, err
		}
	}
	return did, d.entries.apply(op, path)
}
