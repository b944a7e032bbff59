package render

import (
	"io"
	"strings"
	"unicode"

	"agentd/daemon/wire/quote"
)

const (
	maxProseWidth = 110 // longer lines are hard to read
	longWord      = 20
	cjkStart      = 0x2e80 // scripts from here on have no spaces, and may wrap anywhere
)

// prose writes text that arrives in pieces, after a margin. On a terminal it wraps between words
// and colours Markdown's headings, code and bold. It never drops or changes a character.
// Libraries wrap a whole text, and would hold a line back until it is complete.
type prose struct {
	out         *Printer
	first, rest string // the painted margins of the first line and of the others
	sgr         string // the style of all of it; empty for Markdown
	width       int    // room after the margin; 0 for no wrapping
	cleaner     quote.Cleaner

	word    []rune
	spaces  string
	column  int
	inLine  bool
	heading bool
	fenced  bool
	code    bool
	strong  bool
}

func newProse(out *Printer, first, rest, sgr string) *prose {
	p := &prose{out: out, first: first, rest: rest, sgr: sgr}
	if columns := out.Width(); columns > 0 {
		p.width = max(min(columns, maxProseWidth)-Width(quote.Plain(rest))-1, 1)
	}
	return p
}

func (p *prose) write(text string) {
	var out strings.Builder
	for _, r := range p.cleaner.Clean(text) {
		switch {
		case r == '\n':
			p.flushWord(&out)
			p.startLine(&out)
			out.WriteByte('\n')
			p.inLine, p.column, p.spaces, p.heading, p.code, p.strong = false, 0, "", false, false, false
		case unicode.IsSpace(r):
			p.flushWord(&out)
			p.spaces += string(r)
		default:
			p.word = append(p.word, r)
			if r >= cjkStart && unicode.IsLetter(r) {
				p.flushWord(&out)
			}
		}
	}
	// The start of a word waits for its rest only if that may decide its line or its colour.
	nearEdge := p.width > 0 && p.column+len(p.spaces)+len(p.word)+longWord > p.width
	if inMarkup := p.out.colour && len(p.word) > 0 && strings.ContainsRune("`*#", p.word[len(p.word)-1]); !nearEdge && !inMarkup {
		p.flushWord(&out)
	}
	_, _ = io.WriteString(p.out, out.String()) // kept in out.err
}

// endLine finishes the line, so that something else can be printed. More text may follow later.
func (p *prose) endLine() {
	p.word = append(p.word, []rune(p.cleaner.Flush())...)
	if p.inLine || len(p.word) > 0 {
		p.write("\n")
	}
}

func (p *prose) startLine(out *strings.Builder) {
	if !p.inLine {
		out.WriteString(p.first)
		p.first, p.inLine, p.column = p.rest, true, 0
	}
}

func (p *prose) flushWord(out *strings.Builder) {
	if len(p.word) == 0 {
		return
	}
	word, startsLine := string(p.word), !p.inLine
	width := Width(word)
	if p.width > 0 && p.inLine && !p.fenced && p.column+len(p.spaces)+width > p.width {
		out.WriteByte('\n')
		p.inLine, p.spaces = false, ""
	}
	p.startLine(out)
	out.WriteString(p.spaces + p.out.paint(p.styleOf(word, startsLine), word))
	p.column += len(p.spaces) + width
	p.word, p.spaces = p.word[:0], ""
}

// styleOf follows Markdown a word at a time.
func (p *prose) styleOf(word string, startsLine bool) string {
	if p.sgr != "" {
		return p.sgr
	}
	if startsLine && strings.HasPrefix(word, "```") {
		p.fenced = !p.fenced
		return Dim("").sgr
	}
	if p.fenced {
		return Cyan("").sgr
	}
	p.heading = p.heading || startsLine && strings.Trim(word, "#") == ""
	ticks, stars := strings.Count(word, "`"), strings.Count(word, "**")
	wasCode, wasStrong := p.code, p.strong
	p.code = p.code != (ticks%2 == 1)
	if wasCode || ticks > 0 {
		return Cyan("").sgr
	}
	p.strong = p.strong != (stars%2 == 1)
	if p.heading || wasStrong || stars > 0 {
		return Bold("").sgr
	}
	return ""
}
