package e2e

import (
	"fmt"
	"os"
	"path"
	"strings"
	"syscall"
	"testing"

	"agentd/daemon/e2e/harness"
	"agentd/daemon/wire"
	"agentd/providers"
)

// TestSystemdKeepsAgentsApart runs the service under a real user manager.
func TestSystemdKeepsAgentsApart(t *testing.T) {
	if os.Getenv("AGENTD_TEST_SYSTEMD") == "" {
		harness.Missing(t, "the user manager of scripts/rigs/systemd")
	}
	d := harness.New(t)
	for _, name := range []string{"systemctl", "systemd-run"} {
		d.Program(name, "exec "+harness.Need(t, name)+` "$@"`)
	}
	d.Env = append(d.Env, "XDG_RUNTIME_DIR="+os.Getenv("XDG_RUNTIME_DIR"), "XDG_CONFIG_HOME="+os.Getenv("HOME")+"/.config")
	systemctl := func(args ...string) string {
		return d.Exec(harness.Need(t, "systemctl"), append([]string{"--user"}, args...)...).OK().Stdout
	}
	awaitNext := func() {
		for last := d.Pid; d.Pid == last; {
			harness.Eventually(t, "the daemon to be replaced", func() bool {
				main := strings.TrimSpace(systemctl("show", "--property=MainPID", "--value", "agentd"))
				return main != "0" && main != fmt.Sprint(last) && len(d.Processes("agentd start")) == 1
			})
			d.Connect()
		}
	}
	d.Run("service", "install").OK()
	d.Connect()

	p := d.Project()
	var sessions []*harness.Session
	for _, branch := range []string{"greedy", "modest"} {
		s := p.Session("demo", harness.Fields{"branch": branch, "mode": "full"})
		s.Turn("@bash cat /proc/self/cgroup > cgroup")
		s.Send("@hold go-on")
		s.AwaitEntry(providers.Assistant, "before")
		sessions = append(sessions, s)
	}
	scope := func(s *harness.Session) string { return path.Base(strings.TrimSpace(s.Dir().Read("cgroup"))) }
	greedy, modest := sessions[0], sessions[1]
	contains(t, "the agent's cgroup", scope(greedy), "agentd-agent-", ".scope")

	systemctl("restart", "agentd")
	awaitNext()
	d.SignalProcess(d.Pid, syscall.SIGKILL)
	awaitNext()
	// These two are what systemd-oomd does to the cgroup that it picks.
	systemctl("kill", "--signal=KILL", "agentd")
	awaitNext()
	systemctl("kill", "--signal=KILL", scope(greedy))
	greedy.Await(wire.SessionDormant)
	greedy.CatchUp()
	equal(t, "the reply of the agent that was killed", greedy.Turn("@say back").Reply(), "back")

	modest.Dir().Write("go-on", "")
	equal(t, "the other agent's reply", modest.Finish().Reply(), "before after")
	d.Stop()
	harness.Eventually(t, "the scopes to go", func() bool { return systemctl("list-units", "--all", "--no-legend", "agentd-*") == "" })
	d.Run("service", "uninstall").OK("Removed")
}
