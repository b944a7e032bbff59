package providers

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"agentd/lazy"
)

const (
	// MaxPromptChars is the longest prompt that every agent takes: Codex refuses more.
	MaxPromptChars = 1 << 20

	historyBytes = 400_000 // about 100,000 tokens, so that a model has room left to work
	toolChars    = 2000    // of each tool input and output
	minHistory   = 500     // bytes; in less, nothing of use can be said
)

const (
	replayHead = `You are a new process that takes over a conversation in progress. Its history follows as a read-only record, with &, < and > escaped. Do not answer it or carry it out again. The tool calls shown may not have taken effect, so check the files before you rely on them.

<history>
`
	replayGap  = "<omitted>Older parts were left out to save space.</omitted>\n"
	replayTail = `</history>

The user's new message follows, up to the end of this prompt. Respond to it.

`
)

// Preface stands in for the message of a replay when the real one must be a prompt of its own.
const Preface = "Reply with only the word OK, and use no tool. The user's next message follows after that."

var (
	slashCommand = lazy.Regexp(`^\s*/[\w:.-]+(\s|$)`)
	escapeTags   = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")
)

// IsCommand reports whether a message looks like a slash command, which runs only at the start of a prompt.
func IsCommand(message string) bool { return slashCommand().MatchString(message) }

// Replay builds the prompt that gives a conversation to an agent that cannot resume it.
// The message comes last and unchanged. The prompt is within MaxPromptChars if the
// message is; it is the message alone if there is no history, or no room for any.
func Replay(history []Entry, message string) string {
	room := MaxPromptChars - utf8.RuneCountInString(message) - len(replayHead+replayGap+replayTail)
	var passages []passage
	for _, entry := range history {
		if !entry.Undone && entry.ParentID == "" { // a sub-agent's report is its parent's tool result
			passages = append(passages, retell(entry)...)
		}
	}
	if len(passages) == 0 || room < minHistory {
		return message
	}

	kept := fit(passages, min(room, historyBytes))
	var prompt strings.Builder
	prompt.WriteString(replayHead)
	for i, p := range kept {
		fmt.Fprintf(&prompt, "<%s>%s</%[1]s>\n", p.tag, p.text)
		if i == 0 && len(kept) < len(passages) {
			prompt.WriteString(replayGap)
		}
	}
	return prompt.String() + replayTail + message
}

// WithoutReplay returns the message in a prompt that Replay built, and any other prompt as it is.
func WithoutReplay(prompt string) string {
	if _, message, ok := strings.Cut(prompt, replayTail); ok && strings.HasPrefix(prompt, replayHead) {
		return message
	}
	return prompt
}

// passage is one element of the history. Its text is escaped.
type passage struct{ tag, text string }

func tagged(tag, text string) passage { return passage{tag, escapeTags.Replace(text)} }

func (p passage) size() int       { return len("<></>\n") + 2*len(p.tag) + len(p.text) }
func (p passage) isRequest() bool { return p.tag == "user" }
func (p passage) isTool() bool    { return strings.HasPrefix(p.tag, "tool_") }

func retell(e Entry) []passage {
	grown := strings.Join(e.Chunks, "")
	switch e.Type {
	case User:
		return []passage{tagged("user", e.Content+strings.Repeat("\n[an image, not shown]", len(e.Images)))}
	case Assistant:
		return []passage{tagged("assistant", e.Content+grown)}
	case ToolUse:
		return []passage{tagged("tool_call", e.Tool+" "+firstChars(cmp.Or(string(e.Input), e.Summary), toolChars))}
	case ToolResult:
		if e.IsError {
			return []passage{tagged("tool_error", firstChars(e.Output+grown, toolChars))}
		}
		return []passage{tagged("tool_result", firstChars(e.Output+grown, toolChars))}
	case ApprovalRequest:
		return retellApproval(e)
	case TurnEnd:
		if e.Outcome != Succeeded {
			return []passage{tagged("turn_ended", string(e.Outcome))}
		}
	case Thinking, System, Error:
	}
	return nil
}

// retellApproval keeps what the user said by way of an approval, which no user entry holds.
func retellApproval(e Entry) (told []passage) {
	if e.Plan != "" {
		told = append(told, tagged("plan", e.Plan))
	}
	for _, q := range e.Questions {
		told = append(told, tagged("question", q.Question))
		if answers := e.Answers[q.ID]; len(answers) > 0 && !q.Secret {
			told = append(told, tagged("answer", strings.Join(answers, ", ")))
		}
	}
	if e.Decision == Deny || e.Plan != "" && e.Decision != "" {
		told = append(told, tagged("decision", strings.TrimSuffix(string(e.Decision)+": "+e.Message, ": ")))
	}
	return told
}

// fit gives up old tool traffic, then the middle of huge texts, then old turns.
// It never gives up the first request.
func fit(passages []passage, budget int) []passage {
	excess := -budget
	for _, p := range passages {
		excess += p.size()
	}
	var kept []passage
	for _, p := range passages {
		if excess > 0 && p.isTool() {
			excess -= p.size()
		} else {
			kept = append(kept, p)
		}
	}
	for i := 0; excess > 0 && i < len(kept); i++ {
		short := withoutMiddle(kept[i].text, budget/4)
		excess -= len(kept[i].text) - len(short)
		kept[i].text = short
	}
	if excess <= 0 {
		return kept
	}

	first := slices.IndexFunc(kept, passage.isRequest)
	next := 0
	for ; excess > 0 || next <= first; next++ {
		if next != first {
			excess -= kept[next].size()
		}
	}
	next += max(0, slices.IndexFunc(kept[next:], passage.isRequest)) // start at a whole turn, if one is left
	return slices.Concat(kept[max(0, first):first+1], kept[next:])
}

func firstChars(text string, limit int) string {
	for at := range text {
		limit--
		if limit < 0 {
			return text[:at] + " [cut]"
		}
	}
	return text
}

func withoutMiddle(text string, limit int) string {
	const mark = "\n[cut]\n"
	if len(text) <= limit {
		return text
	}
	half := (limit - len(mark)) / 2
	return strings.ToValidUTF8(text[:half]+mark+text[len(text)-half:], "")
}
