package acp_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"agentd/providers"
	"agentd/providers/acp"
)

// agent plays the other end of a machine, which it saves and restores before every step.
type agent struct {
	t       testing.TB
	machine providers.Machine
	events  []providers.Event
	lines   []string
}

func start(t testing.TB, name string, o providers.Options) *agent {
	o.RunID, o.Dir, o.Worktree = "run", "/work/api", "/work"
	a := &agent{t: t, machine: acp.Protocol{}.For([]string{name}).Machine()}
	a.take(a.machine.Start(o))
	a.say(`{"method":"_agentd/guarded"}`)
	return a
}

const (
	canLoad = `{"protocolVersion":1,"agentCapabilities":{"loadSession":true,"promptCapabilities":{"image":true}}}`
	opened  = `{"sessionId":"s","configOptions":[{"type":"select","id":"m","name":"Model","category":"model","currentValue":"co/small",
		"options":[{"value":"co/small","name":"Small"},{"value":"co/large","name":"Large"}]}]}`
	endTurn = `{"stopReason":"end_turn"}`
	options = `"options":[{"optionId":"always","kind":"allow_always","name":""},{"optionId":"once","kind":"allow_once","name":""},{"optionId":"no","kind":"reject_once","name":""}]`
)

// prompted returns an agent that has just been given its first message.
func prompted(t testing.TB, settings providers.Settings) *agent {
	a := start(t, "opencode", providers.Options{Settings: settings})
	a.send("hello")
	a.respond(canLoad)
	a.respond(opened)
	a.events = nil
	return a
}

func (a *agent) take(step providers.Step) {
	a.events = append(a.events, step.Events...)
	for _, line := range step.Lines {
		if !json.Valid(line) || slices.Contains(line, '\n') {
			a.t.Fatalf("not one line of JSON: %q", line)
		}
		a.lines = append(a.lines, string(line))
	}
	state, err := json.Marshal(a.machine)
	a.machine = acp.Protocol{}.Machine()
	if err = errors.Join(err, json.Unmarshal(state, a.machine)); err != nil {
		a.t.Fatal(err)
	}
}

func (a *agent) send(text string) {
	a.take(a.machine.Send(providers.Message{ID: "id-" + text, Text: text}))
}
func (a *agent) say(line string) { a.take(a.machine.Decode([]byte(line))) }
func (a *agent) last() string    { return a.lines[len(a.lines)-1] }

func (a *agent) update(kind, fields string) {
	a.say(`{"method":"session/update","params":{"sessionId":"s","update":{"sessionUpdate":"` + kind + `",` + fields + `}}}`)
}

func (a *agent) chunk(text string) {
	a.update("agent_message_chunk", `"content":{"type":"text","text":"`+text+`"}`)
}

func (a *agent) ask(call string) {
	a.say(`{"id":"ask","method":"session/request_permission","params":{"sessionId":"s","toolCall":{"toolCallId":"c",` + call + `},` + options + `}}`)
}

// answer responds to the machine's last request.
func (a *agent) answer(field, value string) {
	for _, line := range slices.Backward(a.lines) {
		var request struct {
			ID     int
			Method string
		}
		if json.Unmarshal([]byte(line), &request) == nil && request.ID > 0 && request.Method != "" {
			a.say(fmt.Sprintf(`{"id":%d,%q:%s}`, request.ID, field, value))
			return
		}
	}
}

func (a *agent) respond(result string) { a.answer("result", result) }

func all[E providers.Event](a *agent) (found []E) {
	for _, event := range a.events {
		if e, ok := event.(E); ok {
			found = append(found, e)
		}
	}
	return found
}

func (a *agent) entries(kind providers.EntryType) (found []providers.Entry) {
	for _, put := range all[providers.Put](a) {
		if put.Entry.Type == kind {
			found = append(found, put.Entry)
		}
	}
	return found
}

func want(t *testing.T, what string, got, expected any) {
	t.Helper()
	if fmt.Sprint(got) != fmt.Sprint(expected) {
		t.Errorf("%s = %v, want %v", what, got, expected)
	}
}

func holds(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in %s", part, text)
		}
	}
}

func TestModesDependOnTheAgent(t *testing.T) {
	for words, modes := range map[string]string{
		"opencode /opt/wrapper":              "[plan ask edit full]",
		"mine npx -y opencode-ai@1.18 acp":   "[plan ask edit full]",
		"mine npx @google/gemini-cli --acp":  "[edit full]",
		"goose goose acp --provider gemini":  "[edit full]",
		"mine /opt/opencode/bin/other --acp": "[edit full]",
	} {
		protocol := acp.Protocol{}.For(strings.Fields(words))
		want(t, words, protocol.Capabilities().Modes, modes)
		_, err := protocol.Launch(providers.Options{Settings: providers.Settings{Mode: providers.PlanMode, Trusted: true}})
		want(t, words+": plan mode starts", err == nil, strings.Contains(modes, "plan"))
	}
}

func TestLaunchInAnUntrustedRepository(t *testing.T) {
	for name, tt := range map[string]struct{ agent, file, text, heldBack, refusal string }{
		"settings are held back":     {"opencode", "opencode.json", `{"mcp":{}}`, "[opencode.json]", ""},
		"also in the agent's folder": {"opencode", "api/.opencode/tools/a.js", "", "[api/.opencode/tools/a.js]", ""},
		"a plug-in":                  {"opencode", ".opencode/plugin/a.ts", "", "[]", ".opencode/plugin/a.ts"},
		"a plug-in by name":          {"opencode", "opencode.jsonc", `{"plugin":["x"]}`, "[]", "opencode.jsonc"},
		"a name that is spelt oddly": {"opencode", ".opencode/opencode.json", `{"plu\u0067in":["x"]}`, "[]", ".opencode/opencode.json"},
		"another agent's plug-in":    {"gemini", ".opencode/plugin/a.ts", "", "[]", ""},
		"Gemini's settings":          {"gemini", ".gemini/settings.json", "{}", "[.gemini/settings.json]", ""},
	} {
		t.Run(name, func(t *testing.T) {
			top := t.TempDir()
			path := filepath.Join(top, tt.file)
			if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(tt.text), 0o600)); err != nil {
				t.Fatal(err)
			}
			protocol := acp.Protocol{}.For([]string{tt.agent})
			o := providers.Options{Settings: providers.Settings{Mode: providers.EditMode}, Worktree: top, Dir: filepath.Join(top, "api")}
			launch, err := protocol.Launch(o)
			want(t, "held back", launch.HeldBack, tt.heldBack)
			want(t, "refused", err != nil, tt.refusal != "")
			holds(t, fmt.Sprint(err), tt.refusal)

			o.Trusted = true
			launch, err = protocol.Launch(o)
			want(t, "once trusted", []any{launch.HeldBack, err}, "[[] <nil>]")
		})
	}
}

func TestWaking(t *testing.T) {
	const canResume = `{"protocolVersion":1,"agentCapabilities":{"loadSession":true,"sessionCapabilities":{"resume":{}}}}`
	for name, tt := range map[string]struct {
		agent, capabilities, method string
		fork                        bool
	}{
		"resume is preferred":                  {"opencode", canResume, "session/resume", false},
		"load will do":                         {"other", canLoad, "session/load", false},
		"with neither it is replayed":          {"other", `{"protocolVersion":1}`, "", false},
		"a fork is replayed":                   {"opencode", canResume, "", true},
		"history that comes late is not asked": {"gemini", canLoad, "", false},
	} {
		t.Run(name, func(t *testing.T) {
			a := start(t, tt.agent, providers.Options{Resume: providers.Resume{NativeID: "s", Fork: tt.fork}})
			a.send("hello")
			a.respond(tt.capabilities)
			want(t, "it is replayed", len(all[providers.ResumeFailed](a)) == 1, tt.method == "")
			if tt.method == "" {
				return
			}
			holds(t, a.last(), tt.method)
			a.chunk("old")
			a.update("tool_call", `"toolCallId":"old","title":"ls","status":"completed"`)
			a.respond(`{}`)
			a.chunk("new")
			want(t, "entries", all[providers.Put](a), "[]")
			want(t, "texts", len(all[providers.Grow](a)), 1)
			want(t, "delivered", all[providers.Delivered](a), "[{id-hello}]")
		})
	}
}

func TestOpeningFails(t *testing.T) {
	for name, tt := range map[string]struct{ nativeID, err, event string }{
		"an unknown conversation": {"s", `{"code":-32603,"message":"Internal error: gone"}`, "providers.ResumeFailed{gone}"},
		"logged out":              {"s", `{"code":-32000,"message":"No key"}`, "providers.Fatal{auth This agent is not logged in (No key)"},
		"anything else":           {"", `{"code":-32603,"message":"Oops","data":{"details":"disk"}}`, "could not start a conversation: Oops: disk"},
	} {
		t.Run(name, func(t *testing.T) {
			a := start(t, "other", providers.Options{Resume: providers.Resume{NativeID: tt.nativeID}})
			a.send("hello")
			a.respond(canLoad)
			a.answer("error", tt.err)
			last := a.events[len(a.events)-1]
			holds(t, fmt.Sprintf("%T%v", last, last), tt.event)
			want(t, "it was prompted", strings.Contains(a.last(), "session/prompt"), false)
		})
	}
}

func TestRequestsAreJudgedByMode(t *testing.T) {
	const command = `"kind":"execute","title":"make","rawInput":{"command":"make"}`
	edit := func(path string) string {
		return `"kind":"edit","content":[{"type":"diff","path":"` + path + `","oldText":"a\n","newText":"b\n"}]`
	}
	for name, tt := range map[string]struct {
		mode  providers.Mode
		call  string
		reply string // "" is that the user is asked
	}{
		"ask: an edit":           {"ask", edit("a.go"), ""},
		"edit: no path":          {"edit", `"kind":"edit"`, ""},
		"edit: a command":        {"edit", command, ""},
		"full: a command":        {"full", command, "once"},
		"plan: an edit":          {"plan", edit("a.go"), "no"},
		"plan: a command":        {"plan", command, "no"},
		"plan: an unknown tool":  {"plan", `"kind":"other","title":"deploy"`, "no"},
		"plan: reading a secret": {"plan", `"kind":"read","title":".env"`, ""},
	} {
		t.Run(name, func(t *testing.T) {
			a := prompted(t, providers.Settings{Mode: tt.mode})
			a.ask(tt.call)
			want(t, "the user is asked", len(a.entries(providers.ApprovalRequest)) == 1, tt.reply == "")
			want(t, "it is answered", strings.Contains(a.last(), `"id":"ask"`), tt.reply != "")
			if tt.reply != "" {
				holds(t, a.last(), `"optionId":"`+tt.reply+`"`)
			}
		})
	}
}

func TestTheSessionJudgesThePathsOfAnEdit(t *testing.T) {
	const call = `"kind":"edit","content":[{"type":"diff","path":"link/../a.go","newText":"b"}],"locations":[{"path":"/etc/a"}]`
	for mode, routine := range map[providers.Mode]bool{providers.EditMode: true, providers.AskMode: false} {
		a := prompted(t, providers.Settings{Mode: mode})
		a.ask(call)
		want(t, "needs", a.entries(providers.ApprovalRequest)[0].Needs, []providers.Need{
			{Kind: providers.NeedEdit, Subject: "/etc/a", Routine: routine}, {Kind: providers.NeedEdit, Subject: "/work/api/link/../a.go", Routine: routine},
		})
	}
}

func TestThePluginJoinsTheUsersConfiguration(t *testing.T) {
	launch := func(config string) (providers.Launch, error) {
		o := providers.Options{Settings: providers.Settings{Mode: providers.EditMode, Trusted: true}, RunDir: "/my runs", Env: []string{"OPENCODE_CONFIG_CONTENT=" + config}}
		return acp.Protocol{}.For([]string{"opencode"}).Launch(o)
	}
	joined, _ := launch(`{"plugin":["mine"],"permission":{"z":"allow","a":"deny"}}`)
	holds(t, fmt.Sprint(joined.Env), `"permission":{"z":"allow","a":"deny"}`, `"plugin":["mine",["file:///my%20runs/opencode.js",`)
	_, err := launch(`{/* none */}`)
	holds(t, fmt.Sprint(err), "OPENCODE_CONFIG_CONTENT", "comments")
}

func TestTheReasonForADenialFollowsInTheSameTurn(t *testing.T) {
	a := prompted(t, providers.Settings{Mode: providers.EditMode})
	a.ask(`"kind":"execute","title":"make"`)
	a.take(a.machine.Answer(a.entries(providers.ApprovalRequest)[0], providers.Answer{Decision: providers.Deny, Message: "too slow"}))
	holds(t, a.last(), `"optionId":"no"`)
	a.respond(endTurn)
	holds(t, a.last(), "session/prompt", "too slow")
	want(t, "turns", len(all[providers.TurnEnded](a)), 0)
	a.respond(endTurn)
	want(t, "turns", len(all[providers.TurnEnded](a)), 1)
}

func TestPlanMode(t *testing.T) {
	t.Run("an agent that keeps trying is not reminded for ever", func(t *testing.T) {
		a := prompted(t, providers.Settings{Mode: providers.PlanMode})
		for range 4 {
			want(t, "turns", len(all[providers.TurnEnded](a)), 0)
			holds(t, a.last(), "plan mode")
			a.ask(`"kind":"execute","title":"make"`)
			a.respond(endTurn)
		}
		want(t, "turns", len(all[providers.TurnEnded](a)), 1)
	})
	t.Run("a request from before it cannot write", func(t *testing.T) {
		for kind, option := range map[string]string{"execute": "no", "fetch": "once"} {
			a := prompted(t, providers.Settings{Mode: providers.AskMode})
			a.ask(`"kind":"` + kind + `","title":"x"`)
			_, err := a.machine.Configure(providers.Settings{Mode: providers.PlanMode})
			want(t, "the error", err, nil)
			a.take(a.machine.Answer(a.entries(providers.ApprovalRequest)[0], providers.Answer{Decision: providers.Allow}))
			holds(t, a.last(), `"optionId":"`+option+`"`)
		}
	})
	t.Run("an agent that does not ask is stopped", func(t *testing.T) {
		a := prompted(t, providers.Settings{Mode: providers.PlanMode})
		a.update("tool_call", `"toolCallId":"c","kind":"execute","title":"make install","status":"completed"`)
		holds(t, fmt.Sprint(all[providers.Fatal](a)), "make install")
	})
}

func TestInterrupt(t *testing.T) {
	a := prompted(t, providers.Settings{Mode: providers.EditMode})
	a.take(a.machine.Interrupt())
	a.chunk("it began only now")
	want(t, "cancellations", strings.Count(fmt.Sprint(a.lines), "session/cancel"), 2)
	a.ask(`"kind":"execute","title":"make"`)
	holds(t, a.last(), `"outcome":"cancelled"`)
	a.send("later")
	a.respond(endTurn)
	want(t, "the outcome", all[providers.TurnEnded](a)[0].Outcome, providers.Interrupted)
	want(t, "dropped", all[providers.Dropped](a), "[{id-later}]")
}

func TestOutputGrowsByWhatIsNew(t *testing.T) {
	a := prompted(t, providers.Settings{Mode: providers.FullMode})
	for _, output := range []string{"a", "a", "ab", "cut off, then more", "abc"} {
		a.update("tool_call_update", `"toolCallId":"c","kind":"execute","title":"make all","content":[{"type":"content","content":{"type":"text","text":"`+output+`"}}]`)
	}
	a.respond(endTurn)
	var texts []string
	for _, grow := range all[providers.Grow](a) {
		texts = append(texts, grow.Text)
	}
	want(t, "chunks", texts, "[a b c]")
	want(t, "calls", len(a.entries(providers.ToolUse)), 1)
	want(t, "the output that was ended", all[providers.Fold](a)[0].ToolUseID, a.entries(providers.ToolUse)[0].ToolUseID)
}

func TestAReportOfOnlyTheStatusKeepsTheOutput(t *testing.T) {
	a := prompted(t, providers.Settings{Mode: providers.FullMode})
	a.update("tool_call", `"toolCallId":"c","title":"make","content":[{"type":"content","content":{"type":"text","text":"no rule"}}]`)
	a.update("tool_call_update", `"toolCallId":"c","status":"failed"`)
	want(t, "results that replace it", len(a.entries(providers.ToolResult)), 0)
	want(t, "it ends as an error", all[providers.Fold](a)[0].IsError, true)
}

func TestARequestShowsItsText(t *testing.T) {
	a := prompted(t, providers.Settings{Mode: providers.AskMode})
	a.ask(`"kind":"other","title":"Ready to code?","content":[{"type":"content","content":{"type":"text","text":"1. Add the table"}}]`)
	want(t, "the reason", a.entries(providers.ApprovalRequest)[0].Reason, "Ready to code?\n1. Add the table")
}

func TestCostIsTheRiseOfTheTotal(t *testing.T) {
	for nativeID, costs := range map[string]string{"": "[1 2]", "s": "[unknown 2]"} {
		a := start(t, "opencode", providers.Options{Resume: providers.Resume{NativeID: nativeID}})
		a.respond(canLoad)
		a.respond(opened)
		for _, total := range []string{"1", "3"} {
			a.send("hello")
			a.update("usage_update", `"used":5,"size":9,"cost":{"amount":`+total+`,"currency":"USD"}`)
			a.respond(`{"stopReason":"end_turn","usage":{"inputTokens":1,"outputTokens":2,"thoughtTokens":3,"totalTokens":6}}`)
		}
		var got []any
		for _, spent := range all[providers.Spent](a) {
			want(t, "what was spent", []any{spent.Model, spent.Usage.OutputTokens}, "[small 5]")
			if spent.Usage.CostUSD == nil {
				got = append(got, "unknown")
			} else {
				got = append(got, *spent.Usage.CostUSD)
			}
		}
		want(t, "costs after resuming "+nativeID, got, costs)
	}
}

func TestAModelIsSetBeforeTheNextPrompt(t *testing.T) {
	a := prompted(t, providers.Settings{Mode: providers.EditMode, Model: "co/large"})
	holds(t, a.last(), "session/set_config_option", `"value":"co/large"`)
	a.respond(`{}`)
	holds(t, a.last(), "session/prompt")
	a.respond(endTurn)

	step, err := a.machine.Configure(providers.Settings{Mode: providers.EditMode})
	want(t, "the error", err, nil)
	a.take(step)
	a.send("back to the default")
	holds(t, a.last(), `"value":"co/small"`)
}

func TestGeminiIsPutInItsAskingMode(t *testing.T) {
	a := start(t, "gemini", providers.Options{Settings: providers.Settings{Mode: providers.AskMode, Model: "flash"}})
	a.send("hello")
	a.respond(canLoad)
	a.respond(`{"sessionId":"s","modes":{"currentModeId":"yolo","availableModes":[]},"models":{"currentModelId":"pro","availableModels":[{"modelId":"flash"}]}}`)
	for _, next := range []string{`"modeId":"default"`, `"modelId":"flash"`, "session/prompt"} {
		holds(t, a.last(), next)
		a.respond(`{}`)
	}
}

func TestOnlyACommandStartsWithASlash(t *testing.T) {
	for text, first := range map[string]string{"/review main": `"text":"/review main"`, "/etc/hosts is wrong": "system-reminder"} {
		a := prompted(t, providers.Settings{Mode: providers.EditMode})
		a.respond(endTurn)
		a.send(text)
		block, _, _ := strings.Cut(a.last(), "},")
		holds(t, block, first)
	}
}

func FuzzDecode(f *testing.F) {
	for _, seed := range []string{
		"null\n42\n[]\n\xff{", `{"id":3,"result":{"stopReason":"refusal","usage":{}}}`, `{"id":3,"error":{"message":7}}`,
		`{"id":{},"method":"fs/read_text_file"}`, `{"method":"$/cancel_request","params":{"requestId":1}}`,
		`{"id":1,"method":"session/request_permission","params":{"toolCall":{"toolCallId":"c","kind":"execute"},` + options + `}}`,
		`{"method":"session/update","params":{"sessionId":"s","update":{"sessionUpdate":"plan","entries":[{"content":"a","status":"?"}]}}}`,
		`{"method":"session/update","params":{"sessionId":"s","update":{"sessionUpdate":"tool_call","toolCallId":"c","title":"t","rawInput":{"todos":[1]},` +
			`"content":[{"type":"diff","path":"a","newText":"b"},{"type":"content","content":{"type":"text","text":"x"}}]}}}`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, lines string) {
		a := prompted(t, providers.Settings{Mode: providers.AskMode})
		for line := range strings.SplitSeq(lines, "\n") {
			a.say(line)
		}
		for _, request := range a.entries(providers.ApprovalRequest) {
			a.take(a.machine.Answer(request, providers.Answer{Decision: providers.AllowSession}))
		}
		for _, put := range all[providers.Put](a) {
			if _, err := json.Marshal(put.Entry); err != nil {
				t.Errorf("an entry cannot be stored: %v", err)
			}
		}
		a.respond(endTurn)
		want(t, "turns", len(all[providers.TurnEnded](a)), 1)
		want(t, "deliveries", len(all[providers.Delivered](a)), 1)
	})
}
