package e2e

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"agentd/daemon/cli/client/remote"
	"agentd/daemon/e2e/harness"
	"agentd/daemon/wire"
	"agentd/providers"
)

// sshLink is a laptop that reaches a box through a real ssh and a real sshd on loopback.
type sshLink struct {
	laptop, box *harness.Daemon
	host        string

	mu     sync.Mutex
	asleep bool
	conns  []*net.TCPConn
}

func newSSHLink(t *testing.T) *sshLink {
	ssh, sshd, keygen := harness.Need(t, "ssh"), harness.Need(t, "sshd"), harness.Need(t, "ssh-keygen")
	l := &sshLink{laptop: harness.New(t), box: harness.New(t)}
	l.host = "box" + filepath.Base(l.box.Root.Path) // unique, since it decides a port
	at := func(name string) string { return l.box.Root.At(name).Path }
	for _, key := range []string{"host_key", "user_key"} {
		l.box.Exec(keygen, "-q", "-t", "ed25519", "-N", "", "-f", at(key)).OK()
	}
	if os.Getuid() == 0 {
		_ = os.MkdirAll("/run/sshd", 0o755) // Debian's sshd wants it of root, and says so if this failed
	}
	// The log-in gets the box's environment and nothing else, and greets as some shells do.
	login := l.box.Program("login", fmt.Sprintf(`echo -n Welcome; cd %s; exec env -i '%s' sh -c "$SSH_ORIGINAL_COMMAND"`, l.box.User.Path, strings.Join(l.box.Env, "' '")))
	l.box.Root.Write("sshd_config", fmt.Sprintf("HostKey %s\nAuthorizedKeysFile %s\nForceCommand %s\nSetEnv HOME=%s\n", at("host_key"), at("user_key.pub"), login, l.box.User.Path)+
		"StrictModes no\nUsePAM no\nPasswordAuthentication no\nPermitUserRC no\nDisableForwarding yes\n")

	listener := heldPort(t)
	l.laptop.Root.Write("known_hosts", "box "+l.box.Root.Read("host_key.pub"))
	l.laptop.Root.Write("ssh_config", fmt.Sprintf("HostName 127.0.0.1\nPort %d\nHostKeyAlias box\nIdentityFile %s\nUserKnownHostsFile %s\n",
		listener.Addr().(*net.TCPAddr).Port, at("user_key"), l.laptop.Root.At("known_hosts").Path)+"IdentitiesOnly yes\nIdentityAgent none\nBatchMode yes\nKexAlgorithms curve25519-sha256\n")
	l.laptop.Program("ssh", fmt.Sprintf(`exec %s -F %s "$@"`, ssh, l.laptop.Root.At("ssh_config").Path))

	var serving sync.WaitGroup
	t.Cleanup(func() { listener.Close(); l.sleep(true); serving.Wait() })
	serving.Go(func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			serving.Go(func() {
				l.serve(conn.(*net.TCPConn), exec.Command(sshd, "-i", "-f", at("sshd_config"), "-E", at("sshd.log")))
			})
		}
	})
	return l
}

// serve runs sshd as inetd would, so the test knows the port beforehand and can cut a connection.
func (l *sshLink) serve(conn *net.TCPConn, sshd *exec.Cmd) {
	defer conn.Close()
	l.mu.Lock()
	asleep := l.asleep
	l.conns = append(l.conns, conn)
	l.mu.Unlock()
	if socket, err := conn.File(); err == nil {
		defer socket.Close()
		if sshd.Stdin, sshd.Stdout, sshd.Env = socket, socket, []string{}; !asleep {
			_ = sshd.Run() // it fails when it is cut off
		}
	}
}

func (l *sshLink) sleep(asleep bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.asleep = asleep
	for _, conn := range l.conns {
		if asleep {
			_, _ = conn.CloseWrite(), conn.CloseRead() // some are closed already
		}
	}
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
	l.sleep(true)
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
	l.sleep(true)
	awaitClosed(t, stream)
	s.Dir().Write("go-on", "")
	s.AwaitEntry(providers.Assistant, "before after")
	l.sleep(false)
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
