package inside

import (
	"context"
	"errors"
	"io"
	"os"
	"syscall"

	"agentd/daemon/place/link"
	"agentd/daemon/system/process"
)

func execute(ctx context.Context, conn *link.Conn, e link.Exec) error {
	stdio := process.Stdio{Out: conn.Writer(link.Output), Err: conn.Writer(link.Stderr)}
	if e.Merged {
		stdio.Err = stdio.Out
	}
	stdin, feed, err := os.Pipe()
	if err != nil {
		return err
	}
	defer stdin.Close()
	if e.Input {
		stdio.In = stdin
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		defer cancel()
		_, _ = io.Copy(feed, conn.Reader(link.Input)) // the process need not read it all
		_ = feed.Close()
		_, _ = io.Copy(io.Discard, conn)
	}()
	if err := conn.SendJSON(link.Value, nil); err != nil {
		return err
	}
	return sendStatus(conn, process.Stream(ctx, e.Spec, stdio))
}

func sendStatus(conn *link.Conn, outcome error) error {
	var status syscall.WaitStatus
	if exit, ran := errors.AsType[process.Exit](outcome); ran {
		status, _ = exit.Sys().(syscall.WaitStatus)
	} else if outcome != nil {
		return outcome
	}
	return conn.SendJSON(link.Value, link.Status(status))
}

func terminal(conn *link.Conn, spec process.Spec) error {
	t, err := process.StartTerminal(spec)
	if err != nil {
		return err
	}
	_ = conn.SendJSON(link.Value, nil) // a failure shows below
	go func() {
		_, _ = io.Copy(conn.Writer(link.Output), t)
		_ = sendStatus(conn, t.Wait())
	}()
	// What the shell left in the background stays until the terminal is deleted.
	defer t.End()
	for {
		kind, payload, err := conn.Receive()
		var size link.Size
		switch {
		case err != nil:
			return nil //nolint:nilerr // that is how the daemon ends it
		case kind == link.Input:
			_ = t.Type(payload) // the daemon's own write times out too
		case kind == link.Resize && link.Decode(payload, &size) == nil:
			t.Resize(size.Cols, size.Rows)
		}
	}
}
