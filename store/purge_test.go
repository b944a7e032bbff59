package store

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// secret is a session's word. Each starts differently, since the index stores only what a word adds to the one before.
func secret(session int) string { return fmt.Sprintf("%csecret%dword", 'a'+session, session) }

// talk stores and indexes entries of several sessions in turn, replacing some as a tool's result replaces its start.
func talk(t *testing.T, write func(func(*Tx) error) error, sessions, rounds int) {
	t.Helper()
	random := rand.New(rand.NewPCG(1, 2))
	for round := range rounds {
		must(t, write(func(tx *Tx) error {
			for session := range sessions {
				id := fmt.Sprint(session)
				row := bareSession(id)
				row.Doc = fmt.Sprintf(`{"title":"%s","pad":"%s"}`, secret(session), strings.Repeat("x", random.IntN(900)))
				must(t, tx.PutSession(row))
				for _, index := range []int{round, random.IntN(round + 1)} {
					text := strings.Repeat(secret(session)+" common ", 1+random.IntN(60))
					_, err := one[int](tx, `SELECT 1 FROM entries WHERE session_id = ? AND idx = ?`, id, index)
					must(t, tx.PutEntry(id, Entry{Index: index, Time: time.Unix(1, 0), Data: []byte(`"` + text + `"`), Replaces: err == nil}))
					key, err := one[int64](tx, `SELECT `+searchKey+` FROM entries e WHERE session_id = ? AND idx = ?`, id, index)
					must(t, err)
					must(t, tx.PutSearchRow(SearchRow{Key: key, Text: text}))
				}
			}
			return nil
		}))
	}
}

// holding lists the files in a folder that hold a session's word, or all of it but its first letter.
func holding(t *testing.T, dir string, session int) (names []string) {
	t.Helper()
	entries, err := os.ReadDir(dir)
	must(t, err)
	for _, entry := range entries {
		data, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		must(t, err)
		if bytes.Contains(data, []byte(secret(session)[1:])) {
			names = append(names, entry.Name())
		}
	}
	return names
}

func TestPurgeLeavesNoWordOfADeletedSession(t *testing.T) {
	const sessions, rounds = 12, 60
	db, path := released(t)
	// As in a large index, where no one session is enough to make FTS5 tidy up by itself.
	_, err := db.ExecContext(t.Context(), `INSERT INTO search (search, rank) VALUES ('deletemerge', 0), ('automerge', 0)`)
	must(t, err)
	must(t, db.Close())
	talk(t, func(fn func(*Tx) error) error { return editCopy(t.Context(), path, fn) }, sessions, rounds)
	must(t, editCopy(t.Context(), path, func(tx *Tx) error { return tx.exec(`INSERT INTO conversations VALUES ('n', '0', '{}')`) }))
	must(t, editCopy(t.Context(), path, func(tx *Tx) error { return tx.DeleteSession("0") }))
	dir := filepath.Dir(path)
	if holding(t, dir, 0) == nil {
		t.Fatal("deleting alone left nothing, so this test shows nothing")
	}

	s := openAt(t, path)
	must(t, s.Write(t.Context(), func(tx *Tx) error { // as a restart does, after the copy was made
		must(t, tx.PutSession(bareSession("moved")))
		must(t, tx.MoveConversation("1", "moved"))
		must(t, tx.PutSession(bareSession("1")))
		return tx.DeleteSession("moved")
	}))
	backups := t.TempDir()
	must(t, BackupFile(t.Context(), path, filepath.Join(backups, "before the purge.db")))
	if names := slices.Concat(holding(t, backups, 0), holding(t, backups, 1)); names != nil {
		t.Errorf("deleted words are in %q", names)
	}
	must(t, s.Close())

	s = openAt(t, path)
	defer s.Close()
	for session := range sessions - 1 {
		if session > 1 {
			must(t, s.Write(t.Context(), func(tx *Tx) error { return tx.DeleteSession(fmt.Sprint(session)) }))
		}
		must(t, s.Purge(t.Context()))
		if names := holding(t, dir, session); names != nil {
			t.Errorf("the words of session %d are in %q", session, names)
		}
	}
	hits, err := Get(t.Context(), s, func(tx *Tx) ([]SearchHit, error) { return tx.Search("common", SearchScope{}, 1000, 0) })
	if err != nil || len(hits) != rounds || !slices.Contains(holding(t, dir, sessions-1), "agentd.db.format-9") {
		t.Errorf("the session that was kept has %d entries in the index, %v, and is in %q", len(hits), err, holding(t, dir, sessions-1))
	}
	must(t, CheckFile(t.Context(), s.path))
	must(t, CheckFile(t.Context(), s.safetyCopy(9)))
}

func TestAPurgeThatAReaderHoldsUpIsStillOwed(t *testing.T) {
	s := openTemp(t)
	talk(t, func(fn func(*Tx) error) error { return s.Write(t.Context(), fn) }, 1, 1)
	must(t, s.Read(t.Context(), func(tx *Tx) error {
		_, err := tx.erasures()
		must(t, s.Write(t.Context(), func(tx *Tx) error { return tx.DeleteSession("0") }))
		if s.Purge(t.Context()) == nil {
			t.Error("the purge succeeded while a reader could still see the session")
		}
		return err
	}))
	must(t, s.Purge(t.Context()))
	if names := holding(t, filepath.Dir(s.path), 0); names != nil {
		t.Errorf("the words are in %q", names)
	}
}

func TestAnUpgradeLeavesOneFreshCopy(t *testing.T) {
	for name, tt := range map[string]struct {
		cutOff bool // an earlier start copied format 8, and died after one migration
		want   string
	}{
		"after earlier upgrades": {want: "agentd.db.format-9"},
		"after one that crashed": {cutOff: true, want: "agentd.db.format-8"},
	} {
		t.Run(name, func(t *testing.T) {
			db, path := released(t)
			for _, stale := range []string{"8", "9", "9.partial-123"} {
				must(t, os.WriteFile(path+copySuffix+stale, []byte("stale"), 0o600))
			}
			if tt.cutOff {
				must(t, (&Store{db: db}).noteCopy(t.Context(), 8))
			}
			must(t, db.Close())
			s := openAt(t, path)
			defer s.Close()
			if got := s.copiesAndRemains(); len(got) != 1 || filepath.Base(got[0]) != tt.want {
				t.Fatalf("the copies are %q, want %s", got, tt.want)
			}
			if !tt.cutOff {
				must(t, CheckFile(t.Context(), s.safetyCopy(9)))
			}
		})
	}
}
