package claude

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"agentd/providers"
)

// result is the line that ends a turn.
type result struct {
	IsError        bool     `json:"is_error"`
	TerminalReason string   `json:"terminal_reason"`
	Text           string   `json:"result"`
	Errors         []string `json:"errors"`
	DurationMS     float64  `json:"duration_ms"`
	MessageIDs     []string `json:"user_message_uuids"`

	Usage       apiUsage              `json:"usage"`
	TurnByModel map[string]modelUsage `json:"model_usage_since_last_result"`
	SumByModel  map[string]modelUsage `json:"modelUsage"`
	SumUSD      *float64              `json:"total_cost_usd"`
}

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
		step.Emit(damage(data))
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
	case "rate_limit_event":
		m.onRateLimit(&step, l.RateLimit)
	case "conversation_reset": // the new id comes with the next init line
		m.Anchor, m.Totals, m.Tools.Todos = "", totals{Seen: true}, nil
		step.Emit(put(notice(codeCleared, clearedText)))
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
	m.Turn.Running, m.Opened = true, true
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
	for _, b := range l.Message.Content {
		if entry, ok := m.Tools.reply(b, origin{Parent: l.Parent, Dir: m.Dir}); ok {
			step.Emit(providers.Put{Key: m.closeBlock(entry), Entry: entry})
		}
	}
	if main && l.Message.Model != syntheticModel {
		m.Anchor = l.UUID
		m.fill(step, l.Message.Usage.prompt())
	}
}

func (m *machine) fill(step *providers.Step, tokens int64) {
	if tokens > 0 && tokens != m.Context {
		m.Context = tokens
		step.Emit(providers.ContextFill{Used: tokens})
	}
}

// onUser reads tool results and the CLI's own remarks. The session has already stored what the user said.
func (m *machine) onUser(step *providers.Step, l *line) {
	if l.IsReplay {
		m.deliver(step, l.UUID)
	} else if l.Parent == "" {
		m.Anchor = l.UUID
	}
	for _, b := range l.Message.Content {
		if b.Type == "tool_result" {
			for _, entry := range m.Tools.result(b, l.Outcome, origin{Parent: l.Parent, Dir: m.Dir}) {
				step.Emit(put(entry))
			}
		} else if output, ok := commandOutput(b.Text); ok && output != "" {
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
		step.Emit(put(compacted(l.Compaction.Before)))
		m.fill(step, l.Compaction.After)
	case "api_retry":
		step.Emit(put(retrying(l)))
	case "informational", "local_command_output", "model_fallback":
		if l.Content != "" {
			step.Emit(put(notice("", l.Content)))
		}
	default:
		m.Jobs.follow(step, l, m.Turn.Running)
	}
}

func (m *machine) onInit(step *providers.Step, l *line) {
	m.begin(step)
	if l.SessionID != "" && l.SessionID != m.NativeID && !m.Unsaved {
		m.NativeID = l.SessionID
		step.Emit(providers.Identified{NativeID: l.SessionID})
	}
	if l.Model != m.Model {
		m.Model = l.Model
		step.Emit(providers.Described{Version: l.Version, Model: modelName(l.Model)})
	}
	if m.Turn.Interrupted {
		m.control(step, interrupt, object{})
	}
}

func (m *machine) onResult(step *providers.Step, l *line) {
	reason := strings.Join(slices.DeleteFunc(l.Errors, isDiagnostic), "\n")
	if !m.Opened && l.IsError && reason != "" { // the process gives up before its first turn
		m.Explained = true
		if m.Resumed {
			step.Emit(providers.ResumeFailed{Reason: reason})
		} else {
			step.Emit(providers.Fatal{Code: codeAgentError, Reason: reason})
		}
		return
	}
	m.begin(step)
	for _, id := range l.MessageIDs {
		m.deliver(step, id)
	}
	for _, spent := range m.Totals.spent(&l.result, m.Model, m.Resumed) {
		step.Emit(spent)
	}
	if window := cmp.Or(l.TurnByModel[m.Model].Window, l.SumByModel[m.Model].Window); window > 0 {
		step.Emit(providers.ContextFill{Used: m.Context, Window: window})
	}
	outcome := m.outcome(l)
	if outcome == providers.Failed && !m.Turn.ErrorShown {
		kind := ""
		if m.Turn.Limited {
			kind = "rate_limit"
		}
		fallback := fmt.Sprintf("The turn failed (%s).", cmp.Or(l.TerminalReason, l.Subtype))
		step.Emit(put(apiFailure(kind, cmp.Or(reason, l.Text, fallback))))
	}
	step.Emit(providers.TurnEnded{Outcome: outcome, Duration: time.Duration(l.DurationMS) * time.Millisecond, Anchor: m.Anchor})
	m.Turn = turn{}
	m.Tools.endTurn(m.Jobs.hasAgent())
}

// outcome cannot go by subtype: a failed request says "success", and an interrupt says it is an error.
func (m *machine) outcome(l *line) providers.Outcome {
	failed := l.IsError || strings.HasPrefix(l.Subtype, "error")
	switch {
	case strings.HasPrefix(l.TerminalReason, "aborted"), l.TerminalReason == "" && m.Turn.Interrupted && failed:
		return providers.Interrupted
	case failed:
		return providers.Failed
	default:
		return providers.Succeeded
	}
}

func isDiagnostic(text string) bool { return strings.HasPrefix(text, "[ede_diagnostic]") }
