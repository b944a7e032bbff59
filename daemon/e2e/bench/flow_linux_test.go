package bench

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"sync"
	"testing"
	"time"

	"agentd/daemon/e2e/harness"
)

// BenchmarkBurst has one agent write as fast as it can. The CPU includes indexing it all for search.
func BenchmarkBurst(b *testing.B) {
	lines := scaled(20_000)
	d, p := start(b)
	s, sub := awake(d, p)
	daemon := process(d.Pid)
	before := daemon.cpu()
	sub.turn(fmt.Sprintf("@burst %d @then @say %s", lines, lastWord(s)))
	sub.mustHave(lines)
	awaitIndex(d, s)
	rate, floor := float64(lines)/sub.last.Sub(sub.first).Seconds(), floorRate(b, d, lines)
	b.ReportMetric((daemon.cpu() - before).Seconds(), "CPU_with_indexing:s")
	b.ReportMetric(daemon.peakMiB(), "peak:MiB")
	b.ReportMetric(rate, "stored_and_delivered:lines/s")
	b.ReportMetric(floor, "the_floor:lines/s")
	b.ReportMetric(100*rate/floor, "share_of_the_floor:%")
}

// floorRate has the same agent write the same burst to a file that the program in ./floor follows.
func floorRate(b *testing.B, d *harness.Daemon, lines int) (rate float64) {
	program, journal := d.Root.At("floor").Path, d.Root.At("floor.jsonl").Path
	build := exec.Command("go", "build", "-o", program, "./floor")
	build.Env, build.Stderr = append(os.Environ(), "CGO_ENABLED=0"), os.Stderr
	harness.Must(b, build.Run())

	output, err := os.Create(journal)
	harness.Must(b, err)
	defer output.Close()
	agent := d.Command("demo-agent")
	agent.Stdout = output
	input, err := agent.StdinPipe()
	harness.Must(b, err)
	harness.Must(b, agent.Start())

	follower := d.ProgramCommand(program, journal, d.Root.At("floor.db").Path)
	report, err := follower.StdoutPipe()
	harness.Must(b, err)
	harness.Must(b, follower.Start())
	var ready string
	_, err = fmt.Fscan(report, &ready)
	harness.Must(b, err)
	_, err = fmt.Fprintf(input, `{"type":"user","message":{"role":"user","content":"@burst %d"}}`+"\n", lines)
	harness.Must(b, err)
	_, err = fmt.Fscan(report, &rate)
	harness.Must(b, errors.Join(err, follower.Wait(), input.Close(), agent.Wait()))
	return rate
}

// BenchmarkLatency times each line from the agent's write to the subscriber's read, with 20 sessions at 50 lines a second.
func BenchmarkLatency(b *testing.B) {
	const lines = 300
	d, p := start(b)
	var subscribers []*subscriber
	for range scaled(20) {
		_, sub := awake(d, p)
		subscribers = append(subscribers, sub)
	}
	before := process(d.Pid).cpu()
	finished := listen(b, subscribers)
	for _, sub := range subscribers {
		sub.s.Send(fmt.Sprintf("@paced %d 20", lines))
	}
	finished()
	reportDelays(b, subscribers, lines)
	b.ReportMetric(float64((process(d.Pid).cpu()-before).Microseconds())/float64(lines*len(subscribers)), "CPU_a_line:µs")
}

// listen has each subscriber read its next turn, and returns a function that waits for them all.
func listen(b *testing.B, subscribers []*subscriber) (wait func()) {
	var reading sync.WaitGroup
	for _, sub := range subscribers {
		sub.forget()
		reading.Go(func() {
			if err := sub.finish(); err != nil {
				b.Error(err)
			}
		})
	}
	return reading.Wait
}

func reportDelays(b *testing.B, subscribers []*subscriber, lines int) {
	var delays []time.Duration
	for _, sub := range subscribers {
		sub.mustHave(lines)
		delays = append(delays, sub.delays...)
	}
	b.ReportMetric(milliseconds(quantile(delays, 0.5)), "p50:ms")
	b.ReportMetric(milliseconds(quantile(delays, 0.99)), "p99:ms")
}

// BenchmarkBigLine sends one line of 20 MiB. At a larger scale it sends more of them, since a line has a limit.
func BenchmarkBigLine(b *testing.B) {
	d, p := start(b)
	_, sub := awake(d, p)
	daemon := process(d.Pid)
	b.ReportMetric(daemon.residentMiB(), "before:MiB")
	took := median(scaled(1), func() time.Duration {
		began := time.Now()
		sub.turn("@bigline 20")
		return time.Since(began)
	})
	time.Sleep(settle)
	b.ReportMetric(milliseconds(took), "turn:ms")
	b.ReportMetric(daemon.peakMiB(), "peak:MiB")
	b.ReportMetric(daemon.residentMiB(), "five_seconds_later:MiB")
}

// BenchmarkDeltas streams a reply word by word. The cost of a word must not grow with the reply.
func BenchmarkDeltas(b *testing.B) {
	d, p := start(b)
	_, sub := awake(d, p)
	deltas, before := scaled(2000), process(d.Pid).written()
	sub.turn(fmt.Sprintf("@stream %d 1", deltas))
	toDisk := process(d.Pid).written() - before - float64(sub.bytes)
	b.ReportMetric(float64(sub.bytes)/float64(deltas), "on_the_wire:B_each")
	b.ReportMetric(toDisk/float64(deltas), "written_to_files:B_each")
}
