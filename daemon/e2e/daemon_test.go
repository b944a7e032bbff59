package e2e

import (
	"bufio"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"agentd/daemon/config"
	"agentd/daemon/e2e/harness"
	"agentd/daemon/wire"
	"agentd/providers"
)

// heldTurn starts a turn that lasts until the function that it returns is called, which requires that it ends whole.
func heldTurn(t *testing.T, d *harness.Daemon) (finish func()) {
	t.Helper()
	s := d.Project().Session("demo")
	s.Send("@hold go-on")
	s.AwaitEntry(providers.Assistant, "before")
	return func() {
		t.Helper()
		s.Dir().Write("go-on", "")
		s.AwaitEntry(providers.Assistant, "before after")
		s.Finish()
		equal(t, "the turn's outcome", s.Await(wire.SessionIdle).LastOutcome, "success")
	}
}

// heldPort holds a loopback port until the test ends.
func heldPort(t *testing.T) net.Listener {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	harness.Must(t, err)
	t.Cleanup(func() { listener.Close() })
	return listener
}

func TestOneDaemonHoldsAPrivateHome(t *testing.T) {
	t.Parallel()
	d := harness.New(t)
	harness.Must(t, os.Chmod(d.Paths.Home, 0o755))
	d.Run("status").Exits(1, "not running", d.Paths.Log)
	d.Start()

	for path, want := range map[string]os.FileMode{d.Paths.Home: 0o700, d.Paths.Token: 0o600, d.Paths.Socket: 0o600, d.Paths.Log: 0o600} {
		info, err := os.Stat(path)
		harness.Must(t, err)
		equal(t, "the mode of "+path, info.Mode().Perm(), want)
	}
	d.Run("start").Exits(1, "already running", fmt.Sprint("pid ", d.Pid), d.URL)
	d.Run("start", "--detach").Exits(1, "already running")
	d.Run("status").OK(d.URL, d.Paths.Log)

	d.Stop().OK("No agents were running")
	if d.Root.Has(d.Paths.DaemonJSON) || d.Root.Has(d.Paths.Socket) {
		t.Error("a stopped daemon left daemon.json or its socket")
	}
	d.Run("stop").OK("not running")
}

func TestFailedStartSaysWhy(t *testing.T) {
	t.Parallel()
	d := harness.New(t)
	taken := heldPort(t).Addr().String()
	d.Run("start", "--listen", taken).Exits(1, taken, "already in use", "--listen")
	d.Run("start", "--detach", "--listen", taken).Exits(1, taken, "already in use")
	d.Run("start", "--listen", "7433").Exits(1, "HOST:PORT")
	d.Run("start", "--listen", "0.0.0.0:0").Exits(1, "beyond loopback", "--insecure-listen")

	d.Root.Write(d.Paths.EnvFile, "A=1\nsk-secret\n")
	if said := d.Run("start").Exits(1, d.Paths.EnvFile+", line 2"); strings.Contains(said.Stderr, "sk-secret") {
		t.Errorf("the error quotes the env file: %v", said)
	}
	d.Root.Write(d.Paths.ConfigFile, "listen = '127.0.0.1:0'\npark_aftr = '1m'\n")
	d.Run("start", "--detach").Exits(1, "line 2", "unknown key park_aftr")
	if d.Root.Has(d.Paths.DaemonJSON) {
		t.Error("a failed start left daemon.json")
	}
}

func TestRacingCommandsStartOneDaemon(t *testing.T) {
	t.Parallel()
	d := harness.New(t)
	var racing sync.WaitGroup
	results := make([]harness.Result, 4)
	for i := range results {
		racing.Go(func() { results[i] = d.Run("open", "--print") })
	}
	racing.Wait()
	d.Connect()
	for _, result := range results {
		result.OK(d.URL + "/#code=")
	}
}

func TestHomeTooLongForASocket(t *testing.T) {
	t.Parallel()
	d := harness.New(t)
	home := d.Root.At(strings.Repeat("long-", 30)).Path
	d.Paths, d.Env = config.In(home), append(d.Env, "AGENTD_HOME="+home)
	d.Configure()
	d.Start()
	d.Run("status").OK(home)
}

func TestWhoStopsTheAgents(t *testing.T) {
	t.Parallel()
	const kept, stopped = "kept the agents running", "and 1 agent"
	signal := func(s syscall.Signal) func(*harness.Daemon) string {
		return func(d *harness.Daemon) string { d.Signal(s); return d.Output() }
	}
	for name, tt := range map[string]struct {
		start []string
		end   func(*harness.Daemon) string
		says  string
	}{
		"SIGTERM":              {nil, signal(syscall.SIGTERM), kept},
		"Ctrl-C":               {nil, signal(syscall.SIGINT), stopped},
		"Ctrl-C, keeping them": {[]string{"--keep-agents"}, signal(syscall.SIGINT), kept},
		"stop":                 {nil, func(d *harness.Daemon) string { return d.Stop().Stdout }, stopped},
		"stop, keeping them":   {nil, func(d *harness.Daemon) string { return d.Stop("--keep-agents").Stdout }, kept},
		"stop after a crash":   {nil, func(d *harness.Daemon) string { d.Kill(); return d.Stop().Stdout }, "Stopped 1 agent"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d := harness.New(t)
			d.Start(tt.start...)
			finish := heldTurn(t, d)
			contains(t, "what was said", tt.end(d), tt.says)
			if tt.says != kept {
				equal(t, "agents left", len(d.Processes("demo-agent")), 0)
				return
			}
			d.Start()
			finish()
		})
	}
}

func TestStartOutwaitsADaemonThatIsStillDying(t *testing.T) {
	t.Parallel()
	harness.Eventually(t, "a try in which the test is not held up", func() bool {
		d, port := harness.New(t), heldPort(t)
		start, began := d.Command("start", "--detach", "--listen", port.Addr().String()), time.Now()
		harness.Must(t, start.Start())
		harness.Eventually(t, "the daemon to reach for its port", func() bool { return d.Root.Has(d.Paths.Lock) })
		harness.Must(t, port.Close())
		late := time.Since(began) >= 2*time.Second // that is how long a daemon waits for its port
		err := start.Wait()
		if err != nil && late {
			return false
		}
		harness.Must(t, err)
		d.Run("status").OK(port.Addr().String())
		return true
	})
}

func TestRestartKeepsTheAddressAndTheTurn(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	finish := heldTurn(t, d)
	pid, url := d.Pid, d.URL

	d.Configure(`default_agent = "nobody"`)
	d.Run("restart").Exits(1, "nobody", "left running")
	d.Configure(`default_agent = "demo"`, fmt.Sprintf("listen = %q", heldPort(t).Addr()))
	d.Run("restart").Exits(1, "already in use", "left running")
	equal(t, "the pid after refused restarts", harness.Get[wire.DaemonInfo](d, "/daemon").PID, pid)

	d.Configure(`listen = "127.0.0.1:0"`)
	d.Run("restart").OK(url)
	d.Connect()
	if d.Pid == pid || d.URL != url {
		t.Errorf("pid %d at %s became pid %d at %s; want a new pid at the same address", pid, url, d.Pid, d.URL)
	}
	finish()
}

func TestBackupNeedsNoDaemonAndNeverOverwrites(t *testing.T) {
	t.Parallel()
	d := harness.New(t)
	d.Run("backup", "copy.db").Exits(1, "nothing to back up")
	d.Start()
	d.Project()
	d.Kill() // the project is only in the write-ahead log
	d.Run("backup", "copy.db").OK(d.User.At("copy.db").Path)
	d.Run("backup", "copy.db").Exits(1, "exists already")
	d.Run("backup", "no/such/copy.db").Exits(1, "there is no folder")
	equal(t, "projects in the copy", query(t, d.User.At("copy.db").Path, "SELECT count(*) FROM projects"), "1")
}

func TestDemoTouchesNothingAndCleansUp(t *testing.T) {
	t.Parallel()
	d := harness.New(t)
	d.Root.Write(d.Paths.ConfigFile, "the demo must not read this")
	d.User.Write(".gitconfig", "nor this")
	opened := d.Root.At("opened")
	d.Env = append(d.Env, "BROWSER="+d.Program("browser", fmt.Sprintf(`echo "$HOME $1" > %s.new && mv %[1]s.new %[1]s`, opened.Path)))
	usersFiles := func() []string {
		inHome, _ := filepath.Glob(d.Paths.Home + "/*")
		inUser, _ := filepath.Glob(d.User.Path + "/*")
		return append(inHome, inUser...)
	}
	before := usersFiles()

	cmd := d.Command("demo")
	link := firstLine(t, cmd)
	demo := *d
	demo.URL, _, _ = strings.Cut(link, "/#code=")
	demo.Token = signIn(&demo, link)
	harness.Eventually(t, "two sessions to ask and one to finish", func() bool {
		statuses := map[wire.SessionStatus]int{}
		for _, s := range harness.List[wire.Session](&demo, "/sessions") {
			statuses[s.Status]++
		}
		return statuses[wire.SessionWaiting] == 2 && statuses[wire.SessionIdle] == 1 && opened.Has("")
	})
	project := harness.List[wire.Project](&demo, "/projects")[0]
	harness.Eventually(t, "the finished work to be checked and landed", func() bool {
		landed := harness.Get[wire.Report](&demo, "/projects/"+project.ID+"/report").Landed
		return len(landed) == 1 && landed[0].Check != nil && landed[0].Check.Passed
	})
	contains(t, "what the browser got", d.Root.Read("opened"), d.User.Path+" "+demo.URL+"/#code=")

	d.SignalProcess(cmd.Process.Pid, syscall.SIGINT)
	harness.Must(t, cmd.Wait())
	left, _ := filepath.Glob(d.Root.At("tmp/*").Path)
	equal(t, "temporary files", left, nil)
	equal(t, "the user's files", usersFiles(), before)
	harness.Eventually(t, "every process to end", func() bool { return len(d.Processes()) == 0 })
}

// firstLine starts a command that goes on, and returns the first line that it prints.
func firstLine(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	stdout, err := cmd.StdoutPipe()
	harness.Must(t, err)
	cmd.Stderr = t.Output()
	harness.Must(t, cmd.Start())
	t.Cleanup(func() { _, _ = cmd.Process.Kill(), cmd.Wait() })
	harness.Must(t, stdout.(*os.File).SetReadDeadline(time.Now().Add(harness.Patience())))
	line, err := bufio.NewReader(stdout).ReadString('\n')
	harness.Must(t, err)
	return strings.TrimSpace(line)
}

func TestVersionAndOpenAPINeedNoDaemon(t *testing.T) {
	t.Parallel()
	d := harness.New(t)
	var build struct{ Version, Commit string }
	d.Run("version", "--json").Into(&build)
	d.Run("version").OK("agentd "+build.Version, "commit "+build.Commit)
	offline := d.Run("openapi").OK(`"/auth/exchange"`).Stdout
	if !json.Valid([]byte(offline)) {
		t.Errorf("not JSON: %.200s", offline)
	}
	d.Start()
	equal(t, "the served document", string(d.Do("GET", "/openapi.json", nil).OK().Body), strings.TrimSpace(offline))
}
