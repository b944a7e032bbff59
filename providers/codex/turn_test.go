package codex

import (
	"bytes"
	"strings"
	"testing"

	"agentd/providers"
)

const shell = `"type":"commandExecution","id":"c","command":"/bin/bash -lc 'make '\"'x'\"","cwd":"/w"`

func says(threadID, text string) string {
	return on(threadID, "item/agentMessage/delta", `"itemId":"a","delta":"`+text+`"`)
}

func TestDelivery(t *testing.T) {
	playAll(t, map[string]script{
		"images": {
			idle(), command(func(p *player) providers.Step {
				return p.Send(providers.Message{ID: "m", Images: []providers.Image{{MediaType: "image/png", Data: "AA=="}}})
			}),
			expect{"input:[{type:image,url:data:image/png;base64,AA==}]"},
		},
		"a steer cuts the text": {
			running(), says("T", "half"), steer("s", "wait"), acknowledge, forget,
			echo("s"), expect{"Fold", "Delivered * MessageID:s"},
		},
		"an acknowledged steer is lost with its turn": {
			running(), steer("s", "wait"), acknowledge, interrupt, expect{"turn/start", "turn/interrupt * turnId:U"},
			turnOff("T", "interrupted"), expect{"backgroundTerminals/list", "Dropped * MessageID:s", "TurnEnded * Outcome:interrupted"},
		},
		"also when the acknowledgement comes late": {
			running(), steer("s", "wait"), turnOff("T", "completed"), expect{"turn/start", "TurnEnded * Anchor:U"},
			acknowledge, expect{"Dropped"},
		},
		"an interrupt waits until the prompt is in the thread": {
			start(), send("m", "hi"), interrupt, greet, discover(userLayer), respond("thread/start", threadOpened), forget,
			acknowledge, turnOn("T"), expect{"TurnStarted"},
			echo("m"), expect{"turn/interrupt", "Identified", "Delivered"},
		},
		"unless it is repeated": {
			idle(), send("m", "hi"), acknowledge, turnOn("T"), interrupt, forget, interrupt, expect{"turn/interrupt"},
			turnOff("T", "interrupted"), expect{"list", "TurnEnded"},
		},
		"an idle interrupt does not hit the next turn": {
			idle(), interrupt, send("m", "hi"), turnOn("T"), echo("m"), expect{"turn/start", "TurnStarted", "Identified", "Delivered"},
		},
		"a refused prompt is not sent for ever": {
			idle(), send("m", "hi"), forget,
			refuse("turn/start", "too long"), expect{"type:error * too long", "TurnEnded * Outcome:error"},
		},
		"a command of which only the hook tells is shown too": {
			running(), announce("c", "make"), started(`"type":"commandExecution","id":"c","command":"make"`), expect{"tool_use_id:c"},
			announce("d", "rm a /b"), expect{},
			started(`"type":"agentMessage","id":"x"`), expect{"tool_use_id:d * command:rm a /b", "tool_use_id:d * is_error:true"},
		},
		"compact, which cannot be steered": {
			idle(), send("m", "/compact"), respond("thread/compact/start", `{}`), expect{"thread/compact/start", "Delivered"},
			turnOn("T"), steer("s", "hi"), refuse("turn/start", "not steerable"), expect{"TurnStarted", "turn/start"},
			completed(`"type":"contextCompaction"`), turnOff("T", "completed"), expect{"code:compacted", "Dropped", "TurnEnded"},
		},
		"review waits for the turn": {
			running(), steer("s", "/review"), turnOff("T", "completed"), expect{"Dropped", "TurnEnded"},
			send("m2", "/review\nthe tests"), expect{"settings/update", "review/start * instructions:the tests"},
			refuse("review/start", "no"), expect{"type:error", "TurnEnded"},
			send("m3", "/reviewer"), expect{"turn/start"},
		},
	})
}

func TestItems(t *testing.T) {
	playAll(t, map[string]script{
		"text and thinking": {
			running(), says("T", "he"), completed(`"type":"agentMessage","id":"a","text":"hello"`),
			expect{"Grow * Key:T/a * type:assistant * Text:he", "Put * Key:T/a * content:hello"},
			on("T", "item/reasoning/summaryPartAdded", `"itemId":"r","summaryIndex":1`), completed(`"type":"reasoning","id":"r","summary":["x","y"]`),
			expect{"Grow * type:thinking", `Put * content:x\n\ny`},
			completed(`"type":"reasoning","id":"empty"`), expect{},
		},
		"a command": {
			running(), started(shell), expect{"type:tool_use * action:command * command:make 'x'"},
			on("T", "item/commandExecution/outputDelta", `"itemId":"c","delta":"b"`), expect{"Grow * tool_use_id:c * Text:b"},
			completed(shell + `,"status":"failed","aggregatedOutput":"ab","exitCode":3`), expect{"output:ab * is_error:true * exit_code:3"},
		},
		"a shell of the model's own choosing stays in sight": {
			running(), started(`"type":"commandExecution","id":"c","command":"./bash -c ls"`), expect{"command:./bash -c ls"},
		},
		"a patch, a search, an MCP tool and a to-do list": {
			running(),
			started(`"type":"fileChange","id":"f","changes":[{"path":"a","kind":{"type":"add"},"diff":"x\ny\n"},{"path":"b","kind":{"type":"update","move_path":"c"},"diff":"@@\n\n\nMoved to: c"}]`),
			expect{`action:edit * summary:a, b * diff:@@ -0,0 +1,2 @@\n+x\n+y\n * moved_to:c,diff:@@\n}`},
			completed(`"type":"webSearch","id":"s","query":"go"`), expect{"action:web * summary:go", "tool_result"},
			completed(`"type":"mcpToolCall","id":"p","server":"s","tool":"t","result":{"content":[{"type":"text","text":"hi"},{"type":"image"}]}`),
			expect{"tool:mcp__s__t", `output:hi\n[image]`},
			on("T", "turn/plan/updated", `"plan":[{"step":"Fix","status":"inProgress"}]`), expect{"todos:[{text:Fix,status:in_progress}]", "tool_result"},
		},
		"damage and the unknown": {
			running(), "Continue? \xff", "null", "42", "[]", `{"id":`, expect{"Damaged * Continue?", "Damaged", "Damaged", "Damaged", "Damaged"},
			"", "{}", `{"method":"new/thing"}`, `{"id":99,"result":{}}`, completed(`"type":"hologram","id":"h"`), expect{},
			completed(`"type":"agentMessage","id":"a","status":{"new":1},"text":"kept"`), expect{"content:kept"},
		},
		"a wrong key shows its first retry, and the failure once": {
			running(),
			on("T", "error", `"willRetry":true,"error":{"message":"1/2","additionalDetails":"bad key","codexErrorInfo":{"x":{"httpStatusCode":401}}}`),
			on("T", "error", `"willRetry":true,"error":{"message":"2/2","additionalDetails":"bad key","codexErrorInfo":{"x":{"httpStatusCode":401}}}`),
			expect{"type:system * code:retry * bad key"},
			on("T", "error", `"error":{"message":"no","codexErrorInfo":"unauthorized"}`),
			on("T", "turn/completed", `"turn":{"status":"failed","error":{"message":"no","codexErrorInfo":"unauthorized"}}`),
			expect{"type:error * code:auth * codex login", "TurnEnded * Outcome:error"},
		},
		"a model that does not exist": {
			running(), on("T", "error", `"error":{"message":"no","codexErrorInfo":{"httpConnectionFailed":{"httpStatusCode":404}}}`),
			expect{"type:error * code:refused"},
		},
		"a used-up quota": {
			running(), `{"method":"account/rateLimits/updated","params":{"rateLimits":{"primary":{"usedPercent":100,"windowDurationMins":300,"resetsAt":60}}}}`,
			on("T", "error", `"error":{"message":"later","codexErrorInfo":"usageLimitExceeded"}`),
			expect{"{name:5-hour,used_percent:100,resets_at:1970-01-01T00:01:00Z}", "code:usage_limit"},
		},
	})
}

func TestJobs(t *testing.T) {
	const terminals = `{"data":[{"itemId":"c","processId":"1"},{"itemId":"d","processId":"2"}]}`
	spawn := completed(`"type":"subAgentActivity","kind":"started","agentThreadId":"S","agentPath":"/root/scout"`)
	playAll(t, map[string]script{
		"a command that outlives its turn is a job": {
			running(), started(shell), forget, turnOff("T", "completed"), expect{"Jobs:[{id:c,kind:shell", "TurnEnded"},
			stopJob("c"), respond("thread/backgroundTerminals/list", terminals), expect{"list", "terminate * processId:1"},
			completed(shell + `,"exitCode":-1`), expect{"tool_result", "Jobs:null"},
		},
		"an interrupt stops its own turn's commands, and no earlier job": {
			running(), started(shell), turnOff("T", "completed"), turnOn("T"), started(`"type":"commandExecution","id":"d","command":"sleep"`), forget,
			turnOff("T", "interrupted"), expect{"list", "tool_use_id:d * is_error:true", "TurnEnded"},
			respond("thread/backgroundTerminals/list", terminals), expect{"terminate * processId:2"},
		},
		"a sub-agent's turn is not the session's": {
			running(), spawn, expect{"tool_use_id:agent-S * action:agent * summary:scout", "Jobs:[{id:agent-S,kind:agent,description:scout}]"},
			turnOff("T", "completed"), turnOn("S"), says("S", "hi"), expect{"TurnEnded", "kind:agent", "parent_id:agent-S"},
			on("S", "turn/completed", `"turn":{"id":"U","status":"completed","items":[{"text":"found"}]}`),
			expect{"Fold", "tool_use_id:agent-S * output:found * !parent_id", "Jobs:null"},
		},
		"an interrupt reaches a sub-agent that has yet to start": {
			running(), spawn, forget, interrupt, expect{"turn/interrupt * threadId:T"},
			turnOn("S"), expect{"turn/interrupt * threadId:S", "JobsChanged"},
		},
	})
}

func TestUsage(t *testing.T) {
	count := func(total, last string) string {
		return on("T", "thread/tokenUsage/updated", `"tokenUsage":{"modelContextWindow":900,"total":{"totalTokens":`+total+`},"last":{`+last+`}}`)
	}
	const request = `"totalTokens":120,"inputTokens":100,"cachedInputTokens":40,"outputTokens":20`
	const spent = "Spent * Model:gpt-x * input_tokens:60,output_tokens:20,cache_read_tokens:40"
	playAll(t, map[string]script{
		"each request once": {
			running(), count("120", request), expect{spent, "used_tokens:120,window_tokens:900"},
			count("120", request), count("240", request), expect{"ContextFill", spent, "ContextFill"},
			count("240", `"totalTokens":7`), expect{"used_tokens:7"},
		},
		"not what a resume repeats": {idle(), count("500", request), turnOn("T"), count("620", request), expect{"ContextFill", "TurnStarted", spent, "ContextFill"}},
		"nor a fork's first compaction": {
			running(), started(`"type":"contextCompaction"`), count("500", request), count("620", request), expect{"ContextFill", spent, "ContextFill"},
		},
	})
}

func TestNotices(t *testing.T) {
	hook := func(status, kind string) string {
		return on("T", "hook/completed", `"run":{"eventName":"preToolUse","status":"`+status+`","entries":[{"kind":"`+kind+`","text":"not on Fridays"}]}`)
	}
	playAll(t, map[string]script{
		"why a hook blocked":        {running(), hook("completed", "context"), hook("blocked", "feedback"), expect{"preToolUse: blocked. not on Fridays"}},
		"what is wrong in a config": {running(), on("T", "configWarning", `"summary":"Bad rules","details":"line 3"`), expect{"Bad rules * line 3"}},
	})
}

// FuzzMachine checks that no lines panic, spoil the saved state, or draw a reply that is not one line of ASCII.
func FuzzMachine(f *testing.F) {
	for _, lines := range [][]string{
		{started(shell), askToRun(0), turnOff("T", "interrupted"), `{"id":8,"result":{"data":[{}]}}`},
		{turnOn("S"), says("S", "é"), turnOff("S", "failed"), completed(`"type":"plan","text":"p"`), turnOff("T", "")},
		{asks(1, askForMCP, `"requestedSchema":{"properties":{"n":{"type":"number"}}}`), `{"id":null,"method":"x"}`},
	} {
		f.Add([]byte(strings.Join(lines, "\n")))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		moves := running()
		for line := range bytes.Lines(data) {
			moves = append(moves, string(line))
		}
		play(t, append(moves, answer(providers.Answer{Decision: providers.Deny, Message: "no"}), interrupt, send("z", "hi")))
	})
}
