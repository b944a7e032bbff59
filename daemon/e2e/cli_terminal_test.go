package e2e

import (
	"io"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/creack/pty"

	"agentd/daemon/e2e/harness"
	"agentd/daemon/wire"
	"agentd/providers"
)

// userTerminal is agentd on a pseudo-terminal.
type userTerminal struct {
	t     *testing.T
	cmd   *exec.Cmd
	pty   *os.File
	ended chan struct{}

	mu     sync.Mutex
	output strings.Builder
}

func onTerminal(t *testing.T, d *harness.Daemon, p *harness.Project, args ...string) *userTerminal {
	u := &userTerminal{t: t, cmd: d.Command(args...), ended: make(chan struct{})}
	u.cmd.Dir, u.cmd.Env = p.Path, append(u.cmd.Env, "TERM=xterm")
	var err error
	u.pty, err = pty.StartWithSize(u.cmd, &pty.Winsize{Rows: 40, Cols: 120})
	harness.Must(t, err)
	go func() {
		defer close(u.ended)
		_, _ = io.Copy(u, u.pty) // ends with an error when the command does
		_ = u.cmd.Wait()
	}()
	t.Cleanup(func() {
		_ = u.cmd.Process.Kill()
		<-u.ended
		u.pty.Close()
		if t.Failed() {
			t.Logf("the screen of agentd %v:\n%s", args, u.screen())
		}
	})
	return u
}

func (u *userTerminal) Write(data []byte) (int, error) {
	u.mu.Lock()
	defer u.mu.Unlock()
	return u.output.Write(data)
}

func (u *userTerminal) raw() string {
	u.mu.Lock()
	defer u.mu.Unlock()
	return u.output.String()
}

// screen is what the user sees, scrollback included. The CLI moves the cursor only to erase its last rows.
func (u *userTerminal) screen() string {
	erase, invisible := regexp.MustCompile(`(?:\x1b\[(\d+)A)?\r\x1b\[J`), regexp.MustCompile(`\x1b\[[?\d]*[mhl]|[\r\x08]`)
	rows, rest := []string{""}, u.raw()
	for {
		at := erase.FindStringSubmatchIndex(rest)
		if at == nil {
			return invisible.ReplaceAllString(strings.Join(rows, "\n")+rest, "")
		}
		rows = strings.Split(strings.Join(rows, "\n")+rest[:at[0]], "\n")
		up, _ := strconv.Atoi(rest[max(at[2], 0):max(at[3], 0)])
		rows, rest = append(rows[:len(rows)-1-up], ""), rest[at[1]:]
	}
}

func (u *userTerminal) await(text string) {
	u.t.Helper()
	harness.Eventually(u.t, "the screen to show "+text, func() bool { return strings.Contains(u.screen(), text) })
}

func (u *userTerminal) press(keys string) {
	_, err := u.pty.WriteString(keys)
	harness.Must(u.t, err)
}

func (u *userTerminal) answer(prompt, text string) {
	u.t.Helper()
	u.await(prompt)
	u.press(text + "\r")
}

func (u *userTerminal) exits(code int) {
	u.t.Helper()
	harness.Eventually(u.t, "the command to end", func() bool {
		select {
		case <-u.ended:
			return true
		default:
			return false
		}
	})
	equal(u.t, "the exit code", u.cmd.ProcessState.ExitCode(), code)
}

func TestRunAsksAtThePrompt(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	p := d.Project()
	p.Commit(".agentd.toml", `check = "make lint"`)

	run := onTerminal(t, d, p, "run", "@bash git tag v1 @then @ask Which?|SQLite|Postgres @then @write a.txt hi @then @bash git tag v2")
	run.await(`check: "make lint"`)
	run.answer("Trust "+p.Path, "n")
	run.answer("Allow?", "yes but carefully")
	run.answer("not one of the choices", "s")
	run.answer("Answer:", "2")
	run.await("│ git tag v2")
	run.answer("Allow?", "n too soon")
	run.exits(0)
	contains(t, "the screen", run.screen(), "Allowed for this session", "Answered: Postgres", "+hi", "Denied: too soon", "✓ Done")
	contains(t, "the output", run.raw(), "\x1b[32m")
	equal(t, "tags", p.Git("tag"), "v1")
	equal(t, "trusted", harness.Get[wire.Project](d, p.Route("")).Trusted, false)

	d.Env = append(d.Env, "NO_COLOR=1", "EDITOR=echo and an index >>")
	run = onTerminal(t, d, p, "run", "--mode", "plan", "@plan Add the table")
	run.answer("Accept?", "e")
	run.exits(0)
	equal(t, "it asked about trust again", strings.Contains(run.screen(), "Trust"), false)
	equal(t, "colours", regexp.MustCompile(`\x1b\[\d+m`).FindString(run.raw()), "")
	p.Run("log", "main", "--json").OK("and an index")
	p.Run("session", "show", "main", "--json").OK(`"mode":"edit"`)
}

func TestCtrlCDetaches(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	p := d.Project().Trust()
	s := p.Session("demo")
	run := onTerminal(t, d, p, "run", "@hold gate")
	run.await("\nbefore")
	run.press("\x03")
	run.exits(130)
	contains(t, "the screen", run.screen(), "the agent goes on", "agentd attach "+s.ID[:8])

	p.Write("gate", "")
	equal(t, "the reply", s.Finish().Reply(), "before after")
}

func TestAttach(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	p := d.Project()
	s := p.Session("demo")
	s.Send("@bash git tag v1")
	request := s.Approval()

	attach := onTerminal(t, d, p, "attach", "main")
	attach.answer("Allow?", "")
	attach.press("n half a reas")
	attach.await("half a reas")
	s.Answer(request, providers.Allow)
	attach.await("✓ Done")
	if screen := attach.screen(); strings.Contains(screen, "Allow?") || strings.Contains(screen, "half a reas") {
		t.Error("the prompt stayed after the request was answered elsewhere")
	}
	s.Finish()

	attach.press("\x1b[200~@say two\rlines\x1b[201~\r")
	equal(t, "the reply to a pasted message", s.Finish().Reply(), "two\nlines")

	attach.press(endless + "\r")
	attach.answer("w0 w1", "/interrupt")
	equal(t, "the outcome", s.Finish().Outcome(), providers.Interrupted)

	s.Restart(harness.Fields{})
	attach.answer("restarted", "@say anew")
	attach.await("\nanew\n")
	s.Await(wire.SessionIdle)
	attach.press("\x04")
	attach.exits(0)
}
