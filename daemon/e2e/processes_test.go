package e2e

import (
	"fmt"
	"testing"

	"agentd/daemon/e2e/harness"
	"agentd/daemon/wire"
	"agentd/providers"
)

func TestStopEndsAnAgentThatIgnoresIt(t *testing.T) {
	t.Parallel()
	d, s := fake(t, `trap '' TERM; prompt; sleep 86400 & (setsid sleep 86400 &); (nohup sleep 86400 >/dev/null &); say working; wait`)
	s.Send("go")
	awaitProcesses(d, 3, "sleep 86400")
	s.Stop()
	equal(t, "what is left when stop has answered", append(d.Processes("sleep 86400"), d.Processes("bin/fake")...), nil)
	equal(t, "the outcome", s.Finish().Outcome(), providers.Interrupted)
}

func TestStopEndsWhatARealAgentLeftBehind(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"claude", "codex"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d := harness.Start(t)
			s := d.Project().Session(name)
			s.Send(`@escalate sh -c 'setsid nohup sleep $((86399+1)) >/dev/null 2>&1 & sleep $((86399+1))'`)
			s.Answer(s.Approval(), providers.Allow)
			awaitProcesses(d, 2, "sleep 86400")
			s.Stop()
			equal(t, "what is left", d.Processes("sleep"), nil)
			awaitProcesses(d, 1)
		})
	}
}

func TestNextProcessStartsOnlyAfterTheLast(t *testing.T) {
	t.Parallel()
	d, s := fake(t, gates+`echo start >> lives; trap 'touch stopping; await go; echo end >> lives; exit' TERM
		prompt; say hello; finish false; while :; do sleep 0.02; done`)
	dir := s.Dir()
	s.Turn("first")
	go d.Try("POST", s.Route("/stop"), nil) //nolint:errcheck // the order of the lives shows that it worked
	harness.Eventually(t, "the agent to begin to exit", func() bool { return dir.Has("stopping") })
	go d.Try("POST", s.Route("/messages"), harness.Fields{"content": "second"}) //nolint:errcheck // as above
	harness.Eventually(t, "the message to wait", func() bool { return len(harness.List[wire.Message](d, s.Route("/messages"))) == 1 })
	dir.Write("go", "")
	equal(t, "the outcome", s.Finish().Outcome(), providers.Succeeded)
	equal(t, "the agent's lives", dir.Read("lives"), "start\nend\nstart\n")
}

func TestMarkersOfAParentAgentAreNotPassedOn(t *testing.T) {
	t.Parallel()
	d := harness.New(t)
	d.Env = append(d.Env, "CLAUDECODE=1", "CODEX_THREAD_ID=outer", "OWN_SETTING=kept")
	d.FakeAgent("fake", "claude", claudeLines+`prompt; say "$CLAUDECODE,$CODEX_THREAD_ID,$OWN_SETTING"; finish false; linger`)
	d.Start()
	equal(t, "what the agent inherited", d.Project().Session("fake").Turn("go").Reply(), ",,kept")
}

func TestIdleAgentsAreParkedAndWake(t *testing.T) {
	t.Parallel()
	d := harness.Start(t, `park_after = "200ms"`)
	p := d.Project()
	var sessions []*harness.Session
	for i := range 30 {
		sessions = append(sessions, p.Session("demo"))
		sessions[i].Send(fmt.Sprintf("@say the word is quince-%02d", i))
	}
	for _, s := range sessions {
		s.Finish()
		s.Await(wire.SessionDormant)
	}
	awaitProcesses(d, 1)
	for i, s := range sessions {
		s.Send(fmt.Sprintf("@recall quince-%02d", i))
	}
	for _, s := range sessions {
		equal(t, "the reply after parking", s.Finish().Reply(), "recall:yes")
	}
}

func TestAgentsWithWorkAreNotParked(t *testing.T) {
	t.Parallel()
	d := harness.Start(t, `park_after = "200ms"`)
	p := d.Project()
	job, asking, talking := p.Session("claude"), p.Session("demo"), p.Session("demo")
	job.Turn("@job sleep 86400")
	asking.Send("@escalate git tag v1")
	asking.Approval()
	talking.Send("@hold never")
	talking.AwaitEntry(providers.Assistant, "before")

	later := p.Session("demo") // once it is parked, the others have been quiet for longer than that takes
	later.Turn("@say hello")
	later.Await(wire.SessionDormant)
	equal(t, "their statuses", []wire.SessionStatus{job.Info().Status, asking.Info().Status, talking.Info().Status},
		[]wire.SessionStatus{wire.SessionIdle, wire.SessionWaiting, wire.SessionRunning})
	equal(t, "keepers", len(d.Processes("agentd keep")), 3)
}

func TestMaxRunningMakesMessagesWaitInTheirOrder(t *testing.T) {
	t.Parallel()
	d := harness.Start(t, "max_running = 1")
	p := d.Project()
	first := p.Session("demo")
	first.Send("@hold go")
	first.AwaitEntry(providers.Assistant, "before")
	var waiting []*harness.Session
	for i := range 5 {
		waiting = append(waiting, p.Session("demo"))
		equal(t, "the message's state", waiting[i].Send("@say hello").State, wire.MessageQueued)
		contains(t, "the reason", waiting[i].Await(wire.SessionQueued).StatusReason, "max_running")
	}
	d.Restart()
	for _, s := range waiting {
		s.Await(wire.SessionQueued)
	}
	equal(t, "keepers", len(d.Processes("agentd keep")), 1)

	p.Write("go", "")
	previous := first.Finish().Last()
	for i, s := range waiting {
		turn := s.Finish()
		if turn[0].Time.Before(previous.Time) {
			t.Errorf("session %d began before the one ahead of it had finished", i)
		}
		previous = turn.Last()
	}
}

func TestNothingLeaksAsSessionsComeAndGo(t *testing.T) {
	t.Parallel()
	d := harness.New(t)
	d.FakeAgent("fake", "claude", claudeLines+`prompt; say hello; finish false; read -r more; exit 1`)
	d.Start()
	p := d.Project()
	endings := []func(*harness.Session){
		(*harness.Session).Stop,
		func(s *harness.Session) { d.Do("DELETE", s.Route(""), nil).OK() },
		func(s *harness.Session) { s.Set(harness.Fields{"archived": true}) },
		func(s *harness.Session) { s.Turn("fail"); s.Await(wire.SessionErrored) },
	}
	comeAndGo := func(rounds int) {
		for range rounds {
			var sessions []*harness.Session
			var streams []*harness.Stream
			for i := range endings {
				sessions = append(sessions, p.Session("fake"))
				streams = append(streams, sessions[i].Stream())
				sessions[i].Send("go")
			}
			for i, end := range endings {
				sessions[i].Finish()
				end(sessions[i])
				streams[i].Disconnect()
			}
		}
	}
	type held struct{ Goroutines, Descriptors int }
	comeAndGo(1)
	before := harness.Get[held](d, "/daemon")
	comeAndGo(200 / len(endings))

	// The pool of database readers may have grown to its limit of 8, each with two files. One leak in ten sessions is more.
	var after held
	defer func() { t.Logf("held before: %+v, after: %+v", before, after) }()
	harness.Eventually(t, "goroutines and descriptors to be given back", func() bool {
		after = harness.Get[held](d, "/daemon")
		return after.Goroutines <= before.Goroutines+8 && after.Descriptors <= before.Descriptors+16
	})
	harness.Eventually(t, "the run folders to go", func() bool { return len(runFolders(d)) == 0 })
	awaitProcesses(d, 1)
}

func TestSteerThatAStoppedAgentGivesBackDoesNotWakeIt(t *testing.T) {
	t.Parallel()
	d, s := fake(t, gates+`prompt; say working; read -r steer; [[ $steer =~ \"uuid\":\"([^\"]+) ]]
		trap 'echo "{\"type\":\"command_lifecycle\",\"state\":\"cancelled\",\"command_uuid\":\"${BASH_REMATCH[1]}\"}"; exit' TERM
		say steered; await never`)
	s.Send("go")
	s.AwaitEntry(providers.Assistant, "working")
	steer := s.Send("and this", harness.Fields{"steer": true})
	s.AwaitEntry(providers.Assistant, "steered")
	s.Stop()
	equal(t, "the message", harness.Get[wire.Message](d, s.Route("/messages/"+steer.ID)).State, wire.MessageFailed)
	awaitProcesses(d, 1)
}
