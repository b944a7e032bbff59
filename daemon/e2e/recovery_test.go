package e2e

import (
	"os"
	"strings"
	"syscall"
	"testing"

	"agentd/daemon/e2e/harness"
	"agentd/daemon/session"
	"agentd/daemon/system/keeper"
	"agentd/daemon/wire"
	"agentd/providers"
)

// What the next daemon makes of the runs that it finds. TestChaos covers the moments in between.

// gates lets a fake agent wait for a file that the test writes in its folder.
const gates = `await() { until [[ -e $1 ]]; do sleep 0.02; done; }
`

func runFolders(d *harness.Daemon) []string {
	d.T.Helper()
	folders, err := keeper.Runs(d.Paths.Runs)
	harness.Must(d.T, err)
	return folders
}

func awaitProcesses(d *harness.Daemon, count int, words ...string) {
	d.T.Helper()
	harness.Eventually(d.T, "the right number of processes", func() bool { return len(d.Processes(words...)) == count })
}

func TestUpgradeInMidTurn(t *testing.T) {
	t.Parallel()
	next := harness.BinaryOfVersion(t, "next")
	d := harness.Start(t)
	p := d.Project()
	sessions := []*harness.Session{p.Session("claude"), p.Session("codex")}
	for _, s := range sessions {
		s.Turn("@say a first turn")
		s.Send("@hold upgrade")
		s.AwaitEntry(providers.Assistant, "before")
	}

	d.Install(next)
	late := p.Session("demo") // the old daemon can still start agents
	late.Turn("@say started after the binary was replaced")
	keepers := d.Processes("agentd keep")
	d.Run("restart").OK()
	d.Connect()
	equal(t, "the daemon's version", harness.Get[struct{ Version string }](d, "/daemon").Version, "next")
	equal(t, "the keepers", d.Processes("agentd keep"), keepers)

	d.Model.Release("upgrade")
	for _, s := range sessions {
		turn := s.Finish()
		equal(t, "the replies", turn.Of(providers.Assistant).Contents(), []string{"before after"})
		equal(t, "the outcome", turn.Outcome(), providers.Succeeded)
		s.Stop()
		remembers(t, s, "upgrade")
		contains(t, "the entry", only(t, "entry about versions", s.Entries().Where(hasCode(session.CodeVersionChanged))).Content, "agentd", "next")
	}
	equal(t, "deliveries to the two agents", len(d.Model.Prompted("@hold upgrade")), 2)
}

func TestProcessOfAnOlderAgentdFinishesItsTurnAndIsReplaced(t *testing.T) {
	t.Parallel()
	d, s := fake(t, gates+`prompt; say "pid $$"; await go; finish false; prompt; say "pid $$"; finish false; linger`)
	s.Send("one")
	first := s.AwaitEntry(providers.Assistant, "pid").Content
	d.Kill()
	_, err := openDatabase(t, d.Paths.Database).Exec(`UPDATE runs SET state = json_set(json_remove(state, '$.version'), '$.settings.grants', json_array('Bash'))`)
	harness.Must(t, err)
	d.Start()
	s.Dir().Write("go", "")
	equal(t, "the running turn's outcome", s.Finish().Outcome(), providers.Succeeded)
	second := s.Turn("two").Reply()
	equal(t, "the next turn has the old process", second == first, false)
	equal(t, "the process after that", s.Turn("three").Reply(), second)
}

func TestApprovalAndQueueOutlastTheDaemon(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	s := d.Project().Session("demo")
	s.Send("@escalate git tag v1")
	request := s.Approval() // with no client watching
	s.Send("@say queued")
	for _, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGTERM} {
		d.Signal(signal)
		d.Start()
		equal(t, "the request that waits", s.Approval(), request)
	}

	tabs := []*harness.Stream{s.Stream(), s.Stream()}
	for _, tab := range tabs {
		equal(t, "the approvals that a tab shows", tab.Document().Session.Approvals, []int{request.Index})
	}
	s.Answer(request, providers.Allow)
	for _, tab := range tabs {
		tab.Until("the answer", func(doc harness.Document) bool {
			return len(doc.Session.Approvals) == 0 && doc.Entries[request.Index].Decision == providers.Allow
		})
	}
	d.Do("POST", s.ApprovalRoute(request), harness.Fields{"decision": providers.Deny}).Want(409)
	s.Finish()
	equal(t, "tags", s.Dir().Git("tag"), "v1")
	equal(t, "the queued turn", outline(s.Finish()), []string{"user @say queued", "assistant queued", "turn_end success"})
}

func TestRunThatEndedUnwatchedHasItsRealStatus(t *testing.T) {
	t.Parallel()
	d, s := fake(t, gates+"prompt; say before; await go; say meanwhile; echo out of luck >&2; exit 7")
	dir := s.Dir()
	s.Send("go")
	s.AwaitEntry(providers.Assistant, "before")
	d.Kill()
	dir.Write("go", "")
	awaitProcesses(d, 0)

	d.Start()
	turn := s.Finish()
	equal(t, "the replies", turn.Of(providers.Assistant).Contents(), []string{"before", "meanwhile"})
	contains(t, "the error", only(t, "error", turn.Of(providers.Error)).Content, "code 7", "out of luck")
	equal(t, "the outcome", turn.Outcome(), providers.Failed)
	s.Await(wire.SessionErrored)
}

func TestRebootInterruptsTurnsAndKeepsWhatWasSaid(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	p := d.Project()
	talking, asking, idle, queueing := p.Session("demo"), p.Session("demo"), p.Session("demo"), p.Session("demo")
	for _, s := range []*harness.Session{talking, queueing} {
		s.Send("@hold never")
		s.AwaitEntry(providers.Assistant, "before")
	}
	queueing.Send("@say acknowledged")
	asking.Send("@escalate git tag v1")
	request := asking.Approval()
	idle.Turn("@say hello")
	d.PowerOff()
	d.Start()

	equal(t, "the turn that was talking", outline(talking.Finish()), []string{"user @hold never", "assistant before", "turn_end interrupted"})
	turn := asking.Finish()
	equal(t, "the outcome of the turn that asked", turn.Outcome(), providers.Interrupted)
	equal(t, "its request", turn[request.Index].Decision, providers.Withdrawn)
	queueing.Finish()
	equal(t, "the reply to the message that was queued", queueing.Finish().Reply(), "acknowledged")
	queueing.Stop()
	for _, s := range []*harness.Session{talking, asking, idle} {
		s.Await(wire.SessionDormant)
	}
	awaitProcesses(d, 1)
	harness.Eventually(t, "the run folders to go", func() bool { return len(runFolders(d)) == 0 })
}

func TestAbandonedAgentIsStopped(t *testing.T) {
	t.Parallel()
	d := harness.Start(t, `orphan_after = "300ms"`)
	s := d.Project().Session("demo")
	s.Turn("@say the word is quince")
	d.Kill()
	awaitProcesses(d, 0)
	d.Start()
	s.AwaitEntry(providers.System, "orphan_after")
	s.Await(wire.SessionDormant)
	remembers(t, s, "quince")
}

func TestKilledKeeperLeavesNoAgentUnseen(t *testing.T) {
	t.Parallel()
	for name, watched := range map[string]bool{"with a daemon": true, "with none": false} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d := harness.Start(t)
			s := d.Project().Session("demo")
			s.Turn("@say the word is quince")
			s.Send("@spawn @then @hold never")
			s.AwaitEntry(providers.Assistant, "before")
			awaitProcesses(d, 2, "sleep")
			if !watched {
				d.Kill()
			}
			d.SignalProcess(d.Processes("agentd keep")[0].Pid, syscall.SIGKILL)
			if !watched {
				awaitProcesses(d, 0, "demo-agent")
				d.Start()
			}
			equal(t, "the outcome", s.Finish().Outcome(), providers.Interrupted)
			s.Await(wire.SessionDormant)
			equal(t, "what is left", append(d.Processes("sleep"), d.Processes("demo-agent")...), nil)
			remembers(t, s, "quince")
		})
	}
}

func TestRunFolderIsTrimmedAndThenRemoved(t *testing.T) {
	t.Parallel()
	// Lines of an unknown type are read like any other, and cost the test no storing.
	d, s := fake(t, `prompt; for i in $(seq 48); do printf '{"type":"filler","text":"%0250000d"}\n' 0; done; say end; finish false; linger`)
	s.Turn("go")
	output := runFolders(d)[0] + "/out.jsonl"
	harness.Eventually(t, "less than 8 of the 12 MB of output to be on disk, its reserve included", func() bool {
		info, err := os.Stat(output)
		return err == nil && info.Sys().(*syscall.Stat_t).Blocks*512 < 8e6
	})
	d.Restart()
	s.Stop()
	equal(t, "errors after adopting a trimmed run", len(s.Entries().Of(providers.Error)), 0)
	equal(t, "run folders", len(runFolders(d)), 0)
}

func TestMessageThatACrashToreArrivesWholeAndOnce(t *testing.T) {
	t.Parallel()
	d, s := fake(t, `while read -r line; do if [[ $line == *'"type":"user"'* ]]; then echo "$line" >> received; say ok; finish false; fi; done`)
	s.Turn("first")
	// With the keeper frozen the line stays in its file, where the test tears it as a crash would have.
	keeperPid, input := d.Processes("agentd keep")[0].Pid, runFolders(d)[0]+"/in.jsonl"
	d.SignalProcess(keeperPid, syscall.SIGSTOP)
	s.Send("second")
	var written string
	harness.Eventually(t, "the line to be written", func() bool {
		written = d.Root.Read(input)
		return strings.Contains(written, "second")
	})
	d.Kill()
	harness.Must(t, os.Truncate(input, int64(strings.Index(written, "second")+len("sec"))))
	d.SignalProcess(keeperPid, syscall.SIGCONT)

	d.Start()
	equal(t, "the outcome", s.Finish().Outcome(), providers.Succeeded)
	d.Restart()
	s.Turn("third")
	received := strings.Split(strings.TrimSpace(s.Dir().Read("received")), "\n")
	if len(received) != 3 || !strings.Contains(received[1], "second") || !strings.HasSuffix(written, received[1]+"\n") {
		t.Errorf("the agent received %q", received)
	}
}

func TestCrashesBeforeASpawnNeverFailTheMessage(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	s := d.Project().Session("demo")
	// While the session's lock is held, a daemon commits the run and then waits to spawn it.
	harness.Must(t, os.MkdirAll(d.Paths.Locks, 0o700))
	lock, err := os.Create(d.Paths.Locks + "/" + s.ID)
	harness.Must(t, err)
	defer lock.Close()
	harness.Must(t, syscall.Flock(int(lock.Fd()), syscall.LOCK_EX))

	s.Send("@say hello")
	last := ""
	for range 4 {
		harness.Eventually(t, "a new run to be committed", func() bool {
			previous := last
			last = query(t, d.Paths.Database, "SELECT coalesce(max(id), '') FROM runs")
			return last != previous && last != ""
		})
		d.Restart()
	}
	harness.Must(t, syscall.Flock(int(lock.Fd()), syscall.LOCK_UN))
	equal(t, "the turn", outline(s.Finish()), []string{"user @say hello", "assistant hello", "turn_end success"})
}
