package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"agentd/daemon/e2e/harness"
	"agentd/daemon/place"
	"agentd/daemon/session"
	"agentd/daemon/wire"
	"agentd/providers"
)

const boxFolder = ".agentd-places"

type box struct {
	*farSide
	*harness.SSHD
}

func newBox(d *harness.Daemon) box {
	return box{&farSide{d: d, link: "ClearAllForwardings", shell: func(site, script string) string {
		return d.Exec("sh", "-c", fmt.Sprintf("cd %s/*/%s && %s", boxFolder, site, script)).OK().Stdout
	}}, d.Box()}
}

func onABox(d *harness.Daemon) *farSide { return newBox(d).farSide }

func TestBoxContract(t *testing.T) {
	t.Parallel()
	runContract(t, agents[:2], onABox, nil)
}

func TestBoxChaos(t *testing.T) {
	t.Parallel()
	chaosAfar(t, onABox)
}

func TestBoxWorks(t *testing.T) {
	t.Parallel()
	d := harness.New(t)
	worksAfar(t, d, onABox(d))
	equal(t, "something is left on the box", d.User.Has(boxFolder), false)
}

func awaitReason(d *harness.Daemon, s *harness.Session, status wire.SessionStatus, words string) {
	d.T.Helper()
	harness.Eventually(d.T, fmt.Sprintf("the session to be %s, because of %q", status, words), func() bool {
		info := s.Info()
		return info.Status == status && strings.Contains(info.StatusReason, words)
	})
}

func TestBoxOutlastsItsLink(t *testing.T) {
	t.Parallel()
	d := harness.New(t)
	b := newBox(d)
	d.Configure("max_running = 1\nplaces.box.max_running = 2")
	d.Start()
	p := d.Project()
	hold := func(branch string) *harness.Session {
		s := p.Session("demo", harness.Fields{"branch": branch, "mode": "full"})
		s.Send("@hold go-on @then @bash echo made > made")
		return s
	}
	working, stopped := hold("working"), hold("stopped")
	working.AwaitEntry(providers.Assistant, "before")
	stopped.AwaitEntry(providers.Assistant, "before")
	third := hold("third")
	awaitReason(d, third, wire.SessionQueued, "max_running is 2")
	third.Stop()
	equal(t, "a reply on the host meanwhile", p.Session("demo", harness.Fields{"place": "host"}).Turn("@say here").Reply(), "here")

	b.Sleep(true)
	awaitReason(d, working, wire.SessionRunning, "the place box cannot be reached")
	third.CatchUp()
	third.Send("@say at last")
	awaitReason(d, third, wire.SessionQueued, "the place box cannot be reached")
	working.Send("@say next")
	p.Run("session", "stop", stopped.ID).OK()
	p.Run("diff", "working").OK()
	b.run(working, "touch go-on")
	harness.Eventually(t, "the agent to work on", func() bool { return b.run(working, "cat made || true") == "made" })
	equal(t, "the agents", len(d.Processes("demo-agent")), 3)

	b.Sleep(false)
	contains(t, "the turn", working.Finish().String(), "before after")
	equal(t, "the replies that had waited", []string{working.Finish().Reply(), third.Finish().Reply()}, []string{"next", "at last"})
	equal(t, "the file", working.Dir().Read("made"), "made\n")
	equal(t, "the reason", working.Await(wire.SessionIdle).StatusReason, "")
	stopped.Await(wire.SessionDormant)
	only(t, "entry about the stop", stopped.Entries().Where(hasCode(session.CodeStopped)))

	// A far end that is frozen never learns that its link has gone.
	frozen := d.Processes(b.siteName(working), "/bin/agentd inside")[0].Pid
	d.SignalProcess(frozen, syscall.SIGSTOP)
	d.Restart()
	equal(t, "the next reply", working.Turn("@say thawed").Reply(), "thawed")
	equal(t, "the frozen far end is there", d.TrySignal(frozen, 0), false)

	// Someone clears the box.
	working.Stop()
	harness.Must(t, os.RemoveAll(filepath.Dir(b.run(working, "pwd"))))
	equal(t, "the file in a new copy", shellIn(d, working, "cat made"), "made")
	harness.Eventually(t, "a note of the loss", func() bool { return len(working.Entries().Where(hasCode(place.CodeLost))) == 1 })
}

func TestBoxIsLeftClean(t *testing.T) {
	t.Parallel()
	d := harness.New(t)
	b := newBox(d)
	d.Start()
	p := d.Project()
	p.Commit(".agentd.toml", "setup = 'sleep 86399 &'")
	p.Trust()
	gone, kept := p.Session("demo", harness.Fields{"branch": "gone"}), p.Session("demo", harness.Fields{"branch": "kept"})
	gone.Turn("@say hello")
	kept.Turn("@say hello")
	awaitFiles(d, gone)
	sites := func() []string {
		found, _ := filepath.Glob(d.User.At(boxFolder + "/*/*").Path)
		return found
	}
	others := d.User.At(boxFolder + "/0123456789ab/0123456789ab")
	others.Write("work", "another installation's")

	gone.Stop()
	b.Sleep(true)
	p.Run("worktree", "rm", "gone", "--force").OK()
	equal(t, "the sites while the box is off", len(sites()), 3)
	d.Kill()
	b.Sleep(false)
	d.Start()
	harness.Eventually(t, "the leftover to go", func() bool { return len(sites()) == 2 })
	equal(t, "the set-ups' processes", len(d.Processes("sleep 86399")), 1)

	d.Run("uninstall", "--yes").OK()
	equal(t, "the sites after uninstall", sites(), []string{others.Path})
	equal(t, "processes", d.Processes(), []harness.Process(nil))
}

func TestBoxSaysWhyItIsNotReady(t *testing.T) {
	t.Parallel()
	d := harness.New(t)
	b := newBox(d)
	d.Configure("[agents.absent]\nprotocol = 'claude'\ncommand = ['absent-agent']")
	d.Start()
	p := d.Project()
	b.Sleep(true)
	p.Run("run", "-b", "work", "hello").Exits(1, "the place box is not ready", "`ssh box`")
	d.Run("place", "ls").OK("not ready", "`ssh box`")
	b.Sleep(false)

	other, its := "aarch64", "arm64"
	if runtime.GOARCH == its {
		other, its = "x86_64", "amd64"
	}
	d.Program("uname", "echo Linux "+other)
	build := filepath.Join(d.Paths.Binaries, "agentd-"+harness.Get[wire.DaemonInfo](d, "/daemon").Version+"-linux-"+its)
	d.Run("place", "test", "box").Exits(1, "it is linux/"+its, build)
	d.Exec("install", "-D", d.Executable(), build).OK()
	d.Run("place", "test", "box").OK("is ready")
	p.Run("run", "-b", "work", "@write made here").OK()
	equal(t, "the file, as soon as run has returned", d.Root.At(strings.TrimSpace(p.Run("path", "work").Stdout)).Has("made"), true)
	p.Run("run", "-b", "work", "--new", "--agent", "absent", "hello").Exits(1, "absent-agent", "PATH")
}
