package codex

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"agentd/providers"
)

// thread is the main agent or a sub-agent. They share one stream, told apart by id.
type thread struct {
	ID       string `json:"id"`
	Name     string `json:"name,omitempty"` // of a sub-agent, once it has a tool call
	Parent   string `json:"parent,omitempty"`
	Model    string `json:"model,omitempty"`
	Turn     string `json:"turn,omitempty"` // the running one
	LastTurn string `json:"last_turn,omitempty"`
	Expected bool   `json:"expected,omitempty"` // a turn is about to start
	Stop     bool   `json:"stop,omitempty"`     // an interrupt waits to be sent

	Growing    []string    `json:"growing,omitempty"` // items whose text is being streamed
	Announced  []announced `json:"announced,omitempty"`
	Compacting bool        `json:"compacting,omitempty"`
	Trouble    string      `json:"trouble,omitempty"` // the retry or error that was shown last
	Counted    *tokens     `json:"counted,omitempty"` // the running total at the last count
}

// thread finds a thread by id. A notification without one is about the main thread.
func (m *machine) thread(id string) *thread {
	if id == "" {
		id = m.Main
	}
	if m.Threads[id] == nil {
		m.Threads[id] = &thread{ID: id}
	}
	return m.Threads[id]
}

func (t *thread) working() bool { return t.Turn != "" || t.Expected }

func (m *machine) turnStarted(t *thread, started turn) {
	t.Turn, t.Expected, t.Trouble = started.ID, false, ""
	if t.ID == m.Main {
		t.Model = m.model()
		m.Emit(providers.TurnStarted{})
	} else {
		m.subagentStarted(t)
	}
	m.stopWhenSafe(t)
}

func (m *machine) turnCompleted(t *thread, ended turn) {
	outcome := outcomeOf(ended.Status)
	if ended.Error != nil && outcome == providers.Failed {
		m.failed(t, *ended.Error, false)
	}
	t.Turn, t.LastTurn, t.Expected, t.Stop, t.Compacting = "", ended.ID, false, false, false
	m.fold(t)
	m.showUntold(t)
	for _, id := range slices.Sorted(maps.Keys(m.Approvals)) {
		if m.Approvals[id].Thread == t.ID {
			m.withdraw(id)
		}
	}
	jobsGrew := m.closeCalls(t, outcome)
	if t.ID != m.Main {
		m.subagentEnded(t, ended)
		return
	}
	if jobsGrew {
		m.listJobs()
	}
	m.dropUndelivered(ended.ID)

	plan := m.Plan
	m.Plan = ""
	if plan != "" && outcome != providers.Succeeded {
		m.put(t, providers.Entry{Type: providers.Assistant, Content: plan})
	}
	m.Emit(providers.TurnEnded{Outcome: outcome, Duration: time.Duration(ended.DurationMS) * time.Millisecond, Anchor: ended.ID})
	if plan != "" && outcome == providers.Succeeded { // Codex does not ask: its turn simply ends
		m.PlanRequest = m.uniqueID("plan", ended.ID)
		m.put(t, providers.Entry{Type: providers.ApprovalRequest, Kind: providers.ApprovePlan, RequestID: m.PlanRequest, Plan: plan})
	}
}

func outcomeOf(status string) providers.Outcome {
	switch status {
	case "completed", "":
		return providers.Succeeded
	case "interrupted":
		return providers.Interrupted
	default:
		return providers.Failed
	}
}

// Interrupt implements providers.Machine.
func (m *machine) Interrupt() providers.Step {
	if main := m.thread(m.Main); main.Stop && main.Turn != "" {
		m.stopNow(main) // the user insists
	} else if m.busy() {
		m.stop(main)
	}
	for _, t := range m.subagents() {
		m.stop(t)
	}
	return m.Flush()
}

func (m *machine) stop(t *thread) {
	t.Stop = true
	m.stopWhenSafe(t)
}

// stopWhenSafe waits for the turn's id, and for the message that opens the turn: Codex would forget it.
func (m *machine) stopWhenSafe(t *thread) {
	opening := t.ID == m.Main && slices.ContainsFunc(m.Undelivered, func(u undelivered) bool { return !u.Steer && !u.Held })
	if t.Stop && t.Turn != "" && !opening {
		m.stopNow(t)
	}
}

func (m *machine) stopNow(t *thread) {
	t.Stop = false
	m.request(awaited{Method: "turn/interrupt"}, object{"threadId": t.ID, "turnId": t.Turn})
}

// uniqueID makes an id that no other process of the session can have.
func (m *machine) uniqueID(kind string, id any) string {
	return fmt.Sprintf("%s-%s-%v", kind, m.Options.RunID, id)
}
