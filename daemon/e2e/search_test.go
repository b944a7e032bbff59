package e2e

import (
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"agentd/daemon/e2e/harness"
	"agentd/daemon/wire"
)

func found(d *harness.Daemon, text string, filters ...string) []wire.SearchHit {
	d.T.Helper()
	return harness.List[wire.SearchHit](d, "/search?"+strings.Join(append(filters, "q="+url.QueryEscape(text)), "&"))
}

// awaitFound waits for the index, which is a moment behind.
func awaitFound(d *harness.Daemon, text string, filters ...string) (hits []wire.SearchHit) {
	d.T.Helper()
	harness.Eventually(d.T, "a hit for "+text, func() bool {
		hits = found(d, text, filters...)
		return len(hits) > 0
	})
	return hits
}

func TestSearch(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	p := d.Project()
	s, elsewhere := p.Session("demo"), d.Project().Session("demo")
	p.Session("demo", harness.Fields{"ephemeral": true}).Turn("@say fleeting")
	s.Turn("@say POL-358 don't TODO: fix cmd/main.go parse_config AND café 修复登录问题 データベース authentication")
	s.Turn(strings.Repeat("filler ", 20000) + "beyondthecut @say ok")
	elsewhere.Turn("@say authentication elsewhere")
	awaitFound(d, "beyondthecut")
	long := d.Project().Session("demo", harness.Fields{"mode": "full"})
	long.Turn("@write big.txt " + strings.Repeat("filler ", 20000) + "lastinput @then @say " + strings.Repeat("filler ", 20000) + "lastreply")
	awaitFound(d, "lastinput", "type=tool_use")
	awaitFound(d, "lastreply", "type=assistant")
	long.Turn("@bigline 3 @then @bigline 1") // they end in "the l>BIG" and "quick br>BIG"
	awaitFound(d, `"quick br BIG"`)
	equal(t, "hits on the end of a reply past the limit", len(found(d, `"the l BIG"`)), 0)
	d.Do("DELETE", long.Route(""), nil).OK()
	awaitFound(d, "elsewhere", "type=assistant")

	for _, text := range []string{
		"POL-358", "don't", "TODO: fix", "main.go", "cmd/main.go", "parse_config", "AND", "CAFE", "登录", "ベース",
		"auth*", "authent", `"fix cmd"`, `"fix cmd`, "(fix)",
	} {
		hits := found(d, text, "type=assistant", "project_id="+p.ID)
		if len(hits) != 1 || hits[0].SessionID != s.ID || !slices.ContainsFunc(hits[0].Parts, func(p wire.SnippetPart) bool { return p.Match }) {
			t.Errorf("%s finds %+v", text, hits)
		}
	}
	for _, text := range []string{`"`, "*", "fix OR nothing", "NOT fix", `"cmd fix"`, "录登", "fleeting"} {
		equal(t, "hits for "+text, len(found(d, text)), 0)
	}
	hits := found(d, "authentication", "type=assistant")
	equal(t, "the newest first", []string{hits[0].SessionID, hits[1].SessionID}, []string{elsewhere.ID, s.ID})
	contains(t, "the entry that a hit names", s.Entries()[hits[1].Index].Content, "POL-358")
	tomorrow := time.Now().AddDate(0, 0, 1).UTC().Format(time.RFC3339)
	for filter, want := range map[string]int{"agent=demo": 4, "agent=codex": 0, "until=" + tomorrow: 4, "since=" + tomorrow: 0, "session_id=" + s.ID: 2} {
		equal(t, "hits with "+filter, len(found(d, "authentication", filter)), want)
	}
	p.Run("search", "main.go", "--here", "--since", "1d").OK("cmd/main.go", "assistant")

	s.Restart(nil)
	archived := found(d, "POL-358")[0].SessionID
	if archived == s.ID {
		t.Error("a hit names the session that was emptied")
	}
	d.Do("DELETE", "/sessions/"+archived, nil).OK()
	d.Restart()
	elsewhere.Turn("@say afterwards")
	awaitFound(d, "afterwards")
	equal(t, "hits in a deleted session", len(found(d, "POL-358")), 0)
}
