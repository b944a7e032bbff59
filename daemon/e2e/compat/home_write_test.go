package compat

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	_ "modernc.org/sqlite"

	"agentd/daemon/e2e/harness"
	"agentd/daemon/system/git/gittest"
	"agentd/providers"
)

// The files of a kept data folder, beside runs/.
const (
	dumpFile    = "agentd.sql"
	historyFile = "repository.fast-export"
	answersFile = "answers.json" // what the version that wrote it answered, by route
)

// What the sessions of every kept folder did. TestDataFolders relies on these.
const (
	grantedCommand = "@bash git tag --force granted"
	unreadReply    = "written while no daemon ran"
	queuedReply    = "sent by a later daemon"
)

// writeHome uses agentd until the power fails in mid-turn, and keeps what is left in the folder out.
func writeHome(t *testing.T, out gittest.Dir) {
	d := harness.Start(t)
	repo := d.Root.At("shop")
	d.Root.Git("init", "--quiet", "--template=", "--initial-branch=main", "shop")
	repo.Git("config", "user.name", "Test")
	repo.Git("config", "user.email", "test@example.com")
	repo.Commit("README.md", "A shop.\n")
	p := d.AddProject(repo).Trust()
	fillBoard(d, p)
	d.Do("PATCH", "/budget", harness.Fields{"daily_usd": 25}).OK()

	finished := p.Session("demo", harness.Fields{"branch": "finished"})
	finished.Send("@think about marmalade @then " + grantedCommand)
	finished.Answer(finished.Approval(), providers.AllowSession)
	finished.Finish()
	finished.Turn("@write notes.txt première @then @say 完了")
	finished.Set(harness.Fields{"title": "Finished work", "pinned": true, "budget_usd": 5})
	finished.Stop()

	long := p.Session("demo", harness.Fields{"branch": "long"})
	long.Turn("@bigline 0.0625") // just more than a list shows
	long.Stop()

	busy := p.Session("demo", harness.Fields{"branch": "busy"})
	busy.Send("@hold gate @then @say " + unreadReply)
	busy.AwaitEntry(providers.Assistant, "before")
	busy.Send("@say " + queuedReply)

	search := "/search?q=marmalade"
	harness.Eventually(t, "the search index", func() bool { return len(harness.List[any](d, search)) == 2 })
	answers := map[string]any{}
	for _, route := range []string{
		"/projects", search, "/usage?by=session&session_id=" + finished.ID, "/usage/tools?session_id=" + finished.ID,
		finished.Route(""), finished.Route("/entries"), finished.Route("/checkpoints"),
		p.Route("/board"), p.Route("/tasks"), p.Route("/notes"), p.Route("/records"), p.Route("/handoff/versions"),
	} {
		answers[route] = harness.Get[any](d, route)
	}

	gate := busy.Dir()
	d.Kill()
	gate.Write("gate", "")
	harness.Eventually(t, "the turn to end unseen", func() bool {
		outputs, _ := filepath.Glob(filepath.Join(d.Paths.Runs, "*", "out.jsonl"))
		return len(outputs) == 1 && strings.Contains(d.Root.Read(outputs[0]), `"type":"result"`)
	})
	d.PowerOff()

	encoded, err := json.MarshalIndent(answers, "", " ")
	harness.Must(t, err)
	keepFile(d, out, answersFile, string(encoded)+"\n")
	keepFile(d, out, dumpFile, dump(d))
	keepFile(d, out, historyFile, repo.Git("fast-export", "--all")+"\n")
	files, _ := filepath.Glob(filepath.Join(d.Paths.Runs, "*", "*.*")) // the FIFOs have no dot
	for _, path := range files {
		keepFile(d, out, strings.TrimPrefix(path, d.Paths.Home+"/"), d.Root.Read(path))
	}
}

func fillBoard(d *harness.Daemon, p *harness.Project) {
	first := harness.Post[harness.Fields](d, p.Route("/tasks"), harness.Fields{"title": "Add a basket", "priority": 1})
	d.Do("POST", p.Route("/tasks"), harness.Fields{"title": "Take payments", "description": "By card", "depends_on": []any{first["id"]}}).OK()
	d.Do("POST", p.Route("/notes"), harness.Fields{"kind": "decision", "content": "Prices are in cents"}).OK()
	d.Do("POST", p.Route("/handoff"), harness.Fields{"last_summary": "The basket is planned"}).OK()
	d.Do("POST", p.Route("/handoff"), harness.Fields{"open_todos": []string{"Round the tax"}}).OK()
}

// anonymous hides the daemon's folder behind a name of the same length, which keeps every byte offset right.
func anonymous(d *harness.Daemon, text string) string {
	return strings.ReplaceAll(text, d.Root.Path, rootName+strings.Repeat("_", len(d.Root.Path)-len(rootName)))
}

const rootName = "/SCRATCH"

func keepFile(d *harness.Daemon, out gittest.Dir, name, text string) {
	text = anonymous(d, text)
	if filepath.Base(name) == "run.json" { // no offset points into it
		text = strings.ReplaceAll(text, harness.Binary(d.T), rootName+"/bin/agentd")
	}
	for _, local := range []string{os.TempDir() + "/", harness.Source()} {
		if at := strings.Index(text, local); at >= 0 {
			d.T.Fatalf("%s holds a path of this machine: %.200s", name, text[at:])
		}
	}
	out.Write(name, text)
}

// dump returns the database as SQL. Indexes and triggers come last, so that loading it sets none off.
func dump(d *harness.Daemon) string {
	db, err := sql.Open("sqlite", d.Paths.Database)
	harness.Must(d.T, err)
	defer db.Close()
	query := func(query string, args ...any) (lines []string) {
		rows, err := db.Query(query, args...)
		harness.Must(d.T, err)
		defer rows.Close()
		for rows.Next() {
			var line string
			harness.Must(d.T, rows.Scan(&line))
			lines = append(lines, line)
		}
		harness.Must(d.T, rows.Err())
		return lines
	}
	const tables = `FROM sqlite_schema s JOIN pragma_table_list l USING (name) WHERE l.schema = 'main' AND `
	lines := query(`SELECT sql || ';' ` + tables + `l.type IN ('table', 'virtual') AND name NOT LIKE 'sqlite_%' ORDER BY s.rowid`)
	// SQLite makes and fills its own tables, and those behind a virtual one, so each is emptied first.
	for _, table := range query(`SELECT name ` + tables + `l.type IN ('table', 'shadow') AND name NOT LIKE 'sqlite_stat%' ORDER BY name = 'sqlite_sequence', s.rowid`) {
		values := query(`SELECT 'quote("' || name || '")' FROM pragma_table_info(?)`, table)
		lines = append(lines, fmt.Sprintf("DELETE FROM %s;", table))
		lines = append(lines, query(fmt.Sprintf(`SELECT 'INSERT INTO %s VALUES (' || %s || ');' FROM %[1]s`, table, strings.Join(values, " || ', ' || ")))...)
	}
	lines = append(lines, query(`SELECT sql || ';' FROM sqlite_schema WHERE type != 'table' AND sql IS NOT NULL ORDER BY rowid`)...)
	inBlob := func(text string) string { return fmt.Sprintf("%X", text) }
	text := "BEGIN;\n" + strings.Join(lines, "\n") + "\nCOMMIT;\n"
	return strings.ReplaceAll(text, inBlob(d.Root.Path), inBlob(anonymous(d, d.Root.Path)))
}
