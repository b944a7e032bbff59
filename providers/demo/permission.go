package demo

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/uuid"
)

// Claude Code's names for the modes.
const (
	planMode = "plan"
	askMode  = "default"
	editMode = "acceptEdits"
	fullMode = "bypassPermissions"
)

type settings struct {
	Permissions struct {
		Allow []string `json:"allow"`
	} `json:"permissions"`
}

type rule struct {
	Tool    string
	Content string
}

func (r rule) String() string {
	if r.Content == "" {
		return r.Tool
	}
	return r.Tool + "(" + strings.NewReplacer(`\`, `\\`, `(`, `\(`, `)`, `\)`).Replace(r.Content) + ")"
}

// verdict is the answer to an approval request.
type verdict struct {
	Behavior string `json:"behavior"`
	Message  string `json:"message"`
	Input    struct {
		Answers map[string]string `json:"answers"`
		Plan    string            `json:"plan"`
	} `json:"updatedInput"`
	Updates []struct {
		Mode string `json:"mode"`
	} `json:"updatedPermissions"`
}

// ruleFor is the rule that would cover a call.
func (t *turn) ruleFor(name string, input object) rule {
	switch name {
	case "Bash":
		return rule{name, field(input, "command")}
	case "Write", "Edit":
		path := t.path(field(input, "file_path"))
		if inside, err := filepath.Rel(t.dir, path); err == nil && filepath.IsLocal(inside) {
			return editHere
		}
		return rule{"Edit", "/" + path}
	default:
		return rule{Tool: name}
	}
}

var editHere = rule{"Edit", "./**"}

func (a *agent) mayRun(needed rule) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	switch needed.Tool {
	case "Read", "TodoWrite", "Agent":
		return true
	case "AskUserQuestion", "ExitPlanMode":
		return false
	case "Bash", "Edit":
		if a.mode == planMode {
			return false
		}
	}
	return a.mode == fullMode || a.mode == editMode && needed == editHere || slices.ContainsFunc(a.allowed, needed.coveredBy)
}

func (r rule) coveredBy(allowed string) bool {
	return allowed == r.Tool || allowed == r.String() || strings.HasPrefix(r.Tool, allowed+"__")
}

// permit asks the user about a call if it must, and waits.
func (t *turn) permit(callID, name string, input object) verdict {
	needed := t.ruleFor(name, input)
	if t.mayRun(needed) {
		return verdict{Behavior: "allow"}
	}
	id, answer := uuid.NewString(), make(chan verdict, 1)
	t.mu.Lock()
	t.asked[id] = answer
	t.mu.Unlock()
	t.out.send(object{"type": "control_request", "request_id": id, "request": object{
		"subtype": "can_use_tool", "tool_name": name, "tool_use_id": callID, "input": input,
	}})
	select {
	case v := <-answer:
		return v
	case <-t.ctx.Done():
		t.answered(id, verdict{})
		t.out.send(object{"type": "control_cancel_request", "request_id": id})
		return verdict{Message: "Interrupted by the user."}
	}
}

func (a *agent) answered(id string, v verdict) {
	a.mu.Lock()
	defer a.mu.Unlock()
	answer, ok := a.asked[id]
	if !ok {
		return
	}
	delete(a.asked, id)
	for _, update := range v.Updates {
		if update.Mode != "" {
			a.mode = update.Mode
		}
	}
	answer <- v
}
