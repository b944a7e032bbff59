package daemon

import (
	"context"
	"runtime"
	"runtime/debug"
	"time"

	"agentd/daemon/session"
)

// calm is how long no conversation must change before memory is given back.
const calm = 2 * time.Second

// releaseMemory returns a worker that gives the system what a start, a burst or a huge line left behind.
// Go would get round to it only after its next collection, which in an idle daemon is minutes away.
func releaseMemory(sessions *session.Manager) func(context.Context) {
	calmed := time.NewTimer(calm)
	sessions.Changed.Subscribe(func(string) { calmed.Reset(calm) })
	return func(ctx context.Context) {
		for {
			select {
			case <-calmed.C:
				runtime.GC() // a sync.Pool lets go of its buffers at the second collection
				debug.FreeOSMemory()
			case <-ctx.Done():
				return
			}
		}
	}
}
