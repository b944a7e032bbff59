package pace_test

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"agentd/daemon/worker/pace"
)

func TestOnlyABusyBatchIsSmallAndRests(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		batches := pace.Batches{QuietBytes: 100, BusyBytes: 10, RestFactor: 3}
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
