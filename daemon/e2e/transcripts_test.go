package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"agentd/daemon/e2e/harness"
)

// transcript is a file that a test writes in an agent's place, for what no real CLI can be made to write.
type transcript struct {
	t             testing.TB
	id, path, cwd string
	now           time.Time
	also          harness.Fields // on every line
}

func claudeTranscript(d *harness.Daemon, cwd string) *transcript {
	id, folder := uuid.NewString(), strings.NewReplacer("/", "-", "_", "-", ".", "-").Replace(cwd)
	return &transcript{t: d.T, id: id, cwd: cwd, path: d.User.At(".claude/projects/" + folder + "/" + id + ".jsonl").Path, now: time.Now().Add(-time.Hour)}
}

func codexTranscript(d *harness.Daemon, cwd, name string) *transcript {
	id, _, _ := strings.Cut(name, "_")
	path := d.User.At(".codex/sessions/2026/01/02/rollout-2026-01-02T03-04-05-" + name + ".jsonl").Path
	return &transcript{t: d.T, id: id, cwd: cwd, path: path, now: time.Now().Add(-time.Hour)}
}

func (f *transcript) line(fields harness.Fields) string {
	f.now = f.now.Add(time.Second)
	fields["timestamp"] = f.now.UTC().Format(time.RFC3339Nano)
	maps.Copy(fields, f.also)
	data, err := json.Marshal(fields)
	harness.Must(f.t, err)
	return string(data) + "\n"
}

func (f *transcript) message(kind string, message harness.Fields) string {
	return f.line(harness.Fields{"type": kind, "uuid": uuid.NewString(), "sessionId": f.id, "cwd": f.cwd, "gitBranch": "main", "message": message})
}

func (f *transcript) prompt(text string) string {
	return f.message("user", harness.Fields{"content": text})
}

// block is one line of a response, which takes 2 tokens in.
func (f *transcript) block(response string, output int, stop string, block harness.Fields) string {
	return f.message("assistant", harness.Fields{
		"id": response, "model": "claude-opus-5", "stop_reason": stop, "content": []any{block},
		"usage": harness.Fields{"input_tokens": 2, "output_tokens": output},
	})
}

func (f *transcript) reply(text string) string {
	return f.block("msg_"+uuid.NewString(), 8, "end_turn", harness.Fields{"type": "text", "text": text})
}

func (f *transcript) call(id, tool string, input harness.Fields) string {
	return f.block("msg_"+id, 8, "tool_use", harness.Fields{"type": "tool_use", "id": id, "name": tool, "input": input})
}

func (f *transcript) result(id, output string) string {
	return f.message("user", harness.Fields{"content": []any{harness.Fields{"type": "tool_result", "tool_use_id": id, "content": output}}})
}

// turn costs 10 tokens.
func (f *transcript) turn(word string) string { return f.prompt(word+"?") + f.reply(word) }

func (f *transcript) codex(kind string, payload harness.Fields) string {
	return f.line(harness.Fields{"type": kind, "payload": payload})
}

// codexHeader begins a file that goes on from the first bytes of another, if that is not nil.
func (f *transcript) codexHeader(base *transcript, bytes int) string {
	header := harness.Fields{"id": f.id, "cwd": f.cwd, "history_mode": "paginated"}
	if base != nil {
		f.now, header["history_base"] = base.now, harness.Fields{"thread_id": base.id, "end_byte_offset": bytes}
	}
	return f.codex("session_meta", header)
}

// codexTurn costs 50 tokens.
func (f *transcript) codexTurn(word string) string {
	item := func(kind, text string) string {
		return f.codex("event_msg", harness.Fields{"type": "item_completed", "item": harness.Fields{"type": kind, "content": []any{harness.Fields{"text": text}}}})
	}
	return f.codex("event_msg", harness.Fields{"type": "task_started"}) + item("UserMessage", word+"?") + item("AgentMessage", word) +
		f.codex("token_usage_record", harness.Fields{"response_id": uuid.NewString(), "usage": harness.Fields{"input_tokens": 50}}) +
		f.codex("event_msg", harness.Fields{"type": "task_complete"})
}

func (f *transcript) add(lines ...string) {
	f.t.Helper()
	harness.Must(f.t, os.MkdirAll(filepath.Dir(f.path), 0o700))
	file, err := os.OpenFile(f.path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	harness.Must(f.t, err)
	defer file.Close()
	_, err = fmt.Fprint(file, strings.Join(lines, ""))
	harness.Must(f.t, err)
}

func (f *transcript) replace(lines ...string) {
	f.t.Helper()
	harness.Must(f.t, os.WriteFile(f.path+".new", []byte(strings.Join(lines, "")), 0o600))
	harness.Must(f.t, os.Rename(f.path+".new", f.path))
}

// settle returns once the mirror has dealt with all that was written to the small files before.
func settle(d *harness.Daemon) {
	d.T.Helper()
	for range 2 { // changes that are taken together are read in any order
		marker, word := claudeTranscript(d, "/marker"), uuid.NewString()
		marker.add(marker.prompt("?"), marker.message("assistant", harness.Fields{"content": word, "stop_reason": "end_turn"}))
		d.Do("DELETE", sessionWith(d, word).Route(""), nil).OK()
	}
}
