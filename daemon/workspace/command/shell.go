package command

import (
	"context"
	"errors"
	"io"
	"os"
	"time"

	"agentd/daemon/system/process"
	"agentd/daemon/wire"
)

// drainTime is how long the last output is waited for, when something left in the background holds the pipe.
const drainTime = 200 * time.Millisecond

// Shell runs the script of one run.
type Shell struct {
	kind wire.CommandKind
	spec process.Spec
	run  *Run
	Out  io.Writer // the run's output
}

// Attach gives the run its stored result.
func (sh Shell) Attach(check *wire.Check) { sh.run.change(func() { sh.run.state.Check = check }) }

// Run returns when the script itself ends. What it left in the background is ended
// with it, except for a set-up, which may start services that teardown stops.
func (sh Shell) Run(ctx context.Context, script string) error {
	process.End(sh.spec.Mark)
	output, input, err := os.Pipe()
	if err != nil {
		return err
	}
	drained := make(chan struct{})
	go func() {
		defer close(drained)
		defer output.Close()
		_, _ = io.Copy(sh.Out, output)
	}()

	sh.spec.Command = []string{"/bin/sh", "-c", script}
	stdio := process.Stdio{Out: input, Err: input}
	if sh.kind == wire.CommandDev { // some servers exit when their input ends
		stdin, silent, err := os.Pipe()
		if err != nil {
			return errors.Join(err, input.Close())
		}
		defer stdin.Close()
		defer silent.Close()
		stdio.In = stdin
	}
	err = process.Run(ctx, sh.spec, stdio)
	_ = input.Close()

	patience := process.DefaultGrace
	if sh.spec.Background {
		patience = drainTime
	}
	select {
	case <-drained:
	case <-time.After(patience):
	}
	return err
}
