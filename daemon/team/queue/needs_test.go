package queue

import (
	"testing"
	"time"

	"agentd/daemon/history/usage"
	"agentd/daemon/wire"
)

func TestWhatATaskNeeds(t *testing.T) {
	for name, tt := range map[string]struct {
		attempt attempt
		status  wire.SessionStatus
		project project
		want    wire.Need
	}{
		"at work":            {attempt: attempt{State: wire.QueueWorking}, status: wire.SessionRunning},
		"asking":             {attempt: attempt{State: wire.QueueWorking}, status: wire.SessionWaiting, want: wire.NeedAnswer},
		"changed nothing":    {attempt: attempt{State: wire.QueueWaiting}, status: wire.SessionIdle, want: wire.NeedMessage},
		"logged out":         {attempt: attempt{State: wire.QueuePaused}, status: wire.SessionIdle, want: wire.NeedMessage},
		"about to be tried":  {attempt: attempt{State: wire.QueuePaused, RetryAt: time.Now()}, status: wire.SessionIdle},
		"waiting for a slot": {attempt: attempt{State: wire.QueueWorking}, status: wire.SessionQueued},
		"out of budget": {
			attempt: attempt{State: wire.QueueWorking}, status: wire.SessionQueued,
			project: project{budgetHolds: map[string]usage.Hold{"s": {Need: wire.NeedBudget}}}, want: wire.NeedBudget,
		},
		"with an untrusted check": {
			attempt: attempt{State: wire.QueueChecking}, status: wire.SessionIdle,
			project: project{checkHeld: "trust it", heldFor: wire.NeedTrust}, want: wire.NeedTrust,
		},
	} {
		p, task := tt.project, wire.Task{ID: "t1", Status: wire.TaskInProgress}
		p.tasks, p.sessions = []wire.Task{task}, map[string]*wire.Session{"s": {ID: "s", Status: tt.status}}
		tt.attempt.SessionID = "s"
		row := p.rowOfAttempt(tt.attempt, task)
		if row.Need = p.needOf(row); row.Need != tt.want || goesOn(row) != (tt.want == "") {
			t.Errorf("%s: it needs %q, and goes on: %v; want %q", name, row.Need, goesOn(row), tt.want)
		}
	}
}

func TestATaskSaysWhatItIsStuckBehind(t *testing.T) {
	after := func(id string, ids ...string) wire.Task {
		return wire.Task{ID: id, Status: wire.TaskPending, DependsOn: ids, BlockedBy: ids}
	}
	p := project{QueueSettings: wire.QueueSettings{Enabled: true, MaxParallel: 1}, tasks: []wire.Task{
		{ID: "failed", Status: wire.TaskFailed}, {ID: "cancelled", Status: wire.TaskCancelled}, {ID: "review", Status: wire.TaskInReview},
		after("next", "review", "failed"), after("last", "next"), after("orphan", "cancelled"), after("patient", "review"),
	}}
	want := map[string]string{"failed": "retry/", "review": "review/", "next": "/failed", "last": "/failed", "orphan": "dependency/cancelled", "patient": "/"}
	for _, row := range p.shown().Tasks {
		if got := string(row.Need) + "/" + row.StuckBehind; got != want[row.TaskID] {
			t.Errorf("%s: got %s, want %s", row.TaskID, got, want[row.TaskID])
		}
	}
}
