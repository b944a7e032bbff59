// Package git runs the user's own git.
//
// It never takes an optional lock, so it cannot make an agent's git fail; it never prompts; and
// it addresses a checkout by stored folders, so an agent that rewrites its .git file cannot point
// the daemon elsewhere. Hooks run only where asked for, and only in a trusted repository.
package git

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"strings"
	"time"

	"agentd/daemon/system/crash"
	"agentd/daemon/system/git/wall"
	"agentd/daemon/system/process"
	"agentd/daemon/worker"
)

// Twenty turns that end together start hundreds of gits.
var limiter = worker.NewLimiter(max(1, runtime.NumCPU()/2), 20*time.Millisecond)

// Error is a git command that failed.
type Error struct {
	Command  string
	ExitCode int
	Output   string // what git said, without its hints and prefixes
}

func (e *Error) Error() string {
	if e.Output == "" {
		return fmt.Sprintf("git %s: exit status %d", e.Command, e.ExitCode)
	}
	return fmt.Sprintf("git %s: %s", e.Command, e.Output)
}

// Exited reports whether err is git's exit with that code.
func Exited(err error, code int) bool {
	failure, ok := errors.AsType[*Error](err)
	return ok && failure.ExitCode == code
}

// command is one run of git.
type command struct {
	dir    string
	base   process.Env // the user's; nil means this process's own
	env    []string    // what this command adds
	args   []string
	stdin  io.Reader
	stdout io.Writer // if nil, run returns the output
	walled bool      // someone else writes in dir meanwhile
}

// stopGrace is how long a cancelled git has to remove its lock files.
const stopGrace = 3 * time.Second

func (c command) run(ctx context.Context) (string, error) {
	var stdout, stderr bytes.Buffer
	stdio := process.Stdio{In: c.stdin, Out: &stdout, Err: &stderr}
	if c.stdout != nil {
		stdio.Out = c.stdout
	}
	// Git starts helpers that are meant to stay, such as gpg's agent. Having no terminal, ssh cannot ask for a password.
	spec := process.Spec{
		Command: append([]string{"git"}, c.args...), Dir: c.dir, Grace: stopGrace, Background: true, Finish: true,
		Env: orOwn(c.base).With([]string{"GIT_OPTIONAL_LOCKS=0", "GIT_TERMINAL_PROMPT=0", "GIT_EDITOR=true", "LANGUAGE=en"}, c.env),
	}
	run := process.Run
	if c.walled {
		run = wall.Run
	}
	leave := limiter.Enter(ctx)
	crash.Point()
	err := run(ctx, spec, stdio)
	crash.Point()
	leave()
	exit, failed := errors.AsType[*process.ExitError](err)
	switch {
	case err == nil:
	case ctx.Err() != nil:
		err = fmt.Errorf("git %s: %w", c.args[0], ctx.Err())
	case failed && !exit.Exited():
		err = &Error{Command: c.args[0], ExitCode: exit.ExitCode(), Output: plainWords(exit.String() + "\n" + stderr.String())}
	case failed:
		err = &Error{Command: c.args[0], ExitCode: exit.ExitCode(), Output: plainWords(stderr.String())}
	default:
		err = fmt.Errorf("git %s: %w", c.args[0], err)
	}
	return stdout.String(), err
}

// stream runs the command while read takes its output, which read need not finish.
func (c command) stream(ctx context.Context, read func(*bufio.Reader) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	out, in := io.Pipe()
	c.stdout = in
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		_, err := c.run(ctx)
		in.CloseWithError(err)
	}()
	err := read(bufio.NewReader(out))
	cancel()
	out.CloseWithError(err)
	<-ended
	return err
}

func orOwn(env process.Env) process.Env {
	if env == nil {
		return process.NewEnv(os.Environ())
	}
	return env
}

func plainWords(stderr string) string {
	var kept []string
	for line := range strings.Lines(stderr) {
		line = strings.TrimSpace(line)
		if line != "" && !strings.HasPrefix(line, "hint:") {
			kept = append(kept, strings.TrimPrefix(strings.TrimPrefix(line, "fatal: "), "error: "))
		}
	}
	return strings.Join(kept, "\n")
}

// Fields splits the output of a command that was given -z.
func Fields(out string) []string {
	if out == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(out, "\x00"), "\x00")
}

// PathList is the input of a command that was given -z --stdin.
func PathList(paths []string) io.Reader {
	var list bytes.Buffer
	for _, path := range paths {
		list.WriteString(path)
		list.WriteByte(0)
	}
	return &list
}

func chomp(out string) string { return strings.TrimSuffix(out, "\n") }
