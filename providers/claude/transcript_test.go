package claude_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"testing"
	"time"

	"agentd/providers"
	"agentd/providers/claude"
)

const sessionID = "0b5e7c1a-3f52-4d0e-9a47-6c1d2e8f9b30"

// read decodes lines, with the decoder saved and restored after each.
func read(t testing.TB, file providers.Transcript, lines ...string) (records []providers.Record, facts providers.Facts) {
	t.Helper()
	d := claude.Protocol{}.Decoder(file)
	for _, line := range lines {
		records = append(records, d.Decode([]byte(line)))
		state, err := json.Marshal(d)
		must(t, err)
		d = claude.Protocol{}.Decoder(providers.Transcript{})
		must(t, json.Unmarshal(state, d))
	}
	return records, d.Facts()
}

func allEvents(records []providers.Record) (list events) {
	for _, r := range records {
		list = append(list, r.Events...)
	}
	return list
}

// outline names each entry and each end of a turn.
func outline(records []providers.Record) (list []string) {
	for _, event := range allEvents(records) {
		switch e := event.(type) {
		case providers.Put:
			list = append(list, fmt.Sprintf("%s%s: %s", e.Entry.ParentID, e.Entry.Type, e.Entry.Content))
		case providers.TurnEnded:
			list = append(list, string(e.Outcome))
		case providers.Damaged:
			list = append(list, "damaged")
		}
	}
	return list
}

func prompt(text string) string {
	return `{"type":"user","uuid":"u1","message":{"content":` + strconv.Quote(text) + `}}`
}

func finalReply(block string) string {
	return `{"type":"assistant","message":{"id":"m1","stop_reason":"end_turn","content":[` + block + `]}}`
}

func TestTranscriptEntries(t *testing.T) {
	const hi = `{"type":"text","text":"hi"}`
	for name, tt := range map[string]struct{ lines, want []string }{
		"a turn ends once, after its text": {
			[]string{prompt("go"), finalReply(`{"type":"thinking","thinking":"hm"}`), finalReply(hi), system("turn_duration", `"durationMs":1`)},
			[]string{"user: go", "thinking: hm", "assistant: hi", "success"},
		},
		"an unmarked turn ends at the next prompt": {
			[]string{assistant(hi), prompt("more"), toolUse("Bash", "{}"), prompt("again")},
			[]string{"assistant: hi", "success", "user: more", "tool_use: ", "interrupted", "user: again"},
		},
		"interrupts and failures": {
			[]string{prompt("[Request interrupted by user]"), `{"type":"assistant","isApiErrorMessage":true,"message":{"content":"API Error"}}`},
			[]string{"interrupted", "error: API Error", "error"},
		},
		"injected context and bookkeeping are no prompts": {
			[]string{
				`{"type":"user","isMeta":true,"message":{"content":"x"}}`, `{"type":"user","isCompactSummary":true,"message":{"content":"x"}}`,
				`{"type":"queue-operation","content":"x"}`, `{"type":"api-request-blob","message":{"content":"x"}}`,
				`{"type":"attachment","attachment":{"type":"file","prompt":"x"}}`, prompt("<system-reminder>x</system-reminder>"),
				prompt("<ide_opened_file>x</ide_opened_file>\nfix it"),
			},
			[]string{"user: fix it"},
		},
		"a message that joined a turn": {
			[]string{assistant(hi), `{"type":"attachment","attachment":{"type":"queued_command","prompt":"also this"}}`},
			[]string{"assistant: hi", "user: also this"},
		},
		"words that came with an answer": {
			[]string{toolUse("Bash", "{}"), `{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"t1"},{"type":"text","text":"then test"}]}}`},
			[]string{"tool_use: ", "tool_result: ", "user: then test"},
		},
		"commands read as they were typed": {
			[]string{
				prompt("<command-name>/model</command-name>\n<command-args>opus</command-args>"), prompt("<local-command-stdout>Set</local-command-stdout>"),
				prompt("<bash-input>ls</bash-input>"), prompt("<task-notification><summary>Built</summary></task-notification>"),
			},
			[]string{"user: /model opus", "system: Set", "user: !ls", "system: Built"},
		},
		"a replay shows only its message": {
			[]string{prompt(providers.Replay([]entry{{Type: "user", Content: "old"}}, "new"))}, []string{"user: new"},
		},
		"an old sub-agent in the main file": {
			[]string{toolUse("Task", "{}"), `{"type":"user","isSidechain":true,"message":{"content":"task"}}`,
				`{"type":"assistant","isSidechain":true,"message":{"stop_reason":"end_turn","content":"found"}}`},
			[]string{"tool_use: ", "t1assistant: found"},
		},
		"a message that cannot be read is not passed over": {
			[]string{`{"type":"user","message":7}`, `{"type":"assistant"}`, `{"type":"us`}, []string{"damaged", "damaged", "damaged"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			records, _ := read(t, providers.Transcript{}, tt.lines...)
			equal(t, outline(records), tt.want)
		})
	}
}

func TestAResponseCountsOnceWithItsLastFigure(t *testing.T) {
	line := func(output int) string {
		return `{"type":"assistant","message":{"id":"msg_01XFDUDYJgAACzvnptvVoYEL","model":"opus","usage":{"input_tokens":2,"output_tokens":` + strconv.Itoa(output) + `}}}`
	}
	records, _ := read(t, providers.Transcript{}, line(1), line(1), line(300))
	byKey := map[string]providers.Usage{}
	for _, spent := range only[providers.Spent](allEvents(records)) {
		byKey[spent.Key] = spent.Usage
	}
	equal(t, byKey, map[string]providers.Usage{"msg_01XFDUDYJgAACzvnptvVoYEL": {InputTokens: 2, OutputTokens: 300}})
}

func TestCountsThatAnotherProgramRespelled(t *testing.T) {
	records, _ := read(t, providers.Transcript{}, `{"type":"assistant","message":{"id":"m1","model":"opus",
		"usage":{"input_tokens":2.0,"output_tokens":"300","cache_read_input_tokens":null}}}`)
	equal(t, only[providers.Spent](allEvents(records))[0].Usage, providers.Usage{InputTokens: 2, OutputTokens: 300})
}

func TestHourLongCacheWritesCostMore(t *testing.T) {
	records, _ := read(t, providers.Transcript{}, `{"type":"assistant","message":{"id":"m1","model":"claude-opus-5",
		"usage":{"cache_creation_input_tokens":100000,"cache_creation":{"ephemeral_1h_input_tokens":100000}}}}`)
	usd, _ := providers.BuiltinPrices().Cost(only[providers.Spent](allEvents(records))[0])
	equal(t, fmt.Sprintf("%.3f", usd), "1.000")
}

func TestFactsAndLinks(t *testing.T) {
	records, facts := read(t, providers.Transcript{},
		`{"type":"summary","summary":"Of another conversation","leafUuid":"other"}`,
		`{"type":"user","uuid":"u1","cwd":"/repo","gitBranch":"main","entrypoint":"cli","timestamp":"2026-01-02T03:04:05Z","message":{"content":"go"}}`,
		`{"type":"assistant","uuid":"a1","parentUuid":"u1","cwd":"/repo/api","gitBranch":"fix","version":"2.1.0","timestamp":"2026-01-02T03:04:07Z",
			"message":{"stop_reason":"end_turn","content":"hi"}}`,
		`{"type":"custom-title","customTitle":"Mine"}`, `{"type":"ai-title","aiTitle":"The model's"}`,
		`{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"t1"}]},"toolUseResult":{"agentId":"x"}}`)
	equal(t, facts, providers.Facts{Cwd: "/repo", Branch: "fix", Title: "Mine", Version: "2.1.0", Originator: "cli"})
	at := time.Date(2026, 1, 2, 3, 4, 7, 0, time.UTC)
	equal(t, records[2], providers.Record{ID: "a1", ParentID: "u1", Time: at, Events: events{
		put(entry{Type: "assistant", Content: "hi", Time: at}),
		providers.TurnEnded{Outcome: "success", Duration: 2 * time.Second, Time: at, Anchor: "a1"},
	}})
	equal(t, records[5].Spawned, []providers.Spawn{{SubAgent: "x", ToolUseID: "t1"}})
}

func TestRecognise(t *testing.T) {
	for name, want := range map[string]providers.Transcript{
		sessionID + ".jsonl":                       {Key: sessionID, NativeID: sessionID},
		sessionID + "/subagents/agent-x.jsonl":     {Key: sessionID + "/agent-x", NativeID: sessionID, SubAgent: "x"},
		"agent-x.jsonl":                            {Key: "-src-my-app-v2/agent-x", SubAgent: "x"},
		sessionID + "/subagents/agent-x.meta.json": {},
		"memory/notes.jsonl":                       {},
	} {
		got, ok := claude.Protocol{}.Recognise("/home/a/.claude/projects/-src-my-app-v2/" + name)
		got.Path = ""
		equal(t, got, want)
		equal(t, ok, want.Key != "")
	}
}

func TestASubAgentsFileGoesUnderItsCall(t *testing.T) {
	dir := folder(t, map[string]string{"agent-x.meta.json": `{"toolUseId":"t1"}`})
	file, _ := claude.Protocol{}.Recognise(filepath.Join(dir, "agent-x.jsonl"))
	records, facts := read(t, file, `{"type":"user","sessionId":"s1","message":{"content":"task"}}`, finalReply(`{"type":"text","text":"found"}`))
	equal(t, outline(records), []string{"t1assistant: found"})
	equal(t, facts, providers.Facts{ParentID: "s1", SubAgent: "x", ToolUseID: "t1"})
}

func TestRootsAndLiveConversations(t *testing.T) {
	env := map[string]string{}
	getenv := func(name string) string { return env[name] }
	equal(t, claude.Protocol{}.Roots(getenv), nil)
	env["HOME"] = "/home/a"
	equal(t, claude.Protocol{}.Roots(getenv), []string{"/home/a/.claude/projects"})

	env["CLAUDE_CONFIG_DIR"] = folder(t, map[string]string{
		"sessions/1.json": fmt.Sprintf(`{"pid":%d,"sessionId":"live"}`, os.Getpid()),
		"sessions/2.json": `{"pid":2000000000,"sessionId":"killed"}`,
		"sessions/3.json": fmt.Sprintf(`{"pid":%d,"sessionId":"pid reused","procStart":"-1"}`, os.Getpid()),
	})
	equal(t, claude.Protocol{}.Roots(getenv), []string{env["CLAUDE_CONFIG_DIR"] + "/projects"})
	for id, want := range map[string]bool{"live": true, "killed": false, "unknown": false, "pid reused": runtime.GOOS != "linux"} {
		if got := (claude.Protocol{}).InUse(getenv, id); got != want {
			t.Errorf("InUse(%q) = %v", id, got)
		}
	}
}
