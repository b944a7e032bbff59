package agents

import (
	"bufio"
	"context"
	"io"
	"os/exec"
	"slices"
	"syscall"
	"time"

	"agentd/providers"
)

const loginTimeout = 30 * time.Second

// Login is what an agent says of its account. It has not tried the credentials.
type Login struct {
	Known, LoggedIn bool
	Fix             string
}

// Login asks a resolved agent whether it is logged in.
func (a Agent) Login(ctx context.Context) Login {
	prober, ok := a.Protocol.(providers.LoginProber)
	if !ok || a.Scripted {
		return Login{}
	}
	probe := prober.LoginProbe()
	ctx, cancel := context.WithTimeout(ctx, loginTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, a.Command[0], slices.Concat(a.Command[1:], probe.Args)...)
	cmd.Env, cmd.Dir = a.Env, "/"
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // as for askVersion
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	stdin, inErr := cmd.StdinPipe()
	stdout, outErr := cmd.StdoutPipe()
	if inErr != nil || outErr != nil || cmd.Start() != nil {
		return Login{}
	}
	defer func() {
		stdin.Close() // an agent ends with its input, and so leaves its own files in order
		defer time.AfterFunc(2*time.Second, cancel).Stop()
		_ = cmd.Wait() // the answer is in its output
	}()
	defer context.AfterFunc(ctx, func() { _ = stdout.Close() })()
	_, _ = io.WriteString(stdin, probe.Input) // one that has exited gives no verdict
	for lines := bufio.NewScanner(stdout); lines.Scan(); {
		if loggedIn, known := probe.Verdict(lines.Bytes()); known {
			return Login{Known: true, LoggedIn: loggedIn, Fix: probe.Fix}
		}
	}
	return Login{}
}
