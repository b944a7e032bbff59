package codex

import (
	"encoding/json"

	"agentd/providers"
	"agentd/providers/internal/wire"
)

// machine follows one app-server process. Its exported fields are its saved state.
type machine struct {
	wire.Peer
	Options  providers.Options `json:"options"`
	Defaults defaults          `json:"defaults"`
	Distrust bool              `json:"distrust,omitempty"` // Codex would load the repository's configuration, and must not
	Fast     bool              `json:"fast,omitempty"`

	Config        object            `json:"config,omitempty"`         // gathered for the thread, until it is open
	Hooked        bool              `json:"hooked,omitempty"`         // Codex runs agentd's hook
	Rivals        bool              `json:"rivals,omitempty"`         // there are hooks that must be off in ask mode, and on otherwise
	ToolApprovals map[string]string `json:"tool_approvals,omitempty"` // when the user's settings ask, by MCP tool or its server's prefix
	Plugins       map[string]bool   `json:"plugins,omitempty"`        // those that may have MCP servers
	ToldPlugins   bool              `json:"told_plugins,omitempty"`

	LastID  int64             `json:"last_id"`
	Awaited map[int64]awaited `json:"awaited"`

	Main       string              `json:"main,omitempty"` // the session's own thread, once it is open
	Identified bool                `json:"identified,omitempty"`
	Threads    map[string]*thread  `json:"threads"`
	Calls      map[string]*call    `json:"calls"`
	Approvals  map[string]approval `json:"approvals"`

	Early       []providers.Message `json:"early,omitempty"` // wait for the thread to open
	Undelivered []undelivered       `json:"undelivered,omitempty"`
	Plan        string              `json:"plan,omitempty"`         // proposed in the running turn
	PlanRequest string              `json:"plan_request,omitempty"` // the proposal that waits for an answer
}

// awaited is a request to Codex, with what is needed to act on its response.
type awaited struct {
	Method  string          `json:"method"`
	Thread  string          `json:"thread,omitempty"`
	Message string          `json:"message,omitempty"` // the id of the message that it carries
	Job     string          `json:"job,omitempty"`     // the one job to stop
	Reply   json.RawMessage `json:"reply,omitempty"`   // a denial, which follows its reason
}

// Decode implements providers.Machine.
func (m *machine) Decode(line []byte) providers.Step {
	switch f, ok := m.Read(line); {
	case !ok:
	case f.Method == "":
		m.onResponse(f)
	case f.ID != nil:
		m.onRequest(f)
	default:
		m.onNotice(f.Method, wire.Decode[notice](f.Params))
	}
	return m.Flush()
}

func (m *machine) onResponse(f wire.Frame) {
	id := wire.Decode[int64](f.ID)
	asked := m.Awaited[id]
	delete(m.Awaited, id)
	switch asked.Method {
	case "initialize":
		m.initialized(f)
	case "model/list":
		m.modelsListed(f)
	case "account/read":
		m.accountRead(f)
	case "account/rateLimits/read":
		m.quotasChanged(wire.Decode[notice](f.Result).RateLimits)
	case "config/read":
		m.configRead(f)
	case "hooks/list":
		m.hooksListed(f)
		m.openWhenKnown()
	case "plugin/installed":
		m.pluginsListed(f)
		m.openWhenKnown()
	case "plugin/read":
		m.pluginRead(f)
		m.openWhenKnown()
	case "fs/writeFile":
		if f.Error != nil {
			m.Emit(providers.Fatal{Reason: "Codex could not record its mode: " + f.Error.Message})
		}
	case "thread/start", "thread/resume", "thread/fork":
		m.opened(f)
	case "turn/start", "thread/compact/start", "review/start":
		m.acknowledged(asked, f)
	case "thread/inject_items":
		if asked.Reply != nil {
			m.write(asked.Reply)
		}
	case "thread/backgroundTerminals/list":
		m.terminalsListed(asked, f)
	}
}

func (m *machine) onNotice(method string, n notice) {
	switch method {
	case "turn/started":
		m.turnStarted(m.thread(n.ThreadID), n.Turn)
	case "turn/completed":
		m.turnCompleted(m.thread(n.ThreadID), n.Turn)
	case "item/started":
		m.itemStarted(m.thread(n.ThreadID), n.Item)
	case "item/completed":
		m.itemCompleted(m.thread(n.ThreadID), n.Item)
	case "item/agentMessage/delta":
		m.grow(m.thread(n.ThreadID), providers.Assistant, n.ItemID, n.Delta)
	case "item/reasoning/summaryTextDelta", "item/reasoning/textDelta":
		m.grow(m.thread(n.ThreadID), providers.Thinking, n.ItemID, n.Delta)
	case "item/reasoning/summaryPartAdded":
		if n.SummaryIndex > 0 {
			m.grow(m.thread(n.ThreadID), providers.Thinking, n.ItemID, paragraphBreak)
		}
	case "item/commandExecution/outputDelta":
		m.growOutput(n.ItemID, n.Delta)
	case "turn/plan/updated":
		m.LastID++ // an update has no id of its own
		m.put(m.thread(n.ThreadID), todoEntries(m.uniqueID("todo", m.LastID), n.Plan)...)
	case "thread/tokenUsage/updated":
		m.tokensCounted(m.thread(n.ThreadID), n.TurnID, n.TokenUsage)
	case "account/rateLimits/updated":
		m.quotasChanged(n.RateLimits)
	case "serverRequest/resolved":
		m.withdraw(m.requestID(n.RequestID))
	case "error":
		m.failed(m.thread(n.ThreadID), wire.Decode[turnError](n.Error), n.WillRetry)
	case "model/rerouted":
		m.thread(n.ThreadID).Model = n.ToModel
		m.note("Codex sent this turn to " + n.ToModel + ".")
	case "warning", "configWarning", "mcpServer/startupStatus/updated":
		m.note(warning(n))
	case "hook/completed":
		m.hookCompleted(m.thread(n.ThreadID), n.Run)
	}
}

// request sends a request, and remembers it until its response comes.
func (m *machine) request(asked awaited, params object) {
	m.LastID++
	m.Awaited[m.LastID] = asked
	m.write(object{"id": m.LastID, "method": asked.Method, "params": params})
}

func (m *machine) write(message any) {
	m.Lines = append(m.Lines, asciiOnly(wire.Encode(message)))
}

// put adds entries that a thread made.
func (m *machine) put(t *thread, entries ...providers.Entry) {
	for _, entry := range entries {
		entry.ParentID = m.parentID(t.ID)
		m.Emit(providers.Put{Entry: entry})
	}
}

func (m *machine) note(text string) {
	if text != "" {
		m.Emit(providers.Put{Entry: providers.Entry{Type: providers.System, Content: text}})
	}
}
