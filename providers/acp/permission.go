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
	"agentd/providers/internal/files"
	"agentd/providers/internal/wire"
)

// request is a request for permission that the user has yet to answer.
type request struct {
	ID     json.RawMessage        `json:"id"`
	Call   string                 `json:"call"`
	Allow  sdk.PermissionOptionId `json:"allow"`
	Reject sdk.PermissionOptionId `json:"reject"`
}

// verdict is what the mode makes of a request.
type verdict int

const (
	askUser verdict = iota
	allow
	refuse
)

func (m *machine) onPermissionRequest(id json.RawMessage, asking sdk.RequestPermissionRequest) {
	r := asked(asking.ToolCall)
	// agentd keeps the lasting grants, so that they can be taken back and do not outlast a change of mode.
	pending := request{
		ID: id, Call: r.id,
		Allow:  option(asking.Options, sdk.PermissionOptionKindAllowOnce, sdk.PermissionOptionKindAllowAlways),
		Reject: option(asking.Options, sdk.PermissionOptionKindRejectOnce, sdk.PermissionOptionKindRejectAlways),
	}
	if m.Turn.Prompting {
		m.heard()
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

	entry := m.approvalEntry(r, c)
	switch m.judge(entry, r, c) {
	case allow:
		c.Permitted = true
		m.reply(pending, pending.Allow)
	case refuse:
		m.Turn.Blocked = true
		m.reply(pending, pending.Reject)
	case askUser:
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
		for _, path := range m.paths(r) {
			e.Needs = append(e.Needs, providers.Need{Kind: providers.NeedEdit, Subject: path})
		}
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
	e.Reason = strings.TrimSpace(e.Reason + "\n" + r.text())
	return e
}

func (m *machine) judge(entry providers.Entry, r report, c *call) verdict {
	reads := c.Kind == sdk.ToolKindRead || c.Kind == sdk.ToolKindSearch || c.Kind == sdk.ToolKindFetch
	switch mode := m.Options.Mode; {
	case mode == providers.PlanMode && (!reads || writes(r.kind)):
		return refuse
	case r.kind == sdk.ToolKindSwitchMode && mode != providers.FullMode: // it might stop asking
		return askUser
	case mode == providers.FullMode:
		return allow
	case mode == providers.EditMode && writes(r.kind) && r.kind != sdk.ToolKindExecute && m.ordinaryFiles(m.paths(r)):
		return allow
	}
	return askUser
}

// ordinaryFiles reports whether all paths lie in the worktree, and none is one that git or the agent would obey.
func (m *machine) ordinaryFiles(paths []string) bool {
	obeyed := []string{".git", ".agentd.toml", ".gemini", ".opencode", "opencode.json", "opencode.jsonc"}
	for _, path := range paths {
		inside := files.RelativeTo(m.Options.Worktree, path)
		if filepath.IsAbs(inside) {
			return false
		}
		for name := range strings.SplitSeq(strings.ToLower(inside), "/") {
			if slices.Contains(obeyed, name) {
				return false
			}
		}
	}
	return len(paths) > 0
}

// Answer implements providers.Machine.
func (m *machine) Answer(entry providers.Entry, answer providers.Answer) providers.Step {
	pending, waits := m.Turn.Requests[entry.RequestID]
	if !waits {
		return providers.Step{}
	}
	delete(m.Turn.Requests, entry.RequestID)
	if answer.Decision == providers.Deny {
		m.reply(pending, pending.Reject)
		if answer.Message != "" {
			m.Turn.Reasons = append(m.Turn.Reasons, "I refused your request, because: "+answer.Message)
		}
		return m.flush()
	}
	if c := m.Turn.Calls[pending.Call]; c != nil {
		c.Permitted = true
	}
	m.reply(pending, pending.Allow)
	return m.flush()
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
			m.emit(providers.Settled{RequestID: id})
			delete(m.Turn.Requests, id)
		}
	}
}

func (m *machine) withdrawRequests() { m.withdraw(func(request) bool { return true }) }

func (m *machine) onCancelRequest(id json.RawMessage) {
	m.withdraw(func(pending request) bool { return bytes.Equal(pending.ID, id) })
}
