package claude_test

import (
	"encoding/json"
	"strings"
	"testing"

	"agentd/providers"
)

func change(kind, diff string) []providers.Change {
	return []providers.Change{{Path: "a.go", Kind: kind, Diff: diff}}
}

var toolCases = []struct {
	tool, input string
	want        entry
}{
	{"Bash", `{"command":"make\nmake test"}`, entry{Action: "command", Summary: "make …", Command: "make\nmake test"}},
	{"Read", `{"file_path":"/repo/src/a.go"}`, entry{Action: "read", Summary: "src/a.go"}},
	{"Read", `{"file_path":"/repository/a.go"}`, entry{Action: "read", Summary: "/repository/a.go"}},
	{"Grep", `{"pattern":"` + strings.Repeat("é", 201) + `","path":"/repo"}`, entry{Action: "search", Summary: strings.Repeat("é", 200) + "…"}},
	{"WebFetch", `{"url":"https://example.com"}`, entry{Action: "web", Summary: "https://example.com"}},
	{"Agent", `{"description":"Look","prompt":"Look hard"}`, entry{Action: "agent", Summary: "Look"}},
	{"mcp__db__find", `{"command":["not","text"],"query":"cats"}`, entry{Summary: "cats"}},
	{"Write", `{"file_path":"/repo/a.go","content":"a\nb\n"}`, entry{Action: "edit", Summary: "a.go", Changes: change("add", "@@ -0,0 +1,2 @@\n+a\n+b\n")}},
	{"Edit", `{"file_path":"/repo/a.go","old_string":"a\nb","new_string":"a\nc"}`,
		entry{Action: "edit", Summary: "a.go", Changes: change("update", "@@ -1,2 +1,2 @@\n a\n-b\n+c\n")}},
	{"MultiEdit", `{"file_path":"a.go","edits":[{"old_string":"a","new_string":"b"},{"old_string":"c","new_string":"d"}]}`,
		entry{Action: "edit", Summary: "a.go", Changes: change("update", "@@ -1 +1 @@\n-a\n+b\n@@ -1 +1 @@\n-c\n+d\n")}},
	{"TodoWrite", `{"todos":[{"content":"Read","status":"completed"},{"content":"Fix","status":"pending"}]}`,
		entry{Action: "todo", Summary: "1 of 2 done", Todos: []providers.Todo{{Text: "Read", Status: "completed"}, {Text: "Fix", Status: "pending"}}}},
}

func TestToolCalls(t *testing.T) {
	for _, tt := range toolCases {
		t.Run(tt.tool, func(t *testing.T) {
			want := tt.want
			want.Type, want.ToolUseID, want.Tool, want.Input = providers.ToolUse, "t1", tt.tool, json.RawMessage(tt.input)
			equal(t, lastEntry(t, inTurn(t, providers.EditMode).feed(toolUse(tt.tool, tt.input)).Events), want)
		})
	}
}

func TestCommandResults(t *testing.T) {
	for name, tt := range map[string]struct {
		fields, structured string
		want               entry
	}{
		"succeeded":  {`"content":"hi"`, `{"stdout":"hi"}`, entry{Output: "hi", ExitCode: new(0)}},
		"failed":     {`"content":"Exit code 3\nno","is_error":true`, `"Error"`, entry{Output: "Exit code 3\nno", IsError: true, ExitCode: new(3)}},
		"refused":    {`"content":"Not now","is_error":true`, `[]`, entry{Output: "Not now", IsError: true}},
		"background": {`"content":[{"type":"text","text":"a"},{"type":"image"}]`, `{"backgroundTaskId":"j"}`, entry{Output: "a\n[image]"}},
	} {
		t.Run(name, func(t *testing.T) {
			want := tt.want
			want.Type, want.ToolUseID, want.Tool = providers.ToolResult, "t1", "Bash"
			equal(t, lastEntry(t, inTurn(t, providers.EditMode).feed(toolUse("Bash", "{}"), toolResult(tt.fields, tt.structured)).Events), want)
		})
	}
}

func TestAnEditIsShownAgainAsItWasApplied(t *testing.T) {
	d := inTurn(t, providers.EditMode)
	want := lastEntry(t, d.feed(toolUse("Write", `{"file_path":"/repo/a.go","content":"new"}`)).Events)
	want.Changes = change("update", "@@ -7,1 +7,1 @@\n-old\n+new\n")
	step := d.feed(toolResult(`"content":"ok"`, `{"type":"update","structuredPatch":[{"oldStart":7,"oldLines":1,"newStart":7,"newLines":1,"lines":["-old","+new"]}]}`))
	equal(t, step.Events, events{put(want), put(entry{Type: "tool_result", ToolUseID: "t1", Tool: "Write", Output: "ok"})})
}

func TestTasksAddUpToAList(t *testing.T) {
	d := inTurn(t, providers.EditMode)
	step := d.feed(
		toolUse("TaskCreate", `{"subject":"Read"}`), toolResult(`"content":"Task #4 created successfully: Read"`, "null"),
		toolUse("TaskCreate", `{"subject":"Refused"}`), toolResult(`"content":"No","is_error":true`, "null"),
		toolUse("TaskCreate", `{"subject":"Fix"}`), toolResult(`"content":"Task #5 created successfully: Fix"`, "null"),
		toolUse("TaskUpdate", `{"taskId":"4","status":"deleted"}`), toolUse("TaskUpdate", `{"taskId":"5","status":"in_progress"}`))
	equal(t, lastEntry(t, step.Events).Todos, []providers.Todo{{Text: "Fix", Status: "in_progress"}})
}
