package report

import (
	"slices"
	"testing"
	"time"

	"agentd/daemon/history/usage"
	"agentd/daemon/wire"
	"agentd/providers"
)

func TestEachPieceOfWorkIsInOneList(t *testing.T) {
	since := time.Date(2026, 12, 24, 0, 0, 0, 0, time.UTC)
	old, fresh := since.Add(-time.Hour), since.Add(time.Hour)
	task := func(status wire.TaskStatus) []wire.Task {
		return []wire.Task{{ID: "t1", SessionID: "s", Branch: "b", Status: status, FinishedAt: old}}
	}
	landing := func(state wire.LandingState, taskID, code string, at time.Time) wire.Landing {
		return wire.Landing{State: state, SessionID: "s", TaskID: taskID, Branch: "b", Code: code, CheckID: "c", Onto: "from", Commit: "to", UpdatedAt: at}
	}
	queued := func(need wire.Need) wire.Queue {
		return wire.Queue{QueueSettings: wire.QueueSettings{LandInto: "night"}, Tasks: []wire.QueuedTask{{TaskID: "t1", SessionID: "s", Need: need}}}
	}
	broken := wire.Session{LastOutcome: providers.Failed, UpdatedAt: fresh}
	for name, tt := range map[string]struct {
		state
		session wire.Session
		want    []string
	}{
		"a done task":                {state: state{tasks: task(wire.TaskDone)}, want: []string{"ready: agentd land t1"}},
		"whose session is archived":  {state: state{tasks: task(wire.TaskDone)}, session: wire.Session{Archived: true}},
		"a task in review":           {state: state{tasks: task(wire.TaskInReview), queue: queued(wire.NeedReview)}, want: []string{"needs you: agentd task done t1"}},
		"that an agent reviews":      {state: state{tasks: task(wire.TaskInReview), queue: queued("")}},
		"a failed task":              {state: state{tasks: task(wire.TaskFailed), queue: queued(wire.NeedRetry)}, session: broken, want: []string{"failed: agentd task retry t1"}},
		"a failed turn":              {session: broken, want: []string{"failed: agentd log s"}},
		"one that the queue has":     {state: state{tasks: task(wire.TaskInProgress), queue: queued("")}, session: broken},
		"one before the period":      {session: wire.Session{Status: wire.SessionErrored, UpdatedAt: old}},
		"a pause that does not end":  {state: state{tasks: task(wire.TaskInProgress), queue: queued(wire.NeedMessage)}, want: []string{"needs you: agentd attach t1"}},
		"a queue that is held":       {state: state{queue: wire.Queue{Need: wire.NeedTrust}}, want: []string{"needs you: agentd project trust"}},
		"a landing that was refused": {state: state{tasks: task(wire.TaskDone), queue: queued(wire.NeedLanding)}, want: []string{"failed: agentd land t1 --into night"}},
		"a task out of budget": {
			state: state{tasks: task(wire.TaskInProgress), queue: queued(wire.NeedBudget), holds: map[string]usage.Hold{"s": {Need: wire.NeedBudget, Next: "raise"}}},
			want:  []string{"needs you: raise"},
		},
		"an approval of a task": {
			state:   state{tasks: task(wire.TaskInProgress), queue: queued(wire.NeedAnswer)},
			session: wire.Session{Status: wire.SessionWaiting}, want: []string{"needs you: agentd attach t1"},
		},
		"a task's old failed landing": {
			state: state{tasks: task(wire.TaskDone), landings: []wire.Landing{landing(wire.LandingFailed, "t1", "merge_conflict", old)}},
			want:  []string{"failed: agentd fix t1"},
		},
		"a session's old failed landing": {state: state{landings: []wire.Landing{landing(wire.LandingFailed, "", "check_failed", old)}}},
		"a second try": {
			state: state{tasks: task(wire.TaskDone), landings: []wire.Landing{landing(wire.LandingFailed, "t1", "", fresh), landing(wire.LandingChecking, "t1", "", fresh)}},
			want:  []string{"landing: agentd land --status"},
		},
		"that landed, and is not marked yet": {
			state: state{tasks: task(wire.TaskDone), landings: []wire.Landing{landing(wire.LandingFailed, "t1", "", fresh), landing(wire.LandingLanded, "t1", "", fresh)}},
			want:  []string{"landed: git diff from to"},
		},
		"a cancelled landing": {
			state: state{tasks: task(wire.TaskDone), landings: []wire.Landing{landing(wire.LandingCancelled, "t1", "", fresh)}},
			want:  []string{"ready: agentd land t1"},
		},
		"notes": {
			state: state{notes: []wire.Note{
				{ID: "n1", Kind: wire.NoteQuestion, Status: wire.NoteOpen},
				{ID: "n2", Kind: wire.NoteQuestion, Status: wire.NoteOpen, For: &wire.Actor{}},
				{ID: "n3", Kind: wire.NoteIdea, Status: wire.NoteOpen},
			}},
			want: []string{"needs you: agentd note show n1"},
		},
	} {
		tt.session.ID = "s"
		tt.sessions = []wire.Session{tt.session}
		l := tt.sort(since)
		var got []string
		for list, items := range map[string][]*item{"needs you": l.needsYou, "failed": l.failed, "ready": l.ready, "landing": l.landing, "landed": l.landed} {
			for _, i := range items {
				got = append(got, list+": "+i.Next)
			}
		}
		if !slices.Equal(got, tt.want) {
			t.Errorf("%s: got %q, want %q", name, got, tt.want)
		}
	}
}
