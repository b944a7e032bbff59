// Package pace lets background work wait, and make way for the conversations.
package pace

import (
	"context"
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
