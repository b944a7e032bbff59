package codex

import (
	"slices"
	"strings"
	"unicode"

	"agentd/providers"
	"agentd/providers/internal/wire"
)

// undelivered is a message that Codex has not yet taken into the thread.
type undelivered struct {
	ID    string `json:"id"`
	Steer bool   `json:"steer,omitempty"`
	Turn  string `json:"turn,omitempty"` // the turn that it was acknowledged for
	Held  bool   `json:"held,omitempty"` // it cannot join the running turn
}

func slashCommands() []providers.SlashCommand {
	return []providers.SlashCommand{
		{Name: "compact", Description: "Summarise the conversation to free context"},
		{Name: "review", Description: "Review the uncommitted changes, or what the rest of the message names"},
	}
}

// Send implements providers.Machine.
func (m *machine) Send(message providers.Message) providers.Step {
	if m.PlanRequest != "" {
		m.Emit(providers.Settled{RequestID: m.PlanRequest})
		m.PlanRequest = ""
	}
	if m.Main == "" {
		m.Early = append(m.Early, message)
	} else {
		m.send(message)
	}
	return m.Flush()
}

func (m *machine) send(message providers.Message) {
	method, params := m.slashCommand(message)
	held := method != "" && m.busy()
	m.Undelivered = append(m.Undelivered, undelivered{ID: message.ID, Steer: message.Steer, Held: held})
	if held {
		return
	}
	if method == "review/start" && m.Options.Confined && m.Options.Mode == providers.AskMode {
		m.refused(len(m.Undelivered)-1, "its reviewer asks about nothing, and cannot be kept from writing in this place; use /review in plan mode")
		return
	}
	if method == "" {
		// turn/start also steers, and unlike turn/steer it cannot lose a race with the turn's end.
		method, params = "turn/start", m.turnSettings()
		params["clientUserMessageId"], params["input"] = message.ID, input(message)
		if m.Options.Instructions != "" { // a resumed thread ignores developerInstructions
			params["additionalContext"] = object{clientName: object{"kind": "application", "value": m.Options.Instructions}}
			m.Options.Instructions = ""
		}
	} else {
		m.thread(m.Main).Expected = true
	}
	if method == "review/start" {
		m.guardReview()
	}
	focus := strings.TrimPrefix(strings.TrimSpace(message.Text), "/compact")
	if method == "thread/compact/start" && focus != "" {
		// The request takes no instructions, so they go into the conversation that is about to be summarised.
		m.request(awaited{Method: "thread/inject_items"}, aside(m.Main, "The user wants this of the coming summary:"+focus))
	}
	m.request(awaited{Method: method, Message: message.ID}, params)
}

// slashCommand returns the request that a message stands for, or no method if it is for the model.
func (m *machine) slashCommand(message providers.Message) (method string, params object) {
	name, argument := strings.TrimSpace(message.Text), ""
	if end := strings.IndexFunc(name, unicode.IsSpace); end >= 0 {
		name, argument = name[:end], strings.TrimSpace(name[end:])
	}
	switch {
	case len(message.Images) > 0:
	case name == "/compact":
		return "thread/compact/start", object{"threadId": m.Main}
	case name == "/review" && argument == "":
		return "review/start", object{"threadId": m.Main, "target": object{"type": "uncommittedChanges"}}
	case name == "/review":
		return "review/start", object{"threadId": m.Main, "target": object{"type": "custom", "instructions": argument}}
	}
	return "", nil
}

// aside is the request that tells the model something outside a message.
func aside(threadID, text string) object {
	return object{
		"threadId": threadID,
		"items":    []object{{"type": "message", "role": "developer", "content": []object{{"type": "input_text", "text": text}}}},
	}
}

func input(message providers.Message) []object {
	var parts []object
	if message.Text != "" || len(message.Images) == 0 {
		parts = append(parts, object{"type": "text", "text": message.Text})
	}
	for _, image := range message.Images {
		parts = append(parts, object{"type": "image", "url": "data:" + image.MediaType + ";base64," + image.Data})
	}
	return parts
}

// busy reports whether the main thread has a turn, or is about to.
func (m *machine) busy() bool {
	return m.thread(m.Main).working() || len(m.Early) > 0 && m.Main == "" ||
		slices.ContainsFunc(m.Undelivered, func(u undelivered) bool { return !u.Held })
}

func (m *machine) acknowledged(asked awaited, f wire.Frame) {
	at := slices.IndexFunc(m.Undelivered, func(u undelivered) bool { return u.ID == asked.Message })
	if at < 0 {
		return
	}
	main, turnID := m.thread(m.Main), wire.Decode[notice](f.Result).Turn.ID
	switch {
	case f.Error != nil:
		main.Expected = main.Expected && asked.Method == "turn/start"
		m.refused(at, f.Error.Message)
	case asked.Method != "turn/start": // a slash command is never echoed
		m.delivered(asked.Message)
	case turnID != "" && turnID == main.LastTurn:
		m.Undelivered[at].Turn = turnID
		m.dropUndelivered(turnID)
	default:
		m.Undelivered[at].Turn = turnID
	}
}

// refused handles an error in place of an acknowledgement.
func (m *machine) refused(at int, reason string) {
	message, main := m.Undelivered[at], m.thread(m.Main)
	m.Undelivered = slices.Delete(m.Undelivered, at, at+1)
	switch {
	case main.working(): // a review or a compaction cannot be steered
		m.Undelivered = append(m.Undelivered, undelivered{ID: message.ID, Held: true})
	case message.Steer:
		m.Emit(providers.Dropped{MessageID: message.ID})
	default:
		main.Stop = false
		m.put(main, providers.Entry{Type: providers.Error, Content: "Codex refused the message: " + reason})
		m.dropUndelivered("")
		m.Emit(providers.TurnEnded{Outcome: providers.Failed, Anchor: main.LastTurn})
	}
}

// echoed handles a userMessage item.
func (m *machine) echoed(clientID string) {
	m.identify()
	if slices.ContainsFunc(m.Undelivered, func(u undelivered) bool { return u.ID == clientID }) {
		m.delivered(clientID)
	}
}

func (m *machine) delivered(id string) {
	m.Undelivered = slices.DeleteFunc(m.Undelivered, func(u undelivered) bool { return u.ID == id })
	m.Emit(providers.Delivered{MessageID: id})
	m.stopWhenSafe(m.thread(m.Main))
}

// dropUndelivered settles the messages that waited for a turn that is over: Codex forgets them.
// The one that opened the turn is not sent again. It gets no receipt, and so fails with its turn.
func (m *machine) dropUndelivered(turnID string) {
	var waiting []undelivered
	for _, u := range m.Undelivered {
		switch over := u.Turn != "" && u.Turn == turnID; {
		case u.Held || over && u.Steer:
			m.Emit(providers.Dropped{MessageID: u.ID})
		case !over:
			waiting = append(waiting, u)
		}
	}
	m.Undelivered = waiting
}
