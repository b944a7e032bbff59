package bench

import (
	"context"
	"fmt"
	"os"
	"slices"
	"sync"
	"testing"
	"time"

	"agentd/daemon/e2e/harness"
	"agentd/daemon/wire"
)

// BenchmarkCrowd has 200 sessions stream 20 lines a second each to two subscribers, while transcripts
// are imported and searches run. A tenth of the subscribers read nothing until the end, or for a minute.
// A smaller scale has fewer sessions, and a larger one lasts longer, since each session is two processes.
func BenchmarkCrowd(b *testing.B) {
	count, lines := min(200, scaled(200)), max(600, scaled(600))
	d, p := start(b)
	transcripts := newScribe(d)
	transcripts.home = d.Root.At("aside")
	for i := range 200 {
		transcripts.conversation(i, 50, 300)
	}
	// Sessions start one by one, so each first waits out the time until all have.
	together := time.Now().Add(time.Duration(count)*150*time.Millisecond + settle)
	sessions := make([]*harness.Session, count)
	for i := range sessions {
		sessions[i] = p.Session("demo")
		sessions[i].Send(fmt.Sprintf("@stream 2 %d @then @paced %d 50", max(0, time.Until(together).Milliseconds()), lines))
	}
	if time.Until(together) < settle {
		b.Fatal("the sessions took too long to start, and would not stream together")
	}
	time.Sleep(time.Until(together) - settle)
	var reading, stalled []*subscriber
	for i, s := range sessions {
		reading = append(reading, subscribe(d, s))
		if second := subscribe(d, s); i%5 == 0 {
			stalled = append(stalled, second)
		} else {
			reading = append(reading, second)
		}
	}
	finished := listen(b, reading)
	catchUp := sync.OnceValue(func() func() { return listen(b, stalled) })
	defer time.AfterFunc(time.Minute, func() { catchUp() }).Stop() // after two, the daemon would hang up on them
	time.Sleep(time.Until(together))
	before := process(d.Pid).cpu()
	streaming, ended := context.WithCancel(b.Context())
	defer ended()
	searches := make(chan []time.Duration)
	go func() { searches <- keepSearching(streaming, b, d) }()
	for _, folder := range []string{".claude", ".codex/sessions"} {
		harness.Must(b, os.Rename(transcripts.home.At(folder).Path, d.User.At(folder).Path))
	}
	finished()
	ended()
	b.ReportMetric((process(d.Pid).cpu()-before).Seconds()/time.Since(together).Seconds(), "daemon:cores")
	b.ReportMetric(float64(len(harness.List[harness.Fields](d, "/sessions?source=terminal&limit=200"))), "imported_meanwhile:of_200_files")
	b.ReportMetric(milliseconds(quantile(<-searches, 0.99)), "search_p99:ms")
	reportDelays(b, reading, lines)

	catchUp()()
	for _, sub := range stalled {
		sub.mustHave(lines)
	}
	b.ReportMetric(process(d.Pid).peakMiB(), "peak:MiB")
}

func keepSearching(ctx context.Context, b *testing.B, d *harness.Daemon) (took []time.Duration) {
	queries := []string{"quick", "brown+fox", "%22lazy+dog%22", "jum*", "warm", "nowhere"}
	for tick := time.Tick(200 * time.Millisecond); ctx.Err() == nil; <-tick {
		began := time.Now()
		if reply, err := d.Try("GET", "/search?q="+queries[len(took)%len(queries)], nil); err != nil || reply.Status != 200 {
			b.Errorf("search: %v, %v", reply, err)
		}
		took = append(took, time.Since(began))
	}
	return took
}

// BenchmarkSoak has sessions come and go for AGENTD_BENCH_SOAK, and compares its second tenth with its last.
func BenchmarkSoak(b *testing.B) {
	length, err := time.ParseDuration(os.Getenv("AGENTD_BENCH_SOAK"))
	if err != nil {
		length = 20 * time.Minute
	}
	d, p := start(b)
	var samples []map[string]float64
	for end := time.Now().Add(length); time.Now().Before(end); {
		comeAndGo(b, d, p)
		info := harness.Get[wire.DaemonInfo](d, "/daemon")
		samples = append(samples, map[string]float64{
			"memory_%s:MiB": process(d.Pid).residentMiB(), "WAL_%s:MiB": fileMiB(d.Paths.Database + "-wal"),
			"goroutines_%s:": float64(info.Goroutines), "descriptors_%s:": float64(info.Descriptors),
		})
	}
	tenth := max(1, len(samples)/10)
	for name := range samples[0] {
		var values []float64
		for _, sample := range samples {
			values = append(values, sample[name])
		}
		b.ReportMetric(slices.Max(values[min(tenth, len(values)-tenth):][:tenth]), fmt.Sprintf(name, "early"))
		b.ReportMetric(slices.Max(values[len(values)-tenth:]), fmt.Sprintf(name, "late"))
	}
	b.ReportMetric(float64(len(samples)*soakGroup), "sessions:")
}

const soakGroup = 10

// comeAndGo runs a group of sessions for a turn each, then stops them and deletes every other one.
func comeAndGo(b *testing.B, d *harness.Daemon, p *harness.Project) {
	const lines = 60
	var subscribers []*subscriber
	for range soakGroup {
		_, sub := awake(d, p)
		subscribers = append(subscribers, sub)
	}
	finished := listen(b, subscribers)
	for _, sub := range subscribers {
		sub.s.Send(fmt.Sprintf("@stream 100 10 @then @paced %d 50", lines))
	}
	finished()
	for i, sub := range subscribers {
		sub.mustHave(lines)
		sub.conn.Close()
		if sub.s.Stop(); i%2 == 0 {
			d.Do("DELETE", sub.s.Route(""), nil).OK()
		}
	}
}
