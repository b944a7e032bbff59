package e2e

import (
	"io"
	"net/http"
	"os"
	"strconv"
	"strings"
	"testing"

	"agentd/daemon/e2e/harness"
	"agentd/daemon/wire"
	"agentd/providers"
)

// These tests are of what must work in a place as it does on the host. The sandbox stands for every kind.

func sandboxedSession(p *harness.Project, branch string) *harness.Session {
	return p.Session("demo", harness.Fields{"branch": branch, "place": "sandbox", "mode": "full"})
}

// outputOf has the demo agent run a command, and returns its output.
func outputOf(t *testing.T, s *harness.Session, command string) string {
	t.Helper()
	result := s.Turn("@bash " + command).Of(providers.ToolResult).Last()
	s.AwaitHome()
	if result.IsError {
		t.Fatalf("%s failed: %s", command, result.Output)
	}
	return strings.TrimSpace(result.Output)
}

// namespace is a command whose output differs between the host and every sandbox.
const namespace = "readlink /proc/self/ns/net"

func hostNamespace(t *testing.T) string {
	link, err := os.Readlink("/proc/self/ns/net")
	harness.Must(t, err)
	return link
}

func TestAWorktreeHasOnePlace(t *testing.T) {
	t.Parallel()
	d := harness.Start(t, `default_place = "sandbox"`)
	p := d.Project()
	p.Run("run", "--mode", "full", "@say hi").Exits(1, "your own checkout", "-b", "--place host")
	p.Run("run", "-b", "boxed", "--place", "moon", "@say hi").Exits(1, `no place "moon"`, "host, sandbox")
	p.Run("run", "--place", "host", "@say hi").OK()

	var run wire.TurnResult
	p.Run("run", "-b", "boxed", "--mode", "full", "--json", "@bash git commit --allow-empty -m Boxed").OK().Into(&run)
	equal(t, "the branch as run returns", p.Git("log", "-1", "--format=%s", "boxed"), "Boxed")
	s := d.Session(run.ID)
	s.CatchUp()
	equal(t, "the session's place", s.Info().Place, "sandbox")
	equal(t, "the worktree's place", harness.Get[wire.Worktree](d, s.Route("/worktree")).Place, "sandbox")
	d.Do("POST", "/sessions", harness.Fields{"project_id": p.ID, "branch": "boxed", "place": "host"}).Want(http.StatusConflict).Refused("place_differs")

	// Neither a new default nor the loss of the worktree puts the branch on the host.
	s.Stop()
	d.Stop()
	d.Configure(`default_place = "host"`)
	d.Start()
	harness.Must(t, os.RemoveAll(s.Dir().Path))
	if got := outputOf(t, s, namespace); got == hostNamespace(t) {
		t.Error("the worktree was made again on the host")
	}
	s.Stop()
	p.Run("worktree", "rm", "--force", s.ID).OK()
	p.Git("branch", "-D", "boxed")
	if got := outputOf(t, s, namespace); got == hostNamespace(t) {
		t.Error("without its branch, the session woke on the host")
	}
	var fork wire.Session
	d.Do("POST", s.Route("/fork"), harness.Fields{"branch": "forked"}).OK().Into(&fork)
	equal(t, "a fork's place", fork.Place, "sandbox")
}

func TestWorkInAPlaceIsCommittedRewoundUpdatedAndLanded(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	p := d.Project()
	p.Commit(".gitignore", "*.ns\n")
	p.Commit(".agentd.toml", `setup = "`+namespace+` > setup.ns"`+"\n"+`check = "test -f a.txt && test $(`+namespace+`) != '`+hostNamespace(t)+`'"`+"\n")
	p.Trust()
	s := sandboxedSession(p, "work")
	inside := outputOf(t, s, "echo a > a.txt && git add . && git commit -qm 'Add a' && "+namespace)
	equal(t, "where the set-up ran", strings.TrimSpace(s.Dir().Read("setup.ns")), inside)
	equal(t, "the branch at home", p.Git("log", "-1", "--format=%s by %an", "work"), "Add a by Test")
	p.Run("diff", s.ID).OK("+a")

	outputOf(t, s, "echo b > b.txt")
	p.Run("rewind", s.ID).OK()
	equal(t, "the files after a rewind", outputOf(t, s, "ls *.txt; git status --short"), "a.txt")

	p.Commit("c.txt", "c\n")
	outputOf(t, s, "git rebase -q main")
	equal(t, "the parent after a rebase there", p.Git("rev-parse", "work^"), p.Git("rev-parse", "main"))
	p.Commit("d.txt", "d\n")
	p.Run("update", s.ID).OK()
	equal(t, "HEAD there after an update at home", outputOf(t, s, "git rev-parse HEAD; git status --short"), p.Git("rev-parse", "work"))

	p.Commit("e.txt", "e\n")
	p.Run("merge", s.ID).OK()
	equal(t, "what landed", p.Read("a.txt"), "a\n")
	p.Run("worktree", "rm", s.ID).OK()
	if d.Root.Has("home/places/" + wire.WorktreeID(s.Info().Worktree)) {
		t.Error("the site outlived its worktree")
	}
}

func TestTerminalsTheBoardAndTheDevServerWorkInAPlace(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	p := d.Project()
	harness.Need(t, "node")
	p.Commit("serve.js", `require("http").createServer((_, r) => r.end(require("fs").readlinkSync("/proc/self/ns/net"))).listen(process.env.PORT, "127.0.0.1")`)
	p.Commit(".agentd.toml", `dev = "node serve.js"`+"\n")
	p.Trust()
	s := sandboxedSession(p, "work")
	inside := outputOf(t, s, namespace)

	s.Turn(`@tool mcp__agentd__add_task {"title":"From inside"}`)
	p.Run("task", "ls").OK("From inside")
	if said := outputOf(t, s, "agentd ls 2>&1 || true"); strings.Contains(said, s.ID[:6]) {
		t.Errorf("the place reached more than MCP: %s", said)
	}

	_, screen := openTerminal(t, d, s)
	screen.enter("git commit -q --allow-empty -m 'From the shell' && " + namespace)
	screen.await(inside)
	p.Run("diff", s.ID).OK()
	equal(t, "the branch once someone has looked", p.Git("log", "-1", "--format=%s", "work"), "From the shell")

	worktree := harness.Get[wire.Worktree](d, s.Route("/worktree"))
	harness.Post[wire.CommandRun](d, "/worktrees/"+worktree.ID+"/commands/dev", nil)
	harness.Eventually(t, "the dev server's page", func() bool {
		response, err := http.Get("http://127.0.0.1:" + strconv.Itoa(worktree.Port))
		if err != nil {
			return false
		}
		defer response.Body.Close()
		page, _ := io.ReadAll(response.Body)
		return string(page) == inside
	})
}

func TestAPlacedAgentOutlivesTheDaemonItsBinaryAndItsSandbox(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	p := d.Project()
	s := sandboxedSession(p, "work")
	wait := func(name string) string {
		return "touch " + name + ".waits; until [ -e " + name + " ]; do sleep 0.05; done"
	}
	begin := func(name string) {
		s.Send("@bash " + wait(name) + "; git commit -q --allow-empty -m " + name + " @then @say " + name + " is over @then @write " + name + ".said x")
		harness.Eventually(t, "the command", func() bool { return s.Dir().Has(name + ".waits") })
	}

	dir := s.Dir()
	begin("upgrade")
	d.Kill()
	d.Install(harness.Binary(t))
	dir.Write("upgrade", "")
	d.Start()
	equal(t, "the turn's outcome", s.Finish().Outcome(), providers.Succeeded)
	harness.Eventually(t, "its commit", func() bool { return p.Git("log", "-1", "--format=%s", "work") == "upgrade" })

	// What it writes while no daemon listens is still there after a reboot.
	begin("reboot")
	d.Kill()
	dir.Write("reboot", "")
	harness.Eventually(t, "the agent to go on alone", func() bool { return dir.Has("reboot.said") })
	d.PowerOff()
	d.Start()
	s.AwaitEntry(providers.Assistant, "reboot is over")
	harness.Eventually(t, "its commit", func() bool { return p.Git("log", "-1", "--format=%s", "work") == "reboot" })
	s.Await(wire.SessionDormant, wire.SessionErrored)
	s.CatchUp()
	equal(t, "its memory", s.Turn("@recall reboot").Reply(), "recall:yes")

	outputOf(t, s, "setsid sleep 600 >/dev/null 2>&1 &")
	d.Stop("--keep-agents")
	d.Run("stop").OK()
	harness.Eventually(t, "nothing to be left", func() bool { return len(d.Processes()) == 0 })
}

func TestAPlanInTheSandboxCannotWriteUntilItIsApproved(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	// This agent ignores its mode: it writes as it starts.
	d.FakeAgent("careless", "claude", `touch started-$$ 2>/dev/null; exec agentd demo-agent "$@"`)
	d.Restart()
	p := d.Project()
	s := p.Session("careless", harness.Fields{"branch": "work", "place": "sandbox", "mode": "plan"})
	s.Send("@plan Keep notes")
	request := s.Approval()
	equal(t, "the changes in plan mode", s.Dir().Git("status", "--short"), "")
	s.Answer(request, providers.Allow)
	equal(t, "the outcome of the planning", s.AwaitEntry(providers.TurnEnd, "").Outcome, providers.Succeeded)
	harness.Eventually(t, "the plan to be carried out", func() bool { return s.Dir().Has("DEMO_NOTES.md") })
	equal(t, "the mode", s.Info().Mode, providers.EditMode)
}
