package bench

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"testing"
	"time"

	"agentd/daemon/e2e/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

// scaled is n at the size that was asked for.
func scaled(n int) int {
	if scale, err := strconv.ParseFloat(os.Getenv("AGENTD_BENCH_SCALE"), 64); err == nil {
		return max(1, int(float64(n)*scale))
	}
	return n
}

func start(b *testing.B, settings ...string) (*harness.Daemon, *harness.Project) {
	b.ReportMetric(0, "ns/op") // drops that column, which would mostly time the preparation
	d := harness.Start(b, settings...)
	return d, d.Project()
}

// awake returns a session whose agent is up and has nothing to do, and its subscriber.
func awake(d *harness.Daemon, p *harness.Project) (*harness.Session, *subscriber) {
	s := p.Session("demo")
	sub := subscribe(d, s)
	sub.turn("@say warm")
	return s, sub
}

// fill stores a dormant session of about that many entries, in turns of 2,000.
func fill(d *harness.Daemon, p *harness.Project, entries int) *harness.Session {
	s, sub := awake(d, p)
	for ; entries > 0; entries -= 2000 {
		sub.turn(fmt.Sprint("@burst ", min(entries, 2000)))
	}
	sub.turn("@say " + lastWord(s))
	awaitIndex(d, s)
	sub.conn.Close()
	s.Stop()
	return s
}

func lastWord(s *harness.Session) string { return "finis" + s.ID[:8] }

// awaitIndex waits until search finds the session's last word, and so everything before it.
func awaitIndex(d *harness.Daemon, s *harness.Session) {
	harness.Eventually(d.T, "the search index", func() bool {
		return len(harness.List[harness.Fields](d, "/search?q="+lastWord(s))) > 0
	})
}

func quantile(samples []time.Duration, q float64) time.Duration {
	slices.Sort(samples)
	return samples[min(len(samples)-1, int(float64(len(samples))*q))]
}

func median(runs int, measure func() time.Duration) time.Duration {
	samples := make([]time.Duration, runs)
	for i := range samples {
		samples[i] = measure()
	}
	return quantile(samples, 0.5)
}

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }
