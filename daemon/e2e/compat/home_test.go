package compat

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"agentd/daemon/e2e/harness"
	"agentd/daemon/system/git/gittest"
	"agentd/daemon/wire"
)

// A scene is one use of agentd that a power cut ends. Each release keeps a data folder of each.
type scene struct {
	name   string
	suffix string // of its folders, after the version
	// play ends with the daemon killed, and returns what that answered before.
	play func(d *harness.Daemon, p *harness.Project) answers
	// check goes on with the work, on a daemon that has opened the kept folder.
	check func(d *harness.Daemon, kept gittest.Dir)
}

var scenes = []scene{
	{"demo", "", playDemo, checkDemo},
	{"agents", "+agents", playAgents, checkAgents},
	{"night", "+night", playNight, checkNight},
}

// TestDataFolders opens the data folders that each release left in testdata/homes, and those that this version writes.
func TestDataFolders(t *testing.T) {
	t.Parallel()
	homes := filepath.Join(harness.Source(), "daemon/e2e/compat/testdata/homes")
	for _, s := range scenes {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			if *keep != "" {
				s.keep(t, filepath.Join(homes, *keep+s.suffix))
			}
			kept, err := os.ReadDir(homes)
			harness.Must(t, err)
			for _, home := range kept {
				if version, _, _ := strings.Cut(home.Name(), "+"); home.Name() == version+s.suffix {
					t.Run(version, func(t *testing.T) {
						t.Parallel()
						s.open(t, filepath.Join(homes, home.Name()))
					})
				}
			}
			t.Run("this version", func(t *testing.T) {
				t.Parallel()
				s.open(t, s.write(t))
			})
		})
	}
}

// open starts a daemon on a kept folder, whose answers must still hold.
func (s scene) open(t *testing.T, path string) {
	d, kept := harness.New(t), gittest.Dir{T: t, Path: path}
	restore(d, kept)
	d.Start()

	var answered answers
	harness.Must(t, json.Unmarshal([]byte(relocated(d, kept.Read(answersFile))), &answered))
	for route, then := range answered {
		for _, lost := range losses("", then, harness.Get[any](d, route)) {
			t.Errorf("GET %s: %s", route, lost)
		}
	}
	s.check(d, kept)
}

// on returns the session of a branch.
func on(d *harness.Daemon, branch string) *harness.Session {
	return d.Session(harness.List[harness.Info](d, "/sessions?branch="+branch)[0].ID)
}

var (
	keptRoot = regexp.MustCompile(rootName + "_*")
	keptTime = regexp.MustCompile(`\b(2\d{3}-\d\d-\d\dT|[12]\d{15}\b)`) // a date other than the zero time, or microseconds
)

// relocated moves a kept text to d's folder, and some years into the past. So what holds
// only for a young folder fails at once, and the date on this machine's clock does not matter.
func relocated(d *harness.Daemon, text string) string {
	const age, date = 3000 * 24 * time.Hour, "2006-01-02T"
	text = keptTime.ReplaceAllStringFunc(text, func(then string) string {
		day, err := time.Parse(date, then)
		if err == nil {
			return day.Add(-age).Format(date)
		}
		micros, err := strconv.ParseInt(then, 10, 64)
		harness.Must(d.T, err)
		return fmt.Sprint(micros - age.Microseconds())
	})
	return keptRoot.ReplaceAllLiteralString(text, d.Root.Path)
}

// restore puts a kept data folder in d's home, with its repository and worktrees.
func restore(d *harness.Daemon, kept gittest.Dir) {
	db, err := sql.Open("sqlite", d.Paths.Database)
	harness.Must(d.T, err)
	defer db.Close()
	_, err = db.Exec(relocated(d, kept.Read(dumpFile)))
	harness.Must(d.T, err)

	d.Exec("sh", "-ec", `git init --quiet "$0"; cd "$0"; git fast-import --quiet <"$1"; git reset --quiet --hard`,
		d.Root.At("shop").Path, kept.At(historyFile).Path).OK()
	for _, branch := range column(d.T, db, `SELECT branch FROM sessions`) {
		d.Root.At("shop").Git("worktree", "add", column(d.T, db, `SELECT doc ->> 'worktree' FROM sessions WHERE branch = ?`, branch)[0], branch)
	}
	for _, path := range column(d.T, db, `SELECT path FROM worktrees`) { // an id is made from the path, which has changed
		_, err := db.Exec(`UPDATE worktrees SET id = ? WHERE path = ?`, wire.WorktreeID(path), path)
		harness.Must(d.T, err)
	}

	for _, folder := range []string{"checks", "runs", "worktrees"} {
		if kept.Has(folder) {
			harness.Must(d.T, os.CopyFS(filepath.Join(d.Paths.Home, folder), os.DirFS(kept.At(folder).Path)))
		}
	}
	runs, _ := filepath.Glob(filepath.Join(d.Paths.Runs, "*"))
	for _, run := range runs {
		restoreRun(d.Root.At(run))
	}
}

func restoreRun(run gittest.Dir) {
	for _, fifo := range []string{"control", "alive"} {
		run.Must(syscall.Mkfifo(run.At(fifo).Path, 0o600))
	}
	unread, _ := filepath.Glob(run.At(unreadFile + "*").Path) // 0.1.0 has all of its output
	for _, path := range unread {
		offset, err := strconv.Atoi(strings.TrimPrefix(filepath.Base(path), unreadFile))
		run.Must(err)
		run.Write(outputFile, strings.Repeat("\x00", offset)+run.Read(path))
		run.Remove(path)
	}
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
