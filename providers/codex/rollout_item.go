package codex

import (
	"cmp"
	"encoding/json"
	"maps"
	"net/url"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"agentd/providers"
	"agentd/providers/internal/wire"
)

// storedItem is an item as a rollout spells it.
type storedItem struct {
	Type, ID, Status, Text string
	Content                json.RawMessage
	ClientID               string   `json:"client_id"`
	SummaryText            []string `json:"summary_text"`
	Hint                   string   `json:"user_facing_hint"`

	Command          []string
	Cwd              string
	Source           json.RawMessage
	ParsedCmd        []commandAction `json:"parsed_cmd"`
	AggregatedOutput string          `json:"aggregated_output"`
	ExitCode         *int            `json:"exit_code"`

	Changes map[string]struct {
		Type, Content string
		UnifiedDiff   string `json:"unified_diff"`
		MovePath      string `json:"move_path"`
	}
	Stdout, Stderr string

	Server, Tool string
	Arguments    json.RawMessage
	Result       toolResult
	Error        *wire.Error

	Query, Path string
	Action      struct {
		URL     string
		Command []string
	}

	Kind        string
	AgentThread string `json:"agent_thread_id"`
}

// live converts to the spelling of app-server, so that both give the same entries.
func (s storedItem) live() item {
	it := item{
		ID: s.ID, Status: s.Status, Command: shellescape.QuoteCommand(s.Command), Cwd: s.Cwd, CommandActions: s.ParsedCmd,
		AggregatedOutput: cmp.Or(s.AggregatedOutput, s.Stdout+s.Stderr), ExitCode: s.ExitCode,
		Server: s.Server, Tool: s.Tool, Arguments: s.Arguments, Result: s.Result, Error: s.Error, Query: s.Query, Path: s.Path,
	}
	it.Action.URL = s.Action.URL
	if s.Type != "" {
		it.Type = strings.ToLower(s.Type[:1]) + s.Type[1:]
	}
	if cwd, err := url.Parse(s.Cwd); err == nil && cwd.Scheme == "file" {
		it.Cwd = cwd.Path
	}
	for _, path := range slices.Sorted(maps.Keys(s.Changes)) {
		stored := s.Changes[path]
		change := fileChange{Path: path, Diff: cmp.Or(stored.UnifiedDiff, stored.Content)}
		change.Kind.Type, change.Kind.MovePath = stored.Type, stored.MovePath
		it.Changes = append(it.Changes, change)
	}
	return it
}

func (r *rollout) item(s storedItem) {
	switch s.Type {
	case "UserMessage":
		r.prompted(fromItem, prompt(cmp.Or(s.ClientID, s.ID), wire.Decode[[]contentPart](s.Content)))
	case "AgentMessage", "Plan":
		r.say(fromItem, providers.Entry{Type: providers.Assistant, Content: s.Text + textOf(wire.Decode[[]contentPart](s.Content))})
	case "Reasoning":
		for _, part := range s.SummaryText { // as events have it
			r.say(fromItem, providers.Entry{Type: providers.Thinking, Content: part})
		}
	case "EnteredReviewMode":
		r.prompted(fromItem, providers.Entry{Type: providers.User, Content: strings.TrimSpace("/review " + s.Hint)})
		r.Review = true
	case "ExitedReviewMode":
		r.Review = false
	case "SubAgentActivity":
		if s.Kind == "started" {
			r.spawned(s.ID, s.AgentThread)
		}
	default:
		if it := s.live(); wire.Decode[string](s.Source) == "user_shell" {
			r.userRan(fromItem, unwrap(it.Command), it.AggregatedOutput)
		} else {
			r.finished(it)
		}
	}
}

// olderEvent reads the events that came before item_completed.
func (r *rollout) olderEvent(p *payload) {
	s := p.storedItem
	s.ID, s.Cwd, s.Source = p.CallID, p.Cwd, p.Source
	switch p.Type {
	case "user_message":
		parts := []contentPart{{Text: p.Message}}
		for _, image := range p.Images {
			parts = append(parts, contentPart{ImageURL: image})
		}
		for _, path := range p.LocalImages {
			parts = append(parts, contentPart{Type: localImage, Path: path})
		}
		if s.Kind == "" || s.Kind == "plain" { // the other kinds are injected context
			r.prompted(fromEvent, prompt(s.ClientID, parts))
		}
	case "agent_message":
		r.say(fromEvent, providers.Entry{Type: providers.Assistant, Content: p.Message})
	case "agent_reasoning":
		r.say(fromEvent, providers.Entry{Type: providers.Thinking, Content: s.Text})
	case "entered_review_mode":
		s.Type = "EnteredReviewMode"
	case "exited_review_mode":
		s.Type = "ExitedReviewMode"
	case "sub_agent_activity":
		s.Type, s.ID = "SubAgentActivity", p.EventID
	case "exec_command_end":
		s.Type = "CommandExecution"
	case "patch_apply_end":
		s.Type = "FileChange"
		if !p.Success {
			s.Status = cmp.Or(s.Status, "failed")
		}
	case "web_search_end":
		s.Type = "WebSearch"
	}
	r.item(s)
}
