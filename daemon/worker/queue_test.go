package worker_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"agentd/daemon/worker"
	"agentd/patch"
)

// rig is a running queue that records each call as KEY@TIME, on the bubble's clock.
type rig struct {
	*worker.Queue[string]
	t    *testing.T
	feed *patch.Feed
	stop func()

	mu    sync.Mutex
	calls []string
}

func start(t *testing.T, o worker.Options, handle func(ctx context.Context, key string) error) *rig {
	r, began := &rig{t: t, feed: patch.NewFeed()}, time.Now()
	group := &worker.Group{Log: slog.New(slog.DiscardHandler), Feed: r.feed}
	o.Name = "test"
	r.Queue = worker.NewQueue(group, o, func(ctx context.Context, key string) error {
		r.mu.Lock()
		r.calls = append(r.calls, fmt.Sprint(key, "@", time.Since(began)))
		r.mu.Unlock()
		return handle(ctx, key)
	})
	r.stop = group.Start()
	t.Cleanup(r.stop)
	return r
}

// after lets time pass, and checks the calls that began since the last check.
func (r *rig) after(d time.Duration, want string) {
	r.t.Helper()
	time.Sleep(d)
	synctest.Wait()
	r.mu.Lock()
	defer r.mu.Unlock()
	if got := strings.Join(r.calls, " "); got != want {
		r.t.Errorf("calls %q, want %q", got, want)
	}
	r.calls = nil
}

func (r *rig) alerts(want string) {
	r.t.Helper()
	got := r.feed.Alerts()
	if want == "" && len(got) > 0 || want != "" && (len(got) != 1 || got[0].ID != "test" || !strings.Contains(got[0].Message, want)) {
		r.t.Errorf("alerts %v, want %q", got, want)
	}
}

func takes(d time.Duration) func(context.Context, string) error {
	return func(ctx context.Context, _ string) error {
		worker.Sleep(ctx, d)
		return ctx.Err()
	}
}

func TestMarksMergeAndNoneIsLost(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := start(t, worker.Options{}, takes(time.Second))
		r.Add("a")
		r.after(0, "a@0s")
		for _, key := range []string{"a", "b", "c", "b", "a"} {
			r.Add(key)
		}
		r.after(time.Hour, "b@1s c@2s a@3s")
	})
}

func TestParallelKeysButNeverOneKeyTwice(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := start(t, worker.Options{Parallel: true}, takes(time.Second))
		r.Add("a")
		r.after(0, "a@0s")
		r.Add("a")
		r.Add("b")
		r.after(time.Hour, "b@0s a@1s")
	})
}

func TestFailureBacksOffAndHoldsUpNoOtherKey(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := start(t, worker.Options{}, func(_ context.Context, key string) error {
			if key == "bad" {
				return errors.New("no")
			}
			return nil
		})
		r.Add("bad")
		r.after(2*time.Second, "bad@0s bad@1s")
		r.Add("bad")
		r.Add("good")
		r.after(90*time.Second, "good@2s bad@3s bad@7s bad@15s bad@31s bad@1m1s bad@1m31s")
		if bad, good := r.Failures("bad"), r.Failures("good"); bad != 8 || good != 0 {
			t.Errorf("%d and %d failures, want 8 and 0", bad, good)
		}
	})
}

func TestAlertLastsWhileAnyKeyKeepsFailing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		began := time.Now()
		brokenFor := map[string]time.Duration{"a": 20 * time.Second, "b": 40 * time.Second}
		r := start(t, worker.Options{}, func(_ context.Context, key string) error {
			if time.Since(began) < brokenFor[key] {
				return errors.New("the disk is full")
			}
			return nil
		})
		r.Add("a")
		r.Add("b")
		for _, step := range []struct {
			at    int
			alert string
		}{{14, ""}, {16, "the disk is full"}, {32, "the disk is full"}, {62, ""}} {
			time.Sleep(time.Duration(step.at)*time.Second - time.Since(began))
			r.alerts(step.alert)
		}
		if got := r.Failures("b"); got != 0 {
			t.Errorf("%d failures after a success", got)
		}
	})
}

func TestLaterRepeatsWithoutFailing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := start(t, worker.Options{}, func(context.Context, string) error { return worker.Later(10 * time.Second) })
		r.Add("a")
		r.after(time.Second, "a@0s")
		r.Add("a")
		r.after(50*time.Second, "a@10s a@20s a@30s a@40s a@50s")
		r.alerts("")
	})
}

func TestPauseDelaysOnlyARepeat(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := start(t, worker.Options{Pause: 10 * time.Second, PausePerKey: time.Second}, takes(0))
		for _, key := range []string{"a", "b"} {
			r.Add(key)
			r.after(0, key+"@0s")
			r.Add(key)
		}
		r.after(time.Hour, "a@11s b@12s")
	})
}

func TestARestFollowsOnlyTheCallThatAskedForIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := start(t, worker.Options{Pause: time.Second}, takes(time.Second))
		r.Add("a")
		r.after(0, "a@0s")
		r.Rest("a", 10*time.Second)
		r.Add("a")
		r.after(12*time.Second, "a@12s")
		r.Add("a")
		r.after(time.Hour, "a@14s")
	})
}

func TestEarliestTimerWins(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := start(t, worker.Options{}, takes(0))
		for _, delay := range []time.Duration{5 * time.Second, 2 * time.Second, 9 * time.Second} {
			r.AddAfter("a", delay)
		}
		r.after(time.Minute, "a@2s")
		r.AddAfter("a", time.Second)
		r.after(time.Hour, "a@1m1s")
	})
}

func TestCancelledCallIsNotRetried(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := start(t, worker.Options{}, takes(time.Minute))
		r.Add("a")
		r.after(time.Second, "a@0s")
		r.Add("b")
		r.Cancel("a")
		r.after(time.Hour, "b@1s")
	})
}

func TestStopWaitsForCallsAndBeginsNoMore(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		began := time.Now()
		r := start(t, worker.Options{Parallel: true}, func(ctx context.Context, _ string) error {
			<-ctx.Done()
			time.Sleep(time.Second)
			return ctx.Err()
		})
		r.Add("a")
		r.after(0, "a@0s")
		r.Add("a")
		r.stop()
		if took := time.Since(began); took != time.Second {
			t.Errorf("stop returned after %s, want when the call did", took)
		}
		r.after(time.Hour, "")
	})
}
