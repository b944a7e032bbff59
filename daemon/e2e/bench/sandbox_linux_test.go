package bench

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"agentd/daemon/e2e/harness"
)

// BenchmarkSandbox does the same work on the host and in the sandbox, by turns.
func BenchmarkSandbox(b *testing.B) {
	const lines = 300
	places, worktrees := []string{"host", "sandbox"}, scaled(20)
	d, p := start(b)
	first, subscribers := map[string][]time.Duration{}, map[string][]*subscriber{}
	for n := range worktrees {
		for _, place := range places {
			sub := subscribe(d, p.Session("demo", harness.Fields{"branch": fmt.Sprint(place, n), "place": place}))
			began := time.Now()
			sub.turn("@say hi")
			first[place], subscribers[place] = append(first[place], time.Since(began)), append(subscribers[place], sub)
		}
	}
	host, sandbox := quantile(first["host"], 0.5), quantile(first["sandbox"], 0.5)
	b.ReportMetric(milliseconds(host), "first_turn_on_the_host:ms")
	b.ReportMetric(milliseconds(sandbox-host), "added_to_a_first_turn:ms")

	delays := map[string][]time.Duration{}
	for range 2 {
		for _, place := range places {
			finished := listen(b, subscribers[place])
			for _, sub := range subscribers[place] {
				sub.s.Send(fmt.Sprintf("@paced %d 20", lines))
			}
			finished()
			for _, sub := range subscribers[place] {
				sub.mustHave(lines)
				delays[place] = append(delays[place], sub.delays...)
			}
		}
	}
	for _, place := range places {
		b.ReportMetric(milliseconds(quantile(delays[place], 0.5)), "p50_"+place+":ms")
		b.ReportMetric(milliseconds(quantile(delays[place], 0.99)), "p99_"+place+":ms")
	}

	// The keeper and the agent are there on the host too.
	var added float64
	for _, found := range d.Processes("sandbox") {
		if !strings.Contains(found.Command, "demo-agent") && !strings.Contains(found.Command, " keep ") {
			added += process(found.Pid).privateMiB()
		}
	}
	b.ReportMetric(added/float64(worktrees), "memory_of_each:MiB")
}
