package codex

import (
	"maps"
	"slices"

	"agentd/providers"
)

// call is a tool call that has started and not completed.
type call struct {
	Thread     string             `json:"thread"`
	Tool       string             `json:"tool"`
	Command    string             `json:"command,omitempty"` // in one line
	Changes    []providers.Change `json:"changes,omitempty"` // a request to approve them does not repeat them
	Streamed   bool               `json:"streamed,omitempty"`
	Background bool               `json:"background,omitempty"` // it has outlived its turn
	Cut        bool               `json:"cut,omitempty"`        // it is being stopped
}

func (m *machine) itemStarted(t *thread, it item) {
	t.Trouble = ""
	t.told(it.ID)
	switch it.Type {
	case "userMessage":
		m.fold(t) // a steer cuts the text, which then never completes
		if t.ID == m.Main {
			m.echoed(it.ClientID)
		}
	case "agentMessage", "reasoning":
		m.fold(t) // so does a retry
		m.showUntold(t)
	case "contextCompaction":
		t.Compacting = true
	default:
		if use, ok := it.toolUse(); ok {
			m.Calls[it.ID] = &call{Thread: t.ID, Tool: use.Tool, Command: providers.Summary(use.Command), Changes: use.Changes}
			m.put(t, use)
		}
	}
}

func (m *machine) itemCompleted(t *thread, it item) {
	t.told(it.ID)
	switch it.Type {
	case "agentMessage", "reasoning":
		m.finishText(t, it)
	case "plan":
		if t.ID == m.Main {
			m.Plan = it.Text
		} else {
			m.finishText(t, it)
		}
	case "contextCompaction":
		t.Compacting = false
		m.put(t, compacted())
	case "subAgentActivity", "collabAgentToolCall":
		m.subagentActivity(t, it)
	default:
		m.finishCall(t, it)
	}
}

func compacted() providers.Entry {
	return providers.Entry{Type: providers.System, Code: providers.CodeCompacted, Content: "Codex summarised the conversation to free context."}
}

func textKey(t *thread, itemID string) string { return t.ID + "/" + itemID }

func (m *machine) grow(t *thread, kind providers.EntryType, itemID, text string) {
	if text == "" {
		return
	}
	key := textKey(t, itemID)
	if !slices.Contains(t.Growing, key) {
		t.Growing = append(t.Growing, key)
	}
	m.Emit(providers.Grow{Key: key, Text: text, Entry: providers.Entry{Type: kind, ParentID: m.parentID(t.ID)}})
}

func (m *machine) finishText(t *thread, it item) {
	key, entry := textKey(t, it.ID), it.prose()
	entry.ParentID = m.parentID(t.ID)
	at := slices.Index(t.Growing, key)
	if at >= 0 {
		t.Growing = slices.Delete(t.Growing, at, at+1)
	}
	if entry.Content != "" {
		m.Emit(providers.Put{Key: key, Entry: entry})
	} else if at >= 0 {
		m.Emit(providers.Fold{Key: key})
	}
}

func (m *machine) fold(t *thread) {
	for _, key := range t.Growing {
		m.Emit(providers.Fold{Key: key})
	}
	t.Growing = nil
}

func (m *machine) growOutput(itemID, text string) {
	if c := m.Calls[itemID]; c != nil && text != "" {
		c.Streamed = true
		m.Emit(providers.Grow{Text: text, Entry: providers.Entry{Type: providers.ToolResult, ToolUseID: itemID, Tool: c.Tool, ParentID: m.parentID(c.Thread)}})
	}
}

func (m *machine) finishCall(t *thread, it item) {
	use, ok := it.toolUse()
	if !ok {
		return
	}
	c := m.Calls[it.ID]
	delete(m.Calls, it.ID)
	if c == nil || it.Type == "webSearch" { // a search starts before its query is known
		m.put(t, use)
	}
	m.put(t, it.toolResult(use.Tool))
	if c != nil && c.Background {
		m.listJobs()
	}
}

// closeCalls settles the calls that a turn left open, and reports whether any became a job.
// An interrupt does not stop commands, so they are stopped here.
func (m *machine) closeCalls(t *thread, outcome providers.Outcome) (jobsGrew bool) {
	for _, id := range slices.Sorted(maps.Keys(m.Calls)) {
		switch c := m.Calls[id]; {
		case c.Thread != t.ID || c.Background || c.Cut:
		case c.Command != "" && outcome != providers.Interrupted:
			c.Background, jobsGrew = true, true
		case c.Streamed: // it completes, with its output, once it is stopped
			c.Cut = true
		default:
			delete(m.Calls, id)
			m.put(t, providers.Entry{Type: providers.ToolResult, ToolUseID: id, Tool: c.Tool, IsError: true, Output: "The turn ended before this call did."})
		}
	}
	if outcome == providers.Interrupted {
		m.stopCommands(t.ID, "")
	}
	return jobsGrew
}
