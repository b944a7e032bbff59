package command

import (
	"bytes"
	"context"
	"sync"

	"agentd/daemon/wire"
)

// KeptOutput is how many bytes of a run's output are kept, from its end.
const KeptOutput = 256 << 10

// Run is a command that was started. Any number of readers may follow it, and none can slow it.
type Run struct {
	stop context.CancelFunc
	done chan struct{}

	mu      sync.Mutex
	state   wire.CommandRun
	tail    []byte
	written int64
	changed chan struct{} // closed and replaced at each change
}

// Write takes the command's output.
func (r *Run) Write(data []byte) (int, error) {
	r.change(func() {
		r.written += int64(len(data))
		if r.tail = append(r.tail, data...); len(r.tail) > 2*KeptOutput {
			r.tail = bytes.Clone(r.tail[len(r.tail)-KeptOutput:])
		}
	})
	return len(data), nil
}

func (r *Run) change(apply func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	apply()
	close(r.changed)
	r.changed = make(chan struct{})
}

// since returns the state, with the output after the first offset bytes as far as it is kept.
func (r *Run) since(offset int64) (state wire.CommandRun, next int64, changed <-chan struct{}) {
	r.mu.Lock()
	defer r.mu.Unlock()
	text := r.tail[len(r.tail)-int(min(r.written-offset, int64(len(r.tail)), KeptOutput)):]
	var held int
	if r.state.Status == wire.RunRunning {
		held = unfinishedRune(text)
	}
	state = r.state
	state.Output = string(bytes.ToValidUTF8(text[:len(text)-held], []byte("\uFFFD")))
	return state, r.written - int64(held), r.changed
}

// State returns the run as it is now, with its output.
func (r *Run) State() wire.CommandRun {
	state, _, _ := r.since(0)
	return state
}

// Follow calls show at once and after each change, with only the new output, until the run has ended.
func (r *Run) Follow(ctx context.Context, show func(wire.CommandRun) error) error {
	for offset := int64(0); ; {
		state, next, changed := r.since(offset)
		if err := show(state); err != nil || state.Status != wire.RunRunning {
			return err
		}
		select {
		case <-changed:
			offset = next
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// Wait returns the run's last state.
func (r *Run) Wait(ctx context.Context) (wire.CommandRun, error) {
	select {
	case <-r.done:
		return r.State(), nil
	case <-ctx.Done():
		return wire.CommandRun{}, ctx.Err()
	}
}

// Stop ends the command with all that it started, and returns once they are gone.
func (r *Run) Stop() wire.CommandRun {
	r.stop()
	<-r.done
	return r.State()
}

// Running reports whether the command is under way.
func (r *Run) Running() bool { return r.summary().Status == wire.RunRunning }

func (r *Run) summary() wire.CommandRun {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.state
}
