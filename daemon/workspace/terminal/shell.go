package terminal

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"agentd/daemon/place"
	"agentd/daemon/system/process"
	"agentd/daemon/wire"
)

const (
	// MarkerVariable holds a terminal's id in all of its processes.
	MarkerVariable = "AGENTD_TERMINAL"
	// hangUpGrace is the time between SIGHUP and SIGKILL.
	hangUpGrace = time.Second

	// A shell may write floodBytes in each floodWindow, which is 4 MiB a second.
	// Beyond that it waits, as it would on a slow terminal.
	floodBytes  = 128 << 10
	floodWindow = time.Second / 32
)

// Shell is a process on a pseudo-terminal, with its recent output.
type Shell struct {
	id        string
	sessionID string
	number    int // among its session's
	createdAt time.Time
	program   string
	terminal  place.Terminal
	output    scrollback

	exitCode int // set before exited is closed
	exited   chan struct{}
}

func start(ctx context.Context, runner place.Runner, job place.Job) (*Shell, error) {
	id := strings.ToLower(rand.Text())
	job.Grace, job.Env = hangUpGrace, job.Env.With([]string{"TERM=xterm-256color", "COLORTERM=truecolor", MarkerVariable + "=" + id})
	terminal, err := runner.Terminal(ctx, job)
	if err != nil {
		return nil, err
	}
	s := &Shell{id: id, createdAt: time.Now().UTC(), program: job.Command[0], terminal: terminal, exited: make(chan struct{})}
	go s.run()
	return s, nil
}

func (s *Shell) describe() wire.Terminal {
	t := wire.Terminal{ID: s.id, Title: fmt.Sprintf("%s %d", filepath.Base(s.program), s.number), CreatedAt: s.createdAt}
	select {
	case <-s.exited:
		t.Exited = true
	default:
	}
	return t
}

// run lasts until the shell has exited and its output has been read.
func (s *Shell) run() {
	s.record()
	s.exitCode = process.Status(s.terminal.Wait())
	close(s.exited)
}

func (s *Shell) record() {
	buffer := make([]byte, 16<<10)
	for {
		windowEnd := time.Now().Add(floodWindow)
		for read := 0; read < floodBytes; {
			n, err := s.terminal.Read(buffer)
			if err != nil {
				return
			}
			s.output.append(buffer[:n])
			read += n
		}
		time.Sleep(time.Until(windowEnd))
	}
}

// end hangs up on the shell and on all that it started, and kills those that stay.
func (s *Shell) end() {
	s.terminal.End()
	select {
	case <-s.exited:
	case <-time.After(process.KillTimeout):
	}
}

// Type sends keys to the shell. It fails if they are not read for a long time.
// Those typed after the shell has exited are dropped.
func (s *Shell) Type(keys []byte) error {
	if s.terminal.Type(keys) != nil {
		return errors.New("the program in the terminal does not read its input")
	}
	return nil
}

// Resize sets the size of the terminal, for all of its viewers.
func (s *Shell) Resize(cols, rows uint16) { s.terminal.Resize(cols, rows) }

// Watch passes the recent output to show, then all that follows. It returns the
// shell's exit code after the last of it, or an error once show fails or stop is closed.
func (s *Shell) Watch(stop <-chan struct{}, show func([]byte) error) (exitCode int, err error) {
	view := s.output.view()
	for exited := false; ; {
		output, grown := view.next()
		if len(output) > 0 {
			if err := show(output); err != nil {
				return 0, err
			}
			continue
		}
		if exited {
			return s.exitCode, nil
		}
		select {
		case <-grown:
		case <-s.exited:
			exited = true
		case <-stop:
			return 0, errors.New("the viewer has gone")
		}
	}
}
