package bench

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"agentd/daemon/e2e/harness"
	"agentd/daemon/system/git"
	"agentd/daemon/system/git/gittest"
)

// BenchmarkBox measures worktrees behind a real sshd on loopback.
func BenchmarkBox(b *testing.B) {
	d := harness.New(b)
	d.Box()
	afar(b, d, "ClearAllForwardings")
}

// BenchmarkCluster measures worktrees in the pods of scripts/rigs/cluster.
func BenchmarkCluster(b *testing.B) {
	d := harness.New(b)
	d.Cluster()
	afar(b, d, "exec --stdin")
}

// afar measures a daemon's default place. The command of each link's process here holds link.
func afar(b *testing.B, d *harness.Daemon, link string) {
	b.ReportMetric(0, "ns/op")
	d.Start()
	branches := 0
	open := func(p *harness.Project, place string) *subscriber {
		branches++
		return subscribe(d, p.Session("demo", harness.Fields{"branch": fmt.Sprint("work", branches), "place": place, "mode": "full"}))
	}
	wholeTurn := func(sub *subscriber, prompt string) {
		sub.turn(prompt)
		d.Do("GET", sub.s.Route("/checkpoints"), nil).OK() // waits for all that follows a turn
	}

	small, daemon, many := d.Project(), process(d.Pid), scaled(20)
	wholeTurn(open(small, ""), "@say warm")
	links := func() (mib float64, cpu time.Duration) {
		for _, p := range d.Processes(link) {
			mib, cpu = mib+process(p.Pid).privateMiB(), cpu+process(p.Pid).cpu()
		}
		return mib, cpu
	}
	used := func() time.Duration {
		_, cpu := links()
		return cpu + daemon.cpu() + daemon.childrensCPU()
	}
	resident := daemon.residentMiB()
	var crowd []*subscriber
	b.ReportMetric(milliseconds(median(many, func() time.Duration {
		sub := open(small, "")
		crowd = append(crowd, sub)
		return timed(func() { sub.turn("@say hello") })
	})), "first_reply:ms")
	before := used()
	for _, sub := range crowd {
		wholeTurn(sub, "@bash echo changed > README.md")
	}
	b.ReportMetric(milliseconds(used()-before)/float64(many), "CPU_here_for_a_turn:ms")
	const rest = 30 * time.Second // three of a link's pings
	before = used()
	time.Sleep(rest)
	b.ReportMetric(milliseconds(used()-before)/float64(many+1)/rest.Minutes(), "CPU_here_for_an_idle_session:ms/min")
	mib, _ := links()
	b.ReportMetric(mib/float64(many+1), "link_process:MiB")
	b.ReportMetric((daemon.residentMiB()-resident)/float64(many), "daemon_for_a_session:MiB")

	large := d.AddProject(gittest.Large(b))
	edit := "@bash for f in"
	for i := range 10 {
		edit += " " + gittest.SourceFile(i*1999)
	}
	edit += `; do echo more >> "$f"; done`
	turns := map[string]time.Duration{}
	for name, place := range map[string]string{"here": "host", "there": ""} {
		sub := open(large, place)
		b.ReportMetric(milliseconds(timed(func() { sub.turn("@say hello") })), "20000_files,_first_reply_"+name+":ms")
		wholeTurn(sub, edit) // git rereads files that are as new as its index
		turns[name] = median(7, func() time.Duration { return timed(func() { wholeTurn(sub, edit) }) })
	}
	b.ReportMetric(milliseconds(turns["there"]-turns["here"]), "20000_files,_added_to_a_turn:ms")
	b.ReportMetric(milliseconds(localCheckpoint(b, large.Dir)), "20000_files,_local_checkpoint:ms")
}

func localCheckpoint(b *testing.B, dir gittest.Dir) time.Duration {
	folders, err := git.Discover(b.Context(), dir.Path)
	harness.Must(b, err)
	cache, round := b.TempDir(), 0
	return median(7, func() time.Duration {
		round++
		for i := range 10 {
			dir.Write(gittest.SourceFile(i*1999), fmt.Sprintln("round", round))
		}
		return timed(func() {
			repo, err := git.Open(b.Context(), folders, false, []string{"PATH=" + os.Getenv("PATH")})
			harness.Must(b, err)
			_, err = repo.Checkpoint(b.Context(), cache)
			harness.Must(b, err)
		})
	})
}

// childrensCPU is that of the children which have ended, such as gits.
func (p process) childrensCPU() (total time.Duration) {
	const user, system, tick = 13, 14, 10 * time.Millisecond
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", p))
	if fields := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:])); len(fields) > system {
		for _, field := range []int{user, system} {
			ticks, _ := strconv.Atoi(fields[field])
			total += time.Duration(ticks) * tick
		}
	}
	return total
}
