package claude_test

import (
	"encoding/json"
	"runtime"
	"strings"
	"testing"
	"time"

	"agentd/providers"
	"agentd/providers/claude"
)

var decodeCases = map[string]struct {
	lines []string
	want  events
}{
	"streamed text is replaced by the whole": {
		[]string{delta(0, "thinking", "hm"), assistant(`{"type":"thinking","thinking":"hm."}`),
			delta(1, "text", "\n"), delta(1, "text", "a"), delta(1, "text", " "), assistant(`{"type":"text","text":"a b"}`)},
		events{
			providers.Grow{Key: "thinking-0", Entry: entry{Type: "thinking"}, Text: "hm"},
			providers.Put{Key: "thinking-0", Entry: entry{Type: "thinking", Content: "hm."}},
			providers.Grow{Key: "assistant-1", Entry: entry{Type: "assistant"}, Text: "a"},
			providers.Grow{Key: "assistant-1", Entry: entry{Type: "assistant"}, Text: " "},
			providers.Put{Key: "assistant-1", Entry: entry{Type: "assistant", Content: "a b"}},
		},
	},
	"a reply that broke off is folded": {
		[]string{delta(0, "text", "a"), `{"type":"stream_event","event":{"type":"message_start"}}`},
		events{providers.Grow{Key: "assistant-0", Entry: entry{Type: "assistant"}, Text: "a"}, providers.Fold{Key: "assistant-0"}},
	},
	"a sub-agent's text does not replace the main agent's": {
		[]string{delta(0, "text", "a"), `{"type":"assistant","parent_tool_use_id":"t0","message":{"content":"b"}}`},
		events{providers.Grow{Key: "assistant-0", Entry: entry{Type: "assistant"}, Text: "a"}, put(entry{Type: "assistant", ParentID: "t0", Content: "b"})},
	},
	"what is empty, unknown or not the user's is skipped": {
		[]string{"", assistant(`{"type":"thinking","thinking":""},{"type":"hologram"}`), `{"type":"new","message":7,"event":[]}`,
			system("new", `"content":{}`), `{"type":"user","message":{"content":"[Request interrupted by user]"}}`,
			`{"type":"control_response","response":{"subtype":"success","request_id":"q","response":{"behavior":"allow"}}}`},
		nil,
	},
	"damage": {
		[]string{"Log in? \xff", "null", "42", "[]", `{"type":"assistant","message":`},
		events{providers.Damaged{Text: "Log in? \uFFFD"}, providers.Damaged{Text: "null"}, providers.Damaged{Text: "42"},
			providers.Damaged{Text: "[]"}, providers.Damaged{Text: `{"type":"assistant","message":`}},
	},
	"a mistyped field or a bad byte loses nothing else": {
		[]string{"{\"uuid\":1,\"message\":{\"content\":[{\"id\":{},\"type\":\"text\",\"text\":\"a\xff\"},{\"type\":\"text\",\"text\":\"b\"}]},\"type\":\"assistant\"}"},
		events{put(entry{Type: "assistant", Content: "a\uFFFD"}), put(entry{Type: "assistant", Content: "b"})},
	},
	"a turn ends with its usage and its last line": {
		[]string{`{"type":"assistant","uuid":"a9","message":{"content":[],"usage":{"input_tokens":1,"cache_read_input_tokens":9}}}`,
			`{"type":"result","subtype":"success","duration_ms":7,"total_cost_usd":99,"model_usage_since_last_result":{
				"opus[1m]":{"inputTokens":1,"outputTokens":2,"cacheReadInputTokens":3,"cacheCreationInputTokens":4,"costUSD":0.5,"contextWindow":1000},
				"local":{"inputTokens":5,"costUSD":1,"costBasis":"unknown"}}}`},
		events{
			providers.ContextFill{Used: 10},
			providers.Spent{Model: "local", Usage: providers.Usage{InputTokens: 5}},
			providers.Spent{Model: "opus", Usage: providers.Usage{InputTokens: 1, OutputTokens: 2, CacheReadTokens: 3, CacheWriteTokens: 4, CostUSD: new(0.5)}},
			providers.ContextFill{Used: 10, Window: 1000},
			providers.TurnEnded{Outcome: "success", Duration: 7 * time.Millisecond, Anchor: "a9"},
		},
	},
	"an interrupt is no error": {
		[]string{`{"type":"result","subtype":"error_during_execution","is_error":true,"terminal_reason":"aborted_tools"}`},
		events{providers.TurnEnded{Outcome: "interrupted"}},
	},
	"a failure that calls itself a success": {
		[]string{`{"type":"result","subtype":"success","is_error":true,"result":"API Error: 408"}`},
		events{put(entry{Type: "error", Code: "agent_error", Content: "API Error: 408"}), providers.TurnEnded{Outcome: "error"}},
	},
	"a request that is refused for good": {
		[]string{`{"type":"result","subtype":"success","is_error":true,"result":"API Error: 400"}`},
		events{put(entry{Type: "error", Code: "refused", Content: "API Error: 400"}), providers.TurnEnded{Outcome: "error"}},
	},
	"a limit is shown once": {
		[]string{`{"type":"assistant","error":"rate_limit","message":{"model":"<synthetic>","content":"Limit hit"}}`,
			`{"type":"result","subtype":"success","is_error":true,"result":"Limit hit"}`},
		events{put(entry{Type: "error", Code: "usage_limit", Content: "Limit hit"}), providers.TurnEnded{Outcome: "error"}},
	},
	"the agent starts a turn by itself": {
		[]string{success, initLine},
		events{providers.TurnEnded{Outcome: "success"}, providers.TurnStarted{}},
	},
	"clearing gives a new id, and no anchor": {
		[]string{assistant(""), `{"type":"conversation_reset","new_conversation_id":"wrong"}`, strings.Replace(initLine, "s1", "s2", 1), success},
		events{
			put(entry{Type: "system", Code: "cleared", Content: "The agent's context was cleared. It no longer knows the conversation above."}),
			providers.Identified{NativeID: "s2"}, providers.TurnEnded{Outcome: "success"},
		},
	},
	"a command's output is not repeated after compaction": {
		[]string{`{"type":"user","message":{"content":"<local-command-stdout>\u001b[1mFine\u001b[0m</local-command-stdout>"}}`,
			system("compact_boundary", `"compact_metadata":{"pre_tokens":900,"post_tokens":50}`),
			`{"type":"assistant","message":{"model":"<synthetic>","content":"Fine"}}`,
			`{"type":"user","message":{"content":"<local-command-stdout>Fine</local-command-stdout>"}}`},
		events{
			put(entry{Type: "system", Code: "command_output", Content: "Fine"}),
			put(entry{Type: "system", Code: "compacted", Content: "The agent replaced 900 tokens of context with a summary."}),
			providers.ContextFill{Used: 50},
		},
	},
	"a summary is no anchor": {
		[]string{assistant(""), system("compact_boundary", `"uuid":"b1"`), `{"type":"user","uuid":"u1","isSynthetic":true,"message":{"content":"Summary"}}`, success},
		events{put(entry{Type: "system", Code: "compacted", Content: "The agent replaced its context with a summary."}), providers.TurnEnded{Outcome: "success"}},
	},
	"quotas": {
		[]string{`{"type":"rate_limit_event","rate_limit_info":{"status":"allowed","rateLimitType":"five_hour"}}`,
			`{"type":"rate_limit_event","rate_limit_info":{"status":"rejected","rateLimitType":"five_hour","resetsAt":60,
				"unifiedWindows":{"seven_day":{"utilization":0.25}}}}`},
		events{providers.QuotaChanged{Quotas: []providers.Quota{
			{Name: "5 hours", UsedPercent: 100, ResetsAt: time.Unix(60, 0).UTC()}, {Name: "7 days", UsedPercent: 25},
		}}},
	},
	"a request is withdrawn": {
		[]string{`{"type":"control_cancel_request","request_id":"q"}`},
		events{providers.Settled{RequestID: "q"}},
	},
	"models and commands": {
		[]string{`{"type":"control_response","response":{"subtype":"success","request_id":"initialize:run-1","response":{
			"commands":[{"name":"clear","description":"Forget"}],
			"models":[{"value":"default","resolvedModel":"opus-5","displayName":"Default","supportedEffortLevels":["low"]}]}}}`},
		events{providers.Described{
			Commands: []providers.SlashCommand{{Name: "clear", Description: "Forget"}},
			Models:   []providers.Model{{ID: "default", Name: "Default", Aliases: []string{"opus-5"}, Efforts: []string{"low"}, Default: true}},
		}},
	},
	"an older CLI's jobs": {
		[]string{system("task_started", `"task_id":"j","task_type":"local_bash","description":"serve"`), system("task_notification", `"task_id":"j"`)},
		events{providers.JobsChanged{Jobs: []providers.Job{{ID: "j", Kind: "shell", Description: "serve"}}}, providers.JobsChanged{Jobs: []providers.Job{}}},
	},
}

func TestDecode(t *testing.T) {
	for name, tt := range decodeCases {
		t.Run(name, func(t *testing.T) { equal(t, inTurn(t, providers.EditMode).feed(tt.lines...).Events, tt.want) })
	}
}

func TestAWrongKeySaysHowToLogIn(t *testing.T) {
	d := inTurn(t, providers.EditMode)
	retry := lastEntry(t, d.feed(system("api_retry", `"attempt":1,"max_retries":10,"error_status":401,"error":"authentication_failed"`)).Events)
	equal(t, retry.Code, providers.CodeRetry)
	contains(t, retry.Content, "401", "1 of 10", "claude auth login")

	failure := lastEntry(t, d.feed(`{"type":"result","is_error":true,"result":"Not logged in · Please run /login"}`).Events)
	equal(t, failure.Code, providers.CodeAuth)
	contains(t, failure.Content, "Not logged in", "claude auth login")
}

func TestCumulativeTotalsBecomeTurns(t *testing.T) {
	byModel := func(tokens, usd string) string {
		return `{"type":"result","usage":{"input_tokens":10},"total_cost_usd":` + usd + `,"modelUsage":{"opus":{"inputTokens":` + tokens + `,"costUSD":` + usd + `}}}`
	}
	bare := func(usd string) string {
		return `{"type":"result","usage":{"input_tokens":10},"total_cost_usd":` + usd + `,"modelUsage":{}}`
	}
	for name, tt := range map[string]struct {
		first, resumed []string
		want           []*float64
	}{
		"a new process began at zero": {[]string{byModel("10", "1"), byModel("20", "3")}, []string{byModel("10", "0.5")}, []*float64{new(1.0), new(2.0), new(0.5)}},
		"only a total is given":       {[]string{bare("1"), bare("3")}, []string{bare("0.5")}, []*float64{new(1.0), new(2.0), new(0.5)}},
		"the total was carried over":  {[]string{byModel("10", "1")}, []string{byModel("20", "3"), byModel("30", "4")}, []*float64{new(1.0), nil, new(1.0)}},
		"clearing zeroes it":          {[]string{byModel("10", "1"), `{"type":"conversation_reset"}`, byModel("10", "2")}, nil, []*float64{new(1.0), new(2.0)}},
	} {
		t.Run(name, func(t *testing.T) {
			o := options(providers.EditMode)
			all := start(t, o).feed(tt.first...).Events
			o.Resume.NativeID = "s1"
			var costs []*float64
			for _, spent := range only[providers.Spent](append(all, start(t, o).feed(tt.resumed...).Events...)) {
				equal(t, spent.Usage.InputTokens, 10)
				costs = append(costs, spent.Usage.CostUSD)
			}
			equal(t, costs, tt.want)
		})
	}
}

func TestStateStaysSmall(t *testing.T) {
	d := inTurn(t, providers.EditMode)
	long := strings.Repeat("x", 100_000)
	d.feed(delta(0, "text", long), toolUse("Write", `{"file_path":"a","content":"`+long+`"}`), toolUse("Bash", `{"command":"`+long+`"}`))
	if len(d.state) > 1000 {
		t.Errorf("the state has %d bytes", len(d.state))
	}
}

func TestAHugeResultIsCopiedOnce(t *testing.T) {
	const size = 20 << 20
	text := strings.Repeat("x", size)
	line := []byte(toolResult(`"content":[{"type":"text","text":"`+text+`"}]`, `{"stdout":"`+text+`"}`))
	m := claude.Protocol{}.Machine()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	step := m.Decode(line)
	runtime.ReadMemStats(&after)
	equal(t, len(lastEntry(t, step.Events).Output), size)
	if allocated := after.TotalAlloc - before.TotalAlloc; allocated > size*3/2 {
		t.Errorf("allocated %d bytes for a text of %d", allocated, size)
	}
}

// FuzzDecode requires that no line panics either reader, or yields what cannot be stored or sent.
func FuzzDecode(f *testing.F) {
	for _, tt := range decodeCases {
		f.Add(tt.lines[0], tt.lines[len(tt.lines)-1])
	}
	for _, tt := range toolCases {
		f.Add(toolUse(tt.tool, tt.input), toolResult(`"content":"ok"`, `{"structuredPatch":[{"lines":["+a"]}]}`))
		f.Add(initLine, asks(tt.tool, tt.input, `"blocked_path":"/x"`))
	}
	f.Fuzz(func(t *testing.T, first, second string) {
		d := inTurn(t, providers.AskMode)
		all := d.feed(first, second, success).Events
		for _, p := range only[providers.Put](all) {
			if p.Entry.Type == providers.ApprovalRequest {
				d.answer(p.Entry, providers.Answer{Decision: providers.AllowSession})
			}
		}
		records, _ := read(t, providers.Transcript{}, first, second)
		_, err := json.Marshal([]any{all, records})
		must(t, err)
	})
}

func BenchmarkDecode(b *testing.B) {
	for name, line := range map[string]string{
		"delta":  delta(0, "text", "a word "),
		"call":   toolUse("Bash", `{"command":"`+strings.Repeat("x", 500)+`"}`),
		"20 MiB": toolResult(`"content":"`+strings.Repeat(`a line of output\n`, 20<<20/18)+`"`, "null"),
	} {
		b.Run(name, func(b *testing.B) {
			m, data := claude.Protocol{}.Machine(), []byte(line)
			b.SetBytes(int64(len(data)))
			b.ReportAllocs()
			for b.Loop() {
				m.Decode(data)
			}
		})
	}
}
