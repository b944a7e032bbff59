// Package render writes for people: colours, tables, wrapped prose and conversations.
//
// Nothing that it is given can control the terminal.
package render

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"

	"agentd/daemon/wire/quote"

	"golang.org/x/term"
)

// Styled is text that gets its colour if the printer has colours.
type Styled struct{ sgr, text string }

// The styles.
var (
	Plain        = style("")
	Bold         = style("1")
	Dim          = style("2")
	Red          = style("31")
	Green        = style("32")
	Yellow       = style("33")
	Cyan         = style("36")
	WhiteOnBlack = style("97;40")
)

func style(sgr string) func(text string) Styled {
	return func(text string) Styled { return Styled{sgr, text} }
}

// Printer writes for people. Nothing that it is given can control the terminal.
type Printer struct {
	w      io.Writer
	TTY    *os.File // nil unless w is a terminal
	colour bool
	Used   bool  // something has been written
	Err    error // the first write that failed
}

// NewPrinter returns a printer that has colours if file is a terminal.
func NewPrinter(file *os.File) *Printer {
	p := &Printer{w: file}
	if IsTerminal(file) && os.Getenv("TERM") != "dumb" {
		p.TTY, p.colour = file, os.Getenv("NO_COLOR") == ""
	}
	return p
}

// IsTerminal reports whether file is a terminal.
func IsTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

// Through returns a printer for the same terminal, whose output goes by way of w.
func (p *Printer) Through(w io.Writer) *Printer { return &Printer{w: w, TTY: p.TTY, colour: p.colour} }

// Width is the number of columns, or 0 if there is no limit.
func (p *Printer) Width() int {
	if p.TTY == nil {
		return 0
	}
	width, _, _ := term.GetSize(int(p.TTY.Fd())) // 0 on failure
	return width
}

// Write passes bytes on unchanged, for content that must stay exact.
func (p *Printer) Write(data []byte) (int, error) {
	n, err := p.w.Write(data)
	p.Used = true
	if p.Err == nil {
		p.Err = err
	}
	return n, err
}

// Printf is fmt.Printf with every argument cleaned, and styled ones painted.
func (p *Printer) Printf(format string, args ...any) {
	_, _ = io.WriteString(p, p.Sprintf(format, args...)) // kept in p.err
}

// Linef is Printf with a newline.
func (p *Printer) Linef(format string, args ...any) { p.Printf(format+"\n", args...) }

// Sprintf returns what Printf would write.
func (p *Printer) Sprintf(format string, args ...any) string {
	safe := make([]any, len(args))
	for i, arg := range args {
		safe[i] = cleanArg{p, arg}
	}
	return fmt.Sprintf(format, safe...)
}

type cleanArg struct {
	printer *Printer
	value   any
}

func (c cleanArg) Format(state fmt.State, verb rune) {
	value, sgr := c.value, ""
	if s, ok := value.(Styled); ok {
		value, sgr = s.text, s.sgr
	}
	_, _ = io.WriteString(state, c.printer.paint(sgr, quote.Plain(fmt.Sprintf(fmt.FormatString(state, verb), value))))
}

func (p *Printer) paint(sgr, text string) string {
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
func (p *Printer) Table(head []string, rows [][]any) {
	var cells [][]Styled
	if head != nil {
		cells = append(cells, nil)
		for _, title := range head {
			cells[0] = append(cells[0], Dim(title))
		}
	}
	for _, row := range rows {
		line := make([]Styled, len(row))
		for i, value := range row {
			cell, ok := value.(Styled)
			if !ok {
				cell.text = fmt.Sprint(value)
			}
			line[i] = Styled{cell.sgr, quote.Line(cell.text)}
		}
		cells = append(cells, line)
	}
	widths := map[int]int{}
	for _, line := range cells {
		for i, cell := range line {
			widths[i] = max(widths[i], Width(cell.text))
		}
	}
	limit := p.Width()
	for _, line := range cells {
		var text strings.Builder
		used := 0
		for i, cell := range line {
			if i == len(line)-1 && limit > 0 {
				cell.text = Cut(cell.text, max(limit-used, minLastColumn))
			}
			used += widths[i] + columnGap
			text.WriteString(p.paint(cell.sgr, cell.text) + strings.Repeat(" ", widths[i]+columnGap-Width(cell.text)))
		}
		_, _ = io.WriteString(p, strings.TrimRight(text.String(), " ")+"\n") // kept in p.err
	}
}

// JSON writes value as one document, indented on a terminal.
func (p *Printer) JSON(value any) error { return p.encode(value, p.TTY != nil) }

// JSONLine writes value on one line.
func (p *Printer) JSONLine(value any) error { return p.encode(value, false) }

func (p *Printer) encode(value any, indent bool) error {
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
