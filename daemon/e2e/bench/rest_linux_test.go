package bench

import (
	"fmt"
	"net"
	"os"
	"syscall"
	"testing"
	"time"

	"agentd/daemon/e2e/harness"
)

// settle is how long a daemon is left alone before its idle memory is read.
const settle = 5 * time.Second

// BenchmarkHistory shows what stored history costs a start, an idle daemon and the opening of a session.
func BenchmarkHistory(b *testing.B) {
	d, p := start(b, fmt.Sprintf("listen = %q", freeAddress(b)))
	measureStart(b, d, 0)

	short := scaled(20_000)
	var s *harness.Session
	for range 5 {
		s = fill(d, p, short)
	}
	measureStart(b, d, 5*short)
	measureOpen(b, d, s, short)
}

func freeAddress(b *testing.B) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	harness.Must(b, err)
	defer listener.Close()
	return listener.Addr().String()
}

// measureStart times from before the process is made to its first list of projects.
func measureStart(b *testing.B, d *harness.Daemon, entries int) {
	took := median(9, func() time.Duration {
		d.Signal(syscall.SIGTERM)
		began, answered := time.Now(), make(chan time.Duration)
		request := d.Request("GET", "/projects", nil)
		go func() {
			for _, err := d.Send(request); err != nil && b.Context().Err() == nil; _, err = d.Send(request) {
				time.Sleep(500 * time.Microsecond)
			}
			answered <- time.Since(began)
		}()
		d.Start()
		return <-answered
	})
	time.Sleep(settle)
	b.ReportMetric(milliseconds(took), fmt.Sprintf("start_with_%d_entries:ms", entries))
	b.ReportMetric(process(d.Pid).residentMiB(), fmt.Sprintf("idle_with_%d_entries:MiB", entries))
	b.ReportMetric(process(d.Pid).privateMiB(), fmt.Sprintf("idle_with_%d_entries:MiB_private", entries))
}

func measureOpen(b *testing.B, d *harness.Daemon, s *harness.Session, entries int) {
	took := median(21, func() time.Duration {
		began := time.Now()
		defer subscribe(d, s).conn.Close()
		return time.Since(began)
	})
	b.ReportMetric(milliseconds(took), fmt.Sprintf("open_%d_entries:ms", entries))
}

// BenchmarkIdle watches a daemon whose agents are all up and have nothing to do.
func BenchmarkIdle(b *testing.B) {
	const watched = time.Minute
	d, p := start(b)
	for range scaled(50) {
		_, sub := awake(d, p)
		sub.conn.Close()
	}
	time.Sleep(2 * settle)
	keepers := d.Processes(" keep ")
	if len(keepers) != scaled(50) {
		b.Fatalf("found %d keepers", len(keepers))
	}
	spent := func() time.Duration {
		total := process(d.Pid).cpu()
		for _, keeper := range keepers {
			total += process(keeper.Pid).cpu()
		}
		return total
	}
	before := spent()
	time.Sleep(watched)
	b.ReportMetric(100*(spent()-before).Seconds()/watched.Seconds(), "daemon_and_keepers:%_of_a_core")
	b.ReportMetric(process(d.Pid).residentMiB(), "daemon:MiB")
	largest := 0.0
	for _, keeper := range keepers {
		largest = max(largest, process(keeper.Pid).privateMiB())
	}
	b.ReportMetric(largest, "largest_keeper:MiB_private")
}

func fileMiB(path string) float64 {
	info, err := os.Stat(path)
	if err != nil {
		return 0
	}
	return float64(info.Size()) / (1 << 20)
}
