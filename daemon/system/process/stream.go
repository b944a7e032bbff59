package process

import (
	"context"
	"io"
	"os"
	"sync"
	"time"
)

// lastWords is how long a process's last output is waited for, when what it has left in the background holds the pipe.
const lastWords = 200 * time.Millisecond

// Stream is Run for a process that may leave others in the background. They can go on writing after it has returned.
func Stream(ctx context.Context, spec Spec, stdio Stdio) error {
	var draining sync.WaitGroup
	pipes := map[io.Writer]*os.File{}
	closePipes := sync.OnceFunc(func() {
		for _, pipe := range pipes {
			_ = pipe.Close()
		}
	})
	defer closePipes()
	for _, stream := range []*io.Writer{&stdio.Out, &stdio.Err} {
		to := *stream
		if to == nil {
			continue
		}
		if pipes[to] == nil {
			output, input, err := os.Pipe()
			if err != nil {
				return err
			}
			pipes[to] = input
			draining.Go(func() {
				defer output.Close()
				if _, err := io.Copy(to, output); err != nil {
					_, _ = io.Copy(io.Discard, output) // nobody listens any more, which must not end the writer
				}
			})
		}
		*stream = pipes[to]
	}
	err := Run(ctx, spec, stdio)
	closePipes()

	drained, patience := make(chan struct{}), DefaultGrace
	go func() {
		draining.Wait()
		close(drained)
	}()
	if spec.Background {
		patience = lastWords
	}
	select {
	case <-drained:
	case <-time.After(patience):
	}
	return err
}
