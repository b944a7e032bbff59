package harness

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"

	"agentd/daemon/system/git/gittest"
)

// SSHD is a real one on loopback.
type SSHD struct {
	mu     sync.Mutex
	asleep bool
	conns  []*net.TCPConn
}

// SSHD starts one, to which the daemon's ssh then leads whatever the host. A log-in begins in home, and gets env and nothing else.
func (d *Daemon) SSHD(home gittest.Dir, env []string) *SSHD {
	d.T.Helper()
	ssh, sshd, keygen := Need(d.T, "ssh"), Need(d.T, "sshd"), Need(d.T, "ssh-keygen")
	dir := gittest.Dir{T: d.T, Path: d.T.TempDir()}
	at := func(name string) string { return dir.At(name).Path }
	for _, key := range []string{"host_key", "user_key"} {
		d.Exec(keygen, "-q", "-t", "ed25519", "-N", "", "-f", at(key)).OK()
	}
	if os.Getuid() == 0 {
		_ = os.MkdirAll("/run/sshd", 0o755) // Debian's sshd wants it of root, and says so if this failed
	}
	// It greets, as some shells do.
	login := d.Program("login", fmt.Sprintf(`echo -n Welcome; cd %s; exec env -i '%s' sh -c "$SSH_ORIGINAL_COMMAND"`, home.Path, strings.Join(env, "' '")))
	dir.Write("sshd_config", fmt.Sprintf("HostKey %s\nAuthorizedKeysFile %s\nForceCommand %s\nSetEnv HOME=%s\n", at("host_key"), at("user_key.pub"), login, home.Path)+
		"StrictModes no\nUsePAM no\nPasswordAuthentication no\nPermitUserRC no\nDisableForwarding yes\n")

	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	Must(d.T, err)
	dir.Write("known_hosts", "box "+dir.Read("host_key.pub"))
	dir.Write("ssh_config", fmt.Sprintf("HostName 127.0.0.1\nPort %d\nHostKeyAlias box\nIdentityFile %s\nUserKnownHostsFile %s\n",
		listener.Addr().(*net.TCPAddr).Port, at("user_key"), at("known_hosts"))+"IdentitiesOnly yes\nIdentityAgent none\nBatchMode yes\nKexAlgorithms curve25519-sha256\n")
	d.Program("ssh", fmt.Sprintf(`exec %s -F %s "$@"`, ssh, at("ssh_config")))

	s := &SSHD{}
	var serving sync.WaitGroup
	d.T.Cleanup(func() { listener.Close(); s.Sleep(true); serving.Wait() })
	serving.Go(func() {
		for conn, err := listener.AcceptTCP(); err == nil; conn, err = listener.AcceptTCP() {
			serving.Go(func() { s.serve(conn, exec.Command(sshd, "-i", "-f", at("sshd_config"), "-E", at("sshd.log"))) })
		}
	})
	return s
}

// serve runs sshd as inetd would, so the test knows the port beforehand and can cut a connection.
func (s *SSHD) serve(conn *net.TCPConn, sshd *exec.Cmd) {
	defer conn.Close()
	s.mu.Lock()
	asleep := s.asleep
	s.conns = append(s.conns, conn)
	s.mu.Unlock()
	if socket, err := conn.File(); err == nil {
		defer socket.Close()
		if sshd.Stdin, sshd.Stdout, sshd.Env = socket, socket, []string{}; !asleep {
			_ = sshd.Run() // it fails when it is cut off
		}
	}
}

// Sleep cuts every connection and takes no new ones, or takes them again.
func (s *SSHD) Sleep(asleep bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.asleep = asleep
	for _, conn := range s.conns {
		if asleep {
			_, _ = conn.CloseWrite(), conn.CloseRead() // some are closed already
		}
	}
}

// Box makes the default place "box", which a real sshd serves. It has the daemon's own HOME, so that a test can configure the
// agents there, and the variables that the daemon has now. Call it before Start.
func (d *Daemon) Box() *SSHD {
	d.T.Helper()
	env := slices.DeleteFunc(slices.Clone(d.Env), func(variable string) bool { return strings.HasPrefix(variable, "AGENTD_HOME=") })
	// This machine's profile would put its own agents on the PATH.
	shell := d.Program("box-shell", `exec bash --noprofile --norc "$@"`)
	s := d.SSHD(d.User, append(env, "SHELL="+shell))
	d.T.Cleanup(d.cleanUp) // while the box can be reached
	d.Configure("default_place = 'box'\n[places.box]\nkind = 'ssh'\nhost = 'box'\npass_env = ['TMPDIR']")
	return s
}
