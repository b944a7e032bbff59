package session

import (
	"strings"
	"testing"
	"time"

	"agentd/daemon/system/keeper"
	"agentd/daemon/wire"
	"agentd/providers"
)

func TestStatus(t *testing.T) {
	for name, tt := range map[string]struct {
		situation
		want wire.SessionStatus
	}{
		"nothing at all":                     {situation{}, wire.SessionDormant},
		"a question comes before work":       {situation{asking: true, working: true, alive: true}, wire.SessionWaiting},
		"a message behind a turn":            {situation{working: true, queued: true, held: true}, wire.SessionRunning},
		"no gap between two queued turns":    {situation{queued: true, alive: true}, wire.SessionRunning},
		"a message that a hook holds":        {situation{queued: true, held: true}, wire.SessionQueued},
		"a process with nothing to do":       {situation{alive: true}, wire.SessionIdle},
		"a failed process":                   {situation{failed: true}, wire.SessionErrored},
		"a message wakes one that is failed": {situation{failed: true, queued: true}, wire.SessionRunning},
	} {
		if got := tt.status(); got != tt.want {
			t.Errorf("%s: got %s, want %s", name, got, tt.want)
		}
	}
}

func TestNextMessage(t *testing.T) {
	in := func(id string, state wire.MessageState, steer bool) *message {
		return &message{Message: wire.Message{ID: id, State: state, Steer: steer}}
	}
	for name, tt := range map[string]struct {
		messages []*message
		inTurn   bool
		want     string
	}{
		"the oldest goes first":             {[]*message{in("a", wire.MessageQueued, false), in("b", wire.MessageQueued, true)}, false, "a"},
		"a failed one blocks nothing":       {[]*message{in("a", wire.MessageFailed, false), in("b", wire.MessageQueued, false)}, false, "b"},
		"a turn holds back an ordinary one": {[]*message{in("a", wire.MessageQueued, false)}, true, ""},
		"a steer overtakes":                 {[]*message{in("a", wire.MessageQueued, false), in("b", wire.MessageQueued, true)}, true, "b"},
		"an unread steer is a turn to come": {[]*message{in("a", wire.MessageSent, true), in("b", wire.MessageQueued, false)}, false, ""},
	} {
		got := ""
		if next := nextMessage(tt.messages, tt.inTurn); next != nil {
			got = next.ID
		}
		if got != tt.want {
			t.Errorf("%s: got %q, want %q", name, got, tt.want)
		}
	}
}

func TestReplayReason(t *testing.T) {
	known := memory{Agent: "one", Resume: providers.Resume{NativeID: "n"}}
	for name, tt := range map[string]struct {
		memory memory
		agent  string
		always bool
		want   string
	}{
		"its own record": {known, "one", false, ""},
		"configured":     {known, "one", true, `the configuration says resume = "replay"`},
		"another agent":  {known, "two", false, "the agent changed from one to two"},
		"a lost record":  {memory{Agent: "one", Lost: "it is gone"}, "one", false, "it is gone"},
		"never had one":  {memory{}, "one", false, "the agent has no record of its own"},
	} {
		if got := replayReason(tt.memory, tt.agent, tt.always); got != tt.want {
			t.Errorf("%s: got %q, want %q", name, got, tt.want)
		}
	}
}

func TestNextAlarm(t *testing.T) {
	start := time.Unix(1000, 0)
	idle, ready := wire.Session{Status: wire.SessionIdle, UpdatedAt: start}, runState{Ready: true}
	for name, tt := range map[string]struct {
		session wire.Session
		run     runState
		want    alarm
		after   time.Duration
	}{
		"silent since its start":  {wire.Session{Status: wire.SessionRunning}, runState{watchedSince: start}, startOverdue, time.Minute},
		"idle":                    {idle, ready, idleTooLong, time.Hour},
		"idle with a shell job":   {wire.Session{Status: wire.SessionIdle, Jobs: []providers.Job{{Kind: providers.ShellJob}}}, ready, noAlarm, 0},
		"waiting for an answer":   {wire.Session{Status: wire.SessionWaiting}, ready, noAlarm, 0},
		"already on its way down": {idle, runState{Stopping: parked}, noAlarm, 0},
	} {
		got, due := nextAlarm(tt.session, tt.run, time.Minute, time.Hour)
		if got != tt.want || got != noAlarm && due.Sub(start) != tt.after {
			t.Errorf("%s: got alarm %d at %v, want %d after %v", name, got, due, tt.want, tt.after)
		}
	}
}

func TestEnding(t *testing.T) {
	for name, tt := range map[string]struct {
		facts         exitFacts
		outcome       providers.Outcome
		note, failure string
		resend        bool
	}{
		"stopped by the user":    {facts: exitFacts{reason: byUser}, outcome: providers.Interrupted, note: "Stopped."},
		"parked without a word":  {facts: exitFacts{reason: parked}, outcome: providers.Interrupted},
		"a failed resume":        {facts: exitFacts{reason: resumeFailed}, outcome: providers.Interrupted, resend: true},
		"never spawned":          {facts: exitFacts{Exit: keeper.Exit{Lost: true}, silent: true}, outcome: providers.Interrupted, resend: true},
		"a reboot":               {facts: exitFacts{Exit: keeper.Exit{Lost: true}, inTurn: true}, outcome: providers.Interrupted, note: "was lost"},
		"exit 0 between turns":   {facts: exitFacts{}, outcome: providers.Interrupted, note: "exited with code 0"},
		"exit 0 in a turn":       {facts: exitFacts{inTurn: true}, outcome: providers.Failed, failure: "code 0 before its turn was over"},
		"exit 1 with a reason":   {facts: exitFacts{Exit: keeper.Exit{Code: 1}, stderr: "no key"}, outcome: providers.Failed, failure: "code 1: no key"},
		"a shutdown's SIGTERM":   {facts: exitFacts{Exit: keeper.Exit{Signal: "SIGTERM"}, unseen: true}, outcome: providers.Interrupted, note: "SIGTERM"},
		"the same, but caught":   {facts: exitFacts{Exit: keeper.Exit{Code: 143}, unseen: true}, outcome: providers.Interrupted, note: "code 143"},
		"killed under our watch": {facts: exitFacts{Exit: keeper.Exit{Code: -1, Signal: "SIGKILL"}}, outcome: providers.Failed, failure: "SIGKILL"},
	} {
		got := tt.facts.ending()
		says := func(text, want string) bool { return strings.Contains(text, want) && (text == "") == (want == "") }
		if got.outcome != tt.outcome || got.resend != tt.resend || !says(got.note, tt.note) || !says(got.failure, tt.failure) {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestCursorsOfALostPastAreRefused(t *testing.T) {
	r := record{Session: wire.Session{ID: "abcdef"}}
	r.advanceRevision("first")
	kept, backup := r.cursor(), r
	r.advanceRevision("first")
	lost := r.cursor()

	restored := backup
	for range 5 {
		restored.advanceRevision("second")
	}
	if rev, ok := restored.revisionOf(kept); !ok || rev != 1 {
		t.Errorf("a cursor from before the backup gives %d, %v", rev, ok)
	}
	for _, cursor := range []string{lost, "", "junk", ".0", "secondabcd.99"} {
		if _, ok := restored.revisionOf(cursor); ok {
			t.Errorf("the cursor %q was accepted", cursor)
		}
	}
	restored.state.Lineage.Floor = restored.rev
	if _, ok := restored.revisionOf(kept); ok {
		t.Error("a cursor from before a restart was accepted")
	}
}
