package inside

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"agentd/daemon/place/link"
	"agentd/daemon/system/keeper"
)

func (s *Server) sweep(conn *link.Conn, sweep link.Sweep) error {
	folders, _ := keeper.Runs(s.paths.Runs) // a stray that stays does no harm to the runs that count
	for _, folder := range folders {
		if sweep.Keep != nil && !slices.Contains(sweep.Keep, filepath.Base(folder)) {
			drop(folder)
		}
	}
	return conn.SendJSON(link.Value, nil)
}

func drop(folder string) {
	if run, err := keeper.Adopt(folder); err == nil {
		_ = run.Remove() // the next sweep tries again
	}
}

func (s *Server) follow(ctx context.Context, conn *link.Conn, f link.Follow) error {
	run, err := s.open(ctx, f)
	if err != nil {
		return err
	}
	defer run.Close()
	found := link.Following{Input: run.InputSize(), Ended: run.FoundEnded()}
	if err := conn.SendJSON(link.Value, found); err != nil {
		return err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	go func() { cancel(obey(conn, run, found.Input)) }()
	return s.report(ctx, conn, run, f.Output)
}

func (s *Server) open(ctx context.Context, f link.Follow) (*keeper.Run, error) {
	dir := filepath.Join(s.paths.Runs, f.Run)
	if f.Start == nil || keeper.Made(dir) {
		return keeper.Adopt(dir)
	}
	for name, file := range f.Start.Files {
		path, mode := filepath.Join(dir, name), fs.FileMode(0o600)
		if file.Executable {
			mode = 0o700
		}
		if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, file.Data, mode)); err != nil {
			return nil, err
		}
	}
	s.localize(&f.Start.Spec.Spec)
	return keeper.Start(ctx, dir, f.Start.Spec)
}

// obey does what the daemon asks of a run, until the connection ends.
func obey(conn *link.Conn, run *keeper.Run, input int64) error {
	for {
		kind, payload, err := conn.Receive()
		switch kind {
		case link.Input:
			err = run.WriteAt(input, payload)
			input += int64(len(payload))
		case link.Stop:
			run.Stop()
		case link.Trim:
			var cursor int64
			if link.Decode(payload, &cursor) == nil {
				_ = run.Trim(cursor) // the space comes back with the folder
			}
		}
		if err != nil {
			return err
		}
	}
}

// report sends a run's output from an offset, and then its exit.
func (s *Server) report(ctx context.Context, conn *link.Conn, run *keeper.Run, offset int64) error {
	output, err := os.Open(run.Output())
	if errors.Is(err, fs.ErrNotExist) { // it was never spawned
		<-run.Done()
		return conn.SendJSON(link.Value, link.Exit{Exit: run.Exit(), Lost: true})
	} else if err != nil {
		return err
	}
	defer output.Close()
	wrote, unwatch, err := s.watcher.Watch(run.Output())
	if err != nil {
		return err
	}
	defer unwatch()
	complained, unwatch, err := s.watcher.Watch(run.StderrFile())
	if err != nil {
		return err
	}
	defer unwatch()

	buffer := make([]byte, link.Piece)
	for ended, stderr := false, true; ; {
		for err == nil {
			var n int
			if n, err = output.ReadAt(buffer, offset); n > 0 {
				err = cmp.Or(conn.Send(link.Output, buffer[:n]), err)
				offset += int64(n)
			}
		}
		if !errors.Is(err, io.EOF) {
			return err
		}
		run.Reserve(offset)
		err = nil
		if stderr {
			err = conn.Send(link.Stderr, []byte(run.Stderr()))
		}
		if ended {
			return cmp.Or(err, conn.SendJSON(link.Value, link.Exit{Exit: run.Exit(), Lost: run.Exit().Lost}))
		}
		select {
		case <-wrote:
			stderr = false
		case <-complained:
			stderr = true
		case <-run.Done():
			ended, stderr = true, true
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}
