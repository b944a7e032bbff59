package acp

import (
	"encoding/json"
	"fmt"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"agentd/providers"
	"agentd/providers/internal/wire"
)

// machine follows one process. Its exported fields are its saved state.
type machine struct {
	wire.Peer
	Dialect string            `json:"dialect,omitempty"`
	Options providers.Options `json:"options"`
	Images  bool              `json:"images,omitempty"`  // the agent takes them
	Guarded bool              `json:"guarded,omitempty"` // it has loaded agentd's plug-in
	Counted bool              `json:"counted,omitempty"` // that plug-in reports its usage

	LastID  int64            `json:"last_id"`           // numbers requests and entries' keys
	Awaited map[int64]string `json:"awaited,omitempty"` // the methods of requests that have no response yet

	Session sdk.SessionId `json:"session,omitempty"` // set once it is open
	Model   setting       `json:"model,omitzero"`
	Effort  setting       `json:"effort,omitzero"`
	Cost    *float64      `json:"cost,omitempty"` // of the whole conversation, as last reported; nil if unknown

	Commands []string `json:"commands,omitempty"` // the names of its slash commands

	Planned bool                `json:"planned,omitempty"` // the agent was last told that it is in plan mode
	Held    []providers.Message `json:"held,omitempty"`    // wait for the session, a setting or the running prompt
	Turn    turn                `json:"turn,omitzero"`
}

// object is JSON on its way to the agent.
type object = map[string]any

// Decode implements providers.Machine.
func (m *machine) Decode(line []byte) providers.Step {
	switch f, ok := m.Read(line); {
	case !ok, f.Empty():
	case f.Method == "":
		m.onResponse(f)
	case f.Method == sdk.ClientMethodSessionUpdate:
		m.onUpdate(wire.Decode[sdk.SessionNotification](f.Params))
	case f.Method == sdk.ProtocolMethodCancelRequest:
		m.onCancelRequest(wire.Decode[map[string]json.RawMessage](f.Params)["requestId"])
	case f.Method == guardLoaded:
		m.onGuardLoaded(f.Params)
	case f.Method == guardSpent:
		m.onGuardSpent(f.Params)
	case f.Method == guardRetry:
		m.Turn.Retried = m.Turn.Running
		m.note(providers.CodeRetry, "OpenCode is trying again: "+wire.Decode[wire.Error](f.Params).Message)
	case f.Method == guardMissing:
		m.note(providers.CodeMissing, wire.Decode[wire.Error](f.Params).Message)
	case f.ID == nil:
	case f.Method == sdk.ClientMethodSessionRequestPermission, f.Method == guardAsks:
		m.onPermissionRequest(request{ID: f.ID, Guard: f.Method == guardAsks}, wire.Decode[sdk.RequestPermissionRequest](f.Params))
	default: // files and terminals were not offered
		m.write(object{"id": f.ID, "error": sdk.NewMethodNotFound(f.Method)})
	}
	return m.Flush()
}

func (m *machine) onResponse(f wire.Frame) {
	id := wire.Decode[int64](f.ID)
	method := m.Awaited[id]
	delete(m.Awaited, id)
	switch method {
	case "":
	case sdk.AgentMethodInitialize:
		m.initialized(f)
	case sdk.AgentMethodSessionNew, sdk.AgentMethodSessionLoad, sdk.AgentMethodSessionResume:
		m.opened(f, method == sdk.AgentMethodSessionNew)
	case sdk.AgentMethodSessionPrompt:
		m.promptEnded(f)
	default:
		m.settingChanged(f, method)
	}
}

// StopJob implements providers.Machine. The protocol has no background work.
func (m *machine) StopJob(string) providers.Step { return providers.Step{} }

// Exited implements providers.Machine.
func (m *machine) Exited(code int, stderr string) providers.Step {
	for _, method := range m.Awaited {
		if code != 0 && (method == sdk.AgentMethodSessionLoad || method == sdk.AgentMethodSessionResume) {
			m.Emit(providers.ResumeFailed{Reason: strings.TrimSpace(stderr)})
		}
	}
	return m.Flush()
}

// request sends a request, and remembers it under purpose until its response comes.
func (m *machine) request(purpose, method string, params any) {
	m.LastID++
	if m.Awaited == nil {
		m.Awaited = map[int64]string{}
	}
	m.Awaited[m.LastID] = purpose
	m.write(object{"id": m.LastID, "method": method, "params": params})
}

func (m *machine) call(method string, params any) { m.request(method, method, params) }

func (m *machine) write(message object) {
	message["jsonrpc"] = "2.0"
	m.Lines = append(m.Lines, wire.Encode(message))
}

// put adds an entry, which ends the text before it.
func (m *machine) put(entry providers.Entry) {
	m.fold()
	m.Emit(providers.Put{Entry: entry})
}

func (m *machine) note(code, text string) {
	m.put(providers.Entry{Type: providers.System, Code: code, Content: text})
}

// uniqueID makes an id that no other process of the conversation has used.
func (m *machine) uniqueID() string {
	m.LastID++
	return fmt.Sprint(m.Options.RunID, "-", m.LastID)
}

const authRequired = -32000

// explain turns the agent's error into an entry's code and text.
func (m *machine) explain(err *wire.Error) (code, text string) {
	text = strings.TrimPrefix(err.Message, "Internal error: ")
	data := wire.Decode[struct{ Details, ErrorName string }](err.Data)
	if data.Details != "" {
		text += ": " + data.Details
	}
	if err.Code == authRequired {
		return providers.CodeAuth, dialectOf(m.Dialect).title + " is not logged in (" + text + "). Run it once in a terminal and log in, or give it a key in agentd's env file."
	}
	// OpenCode gives no status, but has tried again whatever may pass.
	if m.Dialect == openCode && (data.ErrorName == "APIError" && !m.Turn.Retried || data.ErrorName == "ContextOverflowError") {
		return providers.CodeRefused, text
	}
	return "", text
}

func (m *machine) fail(what string, err *wire.Error) {
	code, text := m.explain(err)
	if code == "" {
		text = what + ": " + text
	}
	m.Session = "" // nothing more may be sent
	m.Emit(providers.Fatal{Code: code, Reason: text})
}
