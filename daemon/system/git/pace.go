package git

import (
	"context"
	"runtime"
	"sync"
	"time"
)

// pacer spreads out a rush of short commands. Twenty turns that end together start hundreds
// of gits, which would otherwise crowd the agents and their streams off the cores.
type pacer struct {
	places chan struct{}
	// stay is how long a command keeps its place. One that takes longer runs on without it,
	// so a slow repository, hook or remote holds up no other command.
	stay time.Duration
}

var pace = pacer{places: make(chan struct{}, max(1, runtime.NumCPU()/2)), stay: 20 * time.Millisecond}

// enter waits for a place, or until ctx ends.
func (p pacer) enter(ctx context.Context) (leave func()) {
	select {
	case p.places <- struct{}{}:
	case <-ctx.Done():
		return func() {}
	}
	free := sync.OnceFunc(func() { <-p.places })
	overstay := time.AfterFunc(p.stay, free)
	return func() {
		overstay.Stop()
		free()
	}
}
