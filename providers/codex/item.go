package codex

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/mattn/go-shellwords"

	"agentd/lazy"
	"agentd/providers"
	"agentd/providers/internal/wire"
)

const paragraphBreak = "\n\n"

// item is one step of a turn. Type says which fields are in use.
type item struct {
	Type, ID, Status string

	ClientID string          // userMessage
	Text     string          // agentMessage, plan
	Summary  []string        // reasoning
	Content  json.RawMessage // reasoning: raw text, which few models give

	Command, Cwd     string // commandExecution
	CommandActions   []commandAction
	AggregatedOutput string
	ExitCode         *int

	Changes []fileChange // fileChange

	Server, Tool string // mcpToolCall, dynamicToolCall, collabAgentToolCall
	Arguments    json.RawMessage
	Result       toolResult
	Error        *wire.Error

	Query           string // webSearch
	Action          struct{ URL string }
	Path, SavedPath string // imageView, imageGeneration

	Kind, AgentThreadID, AgentPath, Model string // subAgentActivity
	Prompt                                string // collabAgentToolCall
	ReceiverThreadIDs                     []string
}

type commandAction struct{ Type, Path, Query string }

type fileChange struct {
	Path, Diff string
	Kind       struct {
		Type     string
		MovePath string `json:"move_path"`
	}
}

type toolResult struct {
	Content           []struct{ Type, Text string }
	StructuredContent json.RawMessage
}

type planStep struct {
	Step   string `json:"step"`
	Status string `json:"status"`
}

// prose returns the entry of an item that is text, without content if there is none.
func (it item) prose() providers.Entry {
	if it.Type != "reasoning" {
		return providers.Entry{Type: providers.Assistant, Content: it.Text}
	}
	text := cmp.Or(strings.Join(it.Summary, paragraphBreak), strings.Join(wire.Decode[[]string](it.Content), paragraphBreak))
	return providers.Entry{Type: providers.Thinking, Content: text}
}

// toolUse returns the call that an item stands for, if it is one.
func (it item) toolUse() (providers.Entry, bool) {
	e := providers.Entry{Type: providers.ToolUse, ToolUseID: it.ID}
	switch it.Type {
	case "commandExecution":
		e.Tool, e.Command, e.Cwd = "shell", unwrap(it.Command), it.Cwd
		e.Action, e.Summary = it.commandSubject()
		e.Input = wire.Encode(object{"command": e.Command, "cwd": it.Cwd})
	case "fileChange":
		e.Tool, e.Action, e.Changes = "apply_patch", providers.EditFiles, changesOf(it.Changes)
		e.Input = wire.Encode(object{"changes": e.Changes})
		paths := make([]string, len(it.Changes))
		for i, change := range it.Changes {
			paths[i] = change.Path
		}
		e.Summary = strings.Join(paths, ", ")
	case "mcpToolCall":
		e.Tool, e.Input = mcpToolName(it.Server, it.Tool), it.Arguments
	case "dynamicToolCall":
		e.Tool, e.Input = it.Tool, it.Arguments
	case "webSearch":
		e.Tool, e.Action, e.Summary = "web_search", providers.UseWeb, cmp.Or(it.Query, it.Action.URL)
		e.Input = wire.Encode(object{"query": e.Summary})
	case "imageView":
		e.Tool, e.Action, e.Summary = "view_image", providers.ReadFile, it.Path
		e.Input = wire.Encode(object{"path": it.Path})
	case "imageGeneration":
		e.Tool = "image_generation"
	default:
		return providers.Entry{}, false
	}
	e.Summary = providers.Summary(e.Summary)
	return e, it.ID != ""
}

// commandSubject shows a command that only reads or searches as that: Codex has no other tool for either.
func (it item) commandSubject() (providers.Action, string) {
	if len(it.CommandActions) == 1 {
		switch action := it.CommandActions[0]; {
		case action.Type == "read" && action.Path != "":
			return providers.ReadFile, action.Path
		case action.Type == "search" && action.Query != "":
			return providers.Search, action.Query
		}
	}
	return providers.RunCommand, unwrap(it.Command)
}

// toolResult returns the outcome of a completed call.
func (it item) toolResult(tool string) providers.Entry {
	e := providers.Entry{
		Type: providers.ToolResult, ToolUseID: it.ID, Tool: tool, ExitCode: it.ExitCode,
		Output:  cmp.Or(it.AggregatedOutput, it.Result.text(), it.SavedPath),
		IsError: it.Status == "failed" || it.Status == "declined" || it.ExitCode != nil && *it.ExitCode != 0,
	}
	switch {
	case it.Error != nil:
		e.Output, e.IsError = it.Error.Message, true
	case it.Status == "declined":
		e.Output = cmp.Or(e.Output, "Not allowed.")
	case it.Status == "failed" && it.Type == "fileChange":
		e.Output = cmp.Or(e.Output, "The patch was not applied.")
	}
	return e
}

func (r toolResult) text() string {
	parts := make([]string, len(r.Content))
	for i, part := range r.Content {
		parts[i] = part.Text
		if part.Type != "text" {
			parts[i] = cmp.Or(part.Text, "["+part.Type+"]")
		}
	}
	if len(parts) == 0 && string(r.StructuredContent) != "null" {
		return string(r.StructuredContent)
	}
	return strings.Join(parts, "\n")
}

func mcpToolName(server, tool string) string { return "mcp__" + server + "__" + tool }

func changesOf(listed []fileChange) []providers.Change {
	changes := make([]providers.Change, len(listed))
	for i, c := range listed {
		change := providers.Change{Path: c.Path, Kind: "update", MovedTo: c.Kind.MovePath}
		switch c.Kind.Type {
		case "add": // Diff is then the file itself
			change.Kind, change.Diff = "add", wholeFile("@@ -0,0 +1,%d @@\n", "+", c.Diff)
		case "delete":
			change.Kind, change.Diff = "delete", wholeFile("@@ -1,%d +0,0 @@\n", "-", c.Diff)
		default:
			change.Diff = strings.TrimSuffix(c.Diff, "\n\nMoved to: "+c.Kind.MovePath)
		}
		changes[i] = change
	}
	return changes
}

func wholeFile(header, sign, content string) string {
	if content == "" {
		return ""
	}
	lines := strings.Split(strings.TrimSuffix(content, "\n"), "\n")
	return fmt.Sprintf(header, len(lines)) + sign + strings.Join(lines, "\n"+sign) + "\n"
}

// todoEntries shows a to-do list as the tool call that set it.
func todoEntries(id string, plan []planStep) []providers.Entry {
	use := providers.Entry{
		Type: providers.ToolUse, ToolUseID: id, Tool: "update_plan",
		Action: providers.TrackTodos, Input: wire.Encode(object{"plan": plan}),
	}
	for _, step := range plan {
		todo := providers.Todo{Text: step.Step, Status: "pending"}
		switch step.Status {
		case "inProgress", "in_progress":
			todo.Status, use.Summary = "in_progress", providers.Summary(step.Step)
		case "completed":
			todo.Status = "completed"
		}
		use.Todos = append(use.Todos, todo)
	}
	return []providers.Entry{use, {Type: providers.ToolResult, ToolUseID: id, Tool: use.Tool}}
}

// systemShell matches the shells that are left out of a command. The model can name
// any program as its shell, and whoever approves the command has to see such a one.
var systemShell = lazy.Regexp(`^(/bin/|/usr/bin/|/usr/local/bin/|/opt/homebrew/bin/)?(ba|z|da)?sh$`)

// unwrap takes the model's command out of the `/bin/bash -lc '…'` that Codex runs it in.
func unwrap(command string) string {
	words := shellwords.NewParser()
	argv, err := words.Parse(command)
	whole := err == nil && words.Position < 0 // the parser stops at an operator, and what follows must not be hidden
	if whole && len(argv) == 3 && systemShell().MatchString(argv[0]) && (argv[1] == "-lc" || argv[1] == "-c") {
		return strings.TrimPrefix(argv[2], askMark)
	}
	return command
}
