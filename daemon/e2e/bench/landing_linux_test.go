package bench

import (
	"fmt"
	"testing"
	"time"

	"agentd/daemon/e2e/harness"
	"agentd/daemon/system/git/gittest"
	"agentd/daemon/wire"
)

// BenchmarkLanding lands branches of ten changed files on 20,000, with no check, beside "git merge" of the same branches.
func BenchmarkLanding(b *testing.B) {
	b.ReportMetric(0, "ns/op")
	d := harness.Start(b)
	p := d.AddProject(gittest.Large(b))
	many := scaled(20)
	var ids, branches []string
	for n := range many {
		branch := fmt.Sprint("branch", n)
		s := p.Session("demo", harness.Fields{"branch": branch})
		for i := range 10 {
			s.Dir().Write(gittest.SourceFile(n*997+i+1), branch+"\n")
		}
		s.Dir().Git("commit", "--quiet", "--all", "-m", branch)
		ids, branches = append(ids, s.ID), append(branches, branch)
	}
	start := p.Commit("news", "so that no merge is a fast-forward\n")
	timed := func(runs int, work func()) time.Duration {
		return median(runs, func() time.Duration {
			p.Git("reset", "--quiet", "--hard", start)
			p.Git("status") // git rereads files that are as new as its index, until it has refreshed that
			for _, id := range ids {
				d.Session(id).Dir().Git("status")
			}
			began := time.Now()
			work()
			return time.Since(began)
		})
	}
	plain := func(branches ...string) func() {
		return func() {
			for _, branch := range branches {
				p.Git("merge", "--quiet", "--no-edit", branch)
			}
		}
	}
	land := func(ids ...string) func() {
		return func() {
			started := harness.Post[wire.List[wire.Landing]](d, p.Route("/landings"), harness.Fields{"session_ids": ids})
			for _, l := range started.Items {
				for l.State.Live() { // Eventually's pauses grow to as long as a whole landing takes
					time.Sleep(3 * time.Millisecond)
					l = harness.Get[wire.Landing](d, "/landings/"+l.ID)
				}
				if l.State != wire.LandingLanded {
					b.Fatalf("%s has %s: %s", l.Branch, l.State, l.Reason)
				}
			}
		}
	}
	b.ReportMetric(milliseconds(timed(9, plain(branches[0]))), "git_merge_of_one:ms")
	b.ReportMetric(milliseconds(timed(9, land(ids[0]))), "landing_of_one:ms")
	b.ReportMetric(milliseconds(timed(9, func() { p.Run("merge", ids[0]).OK() })), "agentd_merge_of_one:ms")
	b.ReportMetric(milliseconds(timed(3, plain(branches...))), "git_merge_of_twenty:ms")
	b.ReportMetric(milliseconds(timed(3, land(ids...))), "landing_of_twenty:ms")
}
