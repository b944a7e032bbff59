package claude

import (
	"bytes"
	"cmp"
	"slices"
	"time"

	"agentd/providers"
	"agentd/providers/internal/wire"
)

// storedLine has the fields of every type of line in a transcript.
type storedLine struct {
	Type          string `json:"type"`
	Subtype       string `json:"subtype"`
	UUID          string `json:"uuid"`
	Parent        string `json:"parentUuid"`
	LogicalParent string `json:"logicalParentUuid"`
	Sidechain     bool   `json:"isSidechain"`
	Timestamp     string `json:"timestamp"`
	SessionID     string `json:"sessionId"`
	Cwd           string `json:"cwd"`
	Branch        string `json:"gitBranch"`
	Version       string `json:"version"`
	Entrypoint    string `json:"entrypoint"`
	RequestID     string `json:"requestId"`
	AdvisorModel  string `json:"advisorModel"`

	Message    message     `json:"message"`
	Outcome    toolOutcome `json:"toolUseResult"`
	IsMeta     bool        `json:"isMeta"`
	IsSummary  bool        `json:"isCompactSummary"`
	IsAPIError bool        `json:"isApiErrorMessage"`
	Error      content     `json:"error"` // a name on replies, an object on system lines
	Content    content     `json:"content"`
	Attachment struct {
		Type     string  `json:"type"`
		Prompt   content `json:"prompt"`
		SourceID string  `json:"source_uuid"`
		IsMeta   bool    `json:"isMeta"`
	} `json:"attachment"`
	Compaction struct {
		Before int64 `json:"preTokens"`
	} `json:"compactMetadata"`

	CustomTitle string `json:"customTitle"`
	AITitle     string `json:"aiTitle"`
	Summary     string `json:"summary"`
	Leaf        string `json:"leafUuid"`
}

// decoder follows one transcript. Its exported fields are its saved state.
type decoder struct {
	Known providers.Facts `json:"facts"`
	Named bool            `json:"named,omitempty"` // the user chose the title
	Tools tools           `json:"tools,omitzero"`

	Now      time.Time `json:"now,omitzero"`       // of the last line that had a time
	Began    time.Time `json:"began,omitzero"`     // of the turn's prompt
	Replied  time.Time `json:"replied,omitzero"`   // of the turn's last reply
	InTurn   bool      `json:"in_turn,omitempty"`  // the model has replied since the last turn ended
	Anchor   string    `json:"anchor,omitempty"`   // the last line of the main agent's history
	Last     string    `json:"last,omitempty"`     // the same, counting bookkeeping too
	Ended    string    `json:"ended,omitempty"`    // the response that ended the last turn
	Delegate string    `json:"delegate,omitempty"` // the last call of a sub-agent
	Response string    `json:"response,omitempty"` // the last one counted, with its usage
	Usage    apiUsage  `json:"usage,omitzero"`

	Lines responseLines `json:"lines,omitzero"`
}

func (d *decoder) Facts() providers.Facts { return d.Known }

func (d *decoder) Decode(data []byte) (r providers.Record) {
	if len(bytes.TrimSpace(data)) == 0 {
		return r
	}
	var l storedLine
	if err := unmarshal(data, &l); err != nil || l.Type == "" {
		r.Emit(wire.Damage(data))
		return r
	}
	r = providers.Record{ID: l.UUID, ParentID: cmp.Or(l.Parent, l.LogicalParent), Sidechain: l.Sidechain || d.Known.SubAgent != ""}
	if at, err := time.Parse(time.RFC3339, l.Timestamp); err == nil && at.Year() > 1970 && at.Year() < 9999 {
		r.Time, d.Now = at.UTC(), at.UTC()
	}
	if l.UUID != "" && !r.Sidechain {
		r.Branches, d.Last = l.Parent != "" && d.Last != "" && l.Parent != d.Last, l.UUID
	}
	r.Terminal = l.Entrypoint == "cli"
	d.learn(&l)

	from := origin{Dir: d.Known.Cwd, Time: d.Now, Parent: d.Known.ToolUseID}
	if l.Sidechain && d.Known.SubAgent == "" { // the oldest CLIs write sub-agents into the main file
		from.Parent = d.Delegate
	}
	switch {
	case l.Type == "assistant" && len(l.Message.Content) == 0 && l.Message.ID == "", l.Type == "user" && l.Message.Content == nil:
		r.Emit(wire.Damage(data))
	case l.Type == "assistant":
		d.onAssistant(&r, &l, from)
	case l.Type == "user":
		d.onUser(&r, &l, from)
	case r.Sidechain:
	case l.Type == "attachment" && l.Attachment.Type == "queued_command" && !l.Attachment.IsMeta: // it joined a running turn
		if entry, ok := typed(l.Attachment.Prompt, cmp.Or(l.Attachment.SourceID, l.UUID)); ok {
			d.put(&r, entry)
		}
	case l.Type == "system":
		d.onSystem(&r, &l)
	}
	return r
}

func (d *decoder) learn(l *storedLine) {
	k := &d.Known
	k.Cwd = cmp.Or(k.Cwd, l.Cwd) // later lines follow the shell's cd
	k.Originator = cmp.Or(k.Originator, l.Entrypoint)
	k.Branch, k.Version = cmp.Or(l.Branch, k.Branch), cmp.Or(l.Version, k.Version)
	if k.SubAgent != "" {
		k.ParentID = cmp.Or(k.ParentID, l.SessionID)
	}
	switch {
	case l.Type == "custom-title" && l.CustomTitle != "":
		k.Title, d.Named = providers.Summary(l.CustomTitle), true
	case d.Named:
	case l.Type == "ai-title" && l.AITitle != "":
		k.Title = providers.Summary(l.AITitle)
	case l.Type == "summary" && l.Leaf != "" && l.Leaf == d.Anchor: // most summaries are of other conversations
		k.Title = providers.Summary(l.Summary)
	}
}

func (d *decoder) put(r *providers.Record, entry providers.Entry) {
	entry.Time = d.Now
	r.Emit(put(entry))
}

func (d *decoder) onAssistant(r *providers.Record, l *storedLine, from origin) {
	msg, main := &l.Message, !r.Sidechain
	if l.IsAPIError {
		entry := apiFailure(l.Error.text(), msg.Content.text())
		entry.ParentID = from.Parent
		d.put(r, entry)
		if main {
			d.endTurn(r, providers.Failed, d.Now)
		}
		return
	}
	if msg.Model == syntheticModel && msg.Content.text() == "No response requested." {
		return
	}
	for _, b := range msg.Content {
		if entry, ok := d.Tools.reply(b, from); ok {
			r.Emit(put(entry))
			if entry.Action == providers.Delegate {
				d.Delegate = entry.ToolUseID
			}
		}
	}
	response := d.nameResponse(l)
	d.count(r, l, response)
	if !main {
		return
	}
	d.Anchor = l.UUID
	if msg.ID != "" && response == d.Ended {
		return
	}
	d.InTurn, d.Replied = true, d.Now
	// Every line of a response has its stop reason, and the thinking comes before the text.
	if msg.StopReason == "end_turn" && slices.ContainsFunc(msg.Content, func(b block) bool { return b.Type == "text" }) {
		d.Ended = response
		d.endTurn(r, providers.Succeeded, d.Now)
	}
}

func (d *decoder) onUser(r *providers.Record, l *storedLine, from origin) {
	blocks, hasResult := l.Message.Content, false
	for _, b := range blocks {
		if b.Type != "tool_result" {
			continue
		}
		hasResult, d.Lines.Answered = true, true
		for _, entry := range d.Tools.result(b, l.Outcome, from) {
			r.Emit(put(entry))
		}
		if l.Outcome.AgentID != "" {
			r.Spawned = append(r.Spawned, providers.Spawn{SubAgent: l.Outcome.AgentID, ToolUseID: b.ToolUseID})
		}
	}
	if r.Sidechain { // a sub-agent's prompt is in the call that started it
		return
	}
	switch entry, ok := typed(blocks, l.UUID); {
	case slices.ContainsFunc(blocks, isInterruption):
		d.Anchor = l.UUID
		d.endTurn(r, providers.Interrupted, d.Now)
	case l.IsMeta || l.IsSummary || !ok:
	case hasResult: // what the user said with an answer to a request
		entry.Images = nil
		if entry.Content != "" {
			d.put(r, entry)
		}
	case entry.Type == providers.User:
		if d.InTurn { // older CLIs do not always mark a turn's end
			d.endTurn(r, d.unmarkedOutcome(), d.Replied)
		}
		d.Began, d.Lines.Prompted = d.Now, true
		d.put(r, entry)
	default:
		d.put(r, entry)
	}
	d.Anchor = l.UUID
}

func isInterruption(b block) bool {
	return b.Text == "[Request interrupted by user]" || b.Text == "[Request interrupted by user for tool use]"
}

func (d *decoder) unmarkedOutcome() providers.Outcome {
	if len(d.Tools.Open) > 0 { // the process ended in the middle of a call
		return providers.Interrupted
	}
	return providers.Succeeded
}

func (d *decoder) onSystem(r *providers.Record, l *storedLine) {
	switch l.Subtype {
	case "compact_boundary":
		d.put(r, compacted(l.Compaction.Before))
	case "local_command":
		if entry, ok := typed(l.Content, l.UUID); ok {
			d.put(r, entry)
		}
	case "turn_duration":
		if d.InTurn {
			d.endTurn(r, providers.Succeeded, d.Now)
		}
	}
}

func (d *decoder) endTurn(r *providers.Record, outcome providers.Outcome, at time.Time) {
	ended := providers.TurnEnded{Outcome: outcome, Time: at, Anchor: d.Anchor}
	if !d.Began.IsZero() {
		ended.Duration = max(at.Sub(d.Began), 0)
	}
	r.Emit(ended)
	d.InTurn, d.Began = false, time.Time{}
	d.Tools.endTurn(false)
}
