package worker_test

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"agentd/daemon/worker"
)

func TestOnlyABusyBatchIsSmallAndRests(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		batches := worker.Batches{QuietBytes: 100, BusyBytes: 10, RestFactor: 3}
		ended, cancel := context.WithCancel(t.Context())
		cancel()
		check := func(ctx context.Context, busy bool, wantRoom int, wantRest time.Duration) {
			t.Helper()
			room, rest := batches.Begin(busy)
			time.Sleep(time.Second) // the batch's work, on the bubble's clock
			began := time.Now()
			rest(ctx)
			if rested := time.Since(began); room != wantRoom || rested != wantRest {
				t.Errorf("%d bytes and %s of rest, want %d and %s", room, rested, wantRoom, wantRest)
			}
		}
		check(t.Context(), false, 100, 0)
		check(t.Context(), true, 10, 3*time.Second)
		check(ended, true, 10, 0)
	})
}

func TestLimiterWaitsForASlotButNotForASlowTask(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const hold = time.Minute
		limiter := worker.NewLimiter(1, hold)
		enterAfter := func(ctx context.Context, want time.Duration) (leave func()) {
			t.Helper()
			began := time.Now()
			leave = limiter.Enter(ctx)
			if waited := time.Since(began); waited != want {
				t.Errorf("waited %s, want %s", waited, want)
			}
			return leave
		}

		time.AfterFunc(time.Second, enterAfter(t.Context(), 0))
		slowEnds := enterAfter(t.Context(), time.Second)
		defer enterAfter(t.Context(), hold)()

		// Neither of these has a slot, so neither may free the one that is taken.
		slowEnds()
		impatient, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		enterAfter(impatient, time.Second)()
		enterAfter(t.Context(), hold-time.Second)()
	})
}
