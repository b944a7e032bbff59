package session

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"agentd/daemon/session/entrylog"
	"agentd/daemon/session/record"
	"agentd/daemon/session/run"
	"agentd/daemon/version"
	"agentd/daemon/wire"
	"agentd/providers"
	"agentd/store"
	"agentd/xslices"
)

// applyStep carries out a step of the run's machine.
func (a *actor) applyStep(step providers.Step) {
	a.run.Dirty = true
	for _, line := range step.Lines {
		a.run.Tell(line)
	}
	running := a.rec.State.Turn
	for _, event := range step.Events {
		a.apply(event, running)
	}
	if running != nil && a.rec.State.Turn != running {
		a.settleFirstMessage(running)
	}
}

// apply handles the events that are about the process. Running is the turn as the step began.
func (a *actor) apply(event providers.Event, running *record.RunningTurn) {
	switch e := event.(type) {
	case providers.Ready:
		a.run.Ready, a.run.FirstDamage = true, ""
		a.batch.Sync = true // after a power cut, an agent that seemed never to have spoken would get its message again
	case providers.Identified:
		if a.run.Resumed && a.run.NativeID == "" {
			a.entries.Note(CodeResumed, "Woke "+a.run.Agent+" by native resume, from its own record of the conversation.")
		}
		a.run.Claim(&a.batch, e.NativeID, a.rec.State.Memory.NativeID)
		a.useOwnRecord()
	case providers.ResumeFailed:
		if a.run.Resumed {
			a.rec.State.Memory = record.Memory{Agent: a.run.Agent, Lost: fmt.Sprintf("%s could not resume its own record (%s)", a.run.Agent, e.Reason)}
			a.stop(run.ResumeFailed)
		}
	case providers.Delivered:
		a.delivered(a.messageByAttempt(e.MessageID))
	case providers.Dropped:
		a.dropped(a.messageByAttempt(e.MessageID), running)
	case providers.FollowUp:
		a.enqueue(wire.Prompt{Content: e.Text})
	case providers.TurnStarted:
		a.beginTurn("", a.rec.EntryCount)
	case providers.TurnEnded:
		if a.run.Stopping != run.ResumeFailed {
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
		a.applyDescribed(e)
	case providers.ModeChanged:
		a.rec.Mode, a.run.Settings.Mode = e.Mode, e.Mode
	case providers.Recording:
		a.run.Recording = e.Active
	case providers.JobsChanged:
		a.rec.Jobs, a.rec.UpdatedAt = slices.Clone(e.Jobs), store.Now()
	case providers.Damaged:
		a.showDamage(e.Text)
	case providers.Fatal:
		a.fail(e.Code, e.Reason)
		a.stop(run.Failed)
	default:
		a.applyToConversation(event)
	}
}

// applyToConversation handles the events that mean the same with or without a process.
func (a *actor) applyToConversation(event providers.Event) {
	switch e := event.(type) {
	case providers.Put:
		if a.rec.State.Turn != nil && e.Entry.Type == providers.Error && e.Entry.ParentID == "" {
			a.rec.State.Turn.ErrorCode = e.Entry.Code
		}
		a.entries.Put(e.Key, e.Entry)
	case providers.Grow:
		a.entries.Grow(e.Key, e.Entry, e.Text)
	case providers.Fold:
		a.entries.Fold(e)
	case providers.Settled:
		a.entries.Settle(e.RequestID, providers.Answer{Decision: providers.Withdrawn})
	case providers.TurnEnded:
		a.endTurn(e)
	case providers.Spent:
		a.spend(e)
	case providers.ContextFill:
		if a.rec.Context != nil {
			e.Used, e.Window = cmp.Or(e.Used, a.rec.Context.Used), cmp.Or(e.Window, a.rec.Context.Window)
		}
		a.rec.Context = &e
	case providers.QuotaChanged:
		a.rec.Quotas = slices.Clone(e.Quotas)
	}
}

// useOwnRecord makes the next wake resume this process's record. It waits until a replay has
// reached the agent, since a record without it would resume as a blank conversation.
func (a *actor) useOwnRecord() {
	if a.run.NativeID != "" && !a.run.NeedsReplay && !a.rec.Ephemeral {
		a.rec.State.Memory = record.Memory{Agent: a.run.Agent, Resume: providers.Resume{NativeID: a.run.NativeID}}
	}
}

func (a *actor) showDamage(text string) {
	if !a.run.Ready {
		a.run.FirstDamage = entrylog.Prefix(a.run.FirstDamage+text+"\n", run.DamageShown)
	}
	if a.run.ShownDamage {
		return
	}
	a.run.ShownDamage = true
	a.entries.Add(providers.Entry{Type: providers.Error, Code: providers.CodeDamaged, Content: fmt.Sprintf(
		"%s wrote something that is not its protocol, so there may be a gap here. It was skipped:\n%s",
		a.run.Agent, entrylog.Prefix(text, run.DamageShown))})
}

// fail shows why the session cannot go on by itself. The next message tries again.
func (a *actor) fail(code, reason string) {
	a.rec.State.Failure = entrylog.Headline(reason, 300)
	a.announce(Failed, a.entries.Add(providers.Entry{Type: providers.Error, Code: cmp.Or(code, CodeAgentFailed), Content: reason}))
}

func (a *actor) applyDescribed(d providers.Described) {
	a.mgr.Agents.Learn(a.run.Agent, d)
	a.rec.ActiveModel = cmp.Or(d.Model, a.rec.ActiveModel)
	if d.Version != "" {
		a.noteVersions(d.Version)
	}
	a.noteUnlistedModel()
}

// noteVersions says if the agent or agentd is not the one that last ran the session.
func (a *actor) noteVersions(agentVersion string) {
	t := &a.rec.State.Noted
	var changes []string
	if agentVersion != "" {
		if t.Agent == a.run.Agent && t.AgentVersion != agentVersion {
			changes = append(changes, fmt.Sprintf("%s changed from %s to %s", t.Agent, t.AgentVersion, agentVersion))
		}
		t.Agent, t.AgentVersion = a.run.Agent, agentVersion
	}
	if t.DaemonVersion != "" && t.DaemonVersion != version.Version {
		changes = append(changes, fmt.Sprintf("agentd changed from %s to %s", t.DaemonVersion, version.Version))
	}
	t.DaemonVersion = version.Version
	if len(changes) > 0 {
		a.entries.Note(CodeVersionChanged, "Since this session last ran, "+strings.Join(changes, ", and ")+".")
	}
}

func (a *actor) noteUnlistedModel() {
	if a.rec.Model == "" || a.rec.Model == a.rec.State.Noted.UnlistedModel {
		return
	}
	var listed []string
	for _, model := range a.mgr.Agents.Models(a.rec.Agent) {
		if model.ID == a.rec.Model || slices.Contains(model.Aliases, a.rec.Model) {
			return
		}
		listed = append(listed, model.ID)
	}
	if len(listed) > 0 {
		a.rec.State.Noted.UnlistedModel = a.rec.Model
		a.entries.Note(CodeUnlistedModel, fmt.Sprintf("Warning: %s does not list the model %q, which is passed on as it is. It lists: %s.",
			a.rec.Agent, a.rec.Model, strings.Join(listed, ", ")))
	}
}

func (a *actor) noteHeldBack(files []string) {
	list := strings.Join(files, ", ")
	if list != "" && list != a.rec.State.Noted.HeldBack {
		a.entries.Note(providers.CodeUntrusted, "This project is not trusted, so what it configures in "+list+
			" was held back. To use it, run `agentd project trust`.")
	}
	a.rec.State.Noted.HeldBack = list
}

// noteJobs names the background jobs after a lead, if there are any.
func (a *actor) noteJobs(lead string) {
	jobs := xslices.Map(a.rec.Jobs, func(job providers.Job) string {
		return entrylog.Headline(cmp.Or(job.Description, job.ID), entrylog.ActivityLimit)
	})
	if len(jobs) > 0 {
		a.entries.Note(CodeJobsEnded, lead+": "+strings.Join(jobs, "; ")+".")
	}
}
