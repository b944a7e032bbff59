package store

import (
	"database/sql"
	"errors"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"testing"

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
