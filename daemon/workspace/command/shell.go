package command

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"

	"agentd/daemon/place"
	"agentd/daemon/system/process"
	"agentd/daemon/wire"
)

// Site is where a worktree's commands run. It is the worktree's Checkout.
type Site interface {
	Runner(ctx context.Context, waiting func(reason string)) (place.Runner, error)
	Fetch(ctx context.Context) error
}

// Shell runs the script of one run.
type Shell struct {
	kind wire.CommandKind
	spec process.Spec
	site Site
	run  *Run
	Out  io.Writer // the run's output
}

// Attach gives the run its stored result.
func (sh Shell) Attach(check *wire.Check) { sh.run.change(func() { sh.run.state.Check = check }) }

// Run returns when the script itself ends. What it left in the background is ended
// with it, except for a set-up, which may start services that teardown stops.
func (sh Shell) Run(ctx context.Context, script string) error {
	runner, err := sh.site.Runner(ctx, func(reason string) { _, _ = fmt.Fprintln(sh.Out, "Waiting, because", reason) })
	if err != nil {
		return err
	}
	runner.End(sh.spec.Mark)
	sh.spec.Command = []string{"/bin/sh", "-c", script}
	stdio := process.Stdio{Out: sh.Out, Err: sh.Out}
	if sh.kind == wire.CommandDev { // some servers exit when their input ends
		stdin, silent, err := os.Pipe()
		if err != nil {
			return err
		}
		defer stdin.Close()
		defer silent.Close()
		stdio.In = stdin
	}
	err = runner.Run(ctx, place.Job{Spec: sh.spec, Purpose: place.Purpose(sh.kind)}, stdio)
	if sh.kind == wire.CommandDev || ctx.Err() != nil { // a dev server shares no lease
		return err
	}
	return cmp.Or(err, sh.site.Fetch(ctx))
}
