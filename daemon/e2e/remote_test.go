package e2e

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"agentd/daemon/cli/client/remote"
	"agentd/daemon/e2e/harness"
	"agentd/daemon/wire"
	"agentd/providers"
)

// sshLink is a laptop that reaches a box through a real ssh and a real sshd on loopback.
type sshLink struct {
	*harness.SSHD
	laptop, box *harness.Daemon
	host        string
}

func newSSHLink(t *testing.T) *sshLink {
	l := &sshLink{laptop: harness.New(t), box: harness.New(t)}
	l.host = "box" + filepath.Base(l.box.Root.Path) // unique, since it decides a port
	l.SSHD = l.laptop.SSHD(l.box.User, l.box.Env)
	return l
}

func (l *sshLink) run(args ...string) harness.Result {
	l.laptop.T.Helper()
	return l.laptop.Run(append([]string{"--host", l.host}, args...)...)
}

func TestCommandsReachAnotherMachine(t *testing.T) {
	t.Parallel()
	l := newSSHLink(t)
	l.run("status").Exits(1, "not running on "+l.host)
	repository := l.box.User.At("my repo")
	repository.Write("README.md", "")
	l.box.Exec("sh", "-c", "cd 'my repo' && git init && git add . && git commit -m start").OK()

	l.run("-C", "my repo", "run", "-b", "far", "@say hello from afar").OK("hello from afar")
	l.box.Connect()
	l.run("-C", "~/my repo", "path", "far").OK(l.box.Paths.Worktrees)
	equal(t, "a daemon on the laptop", l.laptop.Root.Has(l.laptop.Paths.Lock), false)

	const awkward = `it's "$HOME"; a copy.db`
	l.run("backup", awkward).OK()
	equal(t, "the backup is on the box", l.box.User.Has(awkward), true)
	l.run("backup", awkward).Exits(1, "exists already")
	l.run("stop", "--keep-agents").OK("kept the agents")
	l.box.Stop()

	l.box.Program("agentd", `echo 'agentd-relay {"protocol":99,"version":"9.9.9"}'; cat`)
	l.run("ls").Exits(1, "agentd 9.9.9 on "+l.host, "same version")
	l.box.Program("agentd", "exit 127")
	l.run("ls").Exits(1, "not installed on "+l.host)
	l.Sleep(true)
	l.run("ls").Exits(1, "cannot connect to "+l.host)
	l.laptop.Run("--host=-v", "ls").Exits(2, "not a host")
}

func TestVersionMismatchIsNamed(t *testing.T) {
	t.Parallel()
	l := newSSHLink(t)
	l.box.Install(harness.BinaryOfVersion(t, "next"))
	l.run("ls").OK("warning", l.host+" runs agentd next")
	l.box.Connect()
}

func TestForwardedDashboardComesBackAfterSleep(t *testing.T) {
	t.Parallel()
	l := newSSHLink(t)
	l.laptop.Start()
	open := l.laptop.Command("--host", l.host, "open")
	link := firstLine(t, open)
	l.box.Connect()
	browser := *l.box
	browser.URL = fmt.Sprintf("http://127.0.0.1:%d", remote.Host(l.host).Port())
	contains(t, "the link", link, browser.URL+"/#code=")
	with(&browser, "GET", "/daemon", nil, "Authorization", "").Want(401)
	browser.Token = signIn(&browser, link)
	equal(t, "the pid behind the port", harness.Get[wire.DaemonInfo](&browser, "/daemon").PID, l.box.Pid)
	l.run("open").OK(browser.URL + "/#code=") // leaves the port to the first
	_, taken, _ := net.SplitHostPort(heldPort(t).Addr().String())
	l.run("open", "--port", taken).Exits(1, "local port "+taken, "--port")

	s := l.box.Project().Session("demo")
	s.Send("@hold go-on")
	follow := l.laptop.Command("--host", l.host, "attach", s.ID)
	output, err := os.Create(l.laptop.Root.At("followed").Path)
	harness.Must(t, err)
	defer output.Close()
	follow.Stdout = output
	harness.Must(t, follow.Start())
	t.Cleanup(func() { _, _ = follow.Process.Kill(), follow.Wait() })
	followed := func(text string) func() bool {
		return func() bool { return strings.Contains(l.laptop.Root.Read("followed"), text) }
	}
	harness.Eventually(t, "attach to show the turn", followed("before"))

	stream, _ := browserSocket(&browser, browser.URL, "agentd", "bearer."+browser.Token)
	l.Sleep(true)
	awaitClosed(t, stream)
	s.Dir().Write("go-on", "")
	s.AwaitEntry(providers.Assistant, "before after")
	l.Sleep(false)
	harness.Eventually(t, "the forward to come back", func() bool {
		reply, err := browser.Try("GET", "/daemon", nil)
		return err == nil && reply.Status == 200
	})
	harness.Eventually(t, "attach to catch up", followed("after"))

	l.laptop.SignalProcess(follow.Process.Pid, syscall.SIGTERM)
	l.laptop.SignalProcess(open.Process.Pid, syscall.SIGINT)
	harness.Must(t, open.Wait())
	harness.Eventually(t, "the relays to end", func() bool { return len(l.box.Processes("relay")) == 0 })
}
