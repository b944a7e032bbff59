package worker

import (
	"context"
	"sync"
	"time"
)

// Sleep waits for d, and reports false if ctx ended first.
func Sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}

// Batches paces work whose commits hold up every conversation. While they are busy
// a batch is small, and the rest after it is RestFactor times as long as it took.
type Batches struct {
	QuietBytes, BusyBytes int
	RestFactor            int
}

// Begin starts a batch. It returns how many bytes that may take, and the rest that follows it.
func (b Batches) Begin(busy bool) (room int, rest func(context.Context)) {
	if !busy {
		return b.QuietBytes, func(context.Context) {}
	}
	began := time.Now()
	return b.BusyBytes, func(ctx context.Context) { Sleep(ctx, time.Duration(b.RestFactor)*time.Since(began)) }
}

// Limiter spreads out a rush of short tasks, which would otherwise crowd the agents off the cores.
type Limiter struct {
	slots chan struct{}
	hold  time.Duration
}

// NewLimiter lets n tasks run at once. One that takes longer than hold runs on without its slot, so it holds up no other.
func NewLimiter(n int, hold time.Duration) Limiter { return Limiter{make(chan struct{}, n), hold} }

// Enter waits for a slot, or until ctx ends.
func (l Limiter) Enter(ctx context.Context) (leave func()) {
	select {
	case l.slots <- struct{}{}:
	case <-ctx.Done():
		return func() {}
	}
	free := sync.OnceFunc(func() { <-l.slots })
	expiry := time.AfterFunc(l.hold, free)
	return func() {
		expiry.Stop()
		free()
	}
}
