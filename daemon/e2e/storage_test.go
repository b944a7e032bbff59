package e2e

import (
	"bytes"
	"database/sql"
	"fmt"
	"net/http"
	"os"
	"testing"

	_ "modernc.org/sqlite"

	"agentd/daemon/e2e/harness"
	"agentd/daemon/session"
	"agentd/providers"
)

func openDatabase(t *testing.T, path string) *sql.DB {
	t.Helper()
	db, err := sql.Open("sqlite", path+"?_pragma=busy_timeout(60000)")
	harness.Must(t, err)
	db.SetMaxOpenConns(1)
	t.Cleanup(func() { db.Close() })
	return db
}

// query asks a database for one value, as another program would.
func query(t *testing.T, path, statement string) (value string) {
	t.Helper()
	db := openDatabase(t, path)
	defer db.Close()
	harness.Must(t, db.QueryRow(statement).Scan(&value))
	return value
}

// numbers is what `seq` prints.
func numbers(n int) (all []string) {
	for i := range n {
		all = append(all, fmt.Sprint(i+1))
	}
	return all
}

func alerts(d *harness.Daemon) map[string]harness.Fields {
	d.T.Helper()
	stream := d.Stream("/stream")
	defer stream.Disconnect()
	return stream.Document().Alerts
}

// pausesAndCatchesUp has an agent finish its turn while the database cannot be written.
func pausesAndCatchesUp(t *testing.T, advice string, breakStore func(*harness.Daemon) (mend func())) {
	d, s := fake(t, gates+`prompt; say 1; await go; for i in $(seq 2 300); do say $i; done; finish false
		prompt; say again; finish false; linger`)
	dir, stream := s.Dir(), s.Stream()
	s.Send("go")
	s.AwaitEntry(providers.Assistant, "1")

	mend := breakStore(d)
	dir.Write("go", "")
	doc := stream.Until("the fault", func(doc harness.Document) bool { return doc.Session.Fault != "" })
	contains(t, "the fault", doc.Session.Fault, advice)
	equal(t, "what is shown without being stored", doc.Conversation(), s.Entries())
	contains(t, "the alert", fmt.Sprint(alerts(d)["storage"]), advice)
	refusal := d.Do("POST", s.Route("/messages"), harness.Fields{"content": "refused"}).Want(http.StatusInsufficientStorage)
	contains(t, "the refusal", string(refusal.Body), advice)

	mend()
	turn := s.Finish()
	equal(t, "the replies", turn.Of(providers.Assistant).Contents(), numbers(300))
	equal(t, "the outcome", turn.Outcome(), providers.Succeeded)
	only(t, "entry about the pause", turn.Where(hasCode(session.CodeStorage)))
	equal(t, "the next turn", outline(s.Turn("more")), []string{"user more", "assistant again", "turn_end success"})
	doc = stream.Until("the fault to end", func(doc harness.Document) bool {
		return doc.Session.Fault == "" && len(doc.Conversation().Of(providers.TurnEnd)) == 2
	})
	equal(t, "what was shown", doc.Conversation(), s.Entries())
	equal(t, "alerts", len(alerts(d)), 0)
}

func TestLockedDatabasePausesAndCatchesUp(t *testing.T) {
	t.Parallel()
	pausesAndCatchesUp(t, "locked by another program", func(d *harness.Daemon) func() {
		db := openDatabase(t, d.Paths.Database)
		_, err := db.Exec("BEGIN IMMEDIATE")
		harness.Must(t, err)
		return func() { harness.Must(t, db.Close()) }
	})
}

func TestDamagedDatabaseIsRefusedAndLeftAsItIs(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	s := d.Project().Session("demo")
	s.Turn("@say hello")
	d.Stop()
	sound, err := os.ReadFile(d.Paths.Database)
	harness.Must(t, err)

	const header, page = 100, 4096
	scribble := func(from, to int) []byte {
		damaged := bytes.Clone(sound)
		copy(damaged[from:to], bytes.Repeat([]byte{0xA5}, to-from))
		return damaged
	}
	for name, damaged := range map[string][]byte{
		"header": scribble(0, header),
		"schema": scribble(header, page),
		"tables": scribble(page, len(sound)),
		"cut":    sound[:len(sound)/2],
	} {
		harness.Must(t, os.WriteFile(d.Paths.Database, damaged, 0o600))
		d.Run("start").Exits(1, d.Paths.Database, "damaged", "agentd backup")
		if after, _ := os.ReadFile(d.Paths.Database); !bytes.Equal(after, damaged) {
			t.Errorf("%s: the damaged database was changed", name)
		}
	}

	harness.Must(t, os.WriteFile(d.Paths.Database, sound, 0o600))
	d.Start()
	remembers(t, s, "hello")
}

func TestBackupFromMidTurnCanBeRestored(t *testing.T) {
	t.Parallel()
	d, s := fake(t, `prompt; if [[ -e restored ]]; then say woken; finish false; linger; fi
		for ((i = 1; ; i++)); do say $i; sleep 0.002; done`)
	s.Send("go")
	s.AwaitEntry(providers.Assistant, "20")
	backup := d.Root.At("backup.db").Path
	tokenFile := d.Root.At("shop.token").Path
	d.Exec("sh", "-c", `umask 022; agentd token create "$1" > "$2"`, "-", s.Info().ProjectID, tokenFile).OK()
	equal(t, "the mode of a token's file", d.Exec("stat", "-c", "%a", tokenFile).Stdout, "600\n")
	d.Run("backup", backup).OK()
	equal(t, "tokens that a restore would bring back", query(t, backup, "SELECT count(*) FROM tokens"), "0")
	equal(t, "the copy's own check", query(t, backup, "PRAGMA integrity_check"), "ok")
	copied := s.Info().EntryCount
	harness.Eventually(t, "the agent to go on", func() bool { return s.Info().EntryCount > copied })

	d.Stop()
	harness.Must(t, os.Rename(backup, d.Paths.Database))
	d.Start()
	turn := s.Finish()
	replies := turn.Of(providers.Assistant).Contents()
	equal(t, "the restored replies", replies, numbers(max(20, len(replies))))
	equal(t, "the outcome", turn.Outcome(), providers.Interrupted)
	s.Dir().Write("restored", "")
	equal(t, "the next reply", s.Turn("again").Reply(), "woken")
}

func TestLineAfterATornOneIsKept(t *testing.T) {
	t.Parallel()
	_, s := fake(t, `prompt; say before; say torn | head -c 40; finish false; linger`)
	turn := s.Turn("go")
	contains(t, "the error", only(t, "error", turn.Of(providers.Error)).Content, "gap")
	equal(t, "the outcome", turn.Outcome(), providers.Succeeded)
}

func TestLowDiskSpaceIsWarnedOf(t *testing.T) {
	t.Parallel()
	d := harness.Start(t, "low_disk_mb = 1000000000000")
	harness.Eventually(t, "the alert", func() bool { return alerts(d)["low_disk"] != nil })
	contains(t, "the status", d.Run("status").OK().Stdout, "disk space", "agentd worktree prune")
	contains(t, "the log", d.Log(), "low_disk")
}
