package claude

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"agentd/providers"
	"agentd/providers/internal/wire"
)

// openBlock is a text that has begun to stream and has not yet come whole.
type openBlock struct {
	Index int                 `json:"index"`
	Type  providers.EntryType `json:"type"`
}

func (b openBlock) key() string { return string(b.Type) + "-" + strconv.Itoa(b.Index) }

func (m *machine) Decode(data []byte) (step providers.Step) {
	if len(bytes.TrimSpace(data)) == 0 {
		return step
	}
	var l line
	if err := unmarshal(data, &l); err != nil || l.Type == "" {
		step.Emit(wire.Damage(data))
		return step
	}
	switch l.Type {
	case "stream_event":
		m.onStream(&step, &l)
	case "assistant":
		m.onAssistant(&step, &l)
	case "user":
		m.onUser(&step, &l)
	case "system":
		m.onSystem(&step, &l)
	case "result":
		m.onResult(&step, &l)
	case "command_lifecycle":
		m.onLifecycle(&step, &l)
	case "control_request":
		m.onRequest(&step, l.RequestID, l.Request)
	case "control_response":
		m.onResponse(&step, l.Response)
	case "control_cancel_request":
		step.Emit(providers.Settled{RequestID: l.RequestID})
		if m.Deputy {
			step.Emit(providers.Settled{RequestID: byGuard + l.RequestID})
		}
	case "rate_limit_event":
		m.onRateLimit(&step, l.RateLimit)
	case "conversation_reset": // the new id comes with the next init line
		m.Anchor, m.Totals, m.Tools.Todos = "", totals{Seen: true}, nil
		step.Emit(put(notice(providers.CodeCleared, clearedText)))
	default:
		return step
	}
	if !m.Ready {
		m.Ready = true
		step.Events = slices.Insert(step.Events, 0, providers.Event(providers.Ready{}))
	}
	return step
}

// begin notes that the main agent is at work, whether a message or a finished job set it off.
func (m *machine) begin(step *providers.Step) {
	if m.Turn.Running {
		return
	}
	m.Turn.Running, m.Turn.Awaited, m.Opened = true, false, true
	if m.Jobs.Stopped { // or the model would start the stopped work again
		m.Turn.Interrupted, m.Jobs.Stopped = true, false
	}
	step.Emit(providers.TurnStarted{})
	if !m.Receipts && len(m.Unread) > 0 {
		m.deliver(step, m.Unread[0])
	}
	m.Jobs.publish(step)
}

// take removes a message from the unread ones, and reports whether it was there.
func (m *machine) take(id string) bool {
	i := slices.Index(m.Unread, id)
	if i >= 0 {
		m.Unread = slices.Delete(m.Unread, i, i+1)
	}
	return i >= 0
}

func (m *machine) deliver(step *providers.Step, id string) {
	if m.take(id) {
		m.Turn.Prompted = true
		step.Emit(providers.Delivered{MessageID: id})
	}
}

func (m *machine) onLifecycle(step *providers.Step, l *line) {
	m.Receipts = true
	switch l.State {
	case "started":
		if slices.Contains(m.Unread, l.CommandUUID) {
			m.begin(step)
		}
		m.deliver(step, l.CommandUUID)
	case "completed":
		m.deliver(step, l.CommandUUID)
	case "cancelled", "discarded":
		if m.take(l.CommandUUID) {
			step.Emit(providers.Dropped{MessageID: l.CommandUUID})
		}
		if m.Turn.Awaited && len(m.Unread)+len(m.Held) == 0 {
			step.Emit(providers.TurnEnded{Outcome: providers.Interrupted, Anchor: m.Anchor})
			m.Turn = turn{}
		}
	}
}

func (m *machine) onStream(step *providers.Step, l *line) {
	if l.Parent != "" { // a sub-agent's text comes whole
		return
	}
	switch l.Event.Type {
	case "message_start":
		m.begin(step)
		for _, open := range m.Turn.Growing { // left by a reply that broke off
			step.Emit(providers.Fold{Key: open.key()})
		}
		m.Turn.Growing = nil
	case "message_delta":
		if l.Event.Usage != nil {
			accrue(step, *l.Event.Usage, m.Model)
		}
	case "content_block_delta":
		open, text := openBlock{l.Event.Index, providers.Assistant}, l.Event.Delta.Text
		if text == "" {
			open.Type, text = providers.Thinking, l.Event.Delta.Thinking
		}
		if !slices.Contains(m.Turn.Growing, open) {
			if strings.TrimSpace(text) == "" {
				return
			}
			m.Turn.Growing = append(m.Turn.Growing, open)
		}
		if text != "" {
			step.Emit(providers.Grow{Key: open.key(), Entry: providers.Entry{Type: open.Type}, Text: text})
		}
	}
}

// closeBlock returns the key under which a text of the main agent has grown, if it has.
func (m *machine) closeBlock(entry providers.Entry) string {
	i := slices.IndexFunc(m.Turn.Growing, func(b openBlock) bool { return b.Type == entry.Type })
	if i < 0 || entry.ParentID != "" {
		return ""
	}
	key := m.Turn.Growing[i].key()
	m.Turn.Growing = slices.Delete(m.Turn.Growing, i, i+1)
	return key
}

func (m *machine) onAssistant(step *providers.Step, l *line) {
	main := l.Parent == ""
	if main {
		m.begin(step)
	}
	// A real reply can carry an error too, as when it ran into the output limit.
	if l.Error != "" && (l.Message.Model == syntheticModel || l.Message.Model == "") {
		entry := apiFailure(l.Error, l.Message.Content.text())
		entry.ParentID = l.Parent
		step.Emit(put(entry))
		m.Turn.ErrorShown = m.Turn.ErrorShown || main
		return
	}
	if m.Turn.Compacted && l.Message.Model == syntheticModel {
		return
	}
	if !main {
		m.accrueDelegated(step, l.Message)
	}
	for _, b := range l.Message.Content {
		if entry, ok := m.Tools.reply(b, origin{Parent: l.Parent, Dir: m.Dir}); ok {
			step.Emit(providers.Put{Key: m.closeBlock(entry), Entry: entry})
		}
	}
	if l.CommandOutcome.Kind != "" && l.CommandOutcome.Kind != "restart_required" {
		m.Turn.CommandFailed = true
	}
	if main && l.Message.Model != syntheticModel {
		m.Anchor, m.Turn.Replied = l.UUID, true
		m.fill(step, l.Message.Usage.prompt())
	}
}

func (m *machine) fill(step *providers.Step, tokens int64) {
	if tokens > 0 && tokens != m.Context {
		m.Context = tokens
		step.Emit(providers.ContextFill{Used: tokens})
	}
}

// onUser reads tool results and what slash commands print. The session has already
// stored what the user said, and the changes of settings that the CLI remarks on between turns.
func (m *machine) onUser(step *providers.Step, l *line) {
	if l.IsReplay {
		m.deliver(step, l.UUID)
	} else if l.Parent == "" && !l.IsSynthetic {
		m.Anchor = l.UUID
	}
	for _, b := range l.Message.Content {
		if b.Type == "tool_result" {
			for _, entry := range m.Tools.result(b, l.Outcome, origin{Parent: l.Parent, Dir: m.Dir}) {
				step.Emit(put(entry))
			}
		} else if output, ok := commandOutput(b.Text); ok && output != "" && m.Turn.Running && !m.Turn.Compacted {
			step.Emit(put(notice(codeCommandOutput, output)))
		}
	}
}

func (m *machine) onSystem(step *providers.Step, l *line) {
	switch l.Subtype {
	case "init":
		m.onInit(step, l)
	case "status":
		m.onMode(step, l.PermissionMode)
		if l.Status == "compacting" {
			step.Emit(put(notice(codeCompacting, "Compacting the conversation…")))
		} else if l.CompactError != "" {
			step.Emit(put(failure(codeAgentError, "Cannot compact the conversation: "+l.CompactError)))
		}
	case "compact_boundary":
		m.Turn.Compacted = m.Turn.Running
		m.Anchor = "" // a fork at the summary would lose the messages that were kept after it
		step.Emit(put(compacted(l.Compaction.Before)))
		m.fill(step, l.Compaction.After)
	case "api_retry":
		step.Emit(put(retrying(l)))
	case "informational", "local_command_output", "model_fallback", "model_refusal_fallback", "model_consent_fallback":
		if l.PreventsTurn && !m.Turn.Replied {
			reason, _, _ := strings.Cut(l.Content, "\n\nOriginal prompt:")
			step.Emit(put(failure(providers.CodeBlocked, strings.TrimSpace(reason))))
		} else if l.Content != "" {
			step.Emit(put(notice("", l.Content)))
		}
	default:
		m.Jobs.follow(step, l, m.Turn.Running)
	}
}

func (m *machine) onInit(step *providers.Step, l *line) {
	m.Receipts = m.Receipts || slices.Contains(l.Capabilities, "msg_lifecycle_v1")
	m.begin(step)
	if l.SessionID != "" && l.SessionID != m.NativeID && !m.Unsaved {
		m.NativeID = l.SessionID
		step.Emit(providers.Identified{NativeID: l.SessionID})
	}
	if l.Model != m.Model {
		m.Model = l.Model
		step.Emit(providers.Described{Version: l.Version, Model: modelName(l.Model)})
	}
	m.tellMissing(step, l)
	if m.Turn.Interrupted {
		m.control(step, interrupt, object{})
	}
}
