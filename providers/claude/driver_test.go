package claude_test

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"agentd/providers"
	"agentd/providers/claude"
)

type (
	entry  = providers.Entry
	events = []providers.Event
)

// driver holds a machine only as JSON between calls, as a daemon that dies after each one would.
type driver struct {
	t     testing.TB
	state []byte
}

func options(mode providers.Mode) providers.Options {
	return providers.Options{Settings: providers.Settings{Mode: mode}, RunID: "run", Dir: "/repo", Worktree: "/repo"}
}

// start returns a driver whose machine has seen its first line.
func start(t testing.TB, o providers.Options) *driver {
	d := &driver{t: t, state: []byte("{}")}
	d.do(func(m providers.Machine) providers.Step { return m.Start(o) })
	d.feed(`{"type":"system","subtype":"hook_started"}`)
	return d
}

// inTurn returns a driver in the middle of a turn.
func inTurn(t testing.TB, mode providers.Mode) *driver {
	d := start(t, options(mode))
	d.feed(modeConfirmed, initLine)
	return d
}

func (d *driver) do(call func(providers.Machine) providers.Step) providers.Step {
	d.t.Helper()
	m := claude.Protocol{}.Machine()
	must(d.t, json.Unmarshal(d.state, m))
	step := call(m)
	var err error
	d.state, err = json.Marshal(m)
	must(d.t, err)
	for _, line := range step.Lines {
		if !json.Valid(line) || strings.Contains(string(line), "\n") {
			d.t.Fatalf("a line that would kill the CLI: %q", line)
		}
	}
	return step
}

func (d *driver) feed(lines ...string) (all providers.Step) {
	d.t.Helper()
	for _, line := range lines {
		data := []byte(line)
		step := d.do(func(m providers.Machine) providers.Step { return m.Decode(data) })
		clear(data) // the machine must not have kept it
		all.Emit(step.Events...)
		all.Lines = append(all.Lines, step.Lines...)
	}
	return all
}

func (d *driver) send(id string) providers.Step {
	return d.do(func(m providers.Machine) providers.Step { return m.Send(providers.Message{ID: id, Text: "hello"}) })
}

func (d *driver) answer(request entry, answer providers.Answer) providers.Step {
	return d.do(func(m providers.Machine) providers.Step { return m.Answer(request, answer) })
}

func (d *driver) configure(s providers.Settings) (step providers.Step, err error) {
	d.do(func(m providers.Machine) providers.Step {
		step, err = m.Configure(s)
		return step
	})
	return step, err
}

const (
	initLine      = `{"type":"system","subtype":"init","session_id":"s1","model":"opus[1m]","claude_code_version":"2.1.0"}`
	modeConfirmed = `{"type":"control_response","response":{"subtype":"success","request_id":"set_permission_mode:run-3"}}`
	success       = `{"type":"result","subtype":"success","terminal_reason":"completed"}`
)

func assistant(block string) string {
	return `{"type":"assistant","uuid":"a1","message":{"model":"opus","content":[` + block + `]}}`
}

func toolUse(name, input string) string {
	return assistant(`{"type":"tool_use","id":"t1","name":"` + name + `","input":` + input + `}`)
}

func toolResult(fields, structured string) string {
	return `{"type":"user","uuid":"u1","message":{"content":[{"type":"tool_result","tool_use_id":"t1",` + fields + `}]},"tool_use_result":` + structured + `}`
}

func delta(index int, kind, text string) string {
	return fmt.Sprintf(`{"type":"stream_event","event":{"type":"content_block_delta","index":%d,"delta":{"type":"%s_delta","%[2]s":%q}}}`, index, kind, text)
}

func lifecycle(id, state string) string {
	return `{"type":"command_lifecycle","command_uuid":"` + id + `","state":"` + state + `"}`
}

func system(subtype, fields string) string {
	return `{"type":"system","subtype":"` + subtype + `",` + fields + `}`
}

func put(e entry) providers.Put { return providers.Put{Entry: e} }

func only[E providers.Event](list events) []E {
	var found []E
	for _, event := range list {
		if e, ok := event.(E); ok {
			found = append(found, e)
		}
	}
	return found
}

func lastEntry(t testing.TB, list events) entry {
	t.Helper()
	puts := only[providers.Put](list)
	if len(puts) == 0 {
		t.Fatalf("no entry in %+v", list)
	}
	return puts[len(puts)-1].Entry
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t testing.TB, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		gotJSON, _ := json.Marshal(got)
		wantJSON, _ := json.Marshal(want)
		t.Errorf("\n got %s\nwant %s", gotJSON, wantJSON)
	}
}

func contains(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %s in %s", part, text)
		}
	}
}

// wrote requires one line for each part, holding it.
func wrote(t testing.TB, step providers.Step, parts ...string) {
	t.Helper()
	if len(step.Lines) != len(parts) {
		t.Fatalf("wrote %s, want lines with %q", step.Lines, parts)
	}
	for i, part := range parts {
		contains(t, string(step.Lines[i]), part)
	}
}
