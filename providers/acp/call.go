package acp

import (
	"bytes"
	"cmp"
	"encoding/json"
	"hash/crc32"
	"maps"
	"slices"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"agentd/providers"
	"agentd/providers/internal/files"
	"agentd/providers/internal/wire"
)

// report is one message about a tool call, whichever of the three kinds it came as. A zero field says nothing.
type report struct {
	id, name, title string
	kind            sdk.ToolKind
	status          sdk.ToolCallStatus
	input, output   json.RawMessage
	content         []sdk.ToolCallContent
	locations       []sdk.ToolCallLocation
}

func started(c sdk.SessionUpdateToolCall) report {
	return report{string(c.ToolCallId), *cmp.Or(c.Name, new("")), c.Title, c.Kind, c.Status, c.RawInput, c.RawOutput, c.Content, c.Locations}
}

func updated(c sdk.SessionToolCallUpdate) report {
	return report{string(c.ToolCallId), given(c.Name), given(c.Title), given(c.Kind), given(c.Status), given(c.RawInput), given(c.RawOutput), given(c.Content), given(c.Locations)}
}

func asked(c sdk.ToolCallUpdate) report {
	return report{string(c.ToolCallId), given(c.Name), given(c.Title), given(c.Kind), "", given(c.RawInput), nil, given(c.Content), given(c.Locations)}
}

func given[T any](field sdk.Patch[T]) T {
	value, _ := field.Value()
	return value
}

// toolInput has the fields that agents commonly give their tools. The protocol leaves them open.
type toolInput struct {
	Command, Cwd, Workdir string
	Pattern, Query, URL   string
	Todos                 []struct{ Content, Status string }
}

// call is a tool call that has no result yet.
type call struct {
	Entry     providers.Entry `json:"entry"`
	Kind      sdk.ToolKind    `json:"kind,omitempty"`
	Permitted bool            `json:"permitted,omitempty"` // it was allowed, or began in a mode other than plan
	Cleared   bool            `json:"cleared,omitempty"`   // the whole call was allowed, so the agent's own request about it is a repeat

	// Each report has all the output so far. These say how much of it has been shown.
	Shown    int    `json:"shown,omitempty"`
	Checksum uint32 `json:"checksum,omitempty"`
}

func (m *machine) onCall(r report) {
	if r.id == "" {
		return
	}
	c := m.track(r)
	switch output := r.text(); {
	case r.status == sdk.ToolCallStatusCompleted || r.status == sdk.ToolCallStatusFailed:
		m.finishCall(c, r)
	case len(output) > c.Shown && crc32.ChecksumIEEE([]byte(output[:c.Shown])) == c.Checksum:
		m.Emit(providers.Grow{Entry: c.result(), Text: output[c.Shown:]})
		c.Shown, c.Checksum = len(output), crc32.ChecksumIEEE([]byte(output))
	}
}

// track merges a report into its call, and puts the tool_use entry if that has changed it.
func (m *machine) track(r report) *call {
	c, known := m.Turn.Calls[r.id]
	if !known {
		// An agent may number its calls from 1 in every turn.
		c = &call{Entry: providers.Entry{Type: providers.ToolUse, ToolUseID: m.uniqueID(), Tool: toolName(r)}}
		c.Permitted = m.Options.Mode != providers.PlanMode
		if m.Turn.Calls == nil {
			m.Turn.Calls = map[string]*call{}
		}
		m.Turn.Calls[r.id], m.Turn.Blocked = c, false
	} else if r.status == sdk.ToolCallStatusCompleted && c.Entry.Summary != "" {
		r.title = "" // by now it may name the result instead
	}
	e, before := &c.Entry, c.fingerprint()
	c.Kind = cmp.Or(r.kind, c.Kind)
	if len(r.input) > 0 {
		e.Input = r.input
	}
	if e.Changes == nil {
		e.Changes = m.changes(r)
	}
	if r.title != e.Tool {
		e.Summary = cmp.Or(r.title, e.Summary)
	}
	c.classify(m.paths(r))
	e.Summary, _, _ = strings.Cut(files.RelativeTo(m.Options.Worktree, e.Summary), "\n")
	if !known || !bytes.Equal(before, c.fingerprint()) {
		m.put(*e)
	}
	return c
}

func (c *call) fingerprint() []byte { return wire.Encode(c.Entry) }

// toolName prefers a name. OpenCode gives that as the first title, and others give a sentence.
func toolName(r report) string {
	if r.name == "" && r.title != "" && !strings.ContainsAny(r.title, " /") {
		return r.title
	}
	return cmp.Or(r.name, string(r.kind), "tool")
}

func (c *call) classify(paths []string) {
	e, in := &c.Entry, wire.Decode[toolInput](c.Entry.Input)
	switch c.Kind {
	case sdk.ToolKindExecute:
		e.Action, e.Command = providers.RunCommand, cmp.Or(in.Command, e.Command, e.Summary)
		e.Summary = e.Command
	case sdk.ToolKindEdit, sdk.ToolKindDelete, sdk.ToolKindMove:
		e.Action = providers.EditFiles
	case sdk.ToolKindRead:
		e.Action = providers.ReadFile
	case sdk.ToolKindSearch:
		e.Action, e.Summary = providers.Search, cmp.Or(in.Pattern, in.Query, e.Summary)
	case sdk.ToolKindFetch:
		e.Action, e.Summary = providers.UseWeb, cmp.Or(in.URL, in.Query, e.Summary)
	}
	if len(paths) == 1 && (e.Action == providers.EditFiles || e.Action == providers.ReadFile) {
		e.Summary = paths[0]
	}
	if len(in.Todos) > 0 {
		e.Action, e.Todos = providers.TrackTodos, nil
		for _, item := range in.Todos {
			e.Todos = append(e.Todos, todo(item.Content, item.Status))
		}
	}
}

func (c *call) result() providers.Entry {
	return providers.Entry{Type: providers.ToolResult, ToolUseID: c.Entry.ToolUseID, Tool: c.Entry.Tool}
}

func (m *machine) finishCall(c *call, r report) {
	delete(m.Turn.Calls, r.id)
	m.withdraw(func(pending request) bool { return pending.Call == r.id })
	raw := wire.Decode[struct {
		Output, Error string
		Metadata      struct{ Exit *int }
	}](r.output)
	result := c.result()
	result.Output, result.ExitCode = cmp.Or(r.text(), raw.Output, raw.Error, wire.Decode[string](r.output)), raw.Metadata.Exit
	result.IsError = r.status == sdk.ToolCallStatusFailed || result.ExitCode != nil && *result.ExitCode != 0
	if result.Output == "" && c.Shown > 0 { // a report leaves out what has not changed
		m.Emit(providers.Fold{ToolUseID: result.ToolUseID, IsError: result.IsError})
	} else {
		m.put(result)
	}

	// The user's own configuration of the agent has the last word on whether it asks.
	if !c.Permitted && m.Options.Mode == providers.PlanMode && !m.Options.ReadOnly && r.status == sdk.ToolCallStatusCompleted && writes(c.Kind) {
		m.Emit(providers.Fatal{Code: codeUnconfined, Reason: "The agent did this without asking, which plan mode forbids: " + c.Entry.Summary +
			". Remove the permissions that its own configuration gives it, or use another mode."})
	}
}

func writes(kind sdk.ToolKind) bool {
	return kind == sdk.ToolKindExecute || kind == sdk.ToolKindEdit || kind == sdk.ToolKindDelete || kind == sdk.ToolKindMove
}

// abandonCalls ends the calls that a prompt has left without a result.
func (m *machine) abandonCalls() {
	for _, id := range slices.Sorted(maps.Keys(m.Turn.Calls)) {
		result := m.Turn.Calls[id].result()
		if m.Turn.Calls[id].Shown > 0 {
			m.Emit(providers.Fold{ToolUseID: result.ToolUseID})
			continue
		}
		result.IsError, result.Output = true, "The call did not finish."
		m.put(result)
	}
	m.Turn.Calls = nil
}

func (r report) text() string {
	var parts []string
	for _, item := range r.content {
		if item.Content != nil {
			parts = append(parts, textOf(item.Content.Content))
		}
	}
	return strings.Join(parts, "\n")
}

func (m *machine) changes(r report) (changes []providers.Change) {
	for _, item := range r.content {
		if d := item.Diff; d != nil {
			before := *cmp.Or(d.OldText, new(""))
			change := providers.Change{Path: m.absolute(d.Path), Kind: "update", Diff: files.Hunks(before, d.NewText)}
			if r.kind == sdk.ToolKindDelete {
				change.Kind = "delete"
			} else if before == "" {
				change.Kind = "add"
			}
			changes = append(changes, change)
		}
	}
	return changes
}

// files lists every file that a report names, as it is written.
func (r report) files() (paths []string) {
	for _, location := range r.locations {
		paths = append(paths, location.Path)
	}
	for _, item := range r.content {
		if item.Diff != nil {
			paths = append(paths, item.Diff.Path)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// paths lists those files in full.
func (m *machine) paths(r report) (paths []string) {
	for _, path := range r.files() {
		paths = append(paths, m.absolute(path))
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

func (m *machine) absolute(path string) string { return files.Absolute(m.Options.Dir, path) }
