package review

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"agentd/daemon/session/record"
	"agentd/daemon/system/git"
	"agentd/daemon/system/git/gittest"
	"agentd/daemon/wire"
	"agentd/daemon/workspace"
)

// largeRepository has 20,000 files of 100 lines, in 1,000 folders.
func largeRepository(b *testing.B) gittest.Dir {
	repo := gittest.Empty(b)
	repo.Git("config", "gc.auto", "0")
	for i := range 20000 {
		repo.Write(sourceFile(i), source(i, -1, ""))
	}
	repo.Commit(".gitattributes", "* text=auto\n")
	repo.Git("repack", "--quiet", "-a", "-d")
	repo.Git("status") // git rereads files that are as new as its index, until it has refreshed that
	return repo
}

func sourceFile(i int) string { return fmt.Sprintf("pkg%d/sub%d/file%d.go", i%40, i/40%25, i) }

// source is the content of a file, in which one line may be changed.
func source(file, changed int, change string) string {
	var text strings.Builder
	for line := range 100 {
		if fmt.Fprintf(&text, "line %d of %d\n", line, file); line == changed {
			text.WriteString(change + "\n")
		}
	}
	return text.String()
}

func milliseconds(d time.Duration, n int) float64 { return d.Seconds() * 1000 / float64(n) }

// BenchmarkCheckpoint times all that is done before a turn, after ten files have changed.
// The target is twice git-status-ms plus 200 ms. A worktree's first checkpoint reads every file, and is first-ms.
func BenchmarkCheckpoint(b *testing.B) {
	repo := largeRepository(b)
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
			repo.Write(sourceFile(i*1999), source(i*1999, 50, fmt.Sprint("round ", round)))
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
	repo := largeRepository(b)
	s, id := serve(repo)
	c, err := s.Workspace.CheckoutAt(b.Context(), id, repo.Path)
	repo.Must(err)
	var snapshots []work
	for n := range 20 {
		name := fmt.Sprint("branch", n)
		repo.Write(sourceFile(0), source(0, n/2*5, name)) // each conflicts with one other
		for i := 1; i < 10; i++ {
			repo.Write(sourceFile(n*997+i), source(n*997+i, 1, name))
		}
		snapshot, err := c.Git().Snapshot(b.Context())
		repo.Must(err)
		snapshots = append(snapshots, work{branch: name, worktree: name, commit: snapshot.Commit, tree: snapshot.Tree})
		repo.Git("checkout", "--quiet", ".")
	}
	base := workspace.Base{Branch: "main", Commit: repo.Commit(sourceFile(0), source(0, 90, "the base"))}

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
