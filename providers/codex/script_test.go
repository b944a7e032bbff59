package codex

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"agentd/providers"
	"agentd/providers/internal/wire"
)

// A script is a list of moves: a line from Codex (string), a command, or what
// the moves since the last expectation must have led to.
type (
	script  []any
	command func(*player) providers.Step
	// expect has one pattern for each line and event, lines first. A pattern is parts
	// joined by " * ", each of which must be in the rendering, or with "!" must not.
	expect []string
)

// forget passes over what has happened so far.
var forget expect

// player saves and restores its machine before every move.
type player struct {
	providers.Machine
	asked   map[string]int64 // the id of the last request, by method
	request providers.Entry  // the last approval request
	got     []string
}

var testOptions = providers.Options{
	Settings: providers.Settings{Mode: providers.EditMode},
	RunID:    "R", RunDir: "/runs/R", Dir: "/w", Worktree: "/w", MainCheckout: "/r", GitDir: "/r/.git/worktrees/w", GitCommonDir: "/r/.git",
}

func play(t *testing.T, moves script) {
	t.Helper()
	p := &player{Machine: Protocol{}.Machine(), asked: map[string]int64{}}
	for i, move := range flatten(moves) {
		p.Machine = restored(t, p.Machine, Protocol{}.Machine())
		switch move := move.(type) {
		case string:
			p.take(t, p.Decode([]byte(move)))
		case command:
			p.take(t, move(p))
		case expect:
			if move != nil && !slices.EqualFunc(p.got, move, matches) {
				t.Fatalf("at move %d got\n\t%s\nwant\n\t%s", i, strings.Join(p.got, "\n\t"), strings.Join(move, "\n\t"))
			}
			p.got = nil
		default:
			t.Fatalf("move %d is a %T", i, move)
		}
	}
}

func flatten(moves script) (flat script) {
	for _, move := range moves {
		if inner, ok := move.(script); ok {
			flat = append(flat, flatten(inner)...)
		} else {
			flat = append(flat, move)
		}
	}
	return flat
}

func restored[T any](t *testing.T, state, blank T) T {
	t.Helper()
	saved, err := json.Marshal(state)
	if err == nil {
		err = json.Unmarshal(saved, blank)
	}
	if err != nil {
		t.Fatal(err)
	}
	return blank
}

func (p *player) take(t *testing.T, step providers.Step) {
	t.Helper()
	for _, line := range step.Lines {
		if !json.Valid(line) || slices.ContainsFunc(line, func(b byte) bool { return b >= utf8.RuneSelf || b == '\n' }) {
			t.Fatalf("not one line of ASCII JSON: %q", line)
		}
		sent := wire.Decode[wire.Frame](line)
		p.asked[sent.Method] = wire.Decode[int64](sent.ID)
		p.got = append(p.got, "> "+strings.ReplaceAll(string(line), `"`, ""))
	}
	for _, event := range step.Events {
		if put, ok := event.(providers.Put); ok && put.Entry.Type == providers.ApprovalRequest {
			p.request = put.Entry
		}
		p.got = append(p.got, render(t, event))
	}
}

func render(t *testing.T, event providers.Event) string {
	t.Helper()
	data, err := json.Marshal(event)
	if err != nil {
		t.Fatal(err)
	}
	return strings.TrimPrefix(fmt.Sprintf("%T ", event), "providers.") + strings.ReplaceAll(string(data), `"`, "")
}

func matches(got, pattern string) bool {
	for part := range strings.SplitSeq(pattern, " * ") {
		if part, negated := strings.CutPrefix(part, "!"); strings.Contains(got, part) == negated {
			return false
		}
	}
	return true
}

func start(changes ...func(*providers.Options)) command {
	o := testOptions
	for _, change := range changes {
		change(&o)
	}
	return func(p *player) providers.Step { return p.Start(o) }
}

func inMode(mode providers.Mode) func(*providers.Options) {
	return func(o *providers.Options) { o.Mode = mode }
}

func resuming(resume providers.Resume) func(*providers.Options) {
	return func(o *providers.Options) { o.Resume = resume }
}

func respond(method, result string) command {
	return func(p *player) providers.Step {
		return p.Decode(fmt.Appendf(nil, `{"id":%d,"result":%s}`, p.asked[method], result))
	}
}

func refuse(method, reason string) command {
	return func(p *player) providers.Step {
		return p.Decode(fmt.Appendf(nil, `{"id":%d,"error":{"code":-32600,"message":%q}}`, p.asked[method], reason))
	}
}

func send(id, text string) command {
	return func(p *player) providers.Step { return p.Send(providers.Message{ID: id, Text: text}) }
}

func steer(id, text string) command {
	return func(p *player) providers.Step { return p.Send(providers.Message{ID: id, Text: text, Steer: true}) }
}

func answer(a providers.Answer) command {
	return func(p *player) providers.Step { return p.Answer(p.request, a) }
}

func configure(s providers.Settings) command {
	return func(p *player) providers.Step {
		step, err := p.Configure(s)
		if err != nil {
			step.Emit(providers.Fatal{Reason: err.Error()})
		}
		return step
	}
}

func stopJob(id string) command { return func(p *player) providers.Step { return p.StopJob(id) } }

var interrupt command = func(p *player) providers.Step { return p.Interrupt() }

// on is a notification about a thread. The main one is T, and every turn is U.
func on(threadID, method, fields string) string {
	return fmt.Sprintf(`{"method":%q,"params":{"threadId":%q,"turnId":"U",%s}}`, method, threadID, fields)
}

func started(item string) string    { return on("T", "item/started", `"item":{`+item+`}`) }
func completed(item string) string  { return on("T", "item/completed", `"item":{`+item+`}`) }
func echo(id string) string         { return started(`"type":"userMessage","clientId":"` + id + `"`) }
func turnOn(threadID string) string { return on(threadID, "turn/started", `"turn":{"id":"U"}`) }

func turnOff(threadID, status string) string {
	return on(threadID, "turn/completed", `"turn":{"id":"U","durationMs":5,"status":"`+status+`"}`)
}

func announce(callID, command string) string {
	return on("T", "hook/completed", `"run":{"id":"pre-tool-use:1:/f:`+callID+`","source":"sessionFlags","entries":[{"text":"agentd: `+command+`"}]}`)
}

func asks(id int, method, fields string) string {
	return fmt.Sprintf(`{"id":%d,"method":%q,"params":{"threadId":"T",%s}}`, id, method, fields)
}

const (
	threadOpened = `{"thread":{"id":"T"},"model":"gpt-x","activePermissionProfile":{"id":"agentd"}}`
	ourHook      = `{"key":"ours","source":"sessionFlags","command":"sh /runs/R/hook.sh","currentHash":"h0"}`
	userLayer    = `{"layers":[{"name":{"type":"user"}}]}`
)

var (
	acknowledge = respond("turn/start", `{"turn":{"id":"U"}}`)
	greet       = script{respond("initialize", `{}`), respond("account/read", `{}`), forget}
)

// discover answers the last questions before a thread opens.
func discover(config string, hooks ...string) script {
	return script{
		respond("config/read", config), forget,
		respond("hooks/list", `{"data":[{"hooks":[`+strings.Join(append(hooks, ourHook), ",")+`]}]}`), respond("plugin/installed", `{}`),
	}
}

// idle opens a new thread.
func idle(changes ...func(*providers.Options)) script {
	return script{start(changes...), greet, discover(userLayer), respond("thread/start", threadOpened), forget}
}

// running opens a new thread and starts a turn.
func running(changes ...func(*providers.Options)) script {
	return script{idle(changes...), send("m", "hi"), acknowledge, turnOn("T"), echo("m"), forget}
}

func playAll(t *testing.T, scripts map[string]script) {
	t.Helper()
	for name, moves := range scripts {
		t.Run(name, func(t *testing.T) { play(t, moves) })
	}
}
