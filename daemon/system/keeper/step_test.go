package keeper

import (
	"slices"
	"testing"
	"time"

	"agentd/daemon/system/process"
)

func TestStep(t *testing.T) {
	for name, tt := range map[string]struct {
		from, to state
		on       event
		do       effect
	}{
		"stop asks politely first":              {from: running, on: stopAsked, to: stopping, do: stopAgent},
		"a second stop sends nothing":           {from: stopping, on: stopAsked, to: stopping, do: nothing},
		"a stop after the exit is not a stop":   {from: clearing, on: stopAsked, to: clearing, do: nothing},
		"an orphan is stopped":                  {from: running, on: orphaned, to: stopping, do: abandonAgent},
		"a stopping agent is not abandoned":     {from: stopping, on: orphaned, to: stopping, do: nothing},
		"an exit ends what is left behind":      {from: running, on: agentExited, to: clearing, do: stopLeftovers},
		"so does an exit on request":            {from: stopping, on: agentExited, to: clearing, do: stopLeftovers},
		"an ignored stop is forced":             {from: stopping, on: timeUp, to: killing, do: startKilling},
		"leftovers get their grace":             {from: clearing, on: survivors, to: clearing, do: nothing},
		"and no more":                           {from: clearing, on: timeUp, to: killing, do: startKilling},
		"a killed agent is not the whole tree":  {from: killing, on: agentExited, to: killing, do: nothing},
		"late forks are killed too":             {from: killing, on: survivors, to: killing, do: killAgain},
		"the run ends with its last process":    {from: clearing, on: treeGone, to: ended, do: nothing},
		"also when that had to be killed":       {from: killing, on: treeGone, to: ended, do: nothing},
		"the unkillable cannot hold up the end": {from: killing, on: timeUp, to: ended, do: giveUp},
	} {
		t.Run(name, func(t *testing.T) {
			if to, do := step(tt.from, tt.on); to != tt.to || do != tt.do {
				t.Errorf("step(%v, %v) = %v, %v; want %v, %v", tt.from, tt.on, to, do, tt.to, tt.do)
			}
		})
	}
}

func TestReprieve(t *testing.T) {
	for name, tt := range map[string]struct{ orphanAfter, silent, want time.Duration }{
		"long silent":                     {time.Hour, time.Hour, 0},
		"still writing":                   {time.Hour, 0, longestSilence},
		"perhaps in a slow command":       {time.Hour, 4 * time.Minute, 6 * time.Minute},
		"a short limit shortens the wait": {time.Minute, 20 * time.Second, 40 * time.Second},
		"the clock was set back":          {time.Hour, -24 * time.Hour, longestSilence},
	} {
		if got := orphanDelay(tt.orphanAfter, tt.silent); got != tt.want {
			t.Errorf("%s: got %v, want %v", name, got, tt.want)
		}
	}
}

func TestTheAgentGetsItsOwnEnvironmentAndMarker(t *testing.T) {
	given := []string{"GOMAXPROCS=8", process.Marker("outer"), "EMPTY="}
	got := agentEnvironment(keeperEnvironment("/runs/1", given), process.Marker("own"))
	if want := (process.Env{process.Marker("own"), "EMPTY=", "GOMAXPROCS=8"}); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
