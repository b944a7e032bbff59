package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"

	"agentd/daemon/e2e/harness"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
)

// refusalOf reads what a command with --json prints when it fails.
func refusalOf(t *testing.T, r harness.Result) (p problem.Problem) {
	t.Helper()
	harness.Must(t, json.Unmarshal([]byte(r.Stdout), &p))
	return p
}

func TestLandCommand(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	gate := d.Root.At("gate")
	p := withCheck(d, fmt.Sprintf("seq 9999; echo waiting in $(basename $PWD); while [ -e %s ]; do sleep 0.05; done", gate.Path))
	p.Run("land").OK("Nothing is ready")
	equal(t, "two things at once", refusalOf(t, p.Run("land", "--status", "a", "--json").Exits(2)).Code, "wrong_usage")
	a, b := p.branch("a", "a", "text\n"), p.branch("b", "b", "text\n")
	dirOfA := a.Dir()

	// start returns once the command has said that the check runs.
	progress := d.Root.At("progress")
	start := func(args ...string) (pid int, wait func() (code int, stdout string)) {
		d.Root.Write(progress.Path, "")
		cmd := d.ProgramCommand("sh", append([]string{"-c", `exec "$@" 2>` + progress.Path, "sh", d.Executable(), "-C", p.Path, "land"}, args...)...)
		var stdout bytes.Buffer
		cmd.Stdout = &stdout
		harness.Must(t, cmd.Start())
		harness.Eventually(t, "its progress", func() bool { return strings.Contains(d.Root.Read("progress"), "a: checking") })
		return cmd.Process.Pid, func() (int, string) {
			_ = cmd.Wait() // the exit code says it
			return cmd.ProcessState.ExitCode(), stdout.String()
		}
	}
	d.Root.Write("gate", "")
	pid, wait := start("a", "b")
	d.SignalProcess(pid, syscall.SIGINT)
	code, _ := wait()
	equal(t, "the exit code after Ctrl-C", code, 130)
	contains(t, "what it says", d.Root.Read("progress"), "the landing goes on", "agentd land --cancel "+b.ID[:8])
	p.Run("land", "--cancel", "b").OK("Cancelled the landing of b")
	p.Run("land", "--cancel", "a").OK()
	equal(t, "a second cancel", refusalOf(t, p.Run("land", "--cancel", "b", "--json").Exits(1)).Code, "unknown_landing")

	_, wait = start("a", "--squash", "--delete-branch")
	d.Kill()
	harness.Eventually(t, "it to notice", func() bool { return strings.Contains(d.Root.Read("progress"), "not answering") })
	harness.Must(t, os.Remove(gate.Path))
	d.Start()
	code, table := wait()
	equal(t, "the exit code after a restart", code, 0)
	contains(t, "the table", table, "BRANCH", "landed")
	equal(t, "main has a, has b, and a's worktree is left", []bool{p.Has("a"), p.Has("b"), dirOfA.Has("")}, []bool{true, false, false})

	var landings wire.List[wire.Landing]
	p.Run("land", "--status", "--json").Into(&landings)
	equal(t, "the landings", statesOf(landings.Items), []string{"a cancelled", "b cancelled", "a landed"})
	equal(t, "the lines of a log of two pages", strings.Count(p.Run("land", "--log", landings.Items[2].CheckID).OK().Stdout, "\n"), 10000)

	// With a on main, b's merge is checked outside its worktree.
	d.Root.Write("gate", "")
	merge := onTerminal(t, d, p.Project, "merge", "b", "--delete-branch")
	merge.await("waiting in .landing")
	harness.Must(t, os.Remove(gate.Path))
	merge.await("Deleted the branch b")
	merge.exits(0)
	equal(t, "the branches", p.Git("branch", "--format=%(refname:short)"), "main")

	p.Commit("check.sh", "test -e "+gate.Path)
	p.branch("c", "c", "text\n")
	equal(t, "a refused merge", refusalOf(t, p.Run("merge", "c", "--json").Exits(1)).Code, "check_failed")
	d.Root.Write("gate", "")
	p.Run("merge", "c").OK("The check passed, but it is flaky")
}

func TestWaitForSeveral(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	q := newShift(d, "")
	held, asking := onBranch(q.Project, "demo", "held"), onBranch(q.Project, "demo", "asking")
	held.Send(q.hold("gate") + "@say at last")
	equal(t, "a time-out", refusalOf(t, q.Run("wait", "held", "asking", "--timeout", "50ms", "--json").Exits(1)).Code, "timed_out")
	equal(t, "that of one", refusalOf(t, q.Run("wait", "held", "--timeout", "50ms", "--json").Exits(1)).Code, "timed_out")

	asking.Send("@ask Which way?|A|B")
	var results wire.List[wire.TurnResult]
	asked := q.Run("wait", "held", "asking", "--until-asked", "--json").Exits(1, "agentd attach "+asking.ID[:8])
	harness.Must(t, json.Unmarshal([]byte(asked.Stdout), &results))
	equal(t, "which is busy, and which asks", []bool{results.Items[0].Status.Busy(), results.Items[1].Status == wire.SessionWaiting}, []bool{true, true})

	asking.Interrupt()
	q.release("gate")
	q.Run("wait", "held", "asking").Exits(1, "at last", "interrupted", "did not succeed in "+asking.ID[:8])

	id := q.add("Queued", "@write work yes @then @say written")
	q.Run("wait", id).Exits(1, "no session has worked on "+id)
	q.set(harness.Fields{"enabled": true})
	q.await(id, wire.TaskDone)
	q.Run("wait", id, "held").OK("written", "at last")
}
