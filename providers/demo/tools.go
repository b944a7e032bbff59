package demo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"agentd/providers/internal/files"

	"github.com/google/uuid"
)

const maxOutputBytes = 30_000

// outcome is what a call gave.
type outcome struct {
	text   string
	failed bool
	detail object // the structured result
}

func failed(err error) outcome { return outcome{text: err.Error(), failed: true} }

func field(input object, name string) string {
	text, _ := input[name].(string)
	return text
}

func (a *agent) path(name string) string { return files.Absolute(a.dir, name) }

func (t *turn) use(name string, input object) (callID string) {
	callID = "toolu_" + uuid.NewString()
	t.block(object{"type": "tool_use", "id": callID, "name": name, "input": input})
	return callID
}

func (t *turn) result(callID string, o outcome) {
	block := object{"type": "tool_result", "tool_use_id": callID, "content": o.text, "is_error": o.failed}
	t.line("user", object{"content": []object{block}}, o.detail)
}

// call announces a call, gets leave for it, runs it and reports the result.
func (t *turn) call(name string, input object) outcome {
	return t.callWith(name, input, func(callID string, v verdict) outcome { return t.run(callID, name, input, v) })
}

func (t *turn) callWith(name string, input object, run func(callID string, v verdict) outcome) outcome {
	if t.over() {
		return outcome{failed: true}
	}
	callID := t.use(name, input)
	v := t.permit(callID, name, input)
	o := outcome{text: v.Message, failed: true}
	if v.Behavior == "allow" {
		o = run(callID, v)
	}
	t.memory.add(note{Text: o.text})
	t.result(callID, o)
	t.steer()
	return o
}

func (t *turn) run(callID, name string, input object, v verdict) outcome {
	path, inBackground := t.path(field(input, "file_path")), input["run_in_background"] == true
	switch name {
	case "Bash":
		command := field(input, "command")
		if inBackground {
			return t.startJob("local_bash", command, func(ctx context.Context) { t.shell(ctx, command) })
		}
		return t.shell(t.ctx, command)
	case "Agent":
		script := func(sub *turn) { sub.play(sub.prompts[0]) }
		if inBackground {
			return t.startJob("local_agent", field(input, "description"), func(ctx context.Context) { t.delegate(ctx, callID, input, script) })
		}
		return t.delegate(t.ctx, callID, input, script)
	case "Read":
		data, err := os.ReadFile(path)
		if err != nil {
			return failed(err)
		}
		return outcome{text: string(data[:min(len(data), maxOutputBytes)])}
	case "Write":
		return write(path, field(input, "content"))
	case "Edit":
		return edit(path, field(input, "old_string"), field(input, "new_string"))
	case "TodoWrite":
		return outcome{text: "The to-do list is updated."}
	case "AskUserQuestion":
		return outcome{text: strings.Join(slices.Sorted(maps.Values(v.Input.Answers)), "\n")}
	case "ExitPlanMode":
		return outcome{text: "The user approved this plan:\n" + cmp.Or(v.Input.Plan, field(input, "plan"))}
	default:
		return t.callMCP(name, input)
	}
}

// delegate plays a sub-agent's script. Its last words are its report.
func (t *turn) delegate(ctx context.Context, callID string, input object, script func(sub *turn)) outcome {
	sub := &turn{agent: t.agent, process: t.process, ctx: ctx, parent: callID, prompts: []prompt{{text: field(input, "prompt")}}}
	script(sub)
	return outcome{text: cmp.Or(sub.failure, sub.lastText), failed: sub.over()}
}

func (a *agent) shell(ctx context.Context, command string) outcome {
	var output head
	cmd := exec.CommandContext(ctx, "/bin/sh", "-c", command)
	cmd.Dir, cmd.Stdout, cmd.Stderr = a.dir, &output, &output
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) } // the group that it leads
	cmd.WaitDelay = 500 * time.Millisecond                                               // something left in the background may hold the pipe
	err := cmd.Run()
	text := strings.TrimRight(string(output), "\n")
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.Exited() {
		return outcome{text: fmt.Sprintf("Exit code %d\n%s", exit.ExitCode(), text), failed: true}
	} else if err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		return failed(err)
	}
	return outcome{text: text}
}

// head keeps the start of what is written to it.
type head []byte

func (h *head) Write(p []byte) (int, error) {
	*h = append(*h, p[:min(len(p), maxOutputBytes-len(*h))]...)
	return len(p), nil
}

func write(path, content string) outcome {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return failed(err)
	}
	before, readErr := os.ReadFile(path)
	if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
		return failed(err)
	}
	if readErr != nil {
		return outcome{text: "Created " + filepath.Base(path)}
	}
	return outcome{text: "Updated " + filepath.Base(path), detail: object{"structuredPatch": patch(string(before), content)}}
}

func edit(path, old, replacement string) outcome {
	data, err := os.ReadFile(path)
	if err != nil {
		return failed(err)
	}
	if old == "" || !strings.Contains(string(data), old) {
		return outcome{text: "The text to replace is not in the file.", failed: true}
	}
	return write(path, strings.Replace(string(data), old, replacement, 1))
}

// ask returns the user's answer, or "" if there is none.
func (t *turn) ask(header, question string, labels ...string) string {
	options := []object{}
	for _, label := range labels {
		options = append(options, object{"label": label})
	}
	o := t.call("AskUserQuestion", object{"questions": []object{{"header": header, "question": question, "options": options}}})
	if o.failed {
		return ""
	}
	return o.text
}

// todos shows a list with the item at current in progress, and those before it done.
func (t *turn) todos(items []string, current int) {
	var list []object
	for i, item := range items {
		status := "pending"
		if i < current {
			status = "completed"
		} else if i == current {
			status = "in_progress"
		}
		list = append(list, object{"content": item, "status": status})
	}
	t.call("TodoWrite", object{"todos": list})
}
