package claude_test

import (
	"errors"
	"testing"

	"agentd/providers"
	"agentd/providers/claude"
)

func TestOnlyTheProtocolProvesReadiness(t *testing.T) {
	d := &driver{t: t, state: []byte("{}")}
	equal(t, len(only[providers.Ready](d.feed("Continue? [y/n]", `{"type":"other"}`).Events)), 0)
	equal(t, d.feed(initLine).Events, events{
		providers.Ready{}, providers.TurnStarted{}, providers.Identified{NativeID: "s1"}, providers.Described{Version: "2.1.0", Model: "opus"},
	})
}

func TestAnEphemeralConversationHasNoIDToResume(t *testing.T) {
	o := options(providers.EditMode)
	o.Ephemeral = true
	equal(t, len(only[providers.Identified](start(t, o).feed(initLine).Events)), 0)
}

func TestDelivery(t *testing.T) {
	first, second := providers.Delivered{MessageID: "m1"}, providers.Delivered{MessageID: "m2"}
	for name, tt := range map[string]struct {
		lines []string
		want  events
	}{
		"being queued is not enough": {[]string{lifecycle("m1", "queued"), initLine}, nil},
		"merged into one turn":       {[]string{lifecycle("m1", "started"), lifecycle("m2", "started"), lifecycle("m1", "completed")}, events{first, second}},
		"cancelled before or after":  {[]string{lifecycle("m1", "started"), lifecycle("m1", "cancelled"), lifecycle("m2", "cancelled")}, events{first, providers.Dropped{MessageID: "m2"}}},
		"an older CLI replays":       {[]string{initLine, `{"type":"user","uuid":"m2","isReplay":true,"message":{"content":"hello"}}`}, events{first, second}},
		"no receipts at all":         {[]string{initLine, assistant(""), success, assistant("")}, events{first, second}},
	} {
		t.Run(name, func(t *testing.T) {
			d := start(t, options(providers.EditMode))
			wrote(t, d.send("m1"), `"uuid":"m1"`)
			wrote(t, d.send("m2"), `"content":"hello"`)
			var got events
			for _, event := range d.feed(tt.lines...).Events {
				switch event.(type) {
				case providers.Delivered, providers.Dropped:
					got = append(got, event)
				}
			}
			equal(t, got, tt.want)
		})
	}
}

func TestAnImageWithoutText(t *testing.T) {
	step := claude.Protocol{}.Machine().Send(providers.Message{Images: []providers.Image{{MediaType: "image/png", Data: "AA=="}}})
	wrote(t, step, `"content":[{"source":{"data":"AA==","media_type":"image/png","type":"base64"},"type":"image"}]`)
}

func TestAnInterruptWaitsForItsTurn(t *testing.T) {
	d := start(t, options(providers.EditMode))
	wrote(t, d.do(providers.Machine.Interrupt))
	wrote(t, d.feed(initLine, success))

	d.send("m1")
	wrote(t, d.do(providers.Machine.Interrupt))
	wrote(t, d.feed(initLine), `"subtype":"interrupt"`)
	// An older CLI does not say why the turn ended.
	equal(t, d.feed(`{"type":"result","subtype":"error_during_execution","is_error":true}`).Events, events{providers.TurnEnded{Outcome: "interrupted"}})
	wrote(t, d.feed(initLine))
}

var (
	busy    = system("session_state_changed", `"state":"running"`)
	idle    = system("session_state_changed", `"state":"idle"`)
	twoJobs = system("background_tasks_changed", `"tasks":[{"task_id":"a","task_type":"local_agent"},{"task_id":"b","task_type":"local_bash"}]`)
	noJobs  = system("background_tasks_changed", `"tasks":[]`)
)

func TestAnInterruptEndsSubAgentsAndTheTurnThatReportsIt(t *testing.T) {
	d := inTurn(t, providers.EditMode)
	d.feed(busy, twoJobs)
	wrote(t, d.do(providers.Machine.Interrupt), `"subtype":"interrupt"`, `"task_id":"a"`)
	wrote(t, d.feed(success, noJobs, initLine), `"subtype":"interrupt"`)
	wrote(t, d.feed(success, idle, initLine))
}

func TestASubAgentStaysListedUntilItsReportIsRead(t *testing.T) {
	for next, want := range map[string]events{
		initLine: {providers.TurnStarted{}, providers.JobsChanged{}},
		idle:     {providers.JobsChanged{}},
	} {
		d := inTurn(t, providers.EditMode)
		d.feed(busy, twoJobs, success)
		equal(t, d.feed(noJobs).Events, nil)
		equal(t, d.feed(next).Events, want)
	}
}

func TestFailedStarts(t *testing.T) {
	const gone = "No conversation found with session ID: s1"
	resumed := options(providers.FullMode)
	resumed.Resume.NativeID = "s1"
	exit := func(d *driver, stderr string) events {
		return d.do(func(m providers.Machine) providers.Step { return m.Exited(1, stderr) }).Events
	}

	d := start(t, resumed)
	d.send("m1")
	equal(t, d.feed(`{"type":"result","is_error":true,"errors":["`+gone+`"]}`).Events, events{providers.ResumeFailed{Reason: gone}})
	equal(t, exit(d, gone), nil)
	equal(t, exit(start(t, resumed), gone+"\n"), events{providers.ResumeFailed{Reason: gone}})
	equal(t, exit(start(t, resumed), "out of memory"), nil)
	for _, stderr := range []string{"cannot be used with root/sudo privileges", "error: unknown option '--effort'"} {
		contains(t, only[providers.Fatal](exit(start(t, resumed), stderr))[0].Reason, stderr)
	}
}

func TestConfigure(t *testing.T) {
	type settings = providers.Settings
	for name, tt := range map[string]struct {
		from, to settings
		lines    []string
		err      error
	}{
		"nothing":       {from: settings{Mode: "ask"}, to: settings{Mode: "ask", Network: true}},
		"model":         {from: settings{Mode: "ask"}, to: settings{Mode: "ask", Model: "haiku"}, lines: []string{`"model":"haiku"`}},
		"default model": {from: settings{Mode: "ask", Model: "haiku"}, to: settings{Mode: "ask"}, lines: []string{`"model":"default"`}},
		"mode":          {from: settings{Mode: "plan"}, to: settings{Mode: "edit"}, lines: []string{`"initialize"`, `"disableSkillShellExecution":null`, `"mode":"acceptEdits"`}},
		"into full":     {from: settings{Mode: "ask"}, to: settings{Mode: "full"}, err: providers.ErrRelaunch},
		"out of full":   {from: settings{Mode: "full"}, to: settings{Mode: "plan"}, err: providers.ErrRelaunch},
		"trust":         {from: settings{Mode: "ask", Trusted: true}, to: settings{Mode: "ask"}, err: providers.ErrRelaunch},
		"effort":        {from: settings{Mode: "ask"}, to: settings{Mode: "ask", Effort: "low"}, err: providers.ErrRelaunch},
	} {
		t.Run(name, func(t *testing.T) {
			step, err := start(t, providers.Options{Settings: tt.from}).configure(tt.to)
			if !errors.Is(err, tt.err) {
				t.Errorf("error = %v, want %v", err, tt.err)
			}
			wrote(t, step, tt.lines...)
		})
	}
}

func TestATurnOfTheCLIsOwnDoesNotEndTheMessages(t *testing.T) {
	ends := func(d *driver, lines ...string) int { return len(only[providers.TurnEnded](d.feed(lines...).Events)) }
	for _, rest := range [][]string{{lifecycle("m1", "started"), initLine, success}, {lifecycle("m1", "cancelled")}} {
		d := start(t, options(providers.EditMode))
		d.send("m1")
		equal(t, ends(d, system("init", `"capabilities":["msg_lifecycle_v1"]`), success), 0)
		equal(t, ends(d, rest...), 1)
	}
}

func TestACommandThatFailsFailsItsTurn(t *testing.T) {
	step := inTurn(t, providers.EditMode).feed(`{"type":"assistant","local_command_outcome":{"kind":"failed"},"message":{"model":"<synthetic>","content":"no"}}`, success)
	equal(t, only[providers.TurnEnded](step.Events)[0].Outcome, providers.Failed)
}
