// Package console keeps a prompt at the bottom of a terminal while output scrolls above it.
//
// It uses the normal screen, so all that was written stays in the scrollback, and it leaves
// Ctrl-C and Ctrl-Z to the terminal. One goroutine at a time may use a Console.
//
// A readline library does not fit: it blocks until a line is entered, while here the prompt changes,
// turns secret or goes away under a half-typed line, as when a request is answered in the browser.
package console

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/clipperhouse/displaywidth"
	"golang.org/x/sys/unix"
	"golang.org/x/term"
)

const (
	defaultWidth   = 80
	maxPartialLine = 4096 // bytes; a longer line is not drawn until it ends

	eraseBelow = "\r\x1b[J"
	wrapOff    = "\x1b[?7l"
	wrapOn     = "\x1b[?7h"
	pasteOn    = "\x1b[?2004h"
	pasteOff   = "\x1b[?2004l"
)

// Console is a terminal that is read a key at a time.
type Console struct {
	Line Line // what the user is typing

	in, out *os.File
	saved   unix.Termios
	keys    chan []byte
	reading bool // a read of in is under way

	unwritten []byte // output that is not on the screen for good yet
	drawn     string // the part below it, which the next Draw erases
}

// Available reports whether the user can be asked: both files are a terminal, and no other job owns it.
func Available(in, out *os.File) bool {
	if !term.IsTerminal(int(in.Fd())) || !term.IsTerminal(int(out.Fd())) {
		return false
	}
	foreground, err := unix.IoctlGetInt(int(in.Fd()), unix.TIOCGPGRP)
	return err != nil || foreground == unix.Getpgrp()
}

// Open takes over the terminal until Close.
func Open(in, out *os.File) (*Console, error) {
	saved, err := unix.IoctlGetTermios(int(in.Fd()), getTermios)
	if err != nil {
		return nil, fmt.Errorf("cannot use the terminal: %w", err)
	}
	c := &Console{in: in, out: out, saved: *saved, keys: make(chan []byte, 1)}
	return c, c.Resume()
}

// Resume takes over the terminal again, after Close or after the process was suspended.
func (c *Console) Resume() error {
	c.drawn = ""
	if !Available(c.in, c.out) {
		return nil // continued in the background
	}
	mode := c.saved
	mode.Lflag &^= unix.ICANON | unix.ECHO
	mode.Cc[unix.VMIN], mode.Cc[unix.VTIME] = 1, 0
	_, _ = io.WriteString(c.out, pasteOn) // the next Draw reports a broken terminal
	return unix.IoctlSetTermios(int(c.in.Fd()), setTermios, &mode)
}

// Close erases the prompt, writes what is left, and gives the terminal back.
func (c *Console) Close() error {
	_, _ = io.WriteString(c.out, c.erase()+string(c.unwritten)+pasteOff) // restore the mode regardless
	c.unwritten, c.drawn = nil, ""
	if !Available(c.in, c.out) {
		return nil
	}
	return unix.IoctlSetTermios(int(c.in.Fd()), setTermios, &c.saved)
}

// Keys delivers the next input, for Typed. It is closed when the terminal is gone.
// Nothing more is read until Keys is called again, so an editor can be run in between.
func (c *Console) Keys() <-chan []byte {
	if !c.reading {
		c.reading = true
		go func() {
			buffer := make([]byte, 4096)
			if n, _ := c.in.Read(buffer); n > 0 {
				c.keys <- buffer[:n]
			} else {
				close(c.keys)
			}
		}()
	}
	return c.keys
}

// Typed edits the line with input from Keys. It returns the lines that were entered,
// and whether Ctrl-D was pressed on an empty one.
func (c *Console) Typed(input []byte) (entered []string, eof bool) {
	c.reading = false
	return c.Line.feed(input)
}

// Write adds output, which the next Draw shows.
func (c *Console) Write(output []byte) (int, error) {
	c.unwritten = append(c.unwritten, output...)
	return len(output), nil
}

// Draw shows the new output, then the footer's rows, then the prompt and the line being typed.
// With no prompt the line is not shown. The prompt is plain text.
func (c *Console) Draw(footer []string, prompt string) error {
	whole := bytes.LastIndexByte(c.unwritten, '\n') + 1
	output, partial := c.unwritten[:whole], c.unwritten[whole:]

	var rows []string
	if len(partial) > 0 && len(partial) <= maxPartialLine {
		rows = append(rows, string(partial))
	}
	rows = append(rows, footer...)
	last := ""
	if prompt != "" {
		width, _, _ := term.GetSize(int(c.out.Fd())) // 0 on failure
		before, after := c.Line.view(cmp.Or(width, defaultWidth) - displaywidth.String(prompt) - 1)
		last = prompt + before + after + strings.Repeat("\b", displaywidth.String(after))
	}
	// With wrapping off each row takes one line, whatever it holds.
	live := wrapOff + strings.Join(append(rows, last), "\n") + wrapOn
	if whole == 0 && live == c.drawn {
		return nil
	}
	_, err := io.WriteString(c.out, c.erase()+string(output)+live)
	c.unwritten, c.drawn = partial, live
	return err
}

func (c *Console) erase() string {
	if above := strings.Count(c.drawn, "\n"); above > 0 {
		return fmt.Sprintf("\x1b[%dA%s", above, eraseBelow)
	}
	return eraseBelow
}
