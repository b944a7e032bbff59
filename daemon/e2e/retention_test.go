package e2e

import (
	"database/sql"
	"os"
	"testing"
	"time"

	"github.com/google/uuid"

	"agentd/daemon/e2e/harness"
	"agentd/daemon/wire"
)

func sweep(d *harness.Daemon, args ...string) (swept wire.SweepResult) {
	d.T.Helper()
	d.Run(append([]string{"sweep", "--json"}, args...)...).Into(&swept)
	return swept
}

func TestRetentionGoesByLastActivityAndIsFinal(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	longAgo := func(word string) (*transcript, *harness.Session) {
		f := claudeTranscript(d, "/work")
		f.now = f.now.AddDate(0, 0, -100)
		f.add(f.turn(word))
		return f, sessionWith(d, word)
	}
	f, old := longAgo("forgotten")
	_, pinned := longAgo("pinned")
	_, open := longAgo("open")
	g, resumed := longAgo("resumed")
	pinned.Set(harness.Fields{"pinned": true})
	awaitFound(d, "forgotten")
	equal(t, "sessions swept without a limit", len(sweep(d).Sessions), 0)

	exported := d.Root.At("old.jsonl").Path
	d.Run("export", old.ID, "-o", exported).OK()
	d.Configure("retention_days = 90")
	d.Stop()
	g.now = time.Now().Add(-time.Hour)
	g.add(g.turn("again"))
	d.Start()
	open.Stream()
	equal(t, "sessions swept with a longer limit", len(sweep(d, "--days", "200").Sessions), 0)
	d.Run("sweep", "--dry-run").OK("WOULD REMOVE", "forgotten?")
	equal(t, "sessions after a dry run", len(sessionIDs(d, "")), 4)
	if swept := sweep(d).Sessions; len(swept) != 1 || swept[0].ID != old.ID {
		t.Errorf("swept %+v", swept)
	}

	f.replace(f.turn("back"))
	settle(d)
	d.Restart()
	settle(d)
	equal(t, "the sessions that stay", sessionIDs(d, ""), []string{resumed.ID, open.ID, pinned.ID})
	equal(t, "hits", len(found(d, "forgotten")), 0)
	equal(t, "tokens", tokensInAll(d), 50)

	d.Run("import", exported).OK()
	sweep(d)
	d.Run("log", old.ID).OK("forgotten")
}

func TestLeftoversGoAfterThirtyDays(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	p := d.Project()
	idle, recent, awake := p.Session("demo"), p.Session("demo"), p.Session("demo")
	for _, s := range []*harness.Session{idle, recent, awake} {
		s.Turn("@say hi")
	}
	idle.Stop()
	recent.Stop()
	d.Configure(`park_after = "0s"`)
	d.Stop("--keep-agents")
	then := time.Now().AddDate(0, 0, -31)
	db, err := sql.Open("sqlite", d.Paths.Database)
	harness.Must(t, err)
	_, err = db.Exec(`UPDATE sessions SET updated_at = ? WHERE id != ?`, then.UnixMicro(), recent.ID)
	harness.Must(t, err)
	harness.Must(t, db.Close())
	d.Start()
	home := d.Root.At("home")
	home.Write("agentd-new.log", "")
	home.Write("agentd-old.log", "")
	stray := "runs/" + uuid.NewString()
	harness.Must(t, os.Mkdir(home.At(stray).Path, 0o700))
	old := []string{home.At("agentd-old.log").Path, home.At(stray).Path}
	for _, path := range old {
		harness.Must(t, os.Chtimes(path, then, then))
	}
	hasCheckpoints := func(s *harness.Session) bool { return p.Git("for-each-ref", "refs/agentd/checkpoints/"+s.ID) != "" }

	for _, args := range [][]string{{"--dry-run"}, nil} {
		swept, stay := sweep(d, args...), args != nil
		equal(t, "what was swept", [][]string{swept.Checkpoints, swept.Files}, [][]string{{idle.ID}, old})
		equal(t, "what is left", []bool{hasCheckpoints(idle), home.Has("agentd-old.log"), home.Has(stray)}, []bool{stay, stay, stay})
	}
	equal(t, "the others", []bool{hasCheckpoints(recent), hasCheckpoints(awake), home.Has("agentd-new.log")}, []bool{true, true, true})
	equal(t, "the conversation", idle.Entries().Reply(), "hi")
}
