package bench

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"

	"agentd/daemon/e2e/harness"
	"agentd/daemon/wire"
)

func timed(work func()) time.Duration {
	began := time.Now()
	work()
	return time.Since(began)
}

// BenchmarkLongEntry imports an export with one long entry, and with one four times as long.
func BenchmarkLongEntry(b *testing.B) {
	d, p := start(b)
	s, _ := awake(d, p)
	export := d.Run("export", s.ID, "--format", "jsonl").OK().Stdout
	for _, megabytes := range []int{scaled(8), scaled(32)} {
		file := d.Root.At("export.jsonl").Path
		d.Root.Write(file, strings.Replace(export, `"content":"warm"`, `"content":"`+strings.Repeat("ten bytes ", megabytes*1e5)+`"`, 1))
		b.ReportMetric(milliseconds(timed(func() { d.Run("import", file).OK() })), fmt.Sprintf("import_of_%d_MB:ms", megabytes))
	}
}

// BenchmarkTasks adds many tasks, and renames one while a client follows the overview.
func BenchmarkTasks(b *testing.B) {
	d, p := start(b)
	count := scaled(2000)
	add := func(tasks int) (took []time.Duration) {
		for range tasks {
			took = append(took, timed(func() { d.Do("POST", p.Route("/tasks"), harness.Fields{"title": "Some work"}).OK() }))
		}
		return took
	}
	// A quarter of them is enough to take in several rounds of the work that follows in the background.
	measure := func(which string) {
		before := process(d.Pid).cpu()
		b.ReportMetric(milliseconds(quantile(add(count/4), 0.5)), "add_one_of_the_"+which+":ms")
		b.ReportMetric(milliseconds(process(d.Pid).cpu()-before)/float64(count/4), "CPU_for_one_of_the_"+which+":ms")
	}
	measure("first")
	add(count - count/4*2)
	measure(fmt.Sprint("last_of_", count))

	time.Sleep(settle)
	overview, sent := d.Dial("/stream"), 0
	read := func(until string) {
		for frame := []byte{}; !bytes.Contains(frame, []byte(until)); sent += len(frame) {
			var err error
			_, frame, err = overview.ReadMessage()
			harness.Must(b, err)
		}
	}
	read(`"Ready"`)
	sent = 0
	d.Do("PATCH", fmt.Sprint("/tasks/t", count/2), harness.Fields{"title": "Other work"}).OK()
	read(`"/queues/`)
	b.ReportMetric(float64(sent), "a_rename_on_the_wire:B")
}

// BenchmarkClaims claims 200 globs against 200 others, while another client writes.
func BenchmarkClaims(b *testing.B) {
	d, p := start(b)
	globs := func(suffix string) (paths []string) {
		for i := range 200 {
			paths = append(paths, fmt.Sprintf("{api,web,cli,lib}/**/{old,new}/*%d.%s", i, suffix))
		}
		return paths
	}
	d.Outsider(p.Token()).Join().Call("claim_files", harness.Fields{"paths": globs("go")}).OK()
	request, answered := d.Request("POST", p.Route("/claims"), harness.Fields{"paths": globs("ts")}), make(chan time.Duration, 1)
	go func() { answered <- timed(func() { _, _ = d.Send(request) }) }()
	var longest time.Duration
	for len(answered) == 0 {
		longest = max(longest, timed(func() { d.Do("PATCH", p.Route(""), harness.Fields{"network": false}).OK() }))
	}
	if claims := len(harness.List[wire.Claim](d, p.Route("/claims"))); claims != 400 {
		b.Fatalf("there are %d claims", claims)
	}
	b.ReportMetric(milliseconds(<-answered), "200_against_200:ms")
	b.ReportMetric(milliseconds(longest), "longest_other_write:ms")
}

// BenchmarkPacked mirrors a small compressed transcript in which one line has a gibibyte.
func BenchmarkPacked(b *testing.B) {
	d, _ := withTranscripts(b)
	var packed bytes.Buffer
	packer, err := zstd.NewWriter(&packed)
	harness.Must(b, err)
	const id, line = "0199aaaa-0000-7000-8000-000000000001", `{"timestamp":"2026-01-02T03:04:05Z","type":%q,"payload":%s}` + "\n"
	_, _ = fmt.Fprintf(packer, line, "session_meta", `{"id":"`+id+`","cwd":"/work","source":"cli"}`)
	_, _ = fmt.Fprintf(packer, line, "event_msg", `{"type":"user_message","message":"Hello"}`)
	for range scaled(1024) {
		_, _ = packer.Write(bytes.Repeat([]byte("a"), 1<<20))
	}
	_, _ = packer.Write([]byte("\n"))
	harness.Must(b, packer.Close())
	d.User.Write(".codex/sessions/2026/01/02/rollout-2026-01-02T03-04-05-"+id+".jsonl.zst", packed.String())
	b.ReportMetric(milliseconds(timed(func() { importAll(b, d, 0) })), "import:ms")
	if sessions := len(harness.List[harness.Info](d, "/sessions")); sessions != 1 {
		b.Fatalf("there are %d sessions", sessions)
	}
	b.ReportMetric(process(d.Pid).written()/(1<<20), "written:MiB")
	b.ReportMetric(process(d.Pid).peakMiB(), "peak_memory:MiB")
}

// BenchmarkRefusal sends a 4 MB list of the wrong type, and a model's name of 7 MiB.
func BenchmarkRefusal(b *testing.B) {
	d, p := start(b)
	refuse := func(route, body string) float64 {
		code := "invalid_request"
		if len(body) > 8<<20 {
			code = "body_too_large"
		}
		return milliseconds(timed(func() { d.Do("POST", route, body).Refused(code) }))
	}
	list, name := strings.Repeat("1,", scaled(2e6)), strings.Repeat("x", scaled(7<<20))
	b.ReportMetric(refuse(p.Route("/tasks"), `{"title":"Work","depends_on":[`+list+`1]}`), "a_long_list_of_the_wrong_type:ms")
	b.ReportMetric(refuse("/sessions", `{"project_id":"`+p.ID+`","model":"`+name+`"}`), "a_long_name_of_a_model:ms")
	b.ReportMetric(process(d.Pid).peakMiB(), "peak_memory:MiB")
}

// BenchmarkZones counts the ways to set TZ for which usage by day names the day that date does.
// The zones are 25 hours apart, so at any time some of them have another day than UTC.
func BenchmarkZones(b *testing.B) {
	d, p := start(b)
	p.Session("demo").Turn("@say hi")
	zones, right := []string{":America/New_York", ":Pacific/Kiritimati", "Pacific/Pago_Pago", "/usr/share/zoneinfo/Pacific/Kiritimati", "SST11"}, 0
	for _, zone := range zones {
		d.Env = append(d.Env, "TZ="+zone)
		d.Restart()
		if strings.Contains(d.Run("usage", "--by", "day").OK().Stdout, strings.TrimSpace(d.Exec("date", "+%F").OK().Stdout)) {
			right++
		}
	}
	b.ReportMetric(float64(right), fmt.Sprintf("with_the_day_of_date:of_%d", len(zones)))
}
