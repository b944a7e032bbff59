package session

import (
	"testing"
	"time"

	"agentd/daemon/session/run"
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

func TestNextAlarm(t *testing.T) {
	start := time.Unix(1000, 0)
	idle, ready := wire.Session{Status: wire.SessionIdle, UpdatedAt: start}, run.State{Ready: true}
	for name, tt := range map[string]struct {
		session wire.Session
		run     run.State
		want    alarm
		after   time.Duration
	}{
		"silent since its start":  {wire.Session{Status: wire.SessionRunning}, run.State{WatchedSince: start}, startOverdue, time.Minute},
		"idle":                    {idle, ready, idleTooLong, time.Hour},
		"idle with a shell job":   {wire.Session{Status: wire.SessionIdle, Jobs: []providers.Job{{Kind: providers.ShellJob}}}, ready, noAlarm, 0},
		"waiting for an answer":   {wire.Session{Status: wire.SessionWaiting}, ready, noAlarm, 0},
		"already on its way down": {idle, run.State{Stopping: run.Parked}, noAlarm, 0},
	} {
		got, due := nextAlarm(tt.session, tt.run, time.Minute, time.Hour)
		if got != tt.want || got != noAlarm && due.Sub(start) != tt.after {
			t.Errorf("%s: got alarm %d at %v, want %d after %v", name, got, due, tt.want, tt.after)
		}
	}
}
