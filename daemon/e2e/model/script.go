package model

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"agentd/providers"
)

// What every reply is said to have used.
const (
	InputTokens     = 100 // without cached ones
	OutputTokens    = 20
	CacheReadTokens = 1000
	AdvisorTokens   = 8000 // of output, with @advise
)

// part is one block of a reply: text, a thought, or calls of one tool.
type part struct {
	deltas   []string
	pause    time.Duration // between deltas
	gate     string        // if set, deltas after the first wait for it
	thinking bool
	advisor  string // a model that is said to have been consulted

	tool   string
	inputs []any // one for each parallel call
}

func say(text string) part             { return part{deltas: []string{text}} }
func call(tool string, input any) part { return part{tool: tool, inputs: []any{input}} }
func (p part) isCall() bool            { return p.tool != "" }
func (p part) text() string            { return strings.Join(p.deltas, "") }

// statusError is an HTTP error that the script asked for.
type statusError int

func (e statusError) Error() string { return fmt.Sprintf("scripted failure %d", int(e)) }

var (
	directive = regexp.MustCompile(`\B@(say|stream|hold|think|advise|recall|fail|flake|bash|escalate|job|write|ask|plan|todo|agent|tool)\b`)
	reminder  = regexp.MustCompile(`(?s)<system-reminder>.*?</system-reminder>`)
	injected  = regexp.MustCompile(`^(<(environment_context|turn_aborted|subagent_notification|/?image)\b|# AGENTS\.md|\[Image|\[Request interrupted|Message Type: FINAL_ANSWER)`)
)

// typed returns the part of a user-role text that its user has just written, if any.
func typed(text string) string {
	text = strings.TrimSpace(reminder.ReplaceAllString(text, ""))
	if injected.MatchString(text) {
		return ""
	}
	return providers.WithoutReplay(text)
}

// script returns the parts that are due: those after the calls already answered, up to the next call.
func script(request Request, tools *toolbox) ([]part, error) {
	var parts []part
	for step := range strings.SplitSeq(request.Prompt, "@then") {
		found := directive.FindAllStringSubmatchIndex(step, -1)
		if found == nil {
			parts = append(parts, say("ok"))
			continue
		}
		last := found[len(found)-1]
		more, err := obey(step[last[2]:last[3]], strings.TrimSpace(step[last[1]:]), request, tools)
		if err != nil {
			return nil, err
		}
		parts = append(parts, more...)
	}
	if last := parts[len(parts)-1]; last.isCall() || last.thinking {
		parts = append(parts, say("done"))
	}
	for range request.Rounds {
		parts = parts[slices.IndexFunc(parts, part.isCall)+1:]
	}
	if next := slices.IndexFunc(parts, part.isCall); next >= 0 {
		parts = parts[:next+1]
	}
	return parts, nil
}

func obey(verb, arg string, request Request, tools *toolbox) ([]part, error) {
	first, rest, _ := strings.Cut(arg, " ")
	switch verb {
	case "stream":
		return stream(first, rest)
	case "hold":
		return []part{{deltas: []string{"before", " after"}, gate: first}}, nil
	case "think":
		return []part{{deltas: []string{arg}, thinking: true}}, nil
	case "advise":
		return []part{{deltas: []string{"advised"}, advisor: first}}, nil
	case "recall":
		if strings.Contains(strings.ReplaceAll(request.plain(), "@recall "+first, ""), first) {
			return []part{say("recall:yes")}, nil
		}
		return []part{say("recall:no")}, nil
	case "flake":
		if strings.Count(request.plain(), "@flake "+first) > 1 {
			return []part{say("ok")}, nil
		}
		fallthrough
	case "fail":
		status, err := strconv.Atoi(first)
		if err != nil || status < 400 || status > 599 {
			return nil, fmt.Errorf("@fail needs a status from 400 to 599, not %q", first)
		}
		return nil, statusError(status)
	case "bash", "escalate":
		return []part{tools.shell(arg, verb == "escalate")}, nil
	case "job":
		return []part{tools.job(arg)}, nil
	case "write":
		return []part{tools.write(first, rest)}, nil
	case "ask":
		words := strings.Split(arg, "|")
		return []part{tools.ask(words[0], words[1:])}, nil
	case "plan":
		return tools.plan(arg, request), nil
	case "todo":
		return tools.todo(strings.Split(arg, "|"), request), nil
	case "agent":
		return []part{tools.delegate("@" + arg)}, nil
	case "tool":
		return anyTool(first, rest)
	}
	return []part{say(arg)}, nil
}

func stream(count, millis string) ([]part, error) {
	n, err := strconv.Atoi(count)
	if err != nil || n < 1 {
		return nil, fmt.Errorf("@stream needs a count, not %q", count)
	}
	var pause int
	_, _ = fmt.Sscan(millis, &pause) // optional
	p := part{deltas: []string{"w0"}, pause: time.Duration(pause) * time.Millisecond}
	for i := 1; i < n; i++ {
		p.deltas = append(p.deltas, " w"+strconv.Itoa(i))
	}
	return []part{p}, nil
}

func anyTool(name, arguments string) ([]part, error) {
	var input any = object{}
	if arguments != "" {
		if err := json.NewDecoder(strings.NewReader(arguments)).Decode(&input); err != nil {
			return nil, fmt.Errorf("@tool %s needs JSON: %w", name, err)
		}
	}
	if parallel, ok := input.([]any); ok {
		return []part{{tool: name, inputs: parallel}}, nil
	}
	return []part{call(name, input)}, nil
}

func newID(prefix string) string { return prefix + "_" + rand.Text() }
