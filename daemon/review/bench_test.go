package review

import (
	"fmt"
	"testing"
	"time"

	"agentd/daemon/session/record"
	"agentd/daemon/system/git"
	"agentd/daemon/system/git/gittest"
	"agentd/daemon/wire"
	"agentd/daemon/workspace"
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
		repo.Must(s.recordBefore(b.Context(), subject{wire.Session{ID: "bench", ProjectID: id}, c}, record.TurnInfo{}))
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

// BenchmarkRadar compares the snapshots of 20 worktrees at the worst: all share a file with each
// other and with the base, so that none of the 210 merges is skipped. The target is 2 s.
func BenchmarkRadar(b *testing.B) {
	repo := gittest.Large(b)
	s, id := serve(repo)
	c, err := s.Workspace.CheckoutAt(b.Context(), id, repo.Path)
	repo.Must(err)
	var snapshots []work
	for n := range 20 {
		name := fmt.Sprint("branch", n)
		repo.Write(gittest.SourceFile(0), gittest.Source(0, n/2*5, name)) // each conflicts with one other
		for i := 1; i < 10; i++ {
			repo.Write(gittest.SourceFile(n*997+i), gittest.Source(n*997+i, 1, name))
		}
		snapshot, err := c.Git().Snapshot(b.Context())
		repo.Must(err)
		snapshots = append(snapshots, work{branch: name, worktree: name, commit: snapshot.Commit, tree: snapshot.Tree})
		repo.Git("checkout", "--quiet", ".")
	}
	base := workspace.Base{Branch: "main", Commit: repo.Commit(gittest.SourceFile(0), gittest.Source(0, 90, "the base"))}

	for b.Loop() {
		var works []*work
		for _, w := range snapshots {
			w.base = workspace.Baseline{Base: base, Line: git.At(base.Commit)}
			works = append(works, &w)
		}
		report, err := compare(b.Context(), c.Git(), id, works)
		if err != nil || len(report.Conflicts) != 10 || len(report.Overlaps) != 200 {
			b.Fatalf("%d conflicts and %d overlaps, %v", len(report.Conflicts), len(report.Overlaps), err)
		}
	}
	b.ReportMetric(milliseconds(b.Elapsed(), b.N), "radar:ms")
}
