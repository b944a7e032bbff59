package process

import (
	"errors"
	"os"
	"os/exec"
	"time"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
)

const (
	// InputTimeout is how long keys wait for a program that does not read them.
	InputTimeout = 30 * time.Second
	// drainTime is how long output is still read after a shell has exited, if something that it started holds the terminal open.
	drainTime = 500 * time.Millisecond
)

// Terminal is a process on a pseudo-terminal. Its user reads it to the end, and then calls Wait.
type Terminal struct {
	process *Process
	outcome error // set before exited is closed
	exited  chan struct{}
}

// StartTerminal starts a process on a terminal of 80 by 24. The caller must End it.
func StartTerminal(spec Spec) (*Terminal, error) {
	spec.Terminal = true
	p, err := Start(spec, Stdio{})
	if err != nil {
		return nil, err
	}
	t := &Terminal{process: p, exited: make(chan struct{})}
	go func() {
		defer close(t.exited)
		t.outcome = p.Wait()
		_ = p.pty.SetReadDeadline(time.Now().Add(drainTime))
	}()
	return t, nil
}

func (t *Terminal) Read(buffer []byte) (int, error) { return t.process.pty.Read(buffer) }

// Wait returns how the process itself has ended.
func (t *Terminal) Wait() error {
	<-t.exited
	_ = t.process.pty.Close()
	return t.outcome
}

// End hangs up on the process and on all that it started, and kills those that stay.
func (t *Terminal) End() {
	t.process.End()
	_ = t.process.pty.Close()
}

// Type sends keys. It returns os.ErrDeadlineExceeded if they are not read in time, and drops those that come after the exit.
func (t *Terminal) Type(keys []byte) error {
	_ = t.process.pty.SetWriteDeadline(time.Now().Add(InputTimeout))
	if _, err := t.process.pty.Write(keys); errors.Is(err, os.ErrDeadlineExceeded) {
		return os.ErrDeadlineExceeded
	}
	return nil
}

// Resize sets the size of the terminal.
func (t *Terminal) Resize(cols, rows uint16) {
	if conn, err := t.process.pty.SyscallConn(); err == nil && cols > 0 && rows > 0 {
		// pty.Setsize would put the file back in blocking mode. This fails only once the process has exited.
		_ = conn.Control(func(fd uintptr) {
			_ = unix.IoctlSetWinsize(int(fd), unix.TIOCSWINSZ, &unix.Winsize{Col: cols, Row: rows})
		})
	}
}

func startOnTerminal(cmd *exec.Cmd) (*os.File, error) {
	blocking, err := pty.StartWithSize(cmd, &pty.Winsize{Cols: 80, Rows: 24})
	if err != nil {
		return nil, err
	}
	defer blocking.Close()
	terminal, err := pollable(blocking)
	if err != nil {
		return nil, errors.Join(err, cmd.Process.Kill(), cmd.Wait())
	}
	return terminal, nil
}

// pollable returns a copy of a file on which deadlines work. creack/pty's own is in blocking mode.
func pollable(file *os.File) (*os.File, error) {
	fd, err := unix.FcntlInt(file.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	if err := unix.SetNonblock(fd, true); err != nil {
		return nil, errors.Join(err, unix.Close(fd))
	}
	return os.NewFile(uintptr(fd), file.Name()), nil
}
