package session

import (
	"cmp"
	"slices"
	"time"

	"agentd/daemon/wire"
	"agentd/providers"
	"agentd/store"
)

// turn is the one that is running.
type turn struct {
	MessageID    string    `json:"message_id,omitempty"`
	Start        int       `json:"start"`
	StartedAt    time.Time `json:"started_at"`
	Interrupting bool      `json:"interrupting,omitempty"`
	Replays      bool      `json:"replays,omitempty"`    // it gives the agent the conversation so far
	Preface      bool      `json:"preface,omitempty"`    // the replay went first, and the message follows its reply
	ErrorCode    string    `json:"error_code,omitempty"` // of the main agent's last error
}

func (a *actor) beginTurn(messageID string, start int) {
	if a.state.Turn == nil {
		a.state.Turn = &turn{MessageID: messageID, Start: start, StartedAt: now()}
		a.run.ShownDamage = false
	}
}

// agentFinished handles the end of a turn that the agent reports.
func (a *actor) agentFinished(end providers.TurnEnded) {
	a.tellVersions("")
	a.beginTurn("", a.EntryCount)
	running := a.state.Turn
	switch {
	case running.ErrorCode == providers.CodeBlocked:
		end.Outcome = providers.Failed
		if running.Replays {
			a.run.OwesReplay = true
			a.state.Memory = memory{Agent: a.run.Agent, Lost: "a hook blocked the last replay"}
		}
	case !running.Preface || end.Outcome != providers.Succeeded:
	case running.Interrupting || a.run.Stopping != "":
		end.Outcome = providers.Interrupted
	default:
		err := a.sendAfterPreface()
		if err == nil {
			return
		}
		a.fail(CodeNotSent, err.Error())
		end.Outcome = providers.Failed
	}
	if end.Outcome == providers.Succeeded && a.run.Settings.Model == "" && a.Model == "" {
		a.state.ModelChosen = false
	}
	a.pauseQueue(end.Outcome == providers.Failed && slices.Contains(lastingErrors, running.ErrorCode))
	a.endTurn(end)
}

func isReplyText(e providers.Entry) bool {
	return e.ParentID == "" && (e.Type == providers.Assistant || e.Type == providers.Thinking)
}

// endTurn writes the turn_end entry. There is no running turn if the conversation is imported.
func (a *actor) endTurn(end providers.TurnEnded) {
	a.closeEntries(isReplyText)
	a.spendAccrued()
	running, usage := a.state.Turn, a.state.TurnUsage.Plus(providers.Usage{})
	if running != nil {
		end.Duration = cmp.Or(end.Duration, time.Since(running.StartedAt))
	}
	e := providers.Entry{Type: providers.TurnEnd, Time: end.Time, Outcome: end.Outcome, DurationMS: end.Duration.Milliseconds(), Usage: &usage}
	a.place(&e)
	a.write(e, store.Entry{Anchor: a.anchorAt(end.Anchor)})
	a.state.Turn, a.state.TurnUsage, a.LastOutcome = nil, providers.Usage{}, end.Outcome
	if running == nil {
		return
	}
	a.state.Ended = append(a.state.Ended, Turn{MessageID: running.MessageID, Start: running.Start, End: e.Index, Outcome: end.Outcome})
	if end.Outcome == providers.Succeeded {
		a.batch.hints = append(a.batch.hints, wire.Encode(map[string]any{"taskCompleted": map[string]any{
			"duration_ms": e.DurationMS, "cost_usd": usage.CostUSD,
			"input_tokens": usage.InputTokens, "output_tokens": usage.OutputTokens,
		}}))
	}
}

// anchorAt encodes the memory from which a rewind could resume here, or nil if it would have to replay.
func (a *actor) anchorAt(anchor string) []byte {
	m := a.state.Memory
	if anchor == "" || m.NativeID == "" || a.run != nil && a.run.OwesReplay {
		return nil
	}
	m.Fork, m.Anchor = true, anchor
	return wire.Encode(m)
}

// startAfterTurn runs the hooks of the oldest turn that is still owed them.
func (a *actor) startAfterTurn() {
	if a.afterTurn != nil || len(a.state.Ended) == 0 {
		return
	}
	done := make(chan struct{})
	a.afterTurn = done
	m, s, ended := a.Manager, a.Session, a.state.Ended[0]
	a.goroutines.Go(func() {
		for _, hook := range m.hooks {
			if err := hook.AfterTurn(m.ctx, s, ended); m.ctx.Err() != nil {
				return // still owed
			} else if err != nil {
				m.Log.Warn("a hook failed after a turn", "session", s.ID, "error", err)
			}
		}
		close(done)
	})
}

func (a *actor) finishAfterTurn() {
	a.afterTurn = nil
	if len(a.state.Ended) > 0 {
		a.announce(TurnEnded, a.state.Ended[0].End)
		a.state.Ended = a.state.Ended[1:]
	}
}
