package bench

import (
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"agentd/daemon/e2e/harness"
	"agentd/daemon/wire"
	"agentd/store"
)

func withTranscripts(b *testing.B) (*harness.Daemon, *scribe) {
	b.ReportMetric(0, "ns/op")
	d := harness.New(b)
	return d, newScribe(d)
}

// importAll starts the daemon, and returns once its first import is over and has every turn's responses.
func importAll(b *testing.B, d *harness.Daemon, turns int) {
	d.Start()
	harness.Eventually(b, "the import", func() bool { return harness.Get[wire.DaemonInfo](d, "/daemon").Import == nil })
	if got, want := harness.Get[wire.UsageReport](d, "/usage?by=model").Total.OutputTokens, int64(turns*5*120); got != want {
		b.Fatalf("the import counted %d output tokens, want %d", got, want)
	}
}

// indexAll returns once search knows all that is stored.
func indexAll(b *testing.B, d *harness.Daemon) {
	db, err := store.Open(b.Context(), d.Paths.Database)
	harness.Must(b, err)
	defer db.Close()
	harness.Eventually(b, "the search index", func() bool {
		behind, err := store.Get(b.Context(), db, (*store.Tx).SessionsToIndex)
		return err == nil && len(behind) == 0
	})
}

// awaitRest returns once the daemon has done the work that follows, such as merging the index.
func awaitRest(d *harness.Daemon) {
	harness.Eventually(d.T, "the daemon to rest", func() bool {
		before := process(d.Pid).cpu()
		time.Sleep(time.Second)
		return process(d.Pid).cpu()-before < 5*time.Millisecond
	})
}

// BenchmarkImport times a first start with 148 MB of transcripts, until all of them can be searched.
func BenchmarkImport(b *testing.B) {
	d, s := withTranscripts(b)
	const turns = 50
	files, bytes := 0, 0
	for ; bytes < scaled(148e6); files++ {
		_, size := s.conversation(files, turns, 300)
		bytes += size
	}
	read := timed(func() { importAll(b, d, files*turns) })
	took := read + timed(func() { indexAll(b, d) })
	b.ReportMetric(read.Seconds(), "until_all_is_read:s")
	b.ReportMetric(took.Seconds(), fmt.Sprintf("%.0f_MB_until_all_is_searchable:s", float64(bytes)/1e6))
	b.ReportMetric(process(d.Pid).cpu().Seconds(), "the_daemon's_CPU_until_then:s")
	awaitRest(d)
	b.ReportMetric(process(d.Pid).cpu().Seconds(), "the_daemon's_CPU_until_it_rests:s")
	b.ReportMetric(process(d.Pid).peakMiB(), "peak_memory:MiB")

	d.Signal(syscall.SIGTERM) // which moves the log into the database
	database, err := os.Stat(d.Paths.Database)
	harness.Must(b, err)
	b.ReportMetric(float64(database.Size())/float64(bytes), "database_beside_the_transcripts:times")
}

// BenchmarkNewLine times a line from its write to a transcript until a subscriber has its entry.
func BenchmarkNewLine(b *testing.B) {
	d, s := withTranscripts(b)
	const turns = 200
	path, _ := s.conversation(0, turns, 300)
	importAll(b, d, turns)
	sub := subscribe(d, d.Session(harness.List[harness.Info](d, "/sessions")[0].ID))
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	harness.Must(b, err)
	defer file.Close()
	delays := make([]time.Duration, scaled(500))
	for i := range delays {
		s.lines.Reset()
		s.claudeSays("", fmt.Sprintf(`{"type":"text","text":"line %d."}`, i))
		began := time.Now()
		_, err := file.Write(s.lines.Bytes())
		harness.Must(b, err)
		harness.Must(b, sub.readUntil(fmt.Sprintf("line %d.", i)))
		delays[i] = time.Since(began)
	}
	b.ReportMetric(milliseconds(quantile(delays, 0.5)), "new_line_p50:ms")
	b.ReportMetric(milliseconds(quantile(delays, 1)), "new_line_at_worst:ms")
}

// BenchmarkRescan times a start until it has found that none of 10,000 transcripts has changed.
func BenchmarkRescan(b *testing.B) {
	d, s := withTranscripts(b)
	files := scaled(10_000)
	for i := range files {
		s.conversation(i, 1, 10)
	}
	importAll(b, d, files)
	took := median(5, func() time.Duration {
		d.Signal(syscall.SIGTERM)
		harness.Must(b, os.Remove(d.Paths.Log))
		began := time.Now()
		d.Start()
		const surveyed = `"transcripts surveyed","changed":0`
		harness.Eventually(b, "the survey", func() bool { return strings.Contains(d.Log(), surveyed) })
		var logged struct{ Time time.Time }
		for line := range strings.Lines(d.Log()) {
			if strings.Contains(line, surveyed) {
				harness.Must(b, json.Unmarshal([]byte(line), &logged))
			}
		}
		return logged.Time.Sub(began)
	})
	b.ReportMetric(milliseconds(took), fmt.Sprintf("start_and_rescan_of_%d_files:ms", files))
}

// BenchmarkSearch asks 1,000,000 entries for common and rare words, in every form of query.
func BenchmarkSearch(b *testing.B) {
	d, s := withTranscripts(b)
	const turns = 90
	files := scaled(1_000_000)/(turns*entriesInTurn) + 1
	for i := range files {
		s.conversation(i, turns, 60)
	}
	importAll(b, d, files*turns)
	indexAll(b, d)
	awaitRest(d)

	session, monthAgo := harness.List[harness.Info](d, "/sessions?offset=1")[0].ID, s.now.AddDate(0, -1, 0).UTC().Format(time.RFC3339)
	some := func() string { return word(s.rank.Uint64()) }
	long := func() string { return word(100 + s.rank.Uint64()) }
	var all []time.Duration
	for _, form := range []struct {
		name  string
		query func() (text, filters string)
	}{
		{"a_word", func() (string, string) { return some(), "" }},
		{"three_words", func() (string, string) { return some() + " " + some() + " " + some(), "" }},
		{"a_phrase", func() (string, string) { return `"` + some() + " " + some() + `"`, "" }},
		{"a_prefix", func() (string, string) { return long()[:3+s.random.IntN(2)] + "*", "" }},
		{"no_match", func() (string, string) { return some() + "q", "" }},
		{"with_filters", func() (string, string) { return some(), "&agent=codex&type=user&since=" + monthAgo }},
		{"in_a_session", func() (string, string) { return some(), "&session_id=" + session }},
	} {
		took := make([]time.Duration, 200)
		for i := range took {
			text, filters := form.query()
			began := time.Now()
			d.Do("GET", "/search?q="+url.QueryEscape(text)+filters, nil).OK()
			took[i] = time.Since(began)
		}
		all = append(all, took...)
		b.ReportMetric(milliseconds(quantile(took, 0.99)), form.name+"_p99:ms")
	}
	b.ReportMetric(milliseconds(quantile(all, 0.99)), fmt.Sprintf("search_p99_at_%d_entries:ms", files*turns*entriesInTurn))
}
