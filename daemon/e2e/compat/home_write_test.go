package compat

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	_ "modernc.org/sqlite"

	"agentd/daemon/e2e/harness"
	"agentd/daemon/system/git/gittest"
)

// The files of a kept data folder, beside its folders.
const (
	dumpFile    = "agentd.sql"
	historyFile = "repository.fast-export"
	answersFile = "answers.json" // what the version that wrote it answered, by route
)

// Of an agent's output only the unread part is kept, with its offset after this name. The daemon trims the
// rest away too, and there the CLIs describe their commands and models in words that are not ours to keep.
const (
	outputFile = "out.jsonl"
	unreadFile = outputFile + ".from-"
)

// answers are those of a daemon, by route.
type answers map[string]any

func ask(d *harness.Daemon, routes ...string) answers {
	answered := answers{}
	for _, route := range routes {
		answered[route] = harness.Get[any](d, route)
	}
	return answered
}

// awaitOutput waits until the output of so many agents matches pattern, which needs no daemon.
func awaitOutput(d *harness.Daemon, agents int, pattern string) {
	matches := regexp.MustCompile(pattern).MatchString
	harness.Eventually(d.T, "the agents to write "+pattern, func() bool {
		outputs, _ := filepath.Glob(filepath.Join(d.Paths.Runs, "*", outputFile))
		return len(slices.DeleteFunc(outputs, func(path string) bool { return !matches(d.Root.Read(path)) })) == agents
	})
}

func (s scene) keep(t *testing.T, path string) {
	if _, err := os.Stat(path); err == nil {
		t.Fatalf("%s is kept already; delete it only if that version was never released", path)
	}
	harness.Must(t, os.CopyFS(path, os.DirFS(s.write(t))))
}

// write plays the scene, and returns a folder with what the power cut left.
func (s scene) write(t *testing.T) string {
	d, out := harness.Start(t), gittest.Dir{T: t, Path: t.TempDir()}
	repo := d.Root.At("shop")
	d.Root.Git("init", "--quiet", "--template=", "--initial-branch=main", "shop")
	repo.Git("config", "user.name", "Test")
	repo.Git("config", "user.email", "test@example.com")
	repo.Commit("README.md", "A shop.\n")
	answered := s.play(d, d.AddProject(repo).Trust())
	d.PowerOff()

	encoded, err := json.MarshalIndent(answered, "", " ")
	harness.Must(t, err)
	keepFile(d, out, answersFile, string(encoded)+"\n")
	db, err := sql.Open("sqlite", d.Paths.Database)
	harness.Must(t, err)
	defer db.Close()
	keepFile(d, out, dumpFile, dump(t, db))
	keepFile(d, out, historyFile, repo.Git("fast-export", "--all")+"\n")
	for _, path := range filesOf(d) {
		name, text := strings.TrimPrefix(path, d.Paths.Home+"/"), d.Root.Read(path)
		switch filepath.Base(name) {
		case outputFile:
			var cursor int
			harness.Must(t, db.QueryRow(`SELECT cursor FROM runs WHERE id = ?`, filepath.Base(filepath.Dir(name))).Scan(&cursor))
			name, text = filepath.Join(filepath.Dir(name), fmt.Sprint(unreadFile, cursor)), text[cursor:]
		case "err.log":
			text = "" // the CLI's own words
		case "run.json":
			text = strings.ReplaceAll(text, harness.Binary(t), rootName+"/bin/agentd") // no offset points into it
			text = pinnedFolder.ReplaceAllString(text, `"`+rootName+"/bin/")
		}
		keepFile(d, out, name, text)
	}
	return out.Path
}

// filesOf lists the logs of checks, the files of runs, and what the worktrees have that git does not.
func filesOf(d *harness.Daemon) []string {
	logs, _ := filepath.Glob(filepath.Join(d.Paths.Checks, "*"))
	runs, _ := filepath.Glob(filepath.Join(d.Paths.Runs, "*", "*.*")) // the FIFOs and the token have no dot
	links, _ := filepath.Glob(filepath.Join(d.Paths.Worktrees, "*", "*", ".git"))
	files := slices.Concat(logs, runs)
	for _, link := range links {
		worktree := filepath.Dir(link)
		for name := range strings.FieldsSeq(d.Root.At(worktree).Git("ls-files", "--others")) {
			files = append(files, filepath.Join(worktree, name))
		}
	}
	return files
}

var pinnedFolder = regexp.MustCompile(`"[^"]*/node_modules/[^"]*/`)

const rootName = "/SCRATCH"

// anonymous hides the daemon's folder behind a name of the same length, which keeps every byte offset right.
func anonymous(d *harness.Daemon, text string) string {
	root := d.Root.Path
	hidden := rootName + strings.Repeat("_", len(root)-len(rootName))
	inBlob := func(path string) string { return fmt.Sprintf("%X", path) }
	inName := func(path string) string { return notInName.ReplaceAllString(path, "-") }
	return strings.NewReplacer(root, hidden, inBlob(root), inBlob(hidden), inName(root), inName(hidden)).Replace(text)
}

// notInName is what Claude Code replaces to name a folder of transcripts after a path.
var notInName = regexp.MustCompile(`[^A-Za-z0-9]`)

func keepFile(d *harness.Daemon, out gittest.Dir, name, text string) {
	text = anonymous(d, text)
	for _, local := range []string{os.TempDir() + "/", filepath.Base(filepath.Dir(d.Root.Path)), harness.Source(), "node_modules"} {
		if at := strings.Index(text, local); at >= 0 {
			d.T.Fatalf("%s holds a path of this machine: %.200s", name, text[at:])
		}
	}
	out.Write(name, text)
}

// dump returns the database as SQL. Indexes and triggers come last, so that loading it sets none off.
func dump(t *testing.T, db *sql.DB) string {
	query := func(query string, args ...any) []string { return column(t, db, query, args...) }
	const tables = `FROM sqlite_schema s JOIN pragma_table_list l USING (name) WHERE l.schema = 'main' AND `
	lines := query(`SELECT sql || ';' ` + tables + `l.type IN ('table', 'virtual') AND name NOT LIKE 'sqlite_%' ORDER BY s.rowid`)
	// SQLite makes and fills its own tables, and those behind a virtual one, so each is emptied first.
	for _, table := range query(`SELECT name ` + tables + `l.type IN ('table', 'shadow') AND name NOT LIKE 'sqlite_stat%' ORDER BY name = 'sqlite_sequence', s.rowid`) {
		values := query(`SELECT 'quote("' || name || '")' FROM pragma_table_info(?)`, table)
		lines = append(lines, fmt.Sprintf("DELETE FROM %s;", table))
		lines = append(lines, query(fmt.Sprintf(`SELECT 'INSERT INTO %s VALUES (' || %s || ');' FROM %[1]s`, table, strings.Join(values, " || ', ' || ")))...)
	}
	lines = append(lines, query(`SELECT sql || ';' FROM sqlite_schema WHERE type != 'table' AND sql IS NOT NULL ORDER BY rowid`)...)
	return "BEGIN;\n" + strings.Join(lines, "\n") + "\nCOMMIT;\n"
}

// column returns the one column of a query's rows.
func column(t testing.TB, db *sql.DB, query string, args ...any) (values []string) {
	rows, err := db.Query(query, args...)
	harness.Must(t, err)
	defer rows.Close()
	for rows.Next() {
		var value string
		harness.Must(t, rows.Scan(&value))
		values = append(values, value)
	}
	harness.Must(t, rows.Err())
	return values
}
