package search

import (
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"agentd/daemon/wire"
	"agentd/store"
)

func marked(parts []wire.SnippetPart) (text string) {
	for _, part := range parts {
		if part.Match {
			part.Text = "[" + part.Text + "]"
		}
		text += part.Text
	}
	return text
}

func TestSnippet(t *testing.T) {
	for _, tt := range []struct{ text, query, want string }{
		{"Open main.go\n\nand  fix it", "main.go fix", "Open [main.go] and [fix] it"},
		{"Le Café est fermé", "cafe FERME", "Le [Café] est [fermé]"},
		{"修复登录问题", "登录", "修复[登录]问题"},
		{"authentication failed", "auth*", "[authentication] failed"},
		{"a b a c", `"a c"`, "a b [a c]"},
		{strings.Repeat("before ", 30) + "needle", "needle", "…" + strings.Repeat(" before", 8) + " [needle]"},
	} {
		if got := marked(snippet(tt.text, parse(tt.query))); got != tt.want {
			t.Errorf("%q in %q: got %q, want %q", tt.query, tt.text, got, tt.want)
		}
	}
}

// FuzzQuery shows that no text is a syntax error, and that none breaks a snippet.
func FuzzQuery(f *testing.F) {
	for _, seed := range []string{`POL-358`, `don't`, `TODO: fix`, `"`, `AND`, `a NEAR(b) -c ^d`, `tags:x OR *`, `"a b"* 登录`, "\x00\xff", "\u0301"} {
		f.Add(seed, "some "+seed+" text")
	}
	db, err := store.Open(f.Context(), filepath.Join(f.TempDir(), "db"))
	if err != nil {
		f.Fatal(err)
	}
	defer db.Close()
	f.Fuzz(func(t *testing.T, query, text string) {
		terms := parse(query)
		if len(terms) == 0 || len(query) > maxQueryBytes {
			return
		}
		_, err := store.Get(t.Context(), db, func(tx *store.Tx) ([]store.SearchHit, error) {
			return tx.Search(Query{Agent: query}.expression(asPrefixes(terms)), store.SearchScope{}, 1, 0)
		})
		if err != nil {
			t.Error(err)
		}
		if got := join(snippet(strings.ToValidUTF8(text, "?"), terms)); !utf8.ValidString(got) {
			t.Errorf("the snippet %q is not UTF-8", got)
		}
	})
}
