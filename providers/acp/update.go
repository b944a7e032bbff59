package acp

import (
	"fmt"

	sdk "github.com/coder/acp-go-sdk"

	"agentd/providers"
)

// growing is the text entry that chunks go to.
type growing struct {
	Key     string              `json:"key"`
	Type    providers.EntryType `json:"type"`
	Message sdk.MessageId       `json:"message,omitempty"`
}

func (m *machine) onUpdate(n sdk.SessionNotification) {
	switch u := n.Update; {
	case m.Session != "" && n.SessionId != m.Session:
	case u.AvailableCommandsUpdate != nil:
		var commands []providers.SlashCommand
		m.Commands = nil
		for _, command := range u.AvailableCommandsUpdate.AvailableCommands {
			m.Commands = append(m.Commands, command.Name)
			commands = append(commands, providers.SlashCommand{Name: command.Name, Description: command.Description})
		}
		m.Emit(providers.Described{Commands: commands})
	case u.ConfigOptionUpdate != nil:
		m.describe(sessionState{ConfigOptions: u.ConfigOptionUpdate.ConfigOptions}, false)
	case u.UsageUpdate != nil:
		m.onUsage(*u.UsageUpdate)
	case u.Notice != nil:
		m.note("", u.Notice.Title)
	case m.Turn.Prompting: // anything else outside a prompt is the history of a loaded conversation
		m.onWork(u)
	}
}

func (m *machine) onWork(u sdk.SessionUpdate) {
	switch {
	case u.AgentMessageChunk != nil:
		m.grow(providers.Assistant, u.AgentMessageChunk.MessageId, u.AgentMessageChunk.Content)
	case u.AgentThoughtChunk != nil:
		m.grow(providers.Thinking, u.AgentThoughtChunk.MessageId, u.AgentThoughtChunk.Content)
	case u.ToolCall != nil:
		m.markActive()
		m.onCall(started(*u.ToolCall))
	case u.ToolCallUpdate != nil:
		m.markActive()
		m.onCall(updated(*u.ToolCallUpdate))
	case u.Plan != nil:
		m.markActive()
		m.onPlan(u.Plan.Entries)
	case u.CompactionUpdate != nil && u.CompactionUpdate.Status == sdk.CompactionStatusCompleted:
		m.markActive()
		m.note(providers.CodeCompacted, "The agent summarised the conversation so far.")
	}
}

func (m *machine) onUsage(u sdk.SessionUsageUpdate) {
	m.Emit(providers.ContextFill{Used: u.Used, Window: u.Size})
	switch {
	case u.Cost == nil || u.Cost.Currency != "USD":
	case m.Turn.Prompting:
		m.Turn.Cost = &u.Cost.Amount
	case m.Cost == nil:
		m.Cost = &u.Cost.Amount
	}
}

func (m *machine) grow(kind providers.EntryType, message *sdk.MessageId, content sdk.ContentBlock) {
	m.markActive()
	text := textOf(content)
	if text == "" {
		return
	}
	next := growing{Key: m.Turn.Text.Key, Type: kind}
	if message != nil {
		next.Message = *message
	}
	if next != m.Turn.Text {
		m.fold()
		next.Key = m.uniqueID()
	}
	m.Turn.Text, m.Turn.Blocked = next, false
	m.Emit(providers.Grow{Key: next.Key, Entry: providers.Entry{Type: kind}, Text: text})
}

func (m *machine) fold() {
	if key := m.Turn.Text.Key; key != "" {
		m.Emit(providers.Fold{Key: key})
		m.Turn.Text = growing{}
	}
}

func textOf(content sdk.ContentBlock) string {
	switch {
	case content.Text != nil:
		return content.Text.Text
	case content.ResourceLink != nil:
		return content.ResourceLink.Uri
	case content.Image != nil:
		return fmt.Sprintf("[%s]", content.Image.MimeType)
	}
	return ""
}

// onPlan shows what the protocol calls a plan, which is a to-do list.
func (m *machine) onPlan(steps []sdk.PlanEntry) {
	use := providers.Entry{Type: providers.ToolUse, ToolUseID: m.uniqueID(), Tool: "plan", Action: providers.TrackTodos}
	for _, step := range steps {
		use.Todos = append(use.Todos, todo(step.Content, string(step.Status)))
	}
	m.put(use)
	m.put(providers.Entry{Type: providers.ToolResult, ToolUseID: use.ToolUseID, Tool: use.Tool})
}

func todo(text, status string) providers.Todo {
	if status != "in_progress" && status != "completed" {
		status = "pending"
	}
	return providers.Todo{Text: text, Status: status}
}
