package codex

import (
	"cmp"
	"encoding/json"
	"fmt"
	"time"

	"agentd/providers"
	"agentd/providers/internal/wire"
)

// rollout follows one of Codex's transcript files. Its exported fields are its saved state.
type rollout struct {
	Known   providers.Facts `json:"facts"`
	Thread  string          `json:"thread"`
	Lineage string          `json:"lineage"` // the oldest thread that this one is known to come from
	Headed  bool            `json:"headed,omitempty"`
	Forked  bool            `json:"forked,omitempty"` // it starts with another thread's history
	Helper  bool            `json:"helper,omitempty"` // a reviewer or the like, whose parent shows its work
	Turn    string          `json:"turn,omitempty"`
	Copied  bool            `json:"copied,omitempty"` // the lines are the parent's, written again with new times
	Review  bool            `json:"review,omitempty"`
	Failure string          `json:"failure,omitempty"`
	Goal    uint32          `json:"goal,omitempty"` // a checksum of the last one shown

	Evented bool                `json:"evented,omitempty"` // it tells of prompts and replies as events
	Said    []saying            `json:"said,omitempty"`
	Held    *providers.Entry    `json:"held,omitempty"` // may be a prompt, unless an event says what was
	Open    map[string]openCall `json:"open"`

	Fast     bool           `json:"fast,omitempty"`
	Itemised bool           `json:"itemised,omitempty"` // it has a usage record for each response
	Answered bool           `json:"answered,omitempty"` // the model has said something
	Counted  *rolloutTokens `json:"counted,omitempty"`
	Response string         `json:"response,omitempty"` // the id of the last one

	record providers.Record
}

// payload holds the fields of every kind of line that is read.
type payload struct {
	Type, ID, Cwd, Model, Originator string

	// session_meta
	CLIVersion   string          `json:"cli_version"`
	HistoryMode  string          `json:"history_mode"`
	SessionID    string          `json:"session_id"`
	ForkedFromID string          `json:"forked_from_id"`
	ParentThread string          `json:"parent_thread_id"`
	Source       json.RawMessage // in exec_command_end too
	Git          struct{ Branch string }
	HistoryBase  struct {
		ThreadID string `json:"thread_id"`
		Offset   int64  `json:"end_byte_offset"`
	} `json:"history_base"`

	// event_msg
	TurnID     string `json:"turn_id"`
	DurationMS int64  `json:"duration_ms"`
	ThreadName string `json:"thread_name"`
	NumTurns   int    `json:"num_turns"`
	EventID    string `json:"event_id"`
	Error      *rolloutError
	ErrorInfo  json.RawMessage `json:"codex_error_info"`
	Settings   struct {
		Model       string
		ServiceTier string `json:"service_tier"`
	} `json:"thread_settings"`
	Goal        struct{ Objective string }
	Message     string
	Success     bool
	Images      []string
	LocalImages []string `json:"local_images"`
	Item        storedItem
	storedItem  // older files have an item's fields in the event itself

	// response_item
	Role, Name, Namespace string
	CallID                string `json:"call_id"`
	Input                 string
	Output                json.RawMessage
	Summary               []contentPart

	// token_usage_record, token_count
	ResponseID string `json:"response_id"`
	Usage      rolloutTokens
	Info       *struct {
		Total  rolloutTokens `json:"total_token_usage"`
		Last   rolloutTokens `json:"last_token_usage"`
		Window int64         `json:"model_context_window"`
	}
	RateLimits storedLimits `json:"rate_limits"`
}

type rolloutError struct {
	Message string
	Info    json.RawMessage `json:"codex_error_info"`
}

// Facts implements providers.TranscriptDecoder.
func (r *rollout) Facts() providers.Facts { return r.Known }

// Decode implements providers.TranscriptDecoder.
func (r *rollout) Decode(data []byte) providers.Record {
	var line struct {
		Timestamp, Type string
		Payload         *payload
	}
	if damage := wire.ReadLine(data, &line); damage != nil {
		return providers.Record{Events: []providers.Event{*damage}}
	}
	if line.Payload == nil { // the first files had a header, then bare response items
		line.Payload = new(wire.Decode[payload](data))
		if line.Type == "" && line.Payload.ID != "" {
			line.Type = "session_meta"
		} else {
			line.Type = "response_item"
		}
	}
	r.record = providers.Record{}
	if at, err := time.Parse(time.RFC3339, line.Timestamp); err == nil {
		r.record.Time = at.UTC()
	}

	switch p := line.Payload; line.Type {
	case "session_meta":
		r.header(p)
	case "turn_context":
		r.Known.Cwd, r.Known.Model = cmp.Or(r.Known.Cwd, p.Cwd), cmp.Or(p.Model, r.Known.Model)
	case "event_msg":
		r.event(p)
	case "response_item":
		r.responseItem(p)
	case "token_usage_record":
		r.Itemised = true
		r.spend(r.nameResponse(p.ResponseID, line.Timestamp, p.Usage), p.Usage)
	case "compacted":
		r.put(compacted())
	}
	record := r.record
	r.record, record.Sidechain = providers.Record{}, r.Known.SubAgent != ""
	return record
}

func (r *rollout) header(p *payload) {
	r.Lineage = cmp.Or(p.ForkedFromID, p.ID, r.Lineage)
	if r.Headed { // a fork copies its parent's header too
		r.Forked = r.Forked || p.ID != r.Thread
		return
	}
	r.Headed, r.Thread, r.Evented = true, cmp.Or(p.ID, r.Thread), p.HistoryMode != ""
	r.Forked = p.ForkedFromID != "" || p.HistoryBase.ThreadID != ""
	r.Known = providers.Facts{
		Cwd: p.Cwd, Branch: p.Git.Branch, Version: p.CLIVersion, Originator: p.Originator,
		Base: providers.Base{Key: p.HistoryBase.ThreadID, Offset: p.HistoryBase.Offset},
	}
	subagent := wire.Decode[struct{ Subagent json.RawMessage }](p.Source).Subagent
	if subagent == nil {
		return
	}
	spawn := wire.Decode[struct {
		ThreadSpawn *struct {
			Parent string `json:"parent_thread_id"`
		} `json:"thread_spawn"`
	}](subagent).ThreadSpawn
	r.Known.SubAgent, r.Known.ParentID, r.Helper = r.Thread, p.ParentThread, spawn == nil
	if spawn != nil {
		r.Known.ParentID, r.Known.ToolUseID = spawn.Parent, subagentID(r.Thread)
	}
	if p.SessionID != "" && p.SessionID != r.Thread { // the root, however deep the sub-agent is
		r.Known.ParentID = p.SessionID
	}
}

func (r *rollout) event(p *payload) {
	switch p.Type {
	case "task_started", "turn_started":
		r.Turn, r.Said, r.Failure = p.TurnID, nil, ""
		r.Copied = r.Forked && madeBefore(p.TurnID, r.Thread)
	case "task_complete", "turn_complete":
		if p.Error != nil {
			r.fail(*p.Error)
		}
		if r.Failure != "" {
			r.endTurn(p, providers.Failed)
		} else {
			r.endTurn(p, providers.Succeeded)
		}
	case "turn_aborted":
		r.endTurn(p, providers.Interrupted)
	case "error":
		r.fail(rolloutError{Message: p.Message, Info: p.ErrorInfo})
	case "token_count":
		r.tokensCounted(p)
	case "thread_settings_applied":
		r.Known.Model, r.Fast = cmp.Or(p.Settings.Model, r.Known.Model), isFast(p.Settings.ServiceTier)
	case "thread_name_updated":
		r.Known.Title = p.ThreadName
	case "thread_goal_updated":
		r.goalSet(p.Goal.Objective)
	case "thread_rolled_back":
		r.put(providers.Entry{Type: providers.System, Content: fmt.Sprintf("Codex was taken back by %d turn(s).", p.NumTurns)})
	case "item_completed":
		r.item(p.Item)
	default:
		r.olderEvent(p)
	}
}

// madeBefore compares two version 7 UUIDs, which start with the time.
func madeBefore(a, b string) bool {
	const timeDigits, versionAt, length = 13, 14, 36
	return len(a) == length && len(b) == length && a[versionAt] == '7' && b[versionAt] == '7' && a[:timeDigits] < b[:timeDigits]
}

func (r *rollout) fail(e rolloutError) {
	if entry := (turnError{Message: e.Message, CodexErrorInfo: e.Info}).entry(); entry.Content != r.Failure {
		r.Failure = entry.Content
		r.put(entry)
	}
}

func (r *rollout) endTurn(p *payload, outcome providers.Outcome) {
	r.releasePrompt()
	r.Review, r.Failure = false, ""
	clear(r.Open)
	if r.Known.SubAgent == "" {
		r.record.Emit(providers.TurnEnded{
			Outcome: outcome, Duration: time.Duration(p.DurationMS) * time.Millisecond,
			Time: r.record.Time, Anchor: cmp.Or(p.TurnID, r.Turn),
		})
	}
}

func (r *rollout) put(entries ...providers.Entry) {
	for _, entry := range entries {
		// What a sub-agent was told, and the history that it was given, are in its parent's file.
		if r.Helper || r.Known.SubAgent != "" && (r.Copied || entry.Type == providers.User) {
			continue
		}
		if entry.Time.IsZero() {
			entry.Time = r.record.Time
		}
		entry.ParentID = r.Known.ToolUseID
		r.record.Emit(providers.Put{Entry: entry})
	}
}
