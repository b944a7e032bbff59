package console

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/clipperhouse/displaywidth"
)

// Line is text being typed, with the usual editing keys. Pasted newlines stay in it.
type Line struct {
	Hidden bool // show dots in its place

	text    []rune
	cursor  int
	pasting bool
	partial []byte // the start of a key whose end has not been read
}

// Empty reports whether nothing is typed.
func (l *Line) Empty() bool { return len(l.text) == 0 }

// Set replaces the text.
func (l *Line) Set(text string) {
	l.text = []rune(text)
	l.cursor = len(l.text)
}

// nextKey returns the key that input starts with, or "" if it is not all there yet.
func nextKey(input []byte) string {
	if !utf8.FullRune(input) {
		return ""
	}
	if input[0] != '\x1b' {
		_, size := utf8.DecodeRune(input)
		return string(input[:size])
	}
	if len(input) == 1 {
		return ""
	}
	switch input[1] {
	case '[', 'O':
		if end := slices.IndexFunc(input[2:], func(b byte) bool { return b >= '@' }); end >= 0 {
			return string(input[:end+3])
		}
		return ""
	case '\n', '\r':
		return "\x1b\n"
	}
	return "\x1b" // Escape by itself, and then another key
}

func (l *Line) feed(input []byte) (entered []string, eof bool) {
	for l.partial = append(l.partial, input...); ; {
		key := nextKey(l.partial)
		if key == "" {
			return entered, eof
		}
		l.partial = l.partial[len(key):]
		switch {
		case key == "\x1b[200~" || key == "\x1b[201~":
			l.pasting = key == "\x1b[200~"
		case key == "\x1b\n", l.pasting && (key == "\n" || key == "\r"): // Alt-Enter, or a pasted newline
			l.insert('\n')
		case key == "\n" || key == "\r":
			entered = append(entered, string(l.text))
			l.Set("")
		case key == "\x04" && l.Empty():
			eof = true
		default:
			l.edit(key)
		}
	}
}

func (l *Line) edit(key string) {
	switch key {
	case "\x1b[D", "\x1bOD", "\x02": // left, Ctrl-B
		l.cursor = max(l.cursor-1, 0)
	case "\x1b[C", "\x1bOC", "\x06": // right, Ctrl-F
		l.cursor = min(l.cursor+1, len(l.text))
	case "\x1b[H", "\x1bOH", "\x1b[1~", "\x01": // Home, Ctrl-A
		l.cursor = 0
	case "\x1b[F", "\x1bOF", "\x1b[4~", "\x05": // End, Ctrl-E
		l.cursor = len(l.text)
	case "\x7f", "\b":
		l.remove(l.cursor-1, l.cursor)
	case "\x1b[3~", "\x04": // Delete, Ctrl-D
		l.remove(l.cursor, l.cursor+1)
	case "\x15": // Ctrl-U
		l.remove(0, l.cursor)
	case "\x0b": // Ctrl-K
		l.remove(l.cursor, len(l.text))
	case "\x17": // Ctrl-W
		kept := strings.TrimRightFunc(string(l.text[:l.cursor]), unicode.IsSpace)
		kept = strings.TrimRightFunc(kept, func(r rune) bool { return !unicode.IsSpace(r) })
		l.remove(utf8.RuneCountInString(kept), l.cursor)
	default:
		if r, _ := utf8.DecodeRuneInString(key); r == '\t' || !unicode.IsControl(r) {
			l.insert(r)
		}
	}
}

func (l *Line) insert(r rune) {
	l.text = slices.Insert(l.text, l.cursor, r)
	l.cursor++
}

func (l *Line) remove(from, to int) {
	l.cursor = max(from, 0)
	l.text = slices.Delete(l.text, l.cursor, min(to, len(l.text)))
}

// view returns as much as fits in width columns, on either side of the cursor.
func (l *Line) view(width int) (before, after string) {
	for i := l.cursor - 1; i >= 0 && displaywidth.String(l.glyph(i)+before) <= width; i-- {
		before = l.glyph(i) + before
	}
	for i := l.cursor; i < len(l.text) && displaywidth.String(before+after+l.glyph(i)) <= width; i++ {
		after += l.glyph(i)
	}
	return before, after
}

func (l *Line) glyph(i int) string {
	switch {
	case l.Hidden:
		return "•"
	case l.text[i] == '\n':
		return "↵"
	case l.text[i] == '\t':
		return " "
	}
	return string(l.text[i])
}
