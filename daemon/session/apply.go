package session

import (
	"cmp"
	"fmt"
	"slices"

	"agentd/daemon/wire"
	"agentd/providers"
)

// damageShown is how much of a line that is not the protocol an error entry quotes.
const damageShown = 2000

// take carries out a step of the run's machine.
func (a *actor) take(step providers.Step) {
	a.run.dirty = true
	for _, line := range step.Lines {
		a.run.outbox = append(append(a.run.outbox, line...), '\n')
	}
	running := a.state.Turn
	for _, event := range step.Events {
		a.apply(event, running)
	}
	if running != nil && a.state.Turn != running {
		a.concludeOpening(running)
	}
}

// apply handles the events that are about the process. Running is the turn as the step began.
func (a *actor) apply(event providers.Event, running *turn) {
	switch e := event.(type) {
	case providers.Ready:
		a.run.Ready, a.run.FirstDamage = true, ""
		a.batch.sync = true // after a power cut, an agent that seemed never to have spoken would get its message again
	case providers.Identified:
		if a.run.Resumed && a.run.NativeID == "" {
			a.note(CodeResumed, "Woke "+a.run.Agent+" by native resume, from its own record of the conversation.")
		}
		a.identified(e.NativeID)
		a.trustMemory()
	case providers.ResumeFailed:
		if a.run.Resumed {
			a.state.Memory = memory{Agent: a.run.Agent, Lost: fmt.Sprintf("%s could not resume its own record (%s)", a.run.Agent, e.Reason)}
			a.stop(resumeFailed)
		}
	case providers.Delivered:
		a.delivered(a.messageByAttempt(e.MessageID))
	case providers.Dropped:
		a.dropped(a.messageByAttempt(e.MessageID), running)
	case providers.FollowUp:
		a.enqueue(wire.Prompt{Content: e.Text})
	case providers.TurnStarted:
		a.beginTurn("", a.EntryCount)
	case providers.TurnEnded:
		if a.run.Stopping != resumeFailed {
			a.agentFinished(e)
		}
	case providers.Put:
		if e.Entry.Type == providers.ApprovalRequest {
			a.ask(e.Entry)
		} else {
			a.applyToConversation(e)
		}
	case providers.Accrued:
		a.accrue(e.Request)
	case providers.Described:
		a.described(e)
	case providers.ModeChanged:
		a.Mode, a.run.Settings.Mode = e.Mode, e.Mode
	case providers.Recording:
		a.run.Recording = e.Active
	case providers.JobsChanged:
		a.Jobs, a.UpdatedAt = slices.Clone(e.Jobs), now()
	case providers.Damaged:
		a.showDamage(e.Text)
	case providers.Fatal:
		a.fail(e.Code, e.Reason)
		a.stop(failed)
	default:
		a.applyToConversation(event)
	}
}

// applyToConversation handles the events that mean the same with or without a process.
func (a *actor) applyToConversation(event providers.Event) {
	switch e := event.(type) {
	case providers.Put:
		if a.state.Turn != nil && e.Entry.Type == providers.Error && e.Entry.ParentID == "" {
			a.state.Turn.ErrorCode = e.Entry.Code
		}
		a.put(e.Key, e.Entry)
	case providers.Grow:
		a.grow(e.Key, e.Entry, e.Text)
	case providers.Fold:
		key := keyOf(e.Key, providers.Entry{Type: providers.ToolResult, ToolUseID: e.ToolUseID})
		if open := a.open[key]; open != nil && e.IsError {
			open.entry.IsError = true
		}
		a.fold(key)
	case providers.Settled:
		a.settle(e.RequestID, providers.Answer{Decision: providers.Withdrawn})
	case providers.TurnEnded:
		a.endTurn(e)
	case providers.Spent:
		a.spend(e)
	case providers.ContextFill:
		if a.Context != nil {
			e.Used, e.Window = cmp.Or(e.Used, a.Context.Used), cmp.Or(e.Window, a.Context.Window)
		}
		a.Context = &e
	case providers.QuotaChanged:
		a.Quotas = slices.Clone(e.Quotas)
	}
}

// trustMemory switches to the run's own record once that holds the whole conversation.
// Until a replay has reached the agent it does not, and waking it would give a blank agent.
func (a *actor) trustMemory() {
	if a.run.NativeID != "" && !a.run.OwesReplay && !a.Ephemeral {
		a.state.Memory = memory{Agent: a.run.Agent, Resume: providers.Resume{NativeID: a.run.NativeID}}
	}
}

func (a *actor) showDamage(text string) {
	if !a.run.Ready {
		a.run.FirstDamage = prefix(a.run.FirstDamage+text+"\n", damageShown)
	}
	if a.run.ShownDamage {
		return
	}
	a.run.ShownDamage = true
	a.add(providers.Entry{Type: providers.Error, Code: providers.CodeDamaged, Content: fmt.Sprintf(
		"%s wrote something that is not its protocol, so there may be a gap here. It was skipped:\n%s",
		a.run.Agent, prefix(text, damageShown))})
}

// fail shows why the session cannot go on by itself. The next message tries again.
func (a *actor) fail(code, reason string) {
	a.state.Failure = headline(reason, 300)
	a.announce(Failed, a.add(providers.Entry{Type: providers.Error, Code: cmp.Or(code, CodeAgentFailed), Content: reason}))
}
