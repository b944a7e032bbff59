package harness

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/pelletier/go-toml/v2"

	"agentd/daemon/config"
	"agentd/daemon/e2e/model"
	"agentd/daemon/system/git/gittest"
	"agentd/providers/builtin"
)

// Daemon is one installation of agentd, running or not.
type Daemon struct {
	T     testing.TB
	Root  gittest.Dir   // holds all of the below, and any scratch file of the test's
	User  gittest.Dir   // HOME, where the agents keep their configuration and transcripts
	Paths config.Paths  // the files in AGENTD_HOME
	Env   []string      // the whole environment of every process; append to it before Start
	Model *model.Server // what the real CLIs talk to

	URL   string // these three are set by Start and Connect
	Token string
	Pid   int

	config Fields
	exited chan struct{} // closed when the process that Start began has ended
}

// Fields is a JSON object or a TOML table.
type Fields = map[string]any

// New prepares a daemon without starting it. Each of settings is TOML for its config.toml.
func New(t testing.TB, settings ...string) *Daemon {
	t.Helper()
	if scratch == "" {
		t.Fatal("this package's TestMain must call harness.Main")
	}
	dir, err := os.MkdirTemp(scratch, "")
	Must(t, err)
	root := gittest.Dir{T: t, Path: dir}
	d := &Daemon{T: t, Root: root, User: root.At("user"), Paths: config.In(root.At("home").Path), config: baseConfig()}
	for _, name := range []string{"bin", "home", "tmp", "user"} {
		Must(t, os.Mkdir(root.At(name).Path, 0o700))
	}
	d.User.Write(".gitconfig", "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n")
	d.Install(Binary(t))
	d.Configure(settings...)

	system, err := systemPrograms()
	Must(t, err)
	d.Model, err = model.Start(0)
	Must(t, err)
	t.Cleanup(d.cleanUp)
	d.Env, err = d.Model.Configure(d.User.Path)
	Must(t, err)
	d.Env = append(d.Env,
		"AGENTD_HOME="+d.Paths.Home,
		"HOME="+d.User.Path,
		"TMPDIR="+root.At("tmp").Path,
		"PATH="+root.At("bin").Path+":"+system,
		"SHELL=/bin/bash",
		"LANG=C.UTF-8",
		"GIT_CONFIG_NOSYSTEM=1",
		"GORACE=atexit_sleep_ms=0 log_path="+root.At(raceLog).Path,
	)
	return d
}

func baseConfig() Fields {
	agents := Fields{}
	for name, agent := range pinned {
		if _, spoken := builtin.Protocols()[agent.protocol]; spoken && agent.path() != "" {
			agents[name] = Fields{"protocol": agent.protocol, "command": append([]string{agent.path()}, agent.args...), "env": agent.env()}
		}
	}
	return Fields{"listen": "127.0.0.1:0", "default_agent": "demo", "low_disk_mb": 0, "agents": agents}
}

// Configure lays TOML over config.toml, key by key. The daemon reads it when it next starts.
func (d *Daemon) Configure(settings ...string) {
	d.T.Helper()
	for _, text := range settings {
		var layer Fields
		Must(d.T, toml.Unmarshal([]byte(text), &layer))
		merge(d.config, layer)
	}
	text, err := toml.Marshal(d.config)
	Must(d.T, err)
	d.Root.Write(d.Paths.ConfigFile, string(text))
}

// Setting returns a top-level key of config.toml.
func (d *Daemon) Setting(key string) string { return fmt.Sprint(d.config[key]) }

func merge(base, layer Fields) {
	for key, value := range layer {
		below, isTable := base[key].(Fields)
		if above, ok := value.(Fields); ok && isTable {
			merge(below, above)
		} else {
			base[key] = value
		}
	}
}

// Executable is where this installation's agentd is.
func (d *Daemon) Executable() string { return d.Root.At("bin/agentd").Path }

// Install puts a binary in agentd's place, as an upgrade does. What is running goes on.
func (d *Daemon) Install(binary string) {
	d.T.Helper()
	next := d.Executable() + ".next"
	if os.Link(binary, next) != nil { // on another file system
		Must(d.T, os.Symlink(binary, next))
	}
	Must(d.T, os.Rename(next, d.Executable()))
}

// Program puts a shell script on the PATH of the daemon and its agents, and returns its path.
func (d *Daemon) Program(name, script string) string {
	d.T.Helper()
	// Another process makes the copy that is run. A file that this one wrote may still be
	// open in a parallel test's fork, and would then fail to start with "text file busy".
	path := filepath.Join(d.Root.Path, "bin", name)
	d.Root.Write(path+".sh", "#!/bin/bash\n"+script+"\n")
	d.Exec("install", path+".sh", path).OK()
	return path
}

// FakeAgent configures an agent that is a shell script, for output that no real CLI can be made to write.
func (d *Daemon) FakeAgent(name, protocol, script string) {
	d.T.Helper()
	merge(d.config, Fields{"agents": Fields{name: Fields{"protocol": protocol, "command": []string{d.Program(name, script)}}}})
	d.Configure()
}
