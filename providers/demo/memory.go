package demo

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/google/uuid"
)

// memory is what has been said in a conversation. It is kept in a file, a note on each line.
type memory struct {
	folder string // empty if nothing is to be written

	mu    sync.Mutex
	id    string
	notes []note
}

type note struct {
	Text   string `json:"text,omitempty"`
	Anchor string `json:"anchor,omitempty"` // the last line of a turn
}

// openMemory words its errors as Claude Code does, because that is how a failed resume is known.
func openMemory(o options) (*memory, error) {
	resumed := o.value("--resume")
	m := &memory{id: cmp.Or(o.value("--session-id"), uuid.NewString())}
	if uuid.Validate(m.id) != nil {
		return nil, fmt.Errorf("--session-id %q is not a UUID", m.id)
	}
	if !o.has("--no-session-persistence") {
		m.folder = o.state
	}
	if resumed == "" {
		return m, nil
	}
	data, err := os.ReadFile(filepath.Join(o.state, filepath.Base(resumed)+".jsonl"))
	if err != nil || uuid.Validate(resumed) != nil {
		return nil, fmt.Errorf("demo: No conversation found with session ID: %s", resumed)
	}
	var notes []note
	for line := range bytes.Lines(data) {
		if n := (note{}); json.Unmarshal(line, &n) == nil {
			notes = append(notes, n)
		}
	}
	if !o.has("--fork-session") {
		m.id, m.notes = resumed, notes
		return m, nil
	}
	if anchor := o.value("--resume-session-at"); anchor != "" {
		last := slices.IndexFunc(notes, func(n note) bool { return n.Anchor == anchor })
		if last < 0 {
			return nil, fmt.Errorf("demo: No message found with message.uuid of: %s", anchor)
		}
		notes = notes[:last+1]
	}
	m.add(notes...)
	return m, nil
}

func (m *memory) add(notes ...note) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.notes = append(m.notes, notes...)
	if m.folder == "" {
		return
	}
	if err := appendNotes(filepath.Join(m.folder, m.id+".jsonl"), notes); err != nil {
		fmt.Fprintln(os.Stderr, "cannot save the conversation:", err)
	}
}

func appendNotes(path string, notes []note) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	defer file.Close()
	for _, n := range notes {
		if err := json.NewEncoder(file).Encode(n); err != nil {
			return err
		}
	}
	return file.Close()
}

// clear starts a new conversation.
func (m *memory) clear() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.id, m.notes = uuid.NewString(), nil
}

func (m *memory) sessionID() string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.id
}

// knows reports whether word was said, other than in asking to recall it.
func (m *memory) knows(word string) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.ContainsFunc(m.notes, func(n note) bool {
		return strings.Contains(strings.ReplaceAll(n.Text, "@recall "+word, ""), word)
	})
}
