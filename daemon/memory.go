package daemon

import (
	"context"
	"os"
	"runtime"
	"runtime/debug"
	"time"

	"agentd/daemon/session"
)

// calm is how long no conversation must change before memory is given back.
const calm = 2 * time.Second

// paceCollector lets a small heap grow further than Go would. It is a few MiB, and would otherwise be
// collected many times a second in a burst. The soft limit holds a large heap to about Go's own pace.
func paceCollector() {
	if os.Getenv("GOGC")+os.Getenv("GOMEMLIMIT") == "" {
		debug.SetGCPercent(250)
		debug.SetMemoryLimit(128 << 20)
	}
}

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
