package codex

import (
	"cmp"
	"encoding/json"
	"strconv"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"agentd/lazy"
	"agentd/providers"
	"agentd/providers/internal/wire"
)

// A call is shown from its response item, which every file has and which is written at once.
// An item with the same id, if one follows, replaces it with better detail.

// openCall is a call whose output has not been read.
type openCall struct {
	Tool string `json:"tool"`
	Task string `json:"task,omitempty"` // of a sub-agent
	Told bool   `json:"told,omitempty"` // an item has given its result
}

func (r *rollout) responseItem(p *payload) {
	switch p.Type {
	case "message":
		r.message(p)
	case "reasoning":
		for _, part := range p.Summary {
			if !r.Evented {
				r.say(fromResponse, providers.Entry{Type: providers.Thinking, Content: part.Text})
			}
		}
	case "function_call", "custom_tool_call", "local_shell_call":
		r.modelSpoke()
		r.called(p)
	case "function_call_output", "custom_tool_call_output":
		r.returned(p.CallID, outputText(p.Output))
	}
}

func (r *rollout) called(p *payload) {
	if p.CallID == "" || r.Open[p.CallID].Told {
		return
	}
	arguments := []byte(wire.Decode[string](p.Arguments))
	if !json.Valid(arguments) {
		arguments = wire.Encode(object{"input": cmp.Or(p.Input, string(arguments))})
	}
	args := wire.Decode[struct {
		Cmd, Workdir, Path, Input, Message string
		TaskName                           string `json:"task_name"`
		Command                            json.RawMessage
		Plan                               []planStep
	}](arguments)

	use := providers.Entry{Type: providers.ToolUse, ToolUseID: p.CallID, Tool: p.Name, Input: arguments}
	switch {
	case strings.HasPrefix(p.Namespace, "mcp__"):
		use.Tool = strings.TrimSuffix(p.Namespace, "__") + "__" + p.Name
	case p.Type == "local_shell_call", p.Name == "exec_command", p.Name == "shell_command", p.Name == "shell":
		argv := append(wire.Decode[[]string](args.Command), p.Action.Command...)
		command := cmp.Or(args.Cmd, wire.Decode[string](args.Command), shellescape.QuoteCommand(argv))
		use, _ = item{Type: "commandExecution", ID: p.CallID, Command: command, Cwd: args.Workdir}.toolUse()
	case p.Name == "apply_patch":
		use, _ = item{Type: "fileChange", ID: p.CallID, Changes: patchChanges(args.Input)}.toolUse()
	case p.Name == "view_image":
		use, _ = item{Type: "imageView", ID: p.CallID, Path: args.Path}.toolUse()
	case p.Name == "update_plan":
		use = todoEntries(p.CallID, args.Plan)[0]
	case p.Name == spawnTool: // it is shown once its thread is known
		r.Open[p.CallID] = openCall{Tool: spawnTool, Task: providers.Summary(cmp.Or(args.TaskName, args.Message))}
		return
	}
	r.Open[p.CallID] = openCall{Tool: use.Tool}
	r.put(use)
}

func (r *rollout) finished(it item) {
	if use, ok := it.toolUse(); ok {
		r.modelSpoke()
		r.put(use, it.toolResult(use.Tool))
		if _, open := r.Open[it.ID]; open {
			r.Open[it.ID] = openCall{Told: true}
		}
	}
}

func (r *rollout) spawned(callID, threadID string) {
	use := spawnEntry(threadID, r.Open[callID].Task)
	r.put(use, providers.Entry{Type: providers.ToolResult, ToolUseID: use.ToolUseID, Tool: spawnTool})
	r.Open[callID] = openCall{Told: true}
}

// outputHeader matches what Codex tells the model before a command's own output.
var outputHeader = lazy.Regexp(`^(?:(?:Chunk ID|Wall time|Original token count|Total output lines|Process running with).*\n|(?:Exit code:|Process exited with code) (-?\d+)\n)+Output:\n`)

var failedOutput = lazy.Regexp(`^(Script failed|\w+ (verification )?failed:|.*rejected by user|aborted)`)

func (r *rollout) returned(callID, output string) {
	c, open := r.Open[callID]
	defer delete(r.Open, callID)
	if !open || c.Told {
		return
	}
	var wrapped struct {
		AgentID  string `json:"agent_id"`
		Output   string
		Metadata struct {
			ExitCode *int `json:"exit_code"`
		}
	}
	_ = json.Unmarshal([]byte(output), &wrapped) // most output is not JSON
	result := providers.Entry{Type: providers.ToolResult, ToolUseID: callID, Tool: c.Tool, Output: output}
	switch header := outputHeader().FindStringSubmatch(output); {
	case c.Tool == spawnTool && wrapped.AgentID != "":
		r.spawned(callID, wrapped.AgentID)
		return
	case c.Tool == spawnTool:
		use := spawnEntry("", c.Task)
		use.ToolUseID = callID
		r.put(use)
	case header != nil:
		result.Output = output[len(header[0]):]
		if code, err := strconv.Atoi(header[1]); err == nil {
			result.ExitCode = &code
		}
	case wrapped.Metadata.ExitCode != nil:
		result.Output, result.ExitCode = wrapped.Output, wrapped.Metadata.ExitCode
	default:
		const opening = 200 // bytes
		result.IsError = failedOutput().MatchString(output[:min(len(output), opening)])
	}
	result.IsError = result.IsError || result.ExitCode != nil && *result.ExitCode != 0
	r.put(result)
}

// outputText takes a string, a list of parts, or an object that holds a string.
func outputText(output json.RawMessage) string {
	switch {
	case len(output) > 0 && output[0] == '[':
		return textOf(wire.Decode[[]contentPart](output))
	case len(output) > 0 && output[0] == '{':
		return wire.Decode[struct{ Content string }](output).Content
	}
	return wire.Decode[string](output)
}

var patchHeading = lazy.Regexp(`(?m)^\*\*\* (?:(Add|Update|Delete) File: (.+)\n(?:\*\*\* Move to: (.+)\n)?|End Patch)`)

// patchChanges reads the model's own patch format. Its hunks have no line numbers.
func patchChanges(patch string) (changes []fileChange) {
	bodies := patchHeading().Split(patch, -1)
	for i, heading := range patchHeading().FindAllStringSubmatch(patch, -1) {
		if heading[1] == "" || i+1 >= len(bodies) {
			continue
		}
		change := fileChange{Path: heading[2], Diff: strings.TrimSuffix(bodies[i+1], "*** End of File\n")}
		change.Kind.Type, change.Kind.MovePath = strings.ToLower(heading[1]), heading[3]
		if heading[1] == "Add" {
			change.Diff = strings.ReplaceAll(strings.TrimPrefix(change.Diff, "+"), "\n+", "\n")
		}
		changes = append(changes, change)
	}
	return changes
}
