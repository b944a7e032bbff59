package bench

import (
	"fmt"
	"testing"
	"time"

	"agentd/daemon/e2e/harness"
	"agentd/daemon/system/git/gittest"
)

// BenchmarkFirstTurn times a new worktree's first turn with Claude Code, and a wake, beside the same without agentd.
// The repository has 100 files, and the scripted model answers at once. The two take turns, so that a slow minute slows both.
func BenchmarkFirstTurn(b *testing.B) {
	d, p := start(b)
	for i := range scaled(100) {
		p.Write(gittest.SourceFile(i), gittest.Source(i, -1, ""))
	}
	p.Commit(".gitattributes", "* text=auto\n")
	claude := func(dir string, args ...string) {
		cmd := d.ProgramCommand("claude", append(args, "-p", "@say hi")...)
		cmd.Dir = dir
		d.Wait(cmd).OK("hi")
	}
	stop := func(branch string) { d.Session(harness.List[harness.Info](d, "/sessions?branch="+branch)[0].ID).Stop() }
	took := map[string][]time.Duration{}
	measure := func(name string, work func()) {
		time.Sleep(time.Second / 2) // for what the last one left running
		took[name] = append(took[name], timed(work))
	}
	for n := range 15 {
		bare, branch := d.Root.At(fmt.Sprint("bare", n)).Path, fmt.Sprint("branch", n)
		measure("bare_first_turn", func() {
			p.Git("worktree", "add", "--quiet", bare)
			claude(bare)
		})
		measure("first_turn", func() { p.Run("run", "--agent", "claude", "-b", branch, "@say hi").OK("hi") })
		stop(branch)
		measure("bare_wake", func() { claude(bare, "--continue") })
		measure("wake", func() { p.Run("send", "--wait", branch, "@say hi").OK("hi") })
		stop(branch)
	}
	for _, name := range []string{"first_turn", "wake"} {
		ours, bare := quantile(took[name], 0.5), quantile(took["bare_"+name], 0.5)
		b.ReportMetric(milliseconds(ours), name+":ms")
		b.ReportMetric(milliseconds(bare), name+"_bare:ms")
		b.ReportMetric(ours.Seconds()/bare.Seconds(), name+"_beside_bare:times")
	}
}
