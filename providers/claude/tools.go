package claude

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"agentd/providers"
	"agentd/providers/internal/files"
)

const maxKeptInput = 64 << 10 // a larger edit keeps the diff that its input gives

var actions = map[string]providers.Action{
	"Bash": providers.RunCommand, "PowerShell": providers.RunCommand, "Monitor": providers.RunCommand,
	"Edit": providers.EditFiles, "MultiEdit": providers.EditFiles, "Write": providers.EditFiles, "NotebookEdit": providers.EditFiles,
	"Read": providers.ReadFile, "NotebookRead": providers.ReadFile,
	"Grep": providers.Search, "Glob": providers.Search, "LS": providers.Search,
	"WebFetch": providers.UseWeb, "WebSearch": providers.UseWeb,
	"TodoWrite": providers.TrackTodos, "TaskCreate": providers.TrackTodos, "TaskUpdate": providers.TrackTodos,
	"Agent": providers.Delegate, "Task": providers.Delegate,
}

// toolInput has the fields of the built-in tools' inputs.
type toolInput struct {
	Command      string `json:"command"`
	Description  string `json:"description"`
	FilePath     string `json:"file_path"`
	NotebookPath string `json:"notebook_path"`
	Path         string `json:"path"`
	Pattern      string `json:"pattern"`
	URL          string `json:"url"`
	Query        string `json:"query"`
	Skill        string `json:"skill"`

	replacement
	Edits     []replacement `json:"edits"`
	Content   string        `json:"content"`
	NewSource string        `json:"new_source"`

	Todos []struct {
		Content string `json:"content"`
		Status  string `json:"status"`
	} `json:"todos"`
	TaskID  string `json:"taskId"`
	Subject string `json:"subject"`
	Status  string `json:"status"`

	Plan      string `json:"plan"`
	Questions []struct {
		Question    string             `json:"question"`
		Header      string             `json:"header"`
		MultiSelect bool               `json:"multiSelect"`
		Options     []providers.Option `json:"options"`
	} `json:"questions"`
}

func parseInput(raw json.RawMessage) (in toolInput) {
	if unmarshal(raw, &in) != nil {
		return toolInput{}
	}
	return in
}

// origin is where and when a line was written.
type origin struct {
	Parent string
	Dir    string
	Time   time.Time
}

// tools turns content blocks into entries, for live output and transcripts alike.
type tools struct {
	Open  map[string]call `json:"open,omitempty"`  // calls without a result yet
	Todos []todo          `json:"todos,omitempty"` // the list that TaskCreate and TaskUpdate change
}

type call struct {
	Name   string          `json:"name"`
	Parent string          `json:"parent,omitempty"`
	Input  json.RawMessage `json:"input,omitempty"` // of an edit, whose entry is put again with the real diff
	Time   time.Time       `json:"time,omitzero"`
}

type todo struct {
	providers.Todo
	ID string `json:"id"` // the id of the call that made it, until the result gives its own
}

// reply gives the entry for a block of a model's reply, if it has one.
func (t *tools) reply(b block, from origin) (providers.Entry, bool) {
	entry := providers.Entry{ParentID: from.Parent, Time: from.Time}
	switch b.Type {
	case "text":
		entry.Type, entry.Content = providers.Assistant, b.Text
	case "thinking":
		entry.Type, entry.Content = providers.Thinking, b.Thinking
	case "tool_use":
		return t.use(b, from), b.ID != ""
	}
	return entry, strings.TrimSpace(entry.Content) != ""
}

func (t *tools) use(b block, from origin) providers.Entry {
	raw := rawInput(b.Input)
	in := parseInput(raw)
	entry := toolEntry(b.ID, b.Name, raw, &in, from)
	open := call{Name: b.Name, Parent: from.Parent}
	if entry.Action == providers.EditFiles && len(raw) <= maxKeptInput {
		open.Input, open.Time = raw, from.Time
	}
	if t.Open == nil {
		t.Open = map[string]call{}
	}
	t.Open[b.ID] = open
	if entry.Action == providers.TrackTodos {
		entry.Todos = t.track(b, &in)
		entry.Summary = progress(entry.Todos)
	}
	return entry
}

func toolEntry(id, name string, raw json.RawMessage, in *toolInput, from origin) providers.Entry {
	entry := providers.Entry{
		Type: providers.ToolUse, ParentID: from.Parent, Time: from.Time,
		ToolUseID: id, Tool: name, Input: raw, Action: actions[name],
	}
	file := files.RelativeTo(from.Dir, cmp.Or(in.FilePath, in.NotebookPath))
	switch entry.Action {
	case providers.RunCommand:
		entry.Command = in.Command
	case providers.EditFiles:
		entry.Changes = []providers.Change{proposedChange(name, file, in)}
	default:
	}
	subject := cmp.Or(in.Command, file, in.Pattern, in.URL, in.Query, in.Skill, in.Description, files.RelativeTo(from.Dir, in.Path), in.Plan)
	if len(in.Questions) > 0 {
		subject = in.Questions[0].Question
	}
	entry.Summary = providers.Summary(subject)
	return entry
}

// result gives the entries for a tool_result block: for an edit, also its call with the diff that was applied.
func (t *tools) result(b block, outcome toolOutcome, from origin) []providers.Entry {
	open := t.Open[b.ToolUseID]
	delete(t.Open, b.ToolUseID)
	entry := providers.Entry{
		Type: providers.ToolResult, ParentID: from.Parent, Time: from.Time,
		ToolUseID: b.ToolUseID, Tool: open.Name, Output: b.Content.text(), IsError: b.IsError,
	}
	switch {
	case b.ToolUseID == "":
		return nil
	case open.Name == "Bash" && outcome.BackgroundTaskID == "":
		entry.ExitCode = exitCode(entry)
	case open.Name == "TaskCreate":
		t.created(entry)
	case open.Input != nil && len(outcome.Patch) > 0 && !b.IsError:
		in := parseInput(open.Input)
		from.Time = open.Time
		use := toolEntry(b.ToolUseID, open.Name, open.Input, &in, from)
		if len(use.Changes) == 1 && outcome.Type != "create" {
			use.Changes[0].Kind, use.Changes[0].Diff = "update", unified(outcome.Patch)
		}
		return []providers.Entry{use, entry}
	}
	return []providers.Entry{entry}
}

// exitCode is nil for a command that was refused or cut short.
func exitCode(result providers.Entry) *int {
	code := 0
	if result.IsError {
		if _, err := fmt.Sscanf(result.Output, "Exit code %d", &code); err != nil {
			return nil
		}
	}
	return &code
}

// endTurn forgets the calls that will get no result now.
func (t *tools) endTurn(subAgentsGoOn bool) {
	maps.DeleteFunc(t.Open, func(_ string, c call) bool { return c.Parent == "" || !subAgentsGoOn })
}

// track returns the whole to-do list after a call.
func (t *tools) track(b block, in *toolInput) []providers.Todo {
	var list []providers.Todo
	if b.Name == "TodoWrite" {
		for _, item := range in.Todos {
			list = append(list, providers.Todo{Text: item.Content, Status: cmp.Or(item.Status, "pending")})
		}
		return list
	}
	switch i := slices.IndexFunc(t.Todos, func(item todo) bool { return item.ID == in.TaskID }); {
	case b.Name == "TaskCreate":
		t.Todos = append(t.Todos, todo{providers.Todo{Text: in.Subject, Status: "pending"}, b.ID})
	case i >= 0 && in.Status == "deleted":
		t.Todos = slices.Delete(t.Todos, i, i+1)
	case i >= 0:
		t.Todos[i].Todo = providers.Todo{Text: cmp.Or(in.Subject, t.Todos[i].Text), Status: cmp.Or(in.Status, t.Todos[i].Status)}
	}
	for _, item := range t.Todos {
		list = append(list, item.Todo)
	}
	return list
}

// created gives a new to-do its id. That is read from the text, as a sub-agent's results have nothing else.
func (t *tools) created(result providers.Entry) {
	i := slices.IndexFunc(t.Todos, func(item todo) bool { return item.ID == result.ToolUseID })
	if i >= 0 && result.IsError {
		t.Todos = slices.Delete(t.Todos, i, i+1)
	} else if i >= 0 {
		t.Todos[i].ID, _, _ = strings.Cut(strings.TrimPrefix(result.Output, "Task #"), " ")
	}
}

func progress(list []providers.Todo) string {
	done := 0
	for _, item := range list {
		if item.Status == "completed" {
			done++
		}
	}
	return fmt.Sprintf("%d of %d done", done, len(list))
}
