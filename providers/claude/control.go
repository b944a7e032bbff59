package claude

import (
	"cmp"
	"encoding/json"
	"maps"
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
	AskRule    *struct{}      `json:"matched_ask_rule"` // one of the user's applies, whatever the reason says
	Hook       string         `json:"callback_id"`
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
		HooksApplied bool `json:"hooks_applied"`

		Effective settings `json:"effective"`
		Errors    []struct {
			File    string `json:"file"`
			Message string `json:"message"`
		} `json:"errors"`

		Servers []server `json:"mcpServers"`

		Hooks []struct {
			Event string `json:"event"`
		} `json:"hooks"`
		Bare   *struct{} `json:"bareMode"`
		Policy struct {
			NoHooks bool `json:"disabledByPolicy"`
		} `json:"policy"`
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
		m.FixedHooks = !r.Body.HooksApplied
		step.Emit(described(r))
	case kind == getSettings:
		m.onSettings(step, r)
	case kind == listServers:
		m.onServers(step, r.Body.Servers)
	case kind == listHooks && m.Guarded && (r.Body.Bare != nil || r.Body.Policy.NoHooks):
		m.refuseMode(step, "bare mode or a managed policy has turned off the hook that agentd needs. Run it without --bare and CLAUDE_CODE_SIMPLE, or choose edit mode.")
	case kind == listHooks:
		for _, hook := range r.Body.Hooks {
			m.Deputy = m.Deputy || hook.Event == "PermissionRequest"
		}
	case (kind == initialize || kind == setSettings) && failed && m.Guarded:
		m.refuseMode(step, "it is too old ("+r.Error+"). Run `claude update`.")
	case kind == setMode && failed:
		m.refuseMode(step, r.Error)
	case kind == setMode:
		m.Switching = max(m.Switching-1, 0)
		m.release(step)
	case kind == setModel:
		m.ModelChanges = max(m.ModelChanges-1, 0)
		step.Emit(providers.Recording{Active: m.ModelChanges > 0})
		if failed {
			step.Emit(put(failure(codeAgentError, "Claude Code keeps its model: "+r.Error)))
		}
	}
}

func (m *machine) onSettings(step *providers.Step, r *response) {
	s := r.Body.Effective
	m.DefaultModel, m.PlansDir = cmp.Or(s.Env.Model, m.DefaultModel, s.Model), s.PlansDir
	m.AskRules = s.Permissions.Ask
	for _, e := range r.Body.Errors {
		m.tellOnce(step, "Claude Code skips settings in "+e.File+": "+providers.Summary(e.Message))
	}
	if m.ResetModel {
		m.ResetModel = false
		m.applyModel(step)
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

func refuse(step *providers.Step, requestID, reason string) {
	body := object{"subtype": "error", "request_id": requestID, "error": reason}
	step.Lines = append(step.Lines, wire.Encode(object{"type": "control_response", "response": body}))
}

func (m *machine) onRequest(step *providers.Step, id string, r *request) {
	if r == nil || id == "" {
		return
	}
	switch r.Subtype {
	case "hook_callback":
		m.onHook(step, id, r)
	case "can_use_tool":
		if entry := m.approval(id, r); m.Settings.Mode == providers.PlanMode && writes(entry) {
			reply(step, id, denial(planRefusal))
		} else {
			step.Emit(put(entry))
		}
	default: // unanswered, it would wait for ever
		refuse(step, id, "agentd does not support "+r.Subtype)
	}
}

func (m *machine) approval(id string, r *request) providers.Entry {
	if r.ReasonType == "hook" && r.Reason == askReason { // the guard's question is an ordinary one
		r.ReasonType, r.Reason = "", ""
	}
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
	if r.ReasonType != severalCommands || !m.mayBeDeliberate(in.Command) {
		entry.Needs = needs(r, &in, m.Dir)
	}
	return entry
}

func (m *machine) Answer(request providers.Entry, answer providers.Answer) (step providers.Step) {
	if id, asked := strings.CutPrefix(request.RequestID, byGuard); asked {
		m.answerGuard(&step, id, answer)
		return step
	}
	if answer.Decision != providers.Allow && !answer.Decision.Lasting() {
		reply(&step, request.RequestID, denial(cmp.Or(answer.Message, "The user denied this.")))
		return step
	}
	if m.Settings.Mode == providers.PlanMode && writes(request) { // asked before the mode changed
		reply(&step, request.RequestID, denial(planRefusal))
		return step
	}
	input := map[string]json.RawMessage{}
	maps.Copy(input, wire.Decode[map[string]json.RawMessage](request.Input))
	verdict := object{"behavior": "allow", "updatedInput": input} // older CLIs insist on the input
	switch request.Kind {
	case providers.ApproveQuestion:
		answers := object{}
		for question, labels := range answer.Answers {
			answers[question] = strings.Join(labels, ", ")
		}
		input["answers"] = wire.Encode(answers)
	case providers.ApprovePlan:
		delete(input, "plan") // the CLI takes any plan in the answer for an edited one
		if answer.Plan != "" {
			input["plan"] = wire.Encode(answer.Plan)
		}
		m.Settings.Mode = providers.EditMode
		m.followMode(&step)
		verdict["updatedPermissions"] = []update{{Type: "setMode", Mode: permissionModes[providers.EditMode], Destination: "session"}}
		step.Emit(providers.ModeChanged{Mode: providers.EditMode})
	}
	reply(&step, request.RequestID, verdict)
	return step
}

func denial(message string) object { return object{"behavior": "deny", "message": message} }
