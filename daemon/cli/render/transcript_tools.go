package render

import (
	"cmp"
	"fmt"
	"strings"

	"agentd/daemon/wire/quote"
	"agentd/providers"
)

// How much of a tool's traffic is shown without --verbose. A request for approval is never cut.
const (
	outputHead   = 6 // lines
	outputTail   = 3
	diffLines    = 20
	ToolLineSize = 200 // columns, when there is no terminal to fit
)

func splitLines(text string) []string {
	text = strings.TrimRight(text, "\n")
	if text == "" {
		return nil
	}
	return strings.Split(text, "\n")
}

func (t *Transcript) relative(text string) string {
	if t.worktree == "" {
		return text
	}
	return strings.TrimPrefix(text, t.worktree+"/")
}

// fit cuts a line that follows indent columns.
func (t *Transcript) fit(s *shownEntry, indent int, text string) string {
	if t.verbose {
		return text
	}
	room := cmp.Or(t.out.Width(), ToolLineSize) - indent - Width(quote.Plain(t.margin(s))) - 1
	return Cut(strings.ReplaceAll(quote.Plain(text), "\t", "    "), max(room, minLastColumn))
}

// headline names a tool call the same way for every agent.
func (t *Transcript) headline(call providers.Entry) (verb, subject string) {
	verbs := map[providers.Action]string{
		providers.RunCommand: "Run", providers.EditFiles: "Edit", providers.ReadFile: "Read", providers.Search: "Search",
		providers.UseWeb: "Web", providers.TrackTodos: "To do", providers.Delegate: "Agent",
	}
	verb, subject = cmp.Or(verbs[call.Action], call.Tool), cmp.Or(call.Command, call.Summary)
	if call.Action == providers.TrackTodos {
		subject = ""
	} else if subject == "" && string(call.Input) != "{}" {
		subject = string(call.Input)
	}
	return verb, t.relative(subject)
}

// toolUse prints a call, and reports whether it did: its input may be yet to come.
func (t *Transcript) toolUse(s *shownEntry) bool {
	call := s.entry
	t.calls[call.ToolUseID] = call
	verb, subject := t.headline(call)
	if subject == "" && len(call.Todos) == 0 {
		return false
	}
	if !t.verbose {
		subject = quote.Line(subject)
	}
	t.line(s, "%s %s %s", Cyan("●"), Bold(verb), t.fit(s, Width(verb)+3, subject))
	for _, todo := range call.Todos {
		switch todo.Status {
		case "completed":
			t.line(s, "  %s %s", Green("✓"), Dim(quote.Line(todo.Text)))
		case "in_progress":
			t.line(s, "  %s %s", Cyan("▸"), Bold(quote.Line(todo.Text)))
		default:
			t.line(s, "  ○ %s", quote.Line(todo.Text))
		}
	}
	return true
}

// resultLine prints under a call, which it names again if something else has come between.
func (t *Transcript) resultLine(s *shownEntry, text Styled) {
	if t.current != s && (t.current == nil || t.current.entry.ToolUseID != s.entry.ToolUseID && t.current.entry.Type != providers.ApprovalRequest) {
		verb, subject := t.headline(t.calls[s.entry.ToolUseID])
		t.line(s, "%s", Dim(t.fit(s, 0, quote.Line("↳ "+cmp.Or(verb, s.entry.Tool)+" "+subject))))
	}
	t.line(s, "  %s %s", Dim("│"), Styled{text.sgr, t.fit(s, 4, text.text)})
}

// liveOutput prints the first lines of a command's output as they come.
func (t *Transcript) liveOutput(s *shownEntry) {
	if t.calls[s.entry.ToolUseID].Action != providers.RunCommand {
		return
	}
	for t.verbose || s.lines < outputHead {
		line, _, whole := strings.Cut(s.text.String()[s.next:], "\n")
		if !whole {
			return
		}
		t.resultLine(s, Dim(line))
		s.lines, s.next = s.lines+1, s.next+len(line)+1
	}
}

func (t *Transcript) toolResult(s *shownEntry) {
	call, result := t.calls[s.entry.ToolUseID], s.entry
	defer delete(t.calls, result.ToolUseID)
	lines := splitLines(s.text.String()[s.next:])

	switch brief := !result.IsError && !t.verbose; {
	case !result.IsError && len(call.Changes) > 0:
		t.appliedChanges(s, call.Changes)
		return
	case brief && (call.Action == providers.TrackTodos || call.Action == providers.Delegate): // shown already
		return
	case brief && call.Action == providers.ReadFile:
		lines = []string{Plural(len(lines), "line")}
	}
	if head := outputHead - s.lines; !t.verbose && len(lines) > head+outputTail+1 {
		gap := fmt.Sprintf("… %d more lines", len(lines)-head-outputTail)
		lines = append(append(lines[:head:head], gap), lines[len(lines)-outputTail:]...)
	}
	for _, line := range lines {
		t.resultLine(s, Dim(line))
	}
	if result.ExitCode != nil && *result.ExitCode != 0 {
		t.resultLine(s, Red(fmt.Sprint("exit ", *result.ExitCode)))
	} else if result.IsError {
		t.resultLine(s, Red("failed"))
	}
}

func (t *Transcript) appliedChanges(s *shownEntry, changes []providers.Change) {
	for _, change := range changes {
		if t.diffs[change.Diff] {
			delete(t.diffs, change.Diff)
			continue
		}
		if len(changes) > 1 {
			t.resultLine(s, Bold(t.changeTitle(change)))
		}
		lines := splitLines(change.Diff)
		if !t.verbose && len(lines) > diffLines+1 {
			lines = append(lines[:diffLines], fmt.Sprintf("… %d more lines", len(lines)-diffLines))
		}
		for _, line := range lines {
			t.resultLine(s, diffLine(line))
		}
	}
}

func (t *Transcript) changeTitle(change providers.Change) string {
	title := change.Kind + " " + t.relative(change.Path)
	if change.MovedTo != "" {
		title += " → " + t.relative(change.MovedTo)
	}
	return quote.Line(reveal(title))
}

func diffLine(line string) Styled {
	switch {
	case strings.HasPrefix(line, "+"):
		return Green(line)
	case strings.HasPrefix(line, "-"):
		return Red(line)
	}
	return Dim(line)
}
