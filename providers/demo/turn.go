package demo

import (
	"context"
	"strings"
	"time"

	"github.com/google/uuid"

	"agentd/providers"
)

// What a turn of directives is said to use, so that accounts and budgets can be tested. A canned turn is free.
const (
	inputTokens   = 100
	outputTokens  = 20
	directiveUSD  = 0.002
	contextWindow = 200_000
)

// turn plays a script for the main agent or a sub-agent. Once it is interrupted
// or has failed, its methods do nothing, so a script need not check.
type turn struct {
	*agent
	process context.Context // ends with the process
	ctx     context.Context // ends at an interrupt
	parent  string          // the call that started this sub-agent

	prompts  []prompt // the first, and those that joined it
	lastLine string
	lastText string
	failure  string
	costUSD  float64
}

func (a *agent) playTurn(process context.Context, first prompt) {
	ctx, interrupt := context.WithCancel(process)
	defer interrupt()
	a.mu.Lock()
	a.interrupt = interrupt
	a.mu.Unlock()

	start := time.Now()
	t := &turn{agent: a, process: process, ctx: ctx}
	if strings.TrimSpace(first.text) == "/clear" {
		a.memory.clear()
		a.out.send(object{"type": "conversation_reset"})
	}
	t.take(first)
	_, model := a.current()
	a.system("init", object{"session_id": a.memory.sessionID(), "model": model, "cwd": a.dir, "claude_code_version": version})
	for played := 0; played < len(t.prompts); { // the list grows when the turn is steered
		t.play(t.prompts[played])
		played++
	}
	a.memory.add(note{Anchor: t.lastLine})

	reason := "completed"
	if ctx.Err() != nil {
		reason = "aborted_streaming"
	} else if t.failure != "" {
		reason = "api_error"
	}
	a.out.send(object{
		"type": "result", "subtype": "success", "is_error": reason != "completed", "terminal_reason": reason,
		"result": t.failure, "duration_ms": time.Since(start).Milliseconds(),
		"model_usage_since_last_result": object{model: object{
			"inputTokens": inputTokens, "outputTokens": outputTokens, "costUSD": t.costUSD, "contextWindow": contextWindow,
		}},
	})
}

func (t *turn) take(p prompt) {
	t.prompts = append(t.prompts, p)
	t.memory.add(note{Text: p.text})
	t.lifecycle(p.id, "started")
}

// steer lets waiting messages join the turn, as Claude Code does after a tool's result.
func (t *turn) steer() {
	for t.parent == "" && !t.over() {
		p, ok := t.dequeue()
		if !ok {
			return
		}
		t.take(p)
	}
}

func (t *turn) play(p prompt) {
	text := strings.TrimSpace(providers.WithoutReplay(p.text))
	switch {
	case text == "/clear":
	case text == "/compact":
		t.system("compact_boundary", object{})
	case directive().MatchString(text):
		t.costUSD += directiveUSD
		t.obey(text)
	case p != t.prompts[0]:
		t.narrate("I got your message in the middle of that turn. A real agent would change course; a script cannot.")
	default:
		t.tell(text, p.images)
	}
}

func (t *turn) over() bool { return t.ctx.Err() != nil || t.failure != "" }

// sleep reports whether the turn goes on.
func (t *turn) sleep(d time.Duration) bool {
	if d > 0 {
		select {
		case <-time.After(d):
		case <-t.ctx.Done():
		}
	}
	return !t.over()
}

func (t *turn) line(kind string, message, extra object) {
	t.lastLine = uuid.NewString()
	line := object{"type": kind, "uuid": t.lastLine, "message": message}
	if t.parent != "" {
		line["parent_tool_use_id"] = t.parent
	}
	if extra != nil {
		line["tool_use_result"] = extra
	}
	t.out.send(line)
}

func (t *turn) block(block object) {
	t.line("assistant", object{"model": modelName, "content": []object{block}, "usage": object{"input_tokens": inputTokens}}, nil)
}

// The kinds of text block, which are also the names of their fields.
const (
	speech  = "text"
	thought = "thinking"
)

func (t *turn) say(text string) { t.whole(speech, text) }

func (t *turn) whole(kind, text string) {
	if !t.over() {
		t.finish(kind, text)
	}
}

func (t *turn) finish(kind, text string) {
	t.lastText = text
	t.memory.add(note{Text: text})
	t.block(object{"type": kind, kind: text})
}

// stream sends a text in pieces until next has none left, then whole. An interrupt keeps what was sent.
func (t *turn) stream(kind string, next func(i int) (piece string, ok bool)) {
	event := func(fields object) {
		if t.parent == "" {
			t.out.send(object{"type": "stream_event", "event": fields})
		}
	}
	if t.over() {
		return
	}
	event(object{"type": "message_start"})
	var text strings.Builder
	for i := 0; ; i++ {
		piece, ok := next(i)
		if !ok || t.over() {
			break
		}
		text.WriteString(piece)
		event(object{"type": "content_block_delta", "index": 0, "delta": object{"type": kind + "_delta", kind: piece}})
	}
	t.finish(kind, text.String())
}

func (t *turn) narrate(text string) { t.wordByWord(speech, text) }
func (t *turn) ponder(text string)  { t.wordByWord(thought, text) }

func (t *turn) wordByWord(kind, text string) {
	words := strings.SplitAfter(text, " ")
	t.stream(kind, func(i int) (string, bool) {
		if i == len(words) {
			return "", false
		}
		return words[i], t.sleep(t.pace)
	})
}
