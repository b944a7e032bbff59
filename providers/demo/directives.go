package demo

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"time"

	"agentd/lazy"
)

var directive = lazy.Regexp(`\B@(say|stream|hold|think|recall|fail|limit|quota|bash|escalate|write|ask|plan|todo|agent|job|tool|burst|paced|bigline|garbage|spawn|exit)\b`)

const (
	filler       = "the quick brown fox jumps over the lazy dog "
	entryBytes   = 500
	maxBigLineMB = 256
)

func (t *turn) obey(script string) {
	answered, promptsBefore := true, len(t.prompts)
	for step := range strings.SplitSeq(script, "@then") {
		if found := directive().FindAllStringSubmatchIndex(step, -1); found != nil && !t.over() {
			last := found[len(found)-1]
			verb, arg := step[last[2]:last[3]], strings.TrimSpace(step[last[1]:])
			answered = t.answer(verb, arg)
			if !answered {
				t.act(verb, arg)
			}
		}
	}
	if steered := len(t.prompts) > promptsBefore; !answered && !steered {
		t.say("done")
	}
}

// answer obeys a directive that is its own reply, and reports whether verb is one.
func (t *turn) answer(verb, arg string) bool {
	first, rest, _ := strings.Cut(arg, " ")
	count, pause := int(number(first)), time.Duration(number(rest)*float64(time.Millisecond))
	switch verb {
	case "say":
		t.say(arg)
	case "stream":
		due := t.metronome(pause)
		t.stream(speech, func(i int) (string, bool) {
			return strings.Repeat(" ", min(i, 1)) + "w" + strconv.Itoa(i), i < count && due(i)
		})
	case "hold":
		t.hold(t.path(first))
	case "recall":
		if t.memory.knows(first) || strings.Contains(t.value("--append-system-prompt"), first) {
			t.say("recall:yes")
		} else {
			t.say("recall:no")
		}
	case "fail":
		t.fail(count)
	case "limit":
		resets := time.Now().Unix() + int64(count)
		t.out.send(object{"type": "rate_limit_event", "rate_limit_info": object{"status": "rejected", "rateLimitType": "five_hour", "resetsAt": resets}})
		t.fail(429)
	case "burst", "paced":
		t.entries(count, pause)
	case "bigline":
		size := int(min(number(first), maxBigLineMB) * (1 << 20))
		t.block(object{"type": speech, speech: "BIG<" + fill(size) + ">BIG"})
		t.result(t.use("Bash", object{"command": "true"}), outcome{})
		t.say("after-bigline")
	case "garbage":
		t.out.raw("this is not JSON\n\xff\xfe invalid UTF-8\n{\"type\":\"assistant\",\"message\":\n\n42\n[]\nnull\n{\"type\":\"not_yet_invented\"}\n")
		t.say("after-garbage")
	case "spawn":
		t.say("spawned setsid=" + sleeper(true) + " plain=" + sleeper(false))
	case "exit":
		fmt.Fprintln(os.Stderr, "demo: exiting on request")
		os.Exit(count)
	default:
		return false
	}
	return true
}

func (t *turn) act(verb, arg string) {
	first, rest, _ := strings.Cut(arg, " ")
	switch verb {
	case "think":
		t.stream(thought, func(i int) (string, bool) { return arg, i == 0 })
	case "bash", "escalate":
		t.call("Bash", object{"command": arg})
	case "job":
		t.call("Bash", object{"command": arg, "run_in_background": true})
	case "write":
		t.call("Write", object{"file_path": t.path(first), "content": rest})
	case "ask":
		words := strings.Split(arg, "|")
		t.ask("Choice", words[0], words[1:]...)
	case "plan":
		t.call("ExitPlanMode", object{"plan": arg})
	case "todo":
		t.todos(strings.Split(arg, "|"), -1)
	case "agent":
		t.call("Agent", object{"description": "Help out", "prompt": "@" + arg})
	case "quota":
		t.out.send(object{"type": "rate_limit_event", "rate_limit_info": object{
			"status": "allowed", "rateLimitType": "five_hour", "utilization": number(first) / 100, "resetsAt": time.Now().Add(time.Hour).Unix(),
		}})
	case "tool":
		t.callAll(first, rest)
	}
}

func (t *turn) callAll(name, arguments string) {
	if !strings.HasPrefix(arguments, "[") {
		arguments = "[" + arguments + "]"
	}
	var inputs []object
	if err := json.Unmarshal([]byte(arguments), &inputs); err != nil {
		t.failure = fmt.Sprintf("@tool %s needs a JSON object: %v", name, err)
		return
	}
	if len(inputs) == 0 {
		inputs = []object{{}}
	}
	for _, input := range inputs {
		t.call(name, input)
	}
}

// number reads the start of text, and is 0 for anything but a sensible count.
func number(text string) float64 {
	var n float64
	if _, err := fmt.Sscan(text, &n); err == nil && n > 0 && n < 1e9 {
		return n
	}
	return 0
}

func fill(size int) string { return strings.Repeat(filler, size/len(filler)+1)[:size] }

// metronome returns a function that waits for the i-th beat, so that delays do not add up.
func (t *turn) metronome(period time.Duration) func(i int) bool {
	start := time.Now()
	return func(i int) bool { return t.sleep(time.Until(start.Add(time.Duration(i) * period))) }
}

// entries writes a text, a call and its result, over and over. The calls are not run.
func (t *turn) entries(count int, pause time.Duration) {
	t.out.hold(pause == 0)
	defer t.out.hold(false)
	due, padding, callID := t.metronome(pause), fill(entryBytes), ""
	for i := 0; i < count && due(i); i++ {
		mark := fmt.Sprintf("#%d:%d# ", i, time.Now().UnixNano())
		body := mark + padding[len(mark):]
		switch i % 3 {
		case 0:
			t.block(object{"type": speech, speech: body})
		case 1:
			callID = t.use("Bash", object{"command": "echo " + body[:entryBytes-len("echo ")]})
		default:
			t.result(callID, outcome{text: body})
		}
	}
}

func (t *turn) hold(gate string) {
	t.stream(speech, func(i int) (string, bool) {
		if i == 0 {
			return "before", true
		}
		for i == 1 && !exists(gate) && !t.over() {
			t.sleep(10 * time.Millisecond)
		}
		return " after", i == 1
	})
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func (t *turn) fail(status int) {
	kind := "unknown"
	switch {
	case status == 401:
		kind = "authentication_failed"
	case status == 429:
		kind = "rate_limit"
	case status >= 500:
		kind = "server_error"
	}
	if kind != "unknown" {
		t.system("api_retry", object{"attempt": 1, "max_retries": 1, "error_status": status, "error": kind})
	}
	t.failure = fmt.Sprintf("API Error: %d scripted failure %[1]d", status)
}

// sleeper returns the pid of a new process that sleeps for two minutes, or "none".
func sleeper(ownSession bool) string {
	cmd := exec.Command("sleep", "120")
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: ownSession}
	if cmd.Start() != nil {
		return "none"
	}
	go func() { _ = cmd.Wait() }()
	return strconv.Itoa(cmd.Process.Pid)
}
