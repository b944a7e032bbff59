package agents

import (
	"bufio"
	"context"
	"io"
	"os"
	"time"

	"agentd/daemon/system/process"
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
	stdin, input, err := os.Pipe()
	if err != nil {
		return Login{}
	}
	defer stdin.Close()
	output, stdout := io.Pipe()
	go func() {
		stdout.CloseWithError(process.Run(ctx, a.probe(probe.Args...), process.Stdio{In: stdin, Out: stdout}))
	}()
	defer func() {
		input.Close() // an agent ends with its input, and so leaves its own files in order
		defer time.AfterFunc(2*time.Second, cancel).Stop()
		_, _ = io.Copy(io.Discard, output) // until it has ended
	}()
	_, _ = io.WriteString(input, probe.Input) // one that has exited gives no verdict
	for lines := bufio.NewScanner(output); lines.Scan(); {
		if loggedIn, known := probe.Verdict(lines.Bytes()); known {
			return Login{Known: true, LoggedIn: loggedIn, Fix: probe.Fix}
		}
	}
	return Login{}
}
