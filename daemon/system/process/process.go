// Package process starts programs, and ends them with all that they started.
//
// A Spec describes one as plain data. It gets the environment that the Spec gives and no other, a
// session of its own, and a mark by which its descendants are found. What a daemon runs is on record
// until it has ended, so that the next daemon can end it if this one is killed.
package process

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"os"
	"os/exec"
	"slices"
	"syscall"
	"time"
)

// DefaultGrace is the time between the polite signal and SIGKILL, if a Spec gives none.
const DefaultGrace = 5 * time.Second

// Spec describes a process.
type Spec struct {
	Command  []string // the program is looked up as Env.Find does
	Dir      string
	Env      Env  // the whole of it
	Terminal bool // it runs on a pseudo-terminal of 80 by 24

	// Mark names the process and its descendants, for End. Empty means a new name. It must suit a file.
	Mark string
	// Grace is the time between the polite signal and SIGKILL. It is also how long the last
	// output is waited for, when something in the background holds the pipe.
	Grace time.Duration
	// Background lets what the process left in the background go on, if it ended by itself.
	Background bool
	// Finish gives a process that has outlived its daemon a moment to finish before it is ended.
	Finish bool
	// Scope is a word for a process that outlives the daemon. Under systemd it gets a scope that is named after that.
	Scope string
}

// Stdio connects a process that has no terminal. Nil means the null device.
type Stdio struct {
	In       io.Reader
	Out, Err io.Writer
}

// ExitError is the error of a process that ran and did not succeed.
type ExitError = exec.ExitError

// Exit is an ExitError, or the like of a process that ran in another place.
type Exit interface {
	error
	Exited() bool
	ExitCode() int
	Sys() any
}

// Process is a Spec that was started.
type Process struct {
	pty    *os.File // the other end of its pseudo-terminal, if it has one
	spec   Spec
	cmd    *exec.Cmd
	record record
}

// Run runs a process to its end. If ctx ends first, it returns once the whole tree is gone.
func Run(ctx context.Context, spec Spec, stdio Stdio) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	p, err := Start(spec, stdio)
	if err != nil {
		return err
	}
	ended := make(chan struct{})
	unwatch := context.AfterFunc(ctx, func() {
		defer close(ended)
		p.End()
	})
	err = p.Wait()
	switch cancelled := !unwatch(); {
	case cancelled:
		<-ended
		return cmp.Or(err, ctx.Err())
	case spec.Background:
		p.record.remove()
	default:
		p.End()
	}
	return err
}

// Output is Run for a process that reads nothing, and says little.
func Output(ctx context.Context, spec Spec) (stdout, stderr string, err error) {
	var out, errs bytes.Buffer
	err = Run(ctx, spec, Stdio{Out: &out, Err: &errs})
	return out.String(), errs.String(), err
}

// Head keeps the first Limit bytes that are written to it.
type Head struct {
	Limit int
	kept  []byte
}

func (h *Head) Write(data []byte) (int, error) {
	h.kept = append(h.kept, data[:min(len(data), h.Limit-len(h.kept))]...)
	return len(data), nil
}

func (h *Head) String() string { return string(h.kept) }

// Start starts a process. The caller must both Wait for it and End it, in either order.
func Start(spec Spec, stdio Stdio) (*Process, error) {
	spec.Mark, spec.Grace = cmp.Or(spec.Mark, rand.Text()), cmp.Or(spec.Grace, DefaultGrace)
	spec.Env = spec.Env.With([]string{Marker(spec.Mark)})
	cmd, err := spec.command(stdio, &syscall.SysProcAttr{Setsid: true})
	if err != nil {
		return nil, err
	}
	p := &Process{spec: spec, cmd: cmd, record: newRecord(spec)}
	if spec.Terminal {
		p.pty, err = startOnTerminal(cmd)
	} else {
		err = cmd.Start()
	}
	if err != nil {
		p.record.remove()
		return nil, err
	}
	return p, nil
}

func (s Spec) command(stdio Stdio, attributes *syscall.SysProcAttr) (*exec.Cmd, error) {
	program, err := s.Env.Find(s.Command[0])
	if err != nil {
		return nil, err
	}
	env := append([]string{}, s.Env...) // never nil, which would mean the caller's own
	if s.Dir != "" {
		if _, err := os.Stat(s.Dir); err != nil {
			return nil, err // exec would blame the program
		}
		env = append(env, "PWD="+s.Dir)
	}
	return &exec.Cmd{
		Path: program, Args: slices.Clone(s.Command), Dir: s.Dir, Env: env,
		Stdin: stdio.In, Stdout: stdio.Out, Stderr: stdio.Err, SysProcAttr: attributes, WaitDelay: s.Grace,
	}, nil
}

// Wait returns when the process itself has ended, whatever it left in the background.
func (p *Process) Wait() error {
	if err := p.cmd.Wait(); !errors.Is(err, exec.ErrWaitDelay) {
		return err
	}
	return nil
}

// End ends the process and all that it started, and returns once they are gone.
func (p *Process) End() {
	tree := Tree{Markers: []string{Marker(p.spec.Mark)}}
	// The process may have dropped its mark. If its handle still works afterwards, the pid was its own.
	if root, alive := inspect(p.cmd.Process.Pid); alive && p.cmd.Process.Signal(syscall.Signal(0)) == nil {
		tree.seen = map[int]uint64{root.PID: root.started}
	}
	polite := syscall.SIGTERM
	if p.spec.Terminal {
		polite = syscall.SIGHUP // an interactive shell ignores SIGTERM
	}
	tree.End(polite, p.spec.Grace)
	p.record.remove()
}

// End ends what is left of the processes that had a mark, whichever daemon started them.
func End(mark string) {
	(&Tree{Markers: []string{Marker(mark)}}).End(syscall.SIGTERM, DefaultGrace)
}

// Status is how a shell would report the error of Wait: 128 plus its number for a signal.
func Status(err error) int {
	exit, exited := errors.AsType[Exit](err)
	if err == nil {
		return 0
	} else if !exited {
		return 255 // as ssh has it
	}
	if status, ok := exit.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal())
	}
	return exit.ExitCode()
}

// StartSelf starts this program again, to outlive the caller: it has no mark, and is on no record.
// Its descriptors are files, from 0 on.
func StartSelf(spec Spec, files []*os.File) (*os.Process, error) {
	program, err := ownProgram()
	if err != nil {
		return nil, err
	}
	program, spec = spec.scoped(program)
	return os.StartProcess(program, spec.Command, &os.ProcAttr{Dir: spec.Dir, Env: spec.Env, Files: files, Sys: &syscall.SysProcAttr{Setsid: true}})
}

// OpenSelf opens the binary that is running.
func OpenSelf() (*os.File, error) {
	program, err := ownProgram()
	if err != nil {
		return nil, err
	}
	return os.Open(program)
}

// StartChild is for a keeper, which marks, reaps and ends its one child itself, and so passes it only files.
func StartChild(spec Spec, stdin, stdout, stderr *os.File, more ...*os.File) (pid int, err error) {
	cmd, err := spec.command(Stdio{stdin, stdout, stderr}, childAttributes())
	if err != nil {
		return 0, err
	}
	cmd.ExtraFiles = more
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	return cmd.Process.Pid, nil
}
