package claude

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"agentd/providers"
	"agentd/providers/internal/wire"
)

// request is a question from the CLI.
type request struct {
	Subtype    string         `json:"subtype"`
	Tool       string         `json:"tool_name"`
	ToolUseID  string         `json:"tool_use_id"`
	Input      jsontext.Value `json:"input"`
	Reason     string         `json:"decision_reason"`
	ReasonType string         `json:"decision_reason_type"`
	RuleSource string         `json:"decision_reason_rule_source"`
}

// response is the CLI's reply to a control request, or its echo of an answer.
type response struct {
	Subtype   string `json:"subtype"`
	RequestID string `json:"request_id"`
	Error     string `json:"error"`
	Body      struct {
		Version  string                   `json:"claude_code_version"`
		Commands []providers.SlashCommand `json:"commands"`
		Models   []struct {
			Value    string   `json:"value"`
			Resolved string   `json:"resolvedModel"`
			Name     string   `json:"displayName"`
			Efforts  []string `json:"supportedEffortLevels"`
		} `json:"models"`
		Effective settings `json:"effective"`
	} `json:"response"`
}

func (m *machine) onResponse(step *providers.Step, r *response) {
	if r == nil {
		return
	}
	kind, _, _ := strings.Cut(r.RequestID, kindBoundary)
	failed := r.Subtype == "error"
	switch {
	case kind == initialize && !failed:
		step.Emit(described(r))
	case kind == getSettings:
		m.guardPlan(step, r.Body.Effective.Permissions.Allow)
	case kind == setMode && failed:
		m.Explained = true
		step.Emit(providers.Fatal{Code: codeModeRefused, Reason: "Claude Code refuses the mode: " + r.Error})
	case kind == setMode:
		m.Switching = max(m.Switching-1, 0)
		m.release(step)
	case kind == setModel && failed:
		step.Emit(put(failure(codeAgentError, "Claude Code keeps its model: "+r.Error)))
	case kind == setSettings && failed:
		step.Emit(put(failure(codeOutdated, "This Claude Code cannot change its permission rules while it runs ("+r.Error+
			"), so plan mode cannot hold back commands on an allow-list. Run `claude update`.")))
	}
}

func described(r *response) providers.Described {
	d := providers.Described{Version: r.Body.Version, Commands: r.Body.Commands}
	for _, listed := range r.Body.Models {
		model := providers.Model{ID: listed.Value, Name: listed.Name, Efforts: listed.Efforts, Default: listed.Value == "default"}
		if listed.Resolved != "" && listed.Resolved != listed.Value {
			model.Aliases = []string{listed.Resolved}
		}
		d.Models = append(d.Models, model)
	}
	return d
}

func reply(step *providers.Step, requestID string, answer object) {
	body := object{"subtype": "success", "request_id": requestID, "response": answer}
	step.Lines = append(step.Lines, wire.Encode(object{"type": "control_response", "response": body}))
}

func (m *machine) onRequest(step *providers.Step, id string, r *request) {
	if r == nil || id == "" {
		return
	}
	if r.Subtype != "can_use_tool" { // unanswered, it would wait for ever
		body := object{"subtype": "error", "request_id": id, "error": "agentd does not support " + r.Subtype}
		step.Lines = append(step.Lines, wire.Encode(object{"type": "control_response", "response": body}))
		return
	}
	entry := m.approval(id, r)
	if m.Settings.Mode == providers.PlanMode {
		if answer, decided := planVerdict(r, entry); decided {
			reply(step, id, answer)
			return
		}
	}
	step.Emit(put(entry))
}

func (m *machine) approval(id string, r *request) providers.Entry {
	raw := rawInput(r.Input)
	in := parseInput(raw)
	entry := toolEntry(r.ToolUseID, r.Tool, raw, &in, origin{Parent: m.Tools.Open[r.ToolUseID].Parent, Dir: m.Dir})
	entry.Type, entry.RequestID, entry.Reason = providers.ApprovalRequest, id, r.Reason
	switch {
	case r.Tool == "AskUserQuestion":
		entry.Kind = providers.ApproveQuestion
		for _, q := range in.Questions {
			entry.Questions = append(entry.Questions, providers.Question{
				ID: q.Question, Header: q.Header, Question: q.Question, MultiSelect: q.MultiSelect,
				Options: append([]providers.Option{}, q.Options...),
			})
		}
		return entry
	case r.Tool == "ExitPlanMode":
		entry.Kind, entry.Plan = providers.ApprovePlan, in.Plan
		return entry
	case entry.Action == providers.RunCommand:
		entry.Kind, entry.Cwd, entry.Reason = providers.ApproveCommand, m.Dir, cmp.Or(r.Reason, in.Description)
	case entry.Action == providers.EditFiles:
		entry.Kind = providers.ApproveFileChange
	default:
		entry.Kind = providers.ApproveTool
	}
	entry.Needs = needs(r, &in, m.Dir)
	return entry
}

func (m *machine) Answer(request providers.Entry, answer providers.Answer) (step providers.Step) {
	if answer.Decision != providers.Allow && !answer.Decision.Lasting() {
		reply(&step, request.RequestID, denial(cmp.Or(answer.Message, "The user denied this.")))
		return step
	}
	if m.Settings.Mode == providers.PlanMode && writes(request) { // asked before the mode changed
		reply(&step, request.RequestID, denial(planRefusal))
		return step
	}
	input := inputFields(request.Input)
	verdict := object{"behavior": "allow", "updatedInput": input} // older CLIs insist on the input
	switch {
	case request.Kind == providers.ApproveQuestion:
		answers := object{}
		for question, labels := range answer.Answers {
			answers[question] = strings.Join(labels, ", ")
		}
		input["answers"] = wire.Encode(answers)
	case request.Kind == providers.ApprovePlan:
		delete(input, "plan") // the CLI takes any plan in the answer for an edited one
		if answer.Plan != "" {
			input["plan"] = wire.Encode(answer.Plan)
		}
		m.Settings.Mode = providers.EditMode
		m.liftGuard(&step)
		verdict["updatedPermissions"] = []update{{Type: "setMode", Mode: permissionModes[providers.EditMode], Destination: "session"}}
		step.Emit(providers.ModeChanged{Mode: providers.EditMode})
	}
	reply(&step, request.RequestID, verdict)
	return step
}

func denial(message string) object { return object{"behavior": "deny", "message": message} }

func inputFields(input json.RawMessage) map[string]json.RawMessage {
	var fields map[string]json.RawMessage
	if json.Unmarshal(input, &fields) != nil || fields == nil {
		return map[string]json.RawMessage{}
	}
	return fields
}
