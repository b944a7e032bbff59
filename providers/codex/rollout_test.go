package codex

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"agentd/providers"
)

func stored(kind, fields string) string {
	return fmt.Sprintf(`{"timestamp":"2026-01-02T03:04:05.000Z","type":%q,"payload":{%s}}`, kind, fields)
}

func event(kind, fields string) string { return stored("event_msg", `"type":"`+kind+`",`+fields) }
func storedAs(item string) string      { return event("item_completed", `"item":{`+item+`}`) }

func modelSaw(role, text string) string {
	return stored("response_item", fmt.Sprintf(`"type":"message","role":%q,"content":[{"text":%q}]`, role, text))
}

func modelCalled(name, arguments string) string {
	return stored("response_item", fmt.Sprintf(`"type":"function_call","call_id":"c","name":%q,"arguments":%q`, name, arguments))
}

func callGave(output string) string {
	return stored("response_item", fmt.Sprintf(`"type":"function_call_output","call_id":"c","output":%q`, output))
}

func counted(total, last int) string {
	return event("token_count", fmt.Sprintf(`"info":{"total_token_usage":{"input_tokens":%d},"last_token_usage":{"input_tokens":%d}}`, total, last))
}

// read saves and restores the decoder before every line, and leaves out how full the context is.
func read(t *testing.T, lines []string) (got []string, facts providers.Facts) {
	t.Helper()
	decoder := Protocol{}.Decoder(providers.Transcript{})
	for _, line := range lines {
		decoder = restored(t, decoder, Protocol{}.Decoder(providers.Transcript{}))
		for _, e := range decoder.Decode([]byte(line)).Events {
			if _, fill := e.(providers.ContextFill); !fill {
				got = append(got, render(t, e))
			}
		}
	}
	return got, decoder.Facts()
}

func TestRollout(t *testing.T) {
	const early, fork, late = "01900000-0001-7000-8000-000000000000", "01900000-0002-7000-8000-000000000000", "01900000-0003-7000-8000-000000000000"
	asked, replied := event("user_message", `"message":"hi"`), event("agent_message", `"message":"ok"`)
	askedItem := storedAs(`"type":"UserMessage","content":[{"text":"hi"}]`)
	repliedItem := storedAs(`"type":"AgentMessage","content":[{"text":"ok"}]`)
	context := modelSaw("user", "<environment_context><cwd>/old</cwd></environment_context>")
	userRan := modelSaw("user", "<user_shell_command>\n<command>\necho a\n</command>\n<result>\nExit code: 0\nDuration: 0.1 seconds\nOutput:\na\n\n</result>\n</user_shell_command>")
	exchange := expect{"type:user * content:hi * time:2026-01-02T03:04:05Z", "type:assistant * content:ok"}
	for name, tt := range map[string]struct {
		lines []string
		want  expect
	}{
		"three copies":        {[]string{context, modelSaw("user", "hi"), asked, askedItem, replied, modelSaw("assistant", "ok"), repliedItem}, exchange},
		"in the other order":  {[]string{askedItem, asked, modelSaw("user", "hi"), repliedItem, modelSaw("assistant", "ok"), replied}, exchange},
		"response items only": {[]string{context, modelSaw("user", "hi"), modelSaw("assistant", "ok")}, exchange},
		"said twice is twice": {[]string{replied, repliedItem, replied, repliedItem}, expect{"content:ok", "content:ok"}},
		"unknown context is no prompt, and a summary no reply": {
			[]string{modelSaw("user", "<novel>"), askedItem, modelSaw("assistant", "summary"), stored("compacted", "")},
			expect{"content:hi", "code:compacted"}},
		"the first format": {
			[]string{`{"id":"T"}`, `{"record_type":"state"}`, `{"type":"message","role":"user","content":[{"text":"hi"}]}`, `{"type":"reasoning","summary":[{"text":"hm"}]}`},
			expect{"content:hi", "type:thinking"}},
		"an image, without the editor's preamble": {
			[]string{event("user_message", `"message":"# Context from my IDE setup:\n## My request for Codex:\nhi","images":["data:image/png;base64,AA=="]`)},
			expect{"content:hi, * media_type:image/png,data:AA=="}},
		"a command from its response items": {
			[]string{modelCalled("exec_command", `{"cmd":"ls"}`), callGave("Wall time: 1\nProcess exited with code 2\nOutput:\nno\n")},
			expect{"command:ls", `output:no\n * is_error:true * exit_code:2`}},
		"an older command": {
			[]string{modelCalled("shell", `{"command":["bash","-lc","ls -a"]}`), callGave(`{"output":"a","metadata":{"exit_code":0}}`)},
			expect{"command:ls -a", "output:a, * exit_code:0"}},
		"an item improves on them": {
			[]string{modelCalled("exec_command", `{"cmd":"ls"}`), storedAs(`"type":"CommandExecution","id":"c","command":["sh","-c","ls"],"cwd":"file:///a%20b","aggregated_output":"all"`), callGave("cut")},
			expect{"tool_use_id:c", "tool_use_id:c * cwd:/a b", "output:all"}},
		"a declined command has no item": {
			[]string{modelCalled("exec_command", `{"cmd":"rm"}`), callGave("exec_command failed: rejected by user")}, expect{"command:rm", "is_error:true"}},
		"a patch": {
			[]string{modelCalled("apply_patch", `{"input":"*** Begin Patch\n*** Add File: a\n+x\n*** Update File: b\n*** Move to: c\n@@\n-y\n*** End Patch"}`)},
			expect{`{path:a,kind:add,diff:@@ -0,0 +1,1 @@\n+x\n} * {path:b,kind:update,moved_to:c,diff:@@\n-y\n}`}},
		"how turns end": {
			[]string{event("turn_aborted", `"turn_id":"U"`), event("task_complete", `"error":{"message":"no","codex_error_info":"usage_limit_exceeded"}`), event("task_complete", `"duration_ms":1`)},
			expect{"Outcome:interrupted * Anchor:U", "code:usage_limit", "Outcome:error", "Outcome:success"}},
		"a repeated total": {
			[]string{stored("turn_context", `"model":"m"`), counted(100, 100), counted(100, 100), counted(150, 50)},
			expect{"Model:m * input_tokens:100", "input_tokens:50"}},
		"a record and its total are one response": {
			[]string{stored("token_usage_record", `"response_id":"r","usage":{"input_tokens":100,"cached_input_tokens":40}`), counted(100, 100)},
			expect{"Key:r * input_tokens:60"}},
		"a fork starts from its parent's total": {
			[]string{stored("session_meta", `"id":"F","forked_from_id":"P"`), counted(100, 100), counted(150, 50)}, expect{"input_tokens:50"}},
		"a copy of unknown age has its parent's key": {
			[]string{stored("session_meta", `"id":"F","forked_from_id":"P"`), replied, counted(100, 100)}, expect{"content:ok", "Key:P/100"}},
		"a fork shows the turns that it copied, but did not pay for them": {
			[]string{stored("session_meta", `"id":"`+fork+`","forked_from_id":"P"`), event("task_started", `"turn_id":"`+early+`"`), replied, counted(100, 100),
				event("task_started", `"turn_id":"`+late+`"`), counted(150, 50)},
			expect{"content:ok", "input_tokens:50"}},
		"a sub-agent shows only its own work": {
			[]string{stored("session_meta", `"id":"`+fork+`","forked_from_id":"P","source":{"subagent":{"thread_spawn":{"parent_thread_id":"P"}}}`),
				event("task_started", `"turn_id":"`+early+`"`), replied, event("task_started", `"turn_id":"`+late+`"`), asked, replied, event("task_complete", `"x":1`)},
			expect{"content:ok * parent_id:agent-" + fork}},
		"under the call that started it": {
			[]string{modelCalled("spawn_agent", `{"message":"look"}`), callGave(`{"agent_id":"S"}`)}, expect{"tool_use_id:agent-S * summary:look", "tool_result"}},
		"a command that the user ran": {
			[]string{storedAs(`"type":"CommandExecution","id":"c","source":"user_shell","command":["/bin/bash","-lc","echo a"],"aggregated_output":"a\n"`), userRan},
			expect{"type:user * content:!echo a", "content:a, * code:command_output"}},
		"in a file that only tells the model": {[]string{askedItem, userRan}, expect{"content:hi", "type:user * content:!echo a", "content:a,"}},
		"a goal, once": {
			[]string{event("thread_goal_updated", `"goal":{"objective":"ship"}`), event("thread_goal_updated", `"goal":{"objective":"ship","tokensUsed":9}`)},
			expect{"content:The goal is: ship"}},
		"a picture from a file": {[]string{storedAs(`"type":"UserMessage","content":[{"type":"local_image","path":"/a.png"}]`)}, expect{"content:[image: /a.png]"}},
		"a gateway's one id": {
			[]string{stored("token_usage_record", `"response_id":"r","usage":{"input_tokens":100}`), stored("token_usage_record", `"response_id":"r","usage":{"input_tokens":150}`)},
			expect{"Key:r/ * /100/0", "Key:r/ * /150/0"}},
		"damage": {[]string{"{", "", stored("new", `"type":3`), replied}, expect{"Damaged", "content:ok"}},
	} {
		t.Run(name, func(t *testing.T) {
			if got, _ := read(t, tt.lines); !slices.EqualFunc(got, tt.want, matches) {
				t.Errorf("got\n\t%s\nwant\n\t%s", strings.Join(got, "\n\t"), strings.Join(tt.want, "\n\t"))
			}
		})
	}
}

func TestRolloutFacts(t *testing.T) {
	_, got := read(t, []string{
		stored("session_meta", `"id":"T","cwd":"/r","source":"cli","cli_version":"1.0","git":{"branch":"b"},"history_base":{"thread_id":"P","end_byte_offset":9}`),
		stored("session_meta", `"id":"P","cwd":"/parent"`), stored("turn_context", `"cwd":"/r/api","model":"m"`),
	})
	if want := (providers.Facts{Cwd: "/r", Branch: "b", Model: "m", Version: "1.0", Base: providers.Base{Key: "P", Offset: 9}}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestRecognise(t *testing.T) {
	for path, want := range map[string]providers.Transcript{
		"/s/rollout-2026-01-02T03-04-05-a-1.jsonl":         {Key: "a-1", NativeID: "a-1"},
		"/s/rollout-2026-01-02T03-04-05-a-1_b-2.jsonl.zst": {Key: "b-2", NativeID: "a-1", Compressed: true},
		"/s/rollout-2026-01-02T03-04-05-a-1.jsonl.tmp":     {},
		"/s/history.jsonl": {},
	} {
		got, ok := Protocol{}.Recognise(path)
		if got.Path = ""; got != want || ok != (want.Key != "") {
			t.Errorf("Recognise(%q) = %+v, %v", path, got, ok)
		}
	}
}

func TestInUseFollowsTheLock(t *testing.T) {
	dir := t.TempDir()
	inUse := func() bool { return Protocol{}.InUse(func(string) string { return dir }, "T") }
	if err := os.Mkdir(filepath.Join(dir, "thread-writer-locks"), 0o700); err != nil {
		t.Fatal(err)
	}
	lock, err := os.Create(filepath.Join(dir, "thread-writer-locks", "T.lock"))
	if err != nil {
		t.Fatal(err)
	}
	defer lock.Close()
	if inUse() {
		t.Error("a file that was left behind counts as in use")
	}
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX); err != nil || !inUse() {
		t.Errorf("a held lock is not seen: %v", err)
	}
}

func FuzzRollout(f *testing.F) {
	f.Add([]byte(modelCalled("apply_patch", `{"input":"*** Add File: a\n+x\n"}`) + "\n" + callGave("Exit code: 1\nOutput:\n")))
	f.Add([]byte(modelSaw("user", "hi") + "\n" + storedAs(`"type":"FileChange","id":"f","changes":{"a":{}}`) + "\n" + counted(1, 0)))
	f.Fuzz(func(t *testing.T, data []byte) {
		got, _ := read(t, strings.Split(string(data), "\n"))
		if len(bytes.TrimSpace(data)) == 0 && got != nil {
			t.Errorf("blank lines gave %q", got)
		}
	})
}
