package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"agentd/daemon/e2e/harness"
)

func TestExportReadsBackEqual(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	p := d.Project()
	s := p.Session("demo", harness.Fields{"mode": "full"})
	s.Turn("@say pelican <b>é語</b> " + strings.Repeat("long ", 20000))
	s.Turn("@bash printf '```'")
	s.Stop()
	before, path := s.Info(), filepath.Join(t.TempDir(), "out.jsonl")
	d.Run("export", s.ID, "-o", path).OK()
	d.Run("export", s.ID).OK("## User", "## Agent", "pelican", "````\n```\n````")
	written, err := os.ReadFile(path)
	harness.Must(t, err)
	_, entries, _ := strings.Cut(string(written), "\n")

	lines := strings.SplitAfter(string(written), "\n")
	for complaint, damaged := range map[string]string{
		"first line says": strings.Join(lines[:len(lines)-2], ""),
		"line 2":          lines[0] + lines[1][:20],
		"where 0 belongs": lines[0] + lines[2],
		"cannot be right": lines[0] + strings.Replace(lines[1], `"time":"2`, `"time":"9`, 1),
		"header":          entries,
	} {
		d.Do("POST", "/import", damaged).Refused("invalid_export", complaint)
	}
	equal(t, "sessions after refusals", sessionIDs(d, ""), []string{s.ID})

	d.Do("DELETE", s.Route(""), nil).OK()
	d.Run("import", path).OK("Imported")
	after := s.Info()
	equal(t, "the session", []any{after.Title, after.ProjectID, after.Usage, after.CreatedAt}, []any{before.Title, before.ProjectID, before.Usage, before.CreatedAt})
	_, again, _ := strings.Cut(d.Run("export", s.ID, "--json").OK().Stdout, "\n")
	equal(t, "the entries", again, entries)
	remembers(t, s, "pelican")

	windows := "\ufeff" + strings.ReplaceAll(string(written), "\n", "\r\n")
	if twin := harness.Post[harness.Info](d, "/import", windows); twin.ID == s.ID || twin.EntryCount != before.EntryCount {
		t.Errorf("a second import gives %s with %d entries", twin.ID, twin.EntryCount)
	}
}
