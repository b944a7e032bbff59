package harness

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// Files in a daemon's Root.
const (
	outputLog = "daemon.out"
	raceLog   = "race" // the detector adds ".PID"
)

// Start runs a new daemon until the test ends. Each of settings is TOML for its config.toml.
func Start(t testing.TB, settings ...string) *Daemon {
	t.Helper()
	d := New(t, settings...)
	d.Start()
	return d
}

// AtNoon puts the daemon in a time zone where it is about noon, so that no day ends during the test. Call it before Start.
func (d *Daemon) AtNoon() *Daemon {
	d.Env = append(d.Env, fmt.Sprintf("TZ=NOON%+d", time.Now().UTC().Hour()-12))
	return d
}

// Start runs "agentd start" with args and waits until it answers. The port may differ from the last one's.
func (d *Daemon) Start(args ...string) {
	d.T.Helper()
	output, err := os.OpenFile(d.Root.At(outputLog).Path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	Must(d.T, err)
	defer output.Close()
	cmd := d.Command(append([]string{"start"}, args...)...)
	cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = output, output, InterruptedWithParent()
	Must(d.T, cmd.Start())
	exited := make(chan struct{})
	go func() {
		_ = cmd.Wait() // tests end it by signals
		close(exited)
	}()
	d.exited = exited
	Eventually(d.T, "the daemon to answer", func() bool {
		select {
		case <-exited:
			d.T.Fatalf("the daemon ended at once: %v", cmd.ProcessState)
		default:
		}
		return d.announced() && d.Pid == cmd.Process.Pid
	})
}

// Connect points the helpers at a daemon that a command started, such as "agentd run" or "agentd restart".
func (d *Daemon) Connect() {
	d.T.Helper()
	d.exited = nil
	Eventually(d.T, "a daemon to answer", func() bool { return d.announced() && d.owns(d.Pid) })
}

// announced reads daemon.json, which a killed daemon leaves behind.
func (d *Daemon) announced() bool {
	var announcement struct {
		Pid int
		URL string
	}
	text, err := os.ReadFile(d.Paths.DaemonJSON)
	if err != nil || json.Unmarshal(text, &announcement) != nil {
		return false
	}
	token, err := os.ReadFile(d.Paths.Token)
	d.Pid, d.URL, d.Token = announcement.Pid, announcement.URL, strings.TrimSpace(string(token))
	return err == nil
}

// Signal sends the daemon alone a signal that ends it, and waits until it has.
func (d *Daemon) Signal(signal syscall.Signal) {
	d.T.Helper()
	d.SignalProcess(d.Pid, signal)
	d.awaitExit()
}

// Kill crashes the daemon. Its agents go on.
func (d *Daemon) Kill() {
	d.T.Helper()
	d.Signal(syscall.SIGKILL)
}

// Stop runs "agentd stop" with args and waits until the daemon is gone.
func (d *Daemon) Stop(args ...string) Result {
	d.T.Helper()
	result := d.Run(append([]string{"stop"}, args...)...).OK()
	d.awaitExit()
	return result
}

// Restart crashes the daemon and starts the next one.
func (d *Daemon) Restart() {
	d.T.Helper()
	d.Kill()
	d.Start()
}

// PowerOff kills the daemon, the keepers and the agents, with no chance for any of them to react.
func (d *Daemon) PowerOff() {
	d.T.Helper()
	d.killAll()
	d.awaitExit()
}

func (d *Daemon) awaitExit() {
	d.T.Helper()
	Eventually(d.T, "the daemon to end", func() bool {
		select {
		case <-d.exited:
			return true
		default:
			return d.exited == nil && !d.owns(d.Pid)
		}
	})
}

// Output returns what the daemons that Start ran have printed.
func (d *Daemon) Output() string { return readIfThere(d.Root.At(outputLog).Path) }

// Log returns the daemon's log.
func (d *Daemon) Log() string { return readIfThere(d.Paths.Log) }

func (d *Daemon) cleanUp() {
	if !d.Root.Has("") {
		return // done already
	}
	defer os.RemoveAll(d.Root.Path)
	defer d.Model.Close()
	defer d.killAll()

	running := d.announced() && d.owns(d.Pid)
	var conversations string
	if running {
		conversations = d.conversationsIfFailed()
		if stop := d.Run("stop"); stop.Code != 0 {
			d.T.Errorf("the daemon did not stop: %v", stop)
		} else if !comesTrue(func() bool { return len(d.Processes()) == 0 }) {
			d.T.Errorf(`"agentd stop" left processes running: %v`, d.Processes())
		}
	}
	if running && d.exited != nil && !d.T.Failed() {
		<-d.exited
	}
	races, _ := filepath.Glob(d.Root.At(raceLog + ".*").Path)
	for _, path := range races {
		d.T.Errorf("the race detector reported:\n%s", readIfThere(path))
	}
	printed := d.Output() + readIfThere(d.Paths.CrashLog)
	for _, alarm := range []string{"DATA RACE", "panic: ", "fatal error: "} {
		if at := strings.Index(printed, alarm); at >= 0 {
			d.T.Errorf("the daemon printed:\n%.8000s", printed[at:])
		}
	}
	if d.T.Failed() {
		d.T.Logf("%s\nthe daemon's output ends:\n%s\nits log ends:\n%s", conversations, lastLines(printed, 10), lastLines(d.Log(), 25))
	}
}

func (d *Daemon) conversationsIfFailed() string {
	if !d.T.Failed() {
		return ""
	}
	// The daemon may be the broken part, so nothing here fails.
	fetch := func(path string, into any) {
		if reply, err := d.Try("GET", path, nil); err == nil {
			_ = json.Unmarshal(reply.Body, into)
		}
	}
	var report strings.Builder
	var sessions page[Info]
	fetch("/sessions?limit=5", &sessions)
	for _, s := range sessions.Items {
		var entries page[Entry]
		fetch("/sessions/"+s.ID+"/entries?limit=40", &entries)
		fmt.Fprintf(&report, "\n%s on %q in %s mode is %s %s%v\n", s.Agent, s.Branch, s.Mode, s.Status, s.StatusReason, Entries(entries.Items))
	}
	return report.String()
}

func readIfThere(path string) string {
	text, _ := os.ReadFile(path)
	return string(text)
}

func lastLines(text string, n int) string {
	lines := strings.Split(strings.TrimSpace(text), "\n")
	return strings.Join(lines[max(0, len(lines)-n):], "\n")
}
