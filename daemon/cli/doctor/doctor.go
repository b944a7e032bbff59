// Package doctor finds what keeps agentd from working, and gives the fix for each.
//
// It works with or without a daemon, changes nothing of agentd's, and calls no model.
package doctor

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"agentd/daemon"
	"agentd/daemon/agents"
	"agentd/daemon/config"
	"agentd/daemon/system/keeper"
	"agentd/daemon/version"
	"agentd/daemon/wire"
	"agentd/store"
)

// Status is how a check went.
type Status string

// The statuses.
const (
	OK      Status = "ok"
	Absent  Status = "absent" // something optional is not installed
	Warning Status = "warning"
	Failed  Status = "failed"
)

// Finding is the result of one check.
type Finding struct {
	Check  string `json:"check"`
	Status Status `json:"status"`
	Detail string `json:"detail"`
	Fix    string `json:"fix,omitempty"`
}

// Running is what a daemon that answers says of itself.
type Running struct {
	wire.DaemonInfo
	Agents []wire.Agent
}

type exam struct {
	paths    config.Paths
	cfg      config.Config
	running  *Running
	findings []Finding
}

func (e *exam) add(check string, status Status, detail, fix string) {
	e.findings = append(e.findings, Finding{check, status, detail, fix})
}

// Examine runs every check. Running is nil if no daemon answers.
func Examine(ctx context.Context, paths config.Paths, running *Running) []Finding {
	e := &exam{paths: paths, running: running}
	e.git(ctx)
	if roster := e.settings(); roster != nil {
		e.agents(ctx, roster)
		e.environment()
		e.forges(ctx)
	}
	e.sandbox(ctx)
	e.daemon()
	if _, err := os.Stat(paths.Home); errors.Is(err, fs.ErrNotExist) {
		e.add("data", OK, paths.Home+" will be made at the first start", "")
		return e.findings
	}
	e.permissions()
	e.database(ctx)
	e.projects(ctx)
	e.disk()
	e.runs(ctx)
	return e.findings
}

// The oldest git that has all that agentd uses.
const gitMajor, gitMinor = 2, 39

func (e *exam) git(ctx context.Context) {
	fix := fmt.Sprintf("install git %d.%d or newer", gitMajor, gitMinor)
	out, err := exec.CommandContext(ctx, "git", "version").Output()
	var major, minor int
	if err == nil {
		_, err = fmt.Sscanf(string(out), "git version %d.%d", &major, &minor)
	}
	switch found := strings.TrimSpace(string(out)); {
	case err != nil:
		e.add("git", Failed, fmt.Sprintf("cannot run git: %v", err), fix)
	case major < gitMajor || major == gitMajor && minor < gitMinor:
		e.add("git", Failed, found+" is too old", fix)
	default:
		e.add("git", OK, found, "")
	}
}

// settings returns nil if config.toml or the env file is wrong. Later checks then go by the defaults.
func (e *exam) settings() (roster *agents.Roster) {
	var err error
	if e.cfg, err = config.Load(e.paths.ConfigFile); err == nil {
		roster, err = daemon.Roster(e.paths, e.cfg)
	}
	if err == nil {
		_, err = daemon.Places(slog.New(slog.DiscardHandler), e.paths, e.cfg)
	}
	if err != nil {
		e.cfg = config.Default()
		e.add("settings", Failed, err.Error(), "correct the file; no daemon starts until then")
		return nil
	}
	if _, err := os.Stat(e.paths.ConfigFile); err != nil {
		e.add("settings", OK, "the defaults; there is no "+e.paths.ConfigFile, "")
	} else {
		e.add("settings", OK, e.paths.ConfigFile, "")
	}
	return roster
}

func (e *exam) daemon() {
	if d := e.running; d != nil {
		if d.Version != version.Version || d.Commit != version.Commit {
			e.add("daemon", Warning, fmt.Sprintf("it is %s (%s), but this binary is %s (%s)", d.Version, d.Commit, version.Version, version.Commit),
				"run `agentd restart`; the agents go on")
		} else {
			e.add("daemon", OK, fmt.Sprintf("running (pid %d)", d.PID), "")
		}
		if config.CheckListen(d.Listen, false) != nil {
			e.add("port", Warning, d.Listen+" is beyond loopback, without TLS", "listen on loopback, and use `agentd --host` or a TLS proxy")
		} else {
			e.add("port", OK, "listening on "+d.Listen, "")
		}
		return
	}
	if pid, held, _ := daemon.Holder(e.paths); held { // a lock that cannot be read shows under permissions
		e.add("daemon", Failed, fmt.Sprintf("pid %d holds the lock but does not answer", pid),
			fmt.Sprintf("look at %s, then `kill %d`, which leaves the agents running", e.paths.Log, pid))
		return
	}
	e.add("daemon", OK, "not running", "")
	if slices.ContainsFunc(e.findings, func(f Finding) bool { return f.Check == "settings" && f.Status == Failed }) {
		return // which port is meant is not known
	}
	listener, err := daemon.ListenTCP(e.cfg.Listen, e.cfg.InsecureListen)
	if err != nil {
		cause, fix, _ := strings.Cut(err.Error(), "; ")
		e.add("port", Failed, cause, fix)
		return
	}
	listener.Close()
	e.add("port", OK, e.cfg.Listen+" is free", "")
}

func (e *exam) permissions() {
	before := len(e.findings)
	private := []string{e.paths.Home, e.paths.Token, e.paths.Database, e.paths.Lock}
	if filepath.Dir(e.paths.EnvFile) != e.paths.Home { // which would shield it
		private = append(private, e.paths.EnvFile)
	}
	for _, path := range private {
		info, err := os.Stat(path)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err == nil {
			err = config.CheckOwner(path)
		}
		switch {
		case err != nil:
			e.add("permissions", Failed, err.Error(), "make it yours, with chown and chmod")
		case info.Mode().Perm()&0o077 != 0:
			e.add("permissions", Failed, "other users have access to "+path, fmt.Sprintf("chmod go= %q", path))
		case info.Mode().Perm()&0o200 == 0 && path != e.paths.EnvFile:
			e.add("permissions", Failed, path+" is read-only", fmt.Sprintf("chmod u+rw %q", path))
		}
	}
	if len(e.findings) == before {
		e.add("permissions", OK, e.paths.Home+" is private", "")
	}
}

func (e *exam) database(ctx context.Context) {
	info, err := os.Stat(e.paths.Database)
	if errors.Is(err, fs.ErrNotExist) {
		e.add("database", OK, "it will be made at the first start", "")
		return
	}
	if err == nil {
		err = store.CheckFile(ctx, e.paths.Database)
	}
	if err != nil {
		cause, fix, _ := strings.Cut(err.Error(), "; ")
		e.add("database", Failed, cause, fix)
		return
	}
	e.add("database", OK, "sound, "+humanize.IBytes(uint64(info.Size())), "")
}

func (e *exam) projects(ctx context.Context) {
	projects, _ := store.GetFromFile(ctx, e.paths.Database, (*store.Tx).Projects) // the database has a check of its own
	before := len(e.findings)
	for _, p := range projects {
		_, noCheckout := os.Stat(p.Path)
		if _, noRepository := os.Stat(p.CommonDir); noCheckout != nil || noRepository != nil {
			e.add("projects", Warning, "the repository at "+p.Path+" is gone",
				fmt.Sprintf("if it has moved, run `agentd project move %q NEW`; if not, `agentd project rm %[1]q`", p.Path))
		}
	}
	if len(e.findings) == before {
		e.add("projects", OK, fmt.Sprintf("%d, none missing", len(projects)), "")
	}
}

func (e *exam) disk() {
	switch free, warning, err := daemon.DiskSpace(e.paths, e.cfg); {
	case err != nil:
		e.add("disk", Warning, err.Error(), "check it with df")
	case warning != "":
		e.add("disk", Warning, "only "+humanize.IBytes(free)+" free", "free some, for example with `agentd worktree prune`")
	default:
		e.add("disk", OK, humanize.IBytes(free)+" free", "")
	}
}

func (e *exam) runs(ctx context.Context) {
	dirs, err := keeper.Runs(e.paths.Runs)
	if err != nil {
		e.add("runs", Failed, err.Error(), "make "+e.paths.Runs+" a folder that you can read")
		return
	}
	// Read after the folders: a run is stored before its folder is made.
	known, _ := store.GetFromFile(ctx, e.paths.Database, (*store.Tx).RunIDs) // the database has a check of its own
	alive, stray := 0, 0
	for _, dir := range dirs {
		if keeper.Alive(dir) {
			alive++
		}
		if !slices.Contains(known, filepath.Base(dir)) {
			stray++
		}
	}
	switch {
	case e.running == nil && alive > 0:
		e.add("runs", Warning, fmt.Sprintf("agents running with no daemon: %d", alive), "`agentd start` adopts them, and `agentd stop` ends them")
	case stray > 0:
		e.add("runs", Warning, fmt.Sprintf("folders in %s that belong to no session: %d", e.paths.Runs, stray), "`agentd restart` ends and removes them")
	default:
		e.add("runs", OK, fmt.Sprintf("%d alive, none stray", alive), "")
	}
}
