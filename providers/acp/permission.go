package acp

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"agentd/providers"
	"agentd/providers/internal/wire"
)

// request is a request for permission that the user has yet to answer.
type request struct {
	ID     json.RawMessage        `json:"id"`
	Call   string                 `json:"call"`
	Allow  sdk.PermissionOptionId `json:"allow"`
	Reject sdk.PermissionOptionId `json:"reject"`
	Guard  bool                   `json:"guard,omitempty"`  // agentd's plug-in asks, and not the agent
	Writes bool                   `json:"writes,omitempty"` // plan mode refuses it
}

func (m *machine) onPermissionRequest(pending request, asking sdk.RequestPermissionRequest) {
	r := asked(asking.ToolCall)
	// agentd keeps the lasting grants, so that they can be taken back and do not outlast a change of mode.
	pending.Call = r.id
	pending.Allow = option(asking.Options, sdk.PermissionOptionKindAllowOnce, sdk.PermissionOptionKindAllowAlways)
	pending.Reject = option(asking.Options, sdk.PermissionOptionKindRejectOnce, sdk.PermissionOptionKindRejectAlways)
	if m.Turn.Prompting {
		m.markActive()
	}
	if !m.Turn.Prompting || m.Turn.Interrupted {
		m.reply(pending, "")
		return
	}
	// A request may be about less than its call, such as a folder, so it adds only the diff to a known one.
	about := r
	if known := m.Turn.Calls[r.id]; known != nil {
		about = report{id: r.id, kind: known.Kind, content: r.content}
		if known.Entry.Summary == "" && known.Kind == r.kind {
			about = r
		}
	}
	c := m.track(about)
	if len(r.input) == 0 {
		r.input = c.Entry.Input
	}
	r.kind = cmp.Or(r.kind, c.Kind)
	pending.Writes = !reads(c.Kind) || writes(r.kind)

	switch mode := m.Options.Mode; {
	case mode == providers.PlanMode && pending.Writes:
		m.refuseInPlan(pending)
	case mode == providers.FullMode, c.Cleared && r.kind != sdk.ToolKindSwitchMode: // in another mode of its own it might stop asking
		m.permit(pending)
	default:
		entry := m.approvalEntry(r, c)
		entry.RequestID = m.uniqueID()
		if m.Turn.Requests == nil {
			m.Turn.Requests = map[string]request{}
		}
		m.Turn.Requests[entry.RequestID] = pending
		m.put(entry)
	}
}

func option(options []sdk.PermissionOption, preferred ...sdk.PermissionOptionKind) sdk.PermissionOptionId {
	for _, kind := range preferred {
		for _, o := range options {
			if o.Kind == kind {
				return o.OptionId
			}
		}
	}
	return ""
}

// approvalEntry describes a request.
func (m *machine) approvalEntry(r report, c *call) providers.Entry {
	e := providers.Entry{Type: providers.ApprovalRequest, ToolUseID: c.Entry.ToolUseID}
	in, own := wire.Decode[toolInput](r.input), wire.Decode[toolInput](c.Entry.Input)
	changes := m.changes(r)
	switch {
	case r.kind == sdk.ToolKindExecute:
		e.Kind, e.Command = providers.ApproveCommand, cmp.Or(in.Command, r.title, c.Entry.Command)
		e.Cwd = m.absolute(cmp.Or(in.Workdir, own.Workdir, in.Cwd, own.Cwd))
		e.Needs = []providers.Need{{Kind: providers.NeedCommand, Subject: in.Command, Dir: e.Cwd}}
	case len(changes) > 0:
		e.Kind, e.Changes = providers.ApproveFileChange, changes
	default:
		e.Kind, e.Tool, e.Input = providers.ApproveTool, c.Entry.Tool, r.input
		if len(wire.Decode[map[string]json.RawMessage](r.input)) == 0 {
			e.Input = c.Entry.Input
		}
		if r.title != e.Tool {
			e.Reason = r.title
		} else if r.kind == sdk.ToolKindOther && c.Kind == r.kind {
			e.Needs = []providers.Need{{Kind: providers.NeedTool, Tool: e.Tool, Subject: string(e.Input)}}
		}
		if r.kind == sdk.ToolKindFetch && in.URL != "" {
			e.Needs = []providers.Need{{Kind: providers.NeedFetch, Subject: in.URL}}
		}
	}
	if e.Kind == providers.ApproveFileChange || writes(r.kind) && r.kind != sdk.ToolKindExecute {
		e.Needs = m.editNeeds(r)
	}
	e.Reason = strings.TrimSpace(e.Reason + "\n" + r.text())
	return e
}

func reads(kind sdk.ToolKind) bool {
	return kind == sdk.ToolKindRead || kind == sdk.ToolKindSearch || kind == sdk.ToolKindFetch
}

// editNeeds leaves it to the session to allow an edit in edit mode, since only it can follow a symbolic link.
func (m *machine) editNeeds(r report) (needs []providers.Need) {
	routine := m.Options.Mode == providers.EditMode && writes(r.kind)
	for _, path := range r.files() {
		if !filepath.IsAbs(path) {
			path = m.Options.Dir + "/" + path // not cleaned: after a link, ".." is the parent of its target
		}
		needs = append(needs, providers.Need{Kind: providers.NeedEdit, Subject: path, Routine: routine})
	}
	return needs
}

// Answer implements providers.Machine.
func (m *machine) Answer(entry providers.Entry, answer providers.Answer) providers.Step {
	pending, waits := m.Turn.Requests[entry.RequestID]
	if !waits {
		return providers.Step{}
	}
	delete(m.Turn.Requests, entry.RequestID)
	switch {
	case answer.Decision == providers.Deny && answer.Message == "":
		m.refuse(pending, "")
	case answer.Decision == providers.Deny:
		reason := "I refused your request, because: " + answer.Message
		m.refuse(pending, reason)
		if !pending.Guard {
			m.Turn.Reasons = append(m.Turn.Reasons, reason)
		}
	case pending.Writes && m.Options.Mode == providers.PlanMode: // asked before the mode changed
		m.refuseInPlan(pending)
	default:
		m.permit(pending)
	}
	return m.Flush()
}

func (m *machine) permit(pending request) {
	if c := m.Turn.Calls[pending.Call]; c != nil {
		c.Permitted, c.Cleared = true, c.Cleared || pending.Guard
	}
	if pending.Guard {
		m.write(object{"id": pending.ID, "result": guardAnswer{Allowed: true}})
	} else {
		m.reply(pending, pending.Allow)
	}
}

func (m *machine) refuseInPlan(pending request) {
	m.refuse(pending, "That call was refused. "+planNote)
	m.Turn.Blocked = !pending.Guard
}

// refuse passes the reason on only to the plug-in: the protocol has no room for it.
func (m *machine) refuse(pending request, reason string) {
	if pending.Guard {
		m.write(object{"id": pending.ID, "result": guardAnswer{Reason: reason}})
	} else {
		m.reply(pending, pending.Reject)
	}
}

// reply picks an option, or with none cancels the request.
func (m *machine) reply(to request, choice sdk.PermissionOptionId) {
	outcome := sdk.NewRequestPermissionOutcomeCancelled()
	if choice != "" {
		outcome = sdk.NewRequestPermissionOutcomeSelected(choice)
	}
	m.write(object{"id": to.ID, "result": sdk.RequestPermissionResponse{Outcome: outcome}})
}

// withdraw takes back the requests that match.
func (m *machine) withdraw(matches func(request) bool) {
	for _, id := range slices.Sorted(maps.Keys(m.Turn.Requests)) {
		if pending := m.Turn.Requests[id]; matches(pending) {
			m.reply(pending, "")
			m.Emit(providers.Settled{RequestID: id})
			delete(m.Turn.Requests, id)
		}
	}
}

func (m *machine) withdrawRequests() { m.withdraw(func(request) bool { return true }) }

func (m *machine) onCancelRequest(id json.RawMessage) {
	m.withdraw(func(pending request) bool { return bytes.Equal(pending.ID, id) })
}
