package acp

import (
	"cmp"
	"slices"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"agentd/providers"
	"agentd/providers/internal/wire"
)

const (
	planNote = "You are in plan mode: read, and reply with a plan. Edits and commands will be refused until the user accepts it."
	editNote = "Plan mode is over: you may edit files and run commands."

	maxPlanReminders = 3 // in one turn
)

// turn is forgotten when it ends. It may take several prompts: a refusal
// has no room for a reason, so that follows in a prompt of its own.
type turn struct {
	Running     bool     `json:"running,omitempty"`
	Prompting   bool     `json:"prompting,omitempty"` // a prompt has no response yet
	Heard       bool     `json:"heard,omitempty"`     // the agent has begun on that prompt
	Interrupted bool     `json:"interrupted,omitempty"`
	Unread      string   `json:"unread,omitempty"` // the id of the prompt's message, until it is delivered
	Reasons     []string `json:"reasons,omitempty"`
	Blocked     bool     `json:"blocked,omitempty"` // the last thing that happened is that plan mode refused a call
	Reminders   int      `json:"reminders,omitempty"`
	Compacting  bool     `json:"compacting,omitempty"`
	Retried     bool     `json:"retried,omitempty"` // OpenCode has taken a failure for one that may pass
	Cost        *float64 `json:"cost,omitempty"`    // of the whole conversation, as reported during the prompt

	Command *providers.Message `json:"command,omitempty"` // was sent as a slash command, and has had no effect yet
	Ignored string             `json:"ignored,omitempty"` // the id of a message that turned out to be none

	Text     growing            `json:"text,omitzero"`
	Calls    map[string]*call   `json:"calls,omitempty"`
	Requests map[string]request `json:"requests,omitempty"`
}

// Send implements providers.Machine. A message for a running turn follows its present prompt.
func (m *machine) Send(message providers.Message) providers.Step {
	m.Held = append(m.Held, message)
	m.Turn.Running = true
	m.advance()
	return m.Flush()
}

// advance sends the next held message, once the agent is ready for it.
func (m *machine) advance() {
	if m.Session == "" || len(m.Awaited) > 0 || len(m.Held) == 0 || m.applySettings() {
		return
	}
	message := m.Held[0]
	m.Held = m.Held[1:]

	var blocks []sdk.ContentBlock
	if command := slashCommand(message.Text); command != "" && message.ID != m.Turn.Ignored {
		m.Turn.Compacting, m.Turn.Command = command == "compact", &message
	} else if preamble := m.preamble(message.Text); preamble != "" {
		blocks = append(blocks, sdk.TextBlock(preamble))
	}
	if message.Text != "" {
		blocks = append(blocks, sdk.TextBlock(message.Text))
	}
	if len(message.Images) > 0 && !m.Images {
		m.put(providers.Entry{Type: providers.Error, Content: "This agent takes no images, so it got the message without them."})
		message.Images = nil
	}
	for _, image := range message.Images {
		blocks = append(blocks, sdk.ImageBlock(image.Data, image.MediaType))
	}
	m.prompt(blocks...)
	m.Turn.Unread = message.ID
}

// slashCommand returns the command that text starts with, if it does.
func slashCommand(text string) string {
	if words := strings.Fields(text[:min(len(text), 100)]); len(words) > 0 && strings.LastIndex(words[0], "/") == 0 {
		return words[0][1:]
	}
	return ""
}

// preamble is what the agent has yet to be told: the protocol has no system prompt.
func (m *machine) preamble(text string) string {
	var notes []string
	if m.Options.Instructions != "" && m.Options.Resume.NativeID == "" {
		notes, m.Options.Instructions = append(notes, m.Options.Instructions), ""
	}
	planning := m.Options.Mode == providers.PlanMode
	if planning {
		notes = append(notes, planNote)
	} else if m.Planned {
		notes = append(notes, editNote)
	}
	m.Planned = planning
	if len(notes) == 0 && strings.HasPrefix(strings.TrimSpace(text), "/") {
		notes = append(notes, "The message starts with a path.") // OpenCode would drop it as an unknown command
	}
	if len(notes) == 0 {
		return ""
	}
	return "<system-reminder>\n" + strings.Join(notes, "\n\n") + "\n</system-reminder>\n\n"
}

func (m *machine) prompt(blocks ...sdk.ContentBlock) {
	m.Turn.Prompting, m.Turn.Heard, m.Turn.Blocked = true, false, false
	m.call(sdk.AgentMethodSessionPrompt, sdk.PromptRequest{SessionId: m.Session, Prompt: blocks})
	if m.Turn.Interrupted {
		m.cancel()
	}
}

// markActive notes a sign that the agent is at work on the prompt.
func (m *machine) markActive() {
	if !m.Turn.Heard && m.Turn.Interrupted {
		m.cancel() // the first one may have come before there was anything to cancel
	}
	m.Turn.Heard, m.Turn.Command = true, nil
	m.delivered()
}

func (m *machine) delivered() {
	if m.Turn.Unread != "" {
		m.Emit(providers.Delivered{MessageID: m.Turn.Unread})
		m.Turn.Unread = ""
	}
}

// Interrupt implements providers.Machine.
func (m *machine) Interrupt() providers.Step {
	m.Turn.Interrupted = m.Turn.Running
	if m.Turn.Prompting {
		m.cancel()
		m.withdrawRequests()
	}
	return m.Flush()
}

func (m *machine) cancel() {
	m.write(object{"method": sdk.AgentMethodSessionCancel, "params": sdk.CancelNotification{SessionId: m.Session}})
}

func (m *machine) promptEnded(f wire.Frame) {
	t, response := &m.Turn, wire.Decode[sdk.PromptResponse](f.Result)
	t.Prompting = false
	if f.Error == nil && m.resendAsText() {
		return
	}
	m.delivered()
	m.fold()
	m.withdrawRequests()
	m.abandonCalls()
	m.spend(response.Usage)

	outcome := m.outcome(f.Error, response.StopReason)
	if outcome == providers.Succeeded && m.sendNextPrompt() {
		return
	}
	for _, message := range m.Held {
		m.Emit(providers.Dropped{MessageID: message.ID})
	}
	m.Held, m.Turn = nil, turn{}
	m.Emit(providers.TurnEnded{Outcome: outcome})
}

// resendAsText saves a message such as "/tmp is full" from an agent that drops what looks like an unknown
// command. That cannot be told beforehand, since an agent may list its commands after the first prompt is sent.
func (m *machine) resendAsText() bool {
	t, message := &m.Turn, m.Turn.Command
	t.Command = nil
	if message == nil || t.Interrupted || t.Compacting || slices.Contains(m.Commands, slashCommand(message.Text)) {
		return false
	}
	t.Ignored, m.Held = message.ID, slices.Insert(m.Held, 0, *message)
	m.advance()
	return true
}

// outcome judges a prompt's response, and says what went wrong.
func (m *machine) outcome(err *wire.Error, reason sdk.StopReason) providers.Outcome {
	failure := providers.Entry{Type: providers.Error}
	switch {
	case m.Turn.Interrupted, reason == sdk.StopReasonCancelled:
		return providers.Interrupted
	case err != nil:
		failure.Code, failure.Content = m.explain(err)
	case reason == sdk.StopReasonMaxTokens:
		failure.Content = "The reply was cut off at the model's limit of tokens."
	case reason == sdk.StopReasonMaxTurnRequests:
		failure.Content = "The agent stopped at its limit of requests for one turn."
	case reason == sdk.StopReasonRefusal:
		failure.Code, failure.Content = providers.CodeRefused, "The model refused to go on."
	case m.Turn.Compacting && m.Dialect == openCode:
		m.note(providers.CodeCompacted, "The agent summarised the conversation so far.")
		return providers.Succeeded
	case !m.Turn.Heard:
		m.note("", "The agent ended its turn without a reply.")
		return providers.Succeeded
	default:
		return providers.Succeeded
	}
	m.put(failure)
	return providers.Failed
}

// sendNextPrompt sends the turn's next prompt, and reports whether there was one.
func (m *machine) sendNextPrompt() bool {
	t := &m.Turn
	t.Compacting = false
	if t.Blocked && t.Reminders < maxPlanReminders { // OpenCode stops at a refusal
		t.Reminders++
		t.Reasons = append(t.Reasons, "That call was refused. "+planNote)
	}
	switch {
	case len(t.Reasons) > 0:
		m.prompt(sdk.TextBlock(strings.Join(t.Reasons, "\n\n")))
		t.Reasons = nil
	case len(m.Held) > 0:
		m.advance()
	default:
		return false
	}
	return true
}

// spend reports a prompt's usage. The agent's cost is a running total, which after
// a resume has no known start; that one prompt is priced from its tokens instead.
func (m *machine) spend(reported *sdk.Usage) {
	if m.Counted {
		return
	}
	var usage providers.Usage
	if reported != nil {
		count := func(n *int64) int64 { return *cmp.Or(n, new(int64)) }
		usage = providers.Usage{
			InputTokens: reported.InputTokens, OutputTokens: reported.OutputTokens + count(reported.ThoughtTokens),
			CacheReadTokens: count(reported.CachedReadTokens), CacheWriteTokens: count(reported.CachedWriteTokens),
		}
	}
	if total := m.Turn.Cost; total != nil {
		if m.Cost != nil && *total >= *m.Cost {
			usage.CostUSD = new(*total - *m.Cost)
		}
		m.Cost, m.Turn.Cost = total, nil
	}
	if usage.Tokens() > 0 || usage.CostUSD != nil && *usage.CostUSD > 0 {
		m.Emit(providers.Spent{Model: m.pricedModel(), Usage: usage})
	}
}
