package store

import (
	"database/sql"
	"errors"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/s2"
	"github.com/pressly/goose/v3"
)

// released makes a database in the format of the first release.
func released(t *testing.T) (db *sql.DB, path string) {
	t.Helper()
	path = filepath.Join(t.TempDir(), "agentd.db")
	db, err := sql.Open("sqlite", path)
	must(t, err)
	t.Cleanup(func() { _ = db.Close() })
	files, err := fs.Sub(migrations, "migrations")
	must(t, err)
	migrator, err := goose.NewProvider(goose.DialectSQLite3, db, files, goose.WithDisableGlobalRegistry(true))
	must(t, err)
	_, err = migrator.UpTo(t.Context(), 9)
	must(t, err)
	return db, path
}

func TestReleasedGrantsKeepTheirMeaning(t *testing.T) {
	rules := map[string]map[string]string{
		"claude": {
			"Bash(git push *)": "Bash(git push *)", "Edit(./**)": "Edit(./**)", "mcp__db__query": "mcp__db__query",
			"Directory(/data)": "Read(//data/**)", "WebSearch": "Tool(WebSearch *)", "Skill(ship)": `Tool(Skill {*"skill":"ship"})`,
		},
		"codex": {
			`codex:run: rm *.o \a: "b": c`: `Bash(rm \*.o \\a: "b": c)`, `codex:run in "api": make`: "Bash(cd api && make)",
			`codex:run in "my api": make`: "Bash(cd 'my api' && make)", "codex:edit: a": "Edit(./a)", "codex:edit: /etc/a": "Edit(//etc/a)",
			"codex:network: go.dev": "Network(go.dev)", "codex:tool: mcp__a__b": "mcp__a__b",
			`codex:permissions: {"a":1}`: `Tool(request_permissions {"a":1})`,
		},
		"acp": {"acp:run: make": "Bash(make)", "acp:tool: db_query": "Tool(db_query *)", "acp:fetch: https://go.dev": "WebFetch(https://go.dev)"},
	}
	db, path := released(t)
	for protocol, list := range rules {
		for rule := range list {
			_, err := db.ExecContext(t.Context(), `INSERT INTO grants VALUES ('p', ?, ?)`, protocol, rule)
			must(t, err)
		}
	}
	must(t, db.Close())
	s, err := Open(t.Context(), path)
	must(t, err)
	defer s.Close()
	for protocol, list := range rules {
		got, err := Get(t.Context(), s, func(tx *Tx) ([]string, error) { return tx.GrantedRules("", "p", protocol) })
		if want := slices.Sorted(maps.Values(list)); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s has %q, %v; want %q", protocol, got, err, want)
		}
	}
}

func TestWhatTheReleaseCouldNotPriceIsKnownToBeFast(t *testing.T) {
	db, path := released(t)
	_, err := db.ExecContext(t.Context(), `INSERT INTO spend (session_id, project_id, time, model, input_tokens, output_tokens, cache_read_tokens, cache_write_tokens)
		SELECT 's', 'p', 0, column1, 1, 0, 0, 0 FROM (VALUES ('gpt-6-sol'), ('gpt-5-2025-08-07'), ('gpt-5-nano'))`)
	must(t, errors.Join(err, db.Close()))
	s := openAt(t, path)
	defer s.Close()
	fast := map[string]bool{}
	must(t, s.Read(t.Context(), func(tx *Tx) error { return tx.EachUnpriced(func(row Spend) { fast[row.Model] = row.Fast }) }))
	if want := map[string]bool{"gpt-6-sol": true, "gpt-5-2025-08-07": true, "gpt-5-nano": false}; !maps.Equal(fast, want) {
		t.Errorf("fast = %v, want %v", fast, want)
	}
}

func TestReleasedHistoryIsReadAndFoundBesideNew(t *testing.T) {
	// In S2, this length gives the byte that a zstd frame begins with.
	line := strings.Repeat("x", int(zstdMagic[0]))
	db, path := released(t)
	_, err := db.ExecContext(t.Context(), `INSERT INTO transcript_blocks VALUES (1, 's', 'n', 0, 1, '', ?)`, s2.Encode(nil, []byte(line)))
	must(t, err)
	_, err = db.ExecContext(t.Context(), `INSERT INTO search (rowid, text, tags) VALUES (1, 'an old word', '')`)
	must(t, errors.Join(err, db.Close()))
	s := openAt(t, path)
	defer s.Close()
	for key := range int64(3) {
		must(t, s.WriteIndex(t.Context(), func(tx *Tx) error { return tx.PutSearchRow(SearchRow{Key: 2 + key, Text: "a new word"}) }))
	}
	must(t, s.Write(t.Context(), func(tx *Tx) error {
		for _, want := range []bool{true, false} {
			if merged, err := tx.TidyIndex(0); err != nil || merged != want {
				t.Errorf("merged: %v, %v; want %v", merged, err, want)
			}
		}
		if found, err := one[int](tx, `SELECT count(*) FROM search('word')`); err != nil || found != 4 {
			t.Errorf("found %d, %v; want 4", found, err)
		}
		old, err := tx.BlockOf("s", 0)
		for _, packed := range []Packed{old.Lines, Pack([]byte(line))} {
			if got, err := packed.Unpack(); err != nil || string(got) != line {
				t.Errorf("unpacked %q, %v", got, err)
			}
		}
		return err
	}))
}
