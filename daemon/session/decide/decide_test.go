package decide

import (
	"testing"
	"time"

	"agentd/daemon/session/run"
	"agentd/daemon/wire"
	"agentd/providers"
)

func TestStatus(t *testing.T) {
	for name, tt := range map[string]struct {
		Situation
		want wire.SessionStatus
	}{
		"nothing at all":                     {Situation{}, wire.SessionDormant},
		"a question comes before work":       {Situation{Asking: true, Working: true, Alive: true}, wire.SessionWaiting},
		"a message behind a turn":            {Situation{Working: true, Queued: true, Held: true}, wire.SessionRunning},
		"no gap between two queued turns":    {Situation{Queued: true, Alive: true}, wire.SessionRunning},
		"a message that a hook holds":        {Situation{Queued: true, Held: true}, wire.SessionQueued},
		"a process with nothing to do":       {Situation{Alive: true}, wire.SessionIdle},
		"a failed process":                   {Situation{Failed: true}, wire.SessionErrored},
		"a message wakes one that is failed": {Situation{Failed: true, Queued: true}, wire.SessionRunning},
	} {
		if got := tt.Status(); got != tt.want {
			t.Errorf("%s: got %s, want %s", name, got, tt.want)
		}
	}
}

func TestNextAlarm(t *testing.T) {
	start := time.Unix(1000, 0)
	idle, ready := wire.Session{Status: wire.SessionIdle, UpdatedAt: start}, run.State{Ready: true}
	for name, tt := range map[string]struct {
		session wire.Session
		run     run.State
		want    Alarm
		after   time.Duration
	}{
		"silent since its start":  {wire.Session{Status: wire.SessionRunning}, run.State{WatchedSince: start}, StartOverdue, time.Minute},
		"idle":                    {idle, ready, IdleTooLong, time.Hour},
		"idle with a shell job":   {wire.Session{Status: wire.SessionIdle, Jobs: []providers.Job{{Kind: providers.ShellJob}}}, ready, NoAlarm, 0},
		"waiting for an answer":   {wire.Session{Status: wire.SessionWaiting}, ready, NoAlarm, 0},
		"already on its way down": {idle, run.State{Stopping: run.Parked}, NoAlarm, 0},
	} {
		got, due := NextAlarm(tt.session, tt.run, time.Minute, time.Hour)
		if got != tt.want || got != NoAlarm && due.Sub(start) != tt.after {
			t.Errorf("%s: got alarm %d at %v, want %d after %v", name, got, due, tt.want, tt.after)
		}
	}
}
