package session

import (
	"cmp"
	"slices"
	"time"

	"agentd/daemon/session/record"
	"agentd/daemon/wire"
	"agentd/providers"
	"agentd/store"
)

func (a *actor) beginTurn(messageID string, start int) {
	if a.rec.State.Turn == nil {
		a.rec.State.Turn = &record.RunningTurn{MessageID: messageID, Start: start, StartedAt: store.Now()}
		a.run.ShownDamage = false
	}
}

// agentFinished handles the end of a turn that the agent reports.
func (a *actor) agentFinished(end providers.TurnEnded) {
	a.noteVersions("")
	a.beginTurn("", a.rec.EntryCount)
	running := a.rec.State.Turn
	switch {
	case running.ErrorCode == providers.CodeBlocked:
		end.Outcome = providers.Failed
		if running.Replays {
			a.run.NeedsReplay = true
			a.rec.State.Memory = record.Memory{Agent: a.run.Agent, Lost: "a hook blocked the last replay"}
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
	if end.Outcome == providers.Succeeded && a.run.Settings.Model == "" && a.rec.Model == "" {
		a.rec.State.ModelChosen = false
	}
	a.pauseQueue(end.Outcome == providers.Failed && slices.Contains(lastingErrors, running.ErrorCode))
	a.endTurn(end)
}

func isReplyText(e providers.Entry) bool {
	return e.ParentID == "" && (e.Type == providers.Assistant || e.Type == providers.Thinking)
}

// endTurn writes the turn_end entry. There is no running turn if the conversation is imported.
func (a *actor) endTurn(end providers.TurnEnded) {
	a.entries.Close(isReplyText)
	a.spendAccrued()
	running, usage := a.rec.State.Turn, a.rec.State.TurnUsage.Plus(providers.Usage{})
	if running != nil {
		end.Duration = cmp.Or(end.Duration, max(time.Since(running.StartedAt), 0)) // the clock may have been set back
	}
	e := providers.Entry{Type: providers.TurnEnd, Time: end.Time, Outcome: end.Outcome, DurationMS: end.Duration.Milliseconds(), Usage: &usage}
	e.Index = a.entries.AddAnchored(e, a.anchorAt(end.Anchor))
	a.rec.State.Turn, a.rec.State.TurnUsage, a.rec.LastOutcome = nil, providers.Usage{}, end.Outcome
	if running == nil {
		return
	}
	a.rec.State.Ended = append(a.rec.State.Ended, record.TurnInfo{MessageID: running.MessageID, Start: running.Start, End: e.Index, Outcome: end.Outcome})
	if end.Outcome == providers.Succeeded {
		a.batch.Hints = append(a.batch.Hints, wire.Encode(map[string]any{"taskCompleted": map[string]any{
			"duration_ms": e.DurationMS, "cost_usd": usage.CostUSD,
			"input_tokens": usage.InputTokens, "output_tokens": usage.OutputTokens,
		}}))
	}
}

// anchorAt encodes the memory from which a rewind could resume here, or nil if it would have to replay.
func (a *actor) anchorAt(anchor string) []byte {
	m := a.rec.State.Memory
	if anchor == "" || m.NativeID == "" || a.run != nil && a.run.NeedsReplay {
		return nil
	}
	m.Fork, m.Anchor = true, anchor
	return wire.Encode(m)
}

// startAfterTurn runs the hooks of the oldest ended turn that has not had them.
func (a *actor) startAfterTurn() {
	if a.afterTurn != nil || len(a.rec.State.Ended) == 0 {
		return
	}
	done := make(chan struct{})
	a.afterTurn = done
	m, s, ended := a.mgr, a.rec.Session, a.rec.State.Ended[0]
	a.mgr.goroutines.Go(func() {
		for _, hook := range m.hooks {
			if err := hook.AfterTurn(m.ctx, s, ended); m.ctx.Err() != nil {
				return // the next daemon runs them again
			} else if err != nil {
				m.Log.Warn("a hook failed after a turn", "session", s.ID, "error", err)
			}
		}
		close(done)
	})
}

func (a *actor) finishAfterTurn() {
	a.afterTurn = nil
	if len(a.rec.State.Ended) > 0 {
		a.announce(TurnEnded, a.rec.State.Ended[0].End)
		a.rec.State.Ended = a.rec.State.Ended[1:]
	}
}
