package e2e

import (
	"fmt"
	"net"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"agentd/daemon/e2e/harness"
	"agentd/providers"
)

const unitFile = ".config/systemd/user/agentd.service"

// recordSystemctl stands in for systemctl, so that no test touches a real systemd. It returns the calls so far.
func recordSystemctl(d *harness.Daemon) (calls func() string) {
	d.Root.Write("systemctl.calls", "")
	d.Program("systemctl", fmt.Sprintf(`echo "$*" >> %s; [[ $* != *MainPID* ]] || cat %s`, d.Root.At("systemctl.calls").Path, d.Root.At("main.pid").Path))
	return func() string { return d.Root.Read("systemctl.calls") }
}

func TestUnitPassesSystemdAnalyze(t *testing.T) {
	t.Parallel()
	analyze := harness.Need(t, "systemd-analyze")
	d := harness.New(t)
	odd := d.Root.At("100% $odd place")
	odd.Write("keep", "")
	d.Exec("ln", "-s", d.Executable(), odd.At("agentd").Path).OK()
	d.Env = append(d.Env, `PATH=/opt/n v m/100%/"bin":/usr/bin`, "XDG_RUNTIME_DIR="+d.Root.At("tmp").Path)

	unit := d.Exec(odd.At("agentd").Path, "service", "print").OK().Stdout
	contains(t, "the unit", unit, "Type=notify\n", "KillMode=process\n", "Restart=on-failure\n", "WatchdogSec=",
		`/100%% $odd place/agentd" start`, `Environment="PATH=/opt/n v m/100%%/\"bin\":/usr/bin"`, `Environment="AGENTD_HOME=`+d.Paths.Home)
	if strings.Contains(unit, "dummy-key") {
		t.Errorf("the unit holds a key:\n%s", unit)
	}
	d.Root.Write("agentd.service", unit)
	if verdict := d.Exec(analyze, "--user", "--man=no", "verify", d.Root.At("agentd.service").Path).OK(); strings.Contains(verdict.Stderr, "agentd.service") {
		t.Errorf("systemd-analyze has complaints: %v", verdict)
	}
}

func TestServiceInstallAndUninstall(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	finish := heldTurn(t, d)
	d.Run("service", "install").Exits(1, "systemd", "agentd start --detach")
	equal(t, "a unit after a failed install", d.User.Has(unitFile), false)

	calls := recordSystemctl(d)
	d.Root.Write(d.Paths.EnvFile, "ANTHROPIC_API_KEY=dummy-key\n")
	d.Env = append(d.Env, "SSH_AUTH_SOCK="+d.Root.At("ssh-agent").Path, "OPENAI_API_KEY=dummy-secret")
	said := d.Run("service", "install").OK("SSH_AUTH_SOCK", "OPENAI_API_KEY", d.Paths.EnvFile, "loginctl enable-linger").Stdout
	if strings.Contains(said, "ANTHROPIC_API_KEY") || strings.Contains(said, "dummy-secret") {
		t.Errorf("install names what the env file has, or shows a value: %s", said)
	}
	equal(t, "the unit", d.User.Read(unitFile), d.Run("service", "print").Stdout)
	contains(t, "the calls", calls(), "--user daemon-reload\n--user enable agentd.service\n--user restart agentd.service\n")
	d.Run("status").Exits(1) // the daemon has made way for the service's

	// A command that needs a daemon has the service started.
	d.Program("systemctl", `[[ $* != "--user start agentd.service" ]] || { touch ~/started; agentd start --detach; }`)
	d.Run("open").OK()
	equal(t, "systemctl start was called", d.User.Has("started"), true)
	d.Connect()
	finish()

	calls = recordSystemctl(d)
	d.Run("service", "uninstall").OK("Removed")
	contains(t, "the calls", calls(), "--user disable --now agentd.service\n--user daemon-reload\n")
	d.Run("service", "uninstall").OK("not installed")
}

func TestNotifyProtocol(t *testing.T) {
	t.Parallel()
	d := harness.New(t)
	address := &net.UnixAddr{Name: "@" + d.Root.At("notify").Path, Net: "unixgram"}
	manager, err := net.ListenUnixgram("unixgram", address)
	harness.Must(t, err)
	defer manager.Close()
	// Read all along, since a datagram socket holds only a few messages.
	messages := make(chan string, 1<<16)
	go func() {
		for buffer := make([]byte, 512); ; {
			n, err := manager.Read(buffer)
			if err != nil {
				return
			}
			messages <- string(buffer[:n])
		}
	}()
	await := func(prefix string) string {
		t.Helper()
		for limit := time.After(harness.Patience()); ; {
			select {
			case message := <-messages:
				if strings.HasPrefix(message, prefix) {
					return message
				}
			case <-limit:
				t.Fatalf("%s never came", prefix)
			}
		}
	}
	shell := slices.Clone(d.Env)
	d.Env = append(d.Env, "NOTIFY_SOCKET="+address.Name, "WATCHDOG_USEC=900000")
	d.Start()
	d.Env = shell
	contains(t, "the ready message", await("READY=1"), d.URL)
	await("WATCHDOG=1")
	await("WATCHDOG=1")

	s := d.Project().Session("demo", harness.Fields{"mode": "full"})
	s.Send(`@bash echo "inherited:[$NOTIFY_SOCKET$WATCHDOG_USEC]"`)
	s.AwaitEntry(providers.ToolResult, "inherited:[]")

	calls := recordSystemctl(d)
	d.Root.Write("main.pid", "0")
	d.Run("restart").Exits(1, "not the user unit")
	d.Root.Write("main.pid", fmt.Sprint(d.Pid))
	d.Run("restart").OK()
	contains(t, "the calls", calls(), "--user restart agentd.service")

	d.Signal(syscall.SIGTERM)
	await("STOPPING=1")
	if strings.Contains(d.Output(), "#code=") {
		t.Errorf("a sign-in link went to the journal: %s", d.Output())
	}
	d.Stop().OK("Stopped 1 agent")
}

func TestDoctorKnowsTheServicesPath(t *testing.T) {
	t.Parallel()
	d := harness.New(t)
	calls := recordSystemctl(d)
	d.Run("service", "install").OK()
	d.Root.Write("later/late-agent", "")
	d.Exec("install", d.Program("script", "echo 1.2.3"), d.Root.At("later/late-agent").Path).OK()
	d.Env = append(d.Env, "PATH="+d.Root.At("later").Path+":"+strings.TrimSpace(d.Exec("printenv", "PATH").Stdout))
	d.Root.Write(d.Paths.ConfigFile, "listen = '127.0.0.1:0'\ndefault_agent = 'demo'\n[agents.late]\nprotocol = 'claude'\ncommand = ['late-agent']\n")
	found := examine(d)
	expectFinding(t, found, "agent late", "warning", "1.2.3", "not on the service's PATH", "agentd service install")
	expectFinding(t, found, "environment", "warning", "ANTHROPIC_API_KEY", d.Paths.EnvFile)

	d.Run("uninstall").OK("Removed the service")
	equal(t, "a unit after uninstall", d.User.Has(unitFile), false)
	contains(t, "the calls", calls(), "disable --now")
}
