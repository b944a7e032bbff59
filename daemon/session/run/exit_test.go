package run

import (
	"strings"
	"testing"

	"agentd/daemon/system/keeper"
	"agentd/providers"
)

func TestEnding(t *testing.T) {
	for name, tt := range map[string]struct {
		facts         ExitFacts
		outcome       providers.Outcome
		note, failure string
		resend        bool
	}{
		"stopped by the user":    {facts: ExitFacts{Reason: ByUser}, outcome: providers.Interrupted, note: "Stopped."},
		"parked without a word":  {facts: ExitFacts{Reason: Parked}, outcome: providers.Interrupted},
		"a failed resume":        {facts: ExitFacts{Reason: ResumeFailed}, outcome: providers.Interrupted, resend: true},
		"never spawned":          {facts: ExitFacts{Exit: keeper.Exit{Lost: true}, Silent: true}, outcome: providers.Interrupted, resend: true},
		"a reboot":               {facts: ExitFacts{Exit: keeper.Exit{Lost: true}, InTurn: true}, outcome: providers.Interrupted, note: "was lost"},
		"exit 0 between turns":   {facts: ExitFacts{}, outcome: providers.Interrupted, note: "exited with code 0"},
		"exit 0 in a turn":       {facts: ExitFacts{InTurn: true}, outcome: providers.Failed, failure: "code 0 before its turn was over"},
		"exit 1 with a reason":   {facts: ExitFacts{Exit: keeper.Exit{Code: 1}, Stderr: "no key"}, outcome: providers.Failed, failure: "code 1: no key"},
		"a shutdown's SIGTERM":   {facts: ExitFacts{Exit: keeper.Exit{Signal: "SIGTERM"}, Unseen: true}, outcome: providers.Interrupted, note: "SIGTERM"},
		"the same, but caught":   {facts: ExitFacts{Exit: keeper.Exit{Code: 143}, Unseen: true}, outcome: providers.Interrupted, note: "code 143"},
		"killed under our watch": {facts: ExitFacts{Exit: keeper.Exit{Code: -1, Signal: "SIGKILL"}}, outcome: providers.Failed, failure: "SIGKILL"},
	} {
		got := tt.facts.Verdict()
		says := func(text, want string) bool { return strings.Contains(text, want) && (text == "") == (want == "") }
		if got.Outcome != tt.outcome || got.Resend != tt.resend || !says(got.Note, tt.note) || !says(got.Failure, tt.failure) {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}
