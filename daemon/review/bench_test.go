package review

import (
	"fmt"
	"testing"
	"time"

	"agentd/daemon/review/branch"
	"agentd/daemon/session/record"
	"agentd/daemon/system/git/gittest"
	"agentd/daemon/wire"
)

func milliseconds(d time.Duration, n int) float64 { return d.Seconds() * 1000 / float64(n) }

// BenchmarkCheckpoint times all that is done before a turn, after ten files have changed.
// The target is twice git-status-ms plus 200 ms. A worktree's first checkpoint reads every file, and is first-ms.
func BenchmarkCheckpoint(b *testing.B) {
	repo := gittest.Large(b)
	s, id := serve(repo)
	checkpoint := func() {
		c, err := s.Workspace.CheckoutAt(b.Context(), id, repo.Path)
		repo.Must(err)
		repo.Must(s.Checkpoints.RecordBefore(b.Context(), branch.Subject{Session: wire.Session{ID: "bench", ProjectID: id}, Checkout: c}, record.TurnInfo{}))
	}
	timed := func(work func()) time.Duration {
		start := time.Now()
		work()
		return time.Since(start)
	}
	first := timed(checkpoint)
	var status time.Duration
	for round := 0; b.Loop(); round++ {
		b.StopTimer()
		for i := range 10 {
			repo.Write(gittest.SourceFile(i*1999), gittest.Source(i*1999, 50, fmt.Sprint("round ", round)))
		}
		status += timed(func() { repo.Git("status") })
		b.StartTimer()
		checkpoint()
	}
	b.ReportMetric(milliseconds(b.Elapsed(), b.N), "checkpoint:ms")
	b.ReportMetric(milliseconds(status, b.N), "git_status:ms")
	b.ReportMetric(milliseconds(first, 1), "first_checkpoint:ms")
}
