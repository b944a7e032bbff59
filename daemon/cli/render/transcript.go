package render

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"time"

	"agentd/daemon/cli/client"
	"agentd/providers"
)

// Transcript prints a conversation as it arrives. It only ever appends, so it suits a pipe too.
type Transcript struct {
	out      *Printer
	worktree string // paths inside it are shown without it
	verbose  bool   // show all of each tool's output

	shown   map[int]*shownEntry
	calls   map[string]providers.Entry // tool calls that have no result yet
	diffs   map[string]bool            // shown for approval, so not again with the result
	current *shownEntry                // the one that printed last
}

// shownEntry is how much of an entry has been printed.
type shownEntry struct {
	entry providers.Entry // without its text
	text  strings.Builder // what has arrived of it
	prose *prose
	lines int // tool output: how many were printed
	next  int // tool output: the offset of the first that was not
	begun bool
	done  bool
}

// NewTranscript returns a transcript that shows paths from worktree.
func NewTranscript(out *Printer, worktree string, verbose bool) *Transcript {
	t := &Transcript{out: out, worktree: worktree, verbose: verbose}
	t.Reset()
	return t
}

// Reset forgets what was printed, for a conversation that starts over.
func (t *Transcript) Reset() {
	t.shown, t.calls, t.diffs = map[int]*shownEntry{}, map[string]providers.Entry{}, map[string]bool{}
}

// Apply prints what is new in a change.
func (t *Transcript) Apply(change client.Change) {
	s := t.shown[change.Index]
	if s == nil && change.Entry != nil {
		s = new(shownEntry)
		t.shown[change.Index] = s
	}
	if s == nil || s.done {
		return
	}
	if change.Entry == nil {
		t.grow(s, change.Chunk)
		return
	}
	entry := *change.Entry
	s.entry = entry
	s.entry.Content, s.entry.Output, s.entry.Chunks = "", "", nil
	text := cmp.Or(entry.Content, entry.Output, strings.Join(entry.Chunks, ""))

	switch {
	case entry.Undone:
		if t.current == nil || !t.current.entry.Undone {
			t.line(s, "%s", Dim("⋯ undone by a rewind"))
		}
	case entry.Type == providers.Assistant, entry.Type == providers.Thinking, entry.Type == providers.ToolResult:
		t.catchUp(s, text)
		if client.Unsettled(entry) {
			return
		}
		t.finish(s)
	case entry.Type == providers.ToolUse:
		if !t.toolUse(s) {
			return
		}
	case entry.Type == providers.ApprovalRequest:
		t.approval(s)
		if client.Unsettled(entry) {
			return
		}
	case entry.Type == providers.User:
		t.paragraph(s, Cyan("›"), Bold(strings.TrimSpace(text+strings.Repeat(" [image]", len(entry.Images)))))
	case entry.Type == providers.System:
		t.paragraph(s, Dim("·"), Dim(text))
	case entry.Type == providers.Error:
		t.paragraph(s, Red("!"), Red(text))
	case entry.Type == providers.TurnEnd:
		t.line(s, "%s%s", outcomeLabel(entry.Outcome), Dim(turnFigures(entry)))
	}
	s.done, s.entry = true, providers.Entry{Type: entry.Type, ParentID: entry.ParentID, ToolUseID: entry.ToolUseID, Undone: entry.Undone}
	s.text.Reset()
}

// catchUp takes an entry's whole text, of which the start may have been printed.
func (t *Transcript) catchUp(s *shownEntry, text string) {
	rest, continues := strings.CutPrefix(text, s.text.String())
	if !continues {
		if strings.TrimSpace(text) == strings.TrimSpace(s.text.String()) {
			return
		}
		t.Pause() // the agent reworded it, so the final form is printed in full
		s.text.Reset()
		s.prose, s.lines, s.next = nil, 0, 0
	}
	t.grow(s, rest)
}

func (t *Transcript) grow(s *shownEntry, text string) {
	s.text.WriteString(text)
	switch {
	case s.entry.Type == providers.ToolResult:
		t.liveOutput(s)
	case s.entry.ParentID == "": // sub-agents talk at the same time, so each is printed when it is whole
		t.say(s, text)
	}
}

func (t *Transcript) finish(s *shownEntry) {
	if s.entry.Type == providers.ToolResult {
		t.toolResult(s)
		return
	}
	if s.entry.ParentID != "" {
		t.say(s, s.text.String())
	}
	if t.current == s {
		t.Pause()
	}
}

func (t *Transcript) say(s *shownEntry, text string) {
	if s.prose == nil {
		text = strings.TrimLeft(text, "\n")
		if text == "" {
			return
		}
		s.prose = newProse(t.out, t.margin(s), t.margin(s), "")
		if s.entry.Type == providers.Thinking {
			s.prose = newProse(t.out, t.margin(s)+t.out.Sprintf("%s ", Dim("~")), t.margin(s)+"  ", Dim("").sgr)
		}
	}
	if text != "" {
		t.turnTo(s)
		s.prose.write(text)
	}
}

// Pause ends the line that streaming text has left open.
func (t *Transcript) Pause() {
	if t.current != nil && t.current.prose != nil {
		t.current.prose.endLine()
	}
}

// turnTo makes s the entry that prints, after an empty line if it starts something new.
func (t *Transcript) turnTo(s *shownEntry) {
	previous := t.current
	if previous == s {
		return
	}
	t.Pause()
	notice := s.entry.Type == providers.System || s.entry.Type == providers.Error
	attached := s.begun || s.entry.ParentID != "" || s.entry.Type == providers.ToolResult
	if previous != nil && !attached && (!notice || previous.entry.Type != s.entry.Type) {
		t.out.Linef("")
	}
	t.current, s.begun = s, true
}

func (t *Transcript) margin(s *shownEntry) string {
	if s.entry.ParentID == "" {
		return ""
	}
	return t.out.Sprintf("  %s ", Dim("┊"))
}

func (t *Transcript) line(s *shownEntry, format string, args ...any) {
	t.turnTo(s)
	_, _ = io.WriteString(t.out, t.margin(s)+t.out.Sprintf(format, args...)+"\n") // kept in out.err
}

func (t *Transcript) paragraph(s *shownEntry, mark, text Styled) {
	t.turnTo(s)
	p := newProse(t.out, t.margin(s)+t.out.Sprintf("%s ", mark), t.margin(s)+"  ", text.sgr)
	p.write(text.text)
	p.endLine()
}

func outcomeLabel(outcome providers.Outcome) Styled {
	switch outcome {
	case providers.Succeeded:
		return Green("✓ Done")
	case providers.Interrupted:
		return Yellow("■ Interrupted")
	}
	return Red("✗ Failed")
}

func turnFigures(end providers.Entry) string {
	figures := ""
	if took := time.Duration(end.DurationMS) * time.Millisecond; took >= time.Minute {
		figures += fmt.Sprint(" · ", took.Round(time.Second))
	} else if took > 0 {
		figures += fmt.Sprintf(" · %.1fs", took.Seconds())
	}
	if usage := end.Usage; usage != nil && usage.Tokens() > 0 {
		figures += " · " + Tokens(usage.Tokens()) + " tokens"
		if usage.CostUSD != nil {
			figures += " · " + Dollars(usage.CostUSD)
		}
	}
	return figures
}
