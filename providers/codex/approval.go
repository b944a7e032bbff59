package codex

import (
	"encoding/json"
	"strings"

	"agentd/providers"
	"agentd/providers/internal/wire"
)

// The requests of Codex's that are put to the user.
const (
	askCommand     = "item/commandExecution/requestApproval"
	askFileChange  = "item/fileChange/requestApproval"
	askPermissions = "item/permissions/requestApproval"
	askQuestions   = "item/tool/requestUserInput"
	askForMCP      = "mcpServer/elicitation/request"
)

const methodNotFound = -32601

// approval is a request of Codex's that waits for the user.
type approval struct {
	ID     json.RawMessage   `json:"id"`
	Method string            `json:"method"`
	Thread string            `json:"thread"`
	Fields map[string]string `json:"fields,omitempty"` // the JSON types of an MCP server's form
}

// ask holds the parameters of all those requests.
type ask struct {
	ThreadID, ItemID, Reason string

	Kind, Command, Cwd     string
	NetworkApprovalContext struct{ Host string }
	AdditionalPermissions  *json.RawMessage
	GrantRoot              string
	Permissions            json.RawMessage

	Questions []struct {
		ID, Header, Question string
		IsSecret             bool
		Options              []providers.Option
	}

	ServerName, Message, URL string
	RequestedSchema          struct{ Properties map[string]formField }
	Meta                     struct {
		Kind   string                                         `json:"codex_approval_kind"`
		Tool   string                                         `json:"tool_name"`
		Params json.RawMessage                                `json:"tool_params"`
		Hints  struct{ DestructiveHint, OpenWorldHint *bool } `json:"tool_annotations"`
	} `json:"_meta"`
}

// requestID is unique across processes, which all count their requests from zero.
func (m *machine) requestID(id json.RawMessage) string {
	return m.uniqueID("ask", strings.Trim(string(id), `"`))
}

func (m *machine) onRequest(f wire.Frame) {
	id, a := m.requestID(f.ID), wire.Decode[ask](f.Params)
	if _, repeated := m.Approvals[id]; repeated {
		return
	}
	t := m.thread(a.ThreadID)
	entry, known := m.approvalEntry(f.Method, a)
	if !known { // without a reply the turn would wait for ever
		m.write(object{"id": f.ID, "error": object{"code": methodNotFound, "message": "agentd does not support " + f.Method}})
		return
	}
	pending := approval{ID: f.ID, Method: f.Method, Thread: t.ID, Fields: fieldTypes(a)}
	if decision := m.modeDecision(entry, a); decision != "" {
		m.write(pending.reply(entry, providers.Answer{Decision: decision}))
		return
	}
	entry.Type, entry.RequestID, entry.ToolUseID = providers.ApprovalRequest, id, a.ItemID
	m.Approvals[id] = pending
	m.put(t, entry)
}

func (m *machine) approvalEntry(method string, a ask) (entry providers.Entry, known bool) {
	entry.Reason = a.Reason
	switch method {
	case askCommand:
		entry.Kind, entry.Command, entry.Cwd = providers.ApproveCommand, unwrap(a.Command), a.Cwd
		if host := a.NetworkApprovalContext.Host; host != "" {
			entry.Reason = strings.TrimSpace(entry.Reason + "\nIt wants to reach " + host + ".")
		}
		if more := a.AdditionalPermissions; more != nil {
			entry.Reason = strings.TrimSpace(entry.Reason + "\nIt wants these permissions: " + string(*more))
		}
		entry.Needs = commandNeeds(a)
	case askFileChange:
		entry.Kind = providers.ApproveFileChange
		if c := m.Calls[a.ItemID]; c != nil {
			entry.Changes = c.Changes
		}
		if a.GrantRoot == "" {
			entry.Needs = editNeeds(entry.Changes)
		}
	case askPermissions:
		entry.Kind, entry.Tool, entry.Input = providers.ApproveTool, "request_permissions", a.Permissions
		entry.Needs = toolNeeds(entry.Tool, entry.Input)
	case askQuestions:
		entry.Kind = providers.ApproveQuestion
		for _, q := range a.Questions {
			entry.Questions = append(entry.Questions, providers.Question{
				ID: q.ID, Header: q.Header, Question: q.Question, Secret: q.IsSecret, Options: append([]providers.Option{}, q.Options...),
			})
		}
	case askForMCP:
		return elicitationEntry(a), true
	default:
		return entry, false
	}
	return entry, true
}

// modeDecision is the answer that the mode already gives, if any.
// Codex asks in plan or full mode only during a turn that began in another.
func (m *machine) modeDecision(request providers.Entry, a ask) providers.Decision {
	switch {
	case request.Kind == providers.ApproveQuestion || request.Tool == elicitationTool:
		return ""
	case m.Options.Mode == providers.PlanMode:
		return providers.Deny
	case m.Options.Mode == providers.FullMode, m.Options.Mode == providers.EditMode && m.codexWouldAllow(a):
		return providers.Allow
	}
	return ""
}

// Answer implements providers.Machine.
func (m *machine) Answer(request providers.Entry, answer providers.Answer) providers.Step {
	if request.Kind == providers.ApprovePlan {
		m.answerPlan(answer)
		return m.Flush()
	}
	pending, ok := m.Approvals[request.RequestID]
	if !ok {
		return providers.Step{}
	}
	delete(m.Approvals, request.RequestID)
	reply := pending.reply(request, answer)
	if answer.Decision != providers.Deny || answer.Message == "" {
		m.write(reply)
		return m.Flush()
	}
	// A denial has no field for a reason. So the reason goes in first, and the model reads both at once.
	reason := "The user denied the last request, and said: " + answer.Message
	m.request(awaited{Method: "thread/inject_items", Reply: wire.Encode(reply)}, aside(pending.Thread, reason))
	return m.Flush()
}

func (m *machine) answerPlan(answer providers.Answer) {
	m.PlanRequest = ""
	if answer.Decision == providers.Deny {
		if answer.Message != "" {
			m.Emit(providers.FollowUp{Text: answer.Message})
		}
		return
	}
	text := "Implement the plan."
	if answer.Plan != "" {
		text = "Implement the plan as I have edited it:" + paragraphBreak + answer.Plan
	}
	m.Options.Mode = providers.EditMode
	m.Emit(providers.ModeChanged{Mode: providers.EditMode}, providers.FollowUp{Text: text})
}

// reply never asks Codex to remember: it would forget at the next wake, or write to the user's own rules.
func (a approval) reply(request providers.Entry, answer providers.Answer) object {
	allowed := answer.Decision == providers.Allow || answer.Decision.Lasting()
	verdict := "decline"
	if allowed {
		verdict = "accept"
	}
	result := object{}
	switch a.Method {
	case askPermissions:
		result["permissions"] = object{}
		if allowed && request.Input != nil {
			result["permissions"] = request.Input
		}
	case askQuestions:
		answers := object{}
		for _, q := range request.Questions {
			if given := answer.Answers[q.ID]; allowed && len(given) > 0 {
				answers[q.ID] = object{"answers": given}
			}
		}
		result["answers"] = answers
	case askForMCP:
		result["action"] = verdict
		if allowed {
			result["content"] = formContent(a.Fields, answer.Answers)
		}
	default:
		result["decision"] = verdict
	}
	return object{"id": a.ID, "result": result}
}

func (m *machine) withdraw(requestID string) {
	if _, waiting := m.Approvals[requestID]; waiting {
		delete(m.Approvals, requestID)
		m.Emit(providers.Settled{RequestID: requestID})
	}
}
