package claude

import (
	"cmp"
	"fmt"
	"slices"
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
	if m.Receipts && !m.Turn.Prompted && len(m.Unread)+len(m.Held) > 0 {
		// The CLI began this turn itself, as after a job's end. The message's own is still to come.
		m.Turn = turn{Awaited: true, Interrupted: m.Turn.Interrupted}
		return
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
	case failed, m.Turn.CommandFailed:
		return providers.Failed
	default:
		return providers.Succeeded
	}
}

func isDiagnostic(text string) bool { return strings.HasPrefix(text, "[ede_diagnostic]") }
