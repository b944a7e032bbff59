package e2e

import (
	"net/http"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"agentd/daemon/e2e/harness"
	"agentd/daemon/wire"
)

// screen is a client of a terminal's socket.
type screen struct {
	t    *testing.T
	conn *websocket.Conn
}

func openTerminal(t *testing.T, d *harness.Daemon, s *harness.Session) (route string, _ screen) {
	var opened wire.Terminal
	d.Do("POST", s.Route("/terminals"), nil).Want(http.StatusCreated).Into(&opened)
	route = s.Route("/terminals/" + opened.ID)
	return route, screen{t, d.Dial(route + "/stream")}
}

func (s screen) enter(command string) {
	s.t.Helper()
	harness.Must(s.t, s.conn.WriteMessage(websocket.BinaryMessage, []byte(command+"\r")))
}

// await reads frames of either kind until text has come.
func (s screen) await(text string) {
	s.t.Helper()
	harness.Must(s.t, s.conn.SetReadDeadline(time.Now().Add(harness.Patience())))
	for shown := ""; !strings.Contains(shown, text); {
		_, frame, err := s.conn.ReadMessage()
		if err != nil {
			s.t.Fatalf("waiting for %q after %.2000q: %v", text, shown, err)
		}
		shown = shown[max(0, len(shown)-2000):] + string(frame)
	}
}

func TestTerminalOverItsSocket(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	s := d.Project().Session("demo", harness.Fields{"branch": "work"})
	route, first := openTerminal(t, d, s)
	harness.Must(t, first.conn.WriteJSON(harness.Fields{"resize": harness.Fields{"cols": 120, "rows": 40}}))
	first.enter(`echo "$(stty size) on $(git branch --show-current)"`)
	first.await("40 120 on work")

	reloaded := screen{t, d.Dial(route + "/stream")}
	reloaded.await("40 120 on work")
	reloaded.enter("head -c 6000000 /dev/zero; exit 3") // which the first one does not read
	reloaded.await(`{"exit":3}`)
	first.await(`{"exit":3}`)
	equal(t, "exited", harness.List[wire.Terminal](d, s.Route("/terminals"))[0].Exited, true)

	for header, want := range map[string]int{"Authorization": http.StatusUnauthorized, "Origin": http.StatusForbidden} {
		request := d.Request("GET", route+"/stream", nil)
		request.Header.Set(header, "http://elsewhere.example")
		reply, err := d.Send(request)
		harness.Must(t, err)
		reply.Want(want)
	}
	d.Do("DELETE", route, nil).OK()
	d.Do("GET", route+"/stream", nil).Refused("unknown_terminal")
	d.Do("POST", "/sessions/nobody/terminals", nil).Refused("unknown_session")
}

func TestShellsEndWithTheirSessionAndWithTheDaemon(t *testing.T) {
	t.Parallel()
	d := harness.New(t)
	d.Exec("nohup", d.Executable(), "start", "--detach").OK() // which is for the daemon, and not for its shells
	d.Connect()
	d.SignalProcess(d.Pid, syscall.SIGHUP)
	p := d.Project()
	shellRunning := func(command string) *harness.Session {
		s := p.Session("demo")
		_, shell := openTerminal(t, d, s)
		shell.enter(command)
		harness.Eventually(t, "the command to start", func() bool { return len(d.Processes("sleep 86400")) == 1 })
		return s
	}
	onlyLeft := func(n int) {
		t.Helper()
		harness.Eventually(t, "the shell and its child to end", func() bool { return len(d.Processes()) == n })
	}

	d.Do("DELETE", shellRunning("nohup sleep 86400 >/dev/null &").Route(""), nil).OK()
	onlyLeft(1)

	shellRunning("sleep 86400")
	d.Kill()
	onlyLeft(0)

	d.Start()
	shellRunning("agentd restart 2>&1 | grep 'this terminal ends' && nohup sleep 86400 >/dev/null &")
	d.Stop("--keep-agents")
	onlyLeft(0)
}
