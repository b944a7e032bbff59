package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"
)

// styled is text that gets its colour if the printer has colours.
type styled struct{ sgr, text string }

func bold(text string) styled   { return styled{"1", text} }
func dim(text string) styled    { return styled{"2", text} }
func red(text string) styled    { return styled{"31", text} }
func green(text string) styled  { return styled{"32", text} }
func yellow(text string) styled { return styled{"33", text} }
func cyan(text string) styled   { return styled{"36", text} }

// printer writes for people. Nothing that it is given can control the terminal.
type printer struct {
	w      io.Writer
	tty    *os.File // nil unless w is a terminal
	colour bool
	err    error // the first write that failed
}

func newPrinter(file *os.File) *printer {
	p := &printer{w: file}
	if isTerminal(file) && os.Getenv("TERM") != "dumb" {
		p.tty, p.colour = file, os.Getenv("NO_COLOR") == ""
	}
	return p
}

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

// Width is the number of columns, or 0 if there is no limit.
func (p *printer) Width() int {
	if p.tty == nil {
		return 0
	}
	width, _, _ := term.GetSize(int(p.tty.Fd())) // 0 on failure
	return width
}

// Write passes bytes on unchanged, for content that must stay exact.
func (p *printer) Write(data []byte) (int, error) {
	n, err := p.w.Write(data)
	if p.err == nil {
		p.err = err
	}
	return n, err
}

// Printf is fmt.Printf with every argument cleaned, and styled ones painted.
func (p *printer) Printf(format string, args ...any) {
	_, _ = io.WriteString(p, p.Sprintf(format, args...)) // kept in p.err
}

// Linef is Printf with a newline.
func (p *printer) Linef(format string, args ...any) { p.Printf(format+"\n", args...) }

// Sprintf returns what Printf would write.
func (p *printer) Sprintf(format string, args ...any) string {
	safe := make([]any, len(args))
	for i, arg := range args {
		safe[i] = cleanArg{p, arg}
	}
	return fmt.Sprintf(format, safe...)
}

type cleanArg struct {
	printer *printer
	value   any
}

func (c cleanArg) Format(state fmt.State, verb rune) {
	value, sgr := c.value, ""
	if s, ok := value.(styled); ok {
		value, sgr = s.text, s.sgr
	}
	_, _ = io.WriteString(state, c.printer.paint(sgr, clean(fmt.Sprintf(fmt.FormatString(state, verb), value))))
}

func (p *printer) paint(sgr, text string) string {
	if !p.colour || sgr == "" || text == "" {
		return text
	}
	return "\x1b[" + sgr + "m" + text + "\x1b[0m"
}

const (
	columnGap     = 2
	minLastColumn = 20
)

// Table aligns cells, which may be styled, under head, which may be nil.
// On a terminal the last column is cut to fit.
func (p *printer) Table(head []string, rows [][]any) {
	var cells [][]styled
	if head != nil {
		cells = append(cells, nil)
		for _, title := range head {
			cells[0] = append(cells[0], dim(title))
		}
	}
	for _, row := range rows {
		line := make([]styled, len(row))
		for i, value := range row {
			cell, ok := value.(styled)
			if !ok {
				cell.text = fmt.Sprint(value)
			}
			line[i] = styled{cell.sgr, oneLine(cell.text)}
		}
		cells = append(cells, line)
	}
	widths := map[int]int{}
	for _, line := range cells {
		for i, cell := range line {
			widths[i] = max(widths[i], textWidth(cell.text))
		}
	}
	limit := p.Width()
	for _, line := range cells {
		var text strings.Builder
		used := 0
		for i, cell := range line {
			if i == len(line)-1 && limit > 0 {
				cell.text = cut(cell.text, max(limit-used, minLastColumn))
			}
			used += widths[i] + columnGap
			text.WriteString(p.paint(cell.sgr, cell.text) + strings.Repeat(" ", widths[i]+columnGap-textWidth(cell.text)))
		}
		_, _ = io.WriteString(p, strings.TrimRight(text.String(), " ")+"\n") // kept in p.err
	}
}

// JSON writes value as one document, indented on a terminal.
func (p *printer) JSON(value any) error { return p.encode(value, p.tty != nil) }

// JSONLine writes value on one line.
func (p *printer) JSONLine(value any) error { return p.encode(value, false) }

func (p *printer) encode(value any, indent bool) error {
	var buffer bytes.Buffer
	encoder := json.NewEncoder(&buffer)
	encoder.SetEscapeHTML(false)
	if indent {
		encoder.SetIndent("", "  ")
	}
	if err := encoder.Encode(value); err != nil {
		return err
	}
	_, _ = p.Write(escapeC1(buffer.Bytes())) // kept in p.err
	return nil
}

// escapeC1 escapes the control characters that JSON lets through and some terminals obey.
func escapeC1(encoded []byte) []byte {
	isC1 := func(r rune) bool { return r >= 0x80 && r <= 0x9f }
	var safe []byte
	for {
		i := bytes.IndexFunc(encoded, isC1)
		if i < 0 {
			return append(safe, encoded...)
		}
		safe = fmt.Appendf(append(safe, encoded[:i]...), `\u%04x`, encoded[i+1])
		encoded = encoded[i+2:]
	}
}

// print gives a command's result: value with --json, and otherwise whatever human prints.
func (a *app) print(value any, human func()) error {
	if a.json {
		return a.out.JSON(value)
	}
	human()
	return nil
}

// list prints a table, or on stderr why there is none.
func (a *app) list(head []string, rows [][]any, whenEmpty string) {
	if len(rows) == 0 {
		a.notes.Linef("%s", whenEmpty)
		return
	}
	a.out.Table(head, rows)
}
