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
	"syscall"
	"testing"

	"agentd/daemon/e2e/harness"
	"agentd/daemon/system/git/gittest"
	"agentd/providers"
)

// TestDataFolders opens the data folder that each release left in testdata/homes, and one that this version writes.
func TestDataFolders(t *testing.T) {
	t.Parallel()
	homes := gittest.Dir{T: t, Path: harness.Source()}.At("daemon/e2e/compat/testdata/homes")
	if *keep != "" {
		if homes.Has(*keep) {
			t.Fatalf("%s is kept already; delete it only if that version was never released", homes.At(*keep).Path)
		}
		written := gittest.Dir{T: t, Path: t.TempDir()}
		writeHome(t, written)
		homes.Must(os.CopyFS(homes.At(*keep).Path, os.DirFS(written.Path)))
	}
	kept, err := os.ReadDir(homes.Path)
	harness.Must(t, err)
	for _, home := range kept {
		t.Run(home.Name(), func(t *testing.T) {
			t.Parallel()
			checkHome(t, gittest.Dir{T: t, Path: homes.At(home.Name()).Path})
		})
	}
	t.Run("this version", func(t *testing.T) {
		t.Parallel()
		written := gittest.Dir{T: t, Path: t.TempDir()}
		writeHome(t, written)
		checkHome(t, written)
	})
}

func checkHome(t *testing.T, kept gittest.Dir) {
	d := harness.New(t)
	restore(d, kept)
	d.Start()

	var answers map[string]any
	harness.Must(t, json.Unmarshal([]byte(relocated(d, kept.Read(answersFile))), &answers))
	for route, then := range answers {
		for _, lost := range losses("", then, harness.Get[any](d, route)) {
			t.Errorf("GET %s: %s", route, lost)
		}
	}
	on := func(branch string) *harness.Session {
		return d.Session(harness.List[harness.Info](d, "/sessions?branch="+branch)[0].ID)
	}

	busy := on("busy")
	busy.AwaitEntry(providers.Assistant, queuedReply)
	want := []string{"before after", unreadReply, queuedReply}
	harness.Eventually(t, "the last reply to be whole", func() bool { return busy.Entries().Reply() == queuedReply })
	if got := busy.Entries().Of(providers.Assistant).Contents(); !slices.Equal(got, want) {
		t.Errorf("the run that was cut off has the replies %q, want %q", got, want)
	}

	long := on("long")
	cut := long.Entries().With("BIG<").Last()
	whole := harness.Get[harness.Entry](d, long.Route(fmt.Sprint("/entries/", cut.Index))).Content
	if want := len("BIG<>BIG") + 64<<10; !cut.Truncated || len(whole) != want || !strings.HasSuffix(whole, ">BIG") {
		t.Errorf("the long reply has %d bytes, want %d, and fewer in a list", len(whole), want)
	}

	finished := on("finished")
	finished.Dir().Write("notes.txt", "première") // as its turn left it; a kept folder has no worktrees
	finished.Dir().Write("mine.txt", "written by hand")
	finished.CatchUp()
	if reply := finished.Turn("@recall marmalade").Reply(); reply != "recall:yes" {
		t.Errorf("the agent woke without its memory: %q", reply)
	}
	if turn := finished.Turn(grantedCommand); len(turn.Of(providers.ToolResult)) != 1 { // Turn fails if it asks
		t.Errorf("the granted command did not run: %v", turn)
	}
	wrote := finished.Entries().Of(providers.User).With("@write").Last()
	d.Run("rewind", finished.ID, fmt.Sprint(wrote.Index), "--files-only").OK()
	if dir := finished.Dir(); dir.Has("notes.txt") || !dir.Has("mine.txt") {
		t.Errorf("a rewind of an old turn must take its file and leave the user's, but left:\n%s", dir.Git("status", "--short"))
	}
	next := harness.Post[harness.Fields](d, "/projects/"+finished.Info().ProjectID+"/tasks", harness.Fields{"title": "Ship"})
	if strings.Contains(kept.Read(answersFile), fmt.Sprintf(`"id": %q`, next["id"])) {
		t.Errorf("a new task got the id of an old one, %v", next["id"])
	}
}

var keptRoot = regexp.MustCompile(rootName + "_*")

func relocated(d *harness.Daemon, text string) string {
	return keptRoot.ReplaceAllLiteralString(text, d.Root.Path)
}

// restore puts a kept data folder in d's home, with its repository and worktrees.
func restore(d *harness.Daemon, kept gittest.Dir) {
	db, err := sql.Open("sqlite", d.Paths.Database)
	harness.Must(d.T, err)
	defer db.Close()
	_, err = db.Exec(relocated(d, kept.Read(dumpFile)))
	harness.Must(d.T, err)

	harness.Must(d.T, os.CopyFS(d.Paths.Runs, os.DirFS(kept.At("runs").Path)))
	runs, _ := filepath.Glob(filepath.Join(d.Paths.Runs, "*"))
	for _, run := range runs {
		for _, fifo := range []string{"control", "alive"} {
			harness.Must(d.T, syscall.Mkfifo(filepath.Join(run, fifo), 0o600))
		}
	}

	d.Exec("sh", "-ec", `git init --quiet "$0"; cd "$0"; git fast-import --quiet <"$1"; git reset --quiet --hard`,
		d.Root.At("shop").Path, kept.At(historyFile).Path).OK()
	rows, err := db.Query(`SELECT branch, doc ->> 'worktree' FROM sessions`)
	harness.Must(d.T, err)
	defer rows.Close()
	for rows.Next() {
		var branch, worktree string
		harness.Must(d.T, rows.Scan(&branch, &worktree))
		d.Root.At("shop").Git("worktree", "add", worktree, branch)
	}
	harness.Must(d.T, rows.Err())
}

// losses lists what then has and now lacks or has otherwise. Fields that are new do not count.
func losses(at string, then, now any) (lost []string) {
	switch then := then.(type) {
	case harness.Fields:
		if now, ok := now.(harness.Fields); ok {
			for name, field := range then {
				lost = append(lost, losses(at+"."+name, field, now[name])...)
			}
			return lost
		}
	case []any:
		if now, ok := now.([]any); ok && len(now) == len(then) {
			for i, item := range then {
				lost = append(lost, losses(fmt.Sprintf("%s[%d]", at, i), item, now[i])...)
			}
			return lost
		}
	default:
		if then == now {
			return nil
		}
	}
	return []string{fmt.Sprintf("%s is %.300v, and was %.300v", at, now, then)}
}
