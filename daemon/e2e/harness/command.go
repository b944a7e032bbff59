package harness

import (
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"
)

// Result is how a command ended.
type Result struct {
	Stdout, Stderr string
	Code           int

	t    testing.TB
	args []string
}

// Run runs agentd with args, outside any repository.
func (d *Daemon) Run(args ...string) Result {
	d.T.Helper()
	return d.Wait(d.Command(args...))
}

// Exec runs any program in the daemon's environment.
func (d *Daemon) Exec(program string, args ...string) Result {
	d.T.Helper()
	return d.Wait(d.ProgramCommand(program, args...))
}

// Command prepares agentd with args, for a test that sets its folder, input or terminal.
func (d *Daemon) Command(args ...string) *exec.Cmd { return d.ProgramCommand(d.Executable(), args...) }

// ProgramCommand is Command for any program, such as a pinned CLI from Need.
func (d *Daemon) ProgramCommand(program string, args ...string) *exec.Cmd {
	d.T.Helper()
	agent, isAgent := pinned[program]
	if isAgent {
		program = Need(d.T, program)
	}
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = d.User.Path, slices.Clone(d.Env), Patience()
	for name, value := range agent.env() {
		cmd.Env = append(cmd.Env, fmt.Sprint(name, "=", value))
	}
	return cmd
}

// Wait runs a prepared command to its end.
func (d *Daemon) Wait(cmd *exec.Cmd) Result {
	d.T.Helper()
	var stdout, stderr strings.Builder
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	Must(d.T, cmd.Start())
	limit := time.AfterFunc(Patience(), func() { _ = cmd.Process.Kill() })
	err := cmd.Wait()
	result := Result{Stdout: stdout.String(), Stderr: stderr.String(), Code: cmd.ProcessState.ExitCode(), t: d.T, args: cmd.Args}
	if !limit.Stop() {
		d.T.Fatalf("gave up after %v: %v", Patience(), result)
	}
	if !errors.As(err, new(*exec.ExitError)) {
		Must(d.T, err)
	}
	return result
}

func (r Result) String() string {
	return fmt.Sprintf("%.200q exited with %d\nstdout: %.4000s\nstderr: %.4000s", r.args, r.Code, r.Stdout, r.Stderr)
}

// OK requires success, and that the command printed every one of words.
func (r Result) OK(words ...string) Result {
	r.t.Helper()
	return r.Exits(0, words...)
}

// Exits requires an exit code, and that the command printed every one of words, on either stream.
func (r Result) Exits(code int, words ...string) Result {
	r.t.Helper()
	if r.Code != code {
		r.t.Fatalf("want exit code %d, but %v", code, r)
	}
	for _, word := range words {
		if !strings.Contains(r.Stdout+r.Stderr, word) {
			r.t.Errorf("want %q in the output, but %v", word, r)
		}
	}
	return r
}

// Into decodes what a successful command printed with --json.
func (r Result) Into(value any) {
	r.t.Helper()
	if err := json.Unmarshal([]byte(r.OK().Stdout), value); err != nil {
		r.t.Fatalf("%v: %v", err, r)
	}
}
