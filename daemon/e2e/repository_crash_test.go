package e2e

import (
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"agentd/daemon/e2e/harness"
	"agentd/daemon/system/git/gittest"
	"agentd/daemon/wire"
)

// pausable starts a daemon whose git can be held up.
func pausable(t *testing.T) *harness.Daemon {
	t.Helper()
	d := harness.New(t)
	d.PausableGit()
	d.Start()
	return d
}

// killAt kills the daemon at a git command of a request. That git goes on, meanwhile runs, and the next daemon starts.
func killAt(d *harness.Daemon, when, pattern, method, route string, body any, meanwhile ...func()) {
	d.T.Helper()
	resume := d.PauseGit(when, pattern, func() { d.Begin(method, route, body) })
	d.Kill()
	resume()
	for _, do := range meanwhile {
		do()
	}
	d.Start()
}

// workState is a checkout's commit, what is staged, and its files.
func workState(dir gittest.Dir) string {
	return strings.Join([]string{dir.Git("rev-parse", "HEAD"), dir.Git("status", "--porcelain", "-uall"), dir.Git("diff", "--cached"), dir.Git("diff")}, "\n")
}

// gatedCheck gives a project a check that waits until the test lets it pass or fail.
type gatedCheck struct{ d *harness.Daemon }

func withGatedCheck(d *harness.Daemon, p *harness.Project) gatedCheck {
	p.Commit(".agentd.toml", fmt.Sprintf(`check = "cd %s; touch checking; until [ -s verdict ]; do sleep 0.02; done; rm checking; exit $(cat verdict)"`, d.Root.Path))
	p.Trust()
	return gatedCheck{d}
}

// during runs start, and returns once the check is running.
func (c gatedCheck) during(start func()) {
	c.d.Root.Remove("verdict")
	c.d.Root.Remove("checking")
	start()
	harness.Eventually(c.d.T, "the check to run", func() bool { return c.d.Root.Has("checking") })
}

func (c gatedCheck) exit(code int) { c.d.Root.Write("verdict", fmt.Sprint(code)) }

func TestUpdateKeepsTheIndexAndTheFilesThroughAKill(t *testing.T) {
	t.Parallel()
	d := pausable(t)
	p := d.Project()
	p.Commit("long", "1\n2\n3\n4\n5\n6\n7\n")
	s := onBranch(p, "demo", "work")
	dir := s.Dir()
	dir.Write("long", "1\n2\n3\nstaged\n5\n6\n7\n")
	dir.Git("add", "long")
	dir.Write("long", "1\n2\n3\nedited\n5\n6\n7\n")
	dir.Write("untracked", "text\n")
	p.Write("news", "text\n")
	tip := p.Commit("long", "theirs\n2\n3\n4\n5\n6\n7\n")

	before := workState(dir)
	for _, at := range [][2]string{{"before", "read-tree -m -u*"}, {"after", "read-tree -m -i*"}} {
		killAt(d, at[0], at[1], "POST", s.Route("/update"), nil)
		equal(t, fmt.Sprint("after a kill ", at), workState(dir), before)
	}
	killAt(d, "after", "update-ref -m agentd:*", "POST", s.Route("/update"), nil)
	equal(t, "the branch", dir.Git("rev-parse", "HEAD"), tip)
	equal(t, "the staged version", dir.Git("show", ":long"), "theirs\n2\n3\nstaged\n5\n6\n7")
	equal(t, "the file", dir.Read("long"), "theirs\n2\n3\nedited\n5\n6\n7\n")
	equal(t, "the status", dir.Git("status", "--porcelain"), "MM long\n?? untracked")
	equal(t, "the refs of intents", p.Git("for-each-ref", "refs/agentd/intents"), "")
	p.Run("worktree", "prune").OK()
	equal(t, "after prune, the worktree is there", dir.Has("long"), true)
}

func TestWhatChangesDuringTheCheckDoesNotLand(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	p := d.Project()
	check := withGatedCheck(d, p)
	s := onBranch(p, "demo", "work")
	dir := s.Dir()
	main := p.Commit("theirs", "text\n")
	dir.Write("file", "unfixed\n")
	var reply func() harness.Reply
	merge := func() { reply = d.Begin("POST", s.Route("/merge"), harness.Fields{"strategy": "rebase"}) }

	check.during(merge)
	dir.Write("file", "fixed\n")
	check.exit(0)
	reply().Refused("worktree_changed", "file changed during the check", "Nothing was changed")
	equal(t, "the work", dir.Git("status", "--porcelain")+dir.Read("file"), "?? filefixed\n")

	check.during(merge)
	mine := dir.Commit("mine", "text\n")
	check.exit(0)
	reply().Refused("worktree_changed", "a new commit", "could not be taken back")
	equal(t, "the branches", p.Git("rev-parse", "work", "main"), mine+"\n"+main)
}

func TestMergeThatIsCalledOffOrKilledDuringItsCheck(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	p := d.Project()
	check := withGatedCheck(d, p)
	s := onBranch(p, "demo", "work")
	dir := s.Dir()
	dir.Write("file", "staged\n")
	dir.Git("add", "file")
	dir.Write("file", "edited\n")
	before := workState(dir) + workState(p.Dir)

	cli := d.Command("merge", s.ID, "--remove")
	check.during(func() { p.Must(cli.Start()) })
	d.SignalProcess(cli.Process.Pid, syscall.SIGINT)
	equal(t, "the interrupted command failed", cli.Wait() != nil, true)
	harness.Eventually(t, "the commit to be taken back", func() bool { return p.Git("rev-parse", "work") == p.Git("rev-parse", "main") })
	check.exit(0)
	p.Run("update", "work").OK() // it waits for the lease
	equal(t, "after Ctrl-C, git", workState(dir)+workState(p.Dir), before)

	check.during(func() { d.Begin("POST", s.Route("/merge"), nil) })
	d.Restart()
	equal(t, "after the kill, git", workState(dir)+workState(p.Dir), before)
	equal(t, "the checks that still run", d.Processes("verdict"), nil)

	// If the commit cannot be taken back, the refusal says so, and the next use of the worktree does it.
	var reply func() harness.Reply
	check.during(func() { reply = d.Begin("POST", s.Route("/merge"), nil) })
	lock := dir.Git("rev-parse", "--path-format=absolute", "--git-path", "index.lock")
	dir.Write(lock, "")
	check.exit(1)
	refusal := reply()
	refusal.Refused("check_failed", "could not be taken back", "index.lock")
	equal(t, "it claims that nothing changed", strings.Contains(string(refusal.Body), "othing was changed"), false)
	dir.Remove(lock)
	s.Turn("@say hi")
	equal(t, "after the next turn, git", workState(dir)+workState(p.Dir), before)
}

func TestSquashThatIsKilledIsWholeOrAbsent(t *testing.T) {
	t.Parallel()
	d := pausable(t)
	p := d.Project()
	s := onBranch(p, "demo", "work")
	dir, squash := s.Dir(), harness.Fields{"strategy": "squash"}
	dir.Commit("committed", "text\n")
	dir.Write("README.md", "changed\n")
	p.Write("draft", "the user's\n")
	before := workState(dir) + workState(p.Dir)

	killAt(d, "after", "read-tree -m -u*", "POST", s.Route("/merge"), squash)
	equal(t, "after a kill before the base moved, git", workState(dir)+workState(p.Dir), before)

	// If git does not know what a file holds, the files are written first and the index by a second git.
	p.Must(os.Chtimes(p.At("README.md").Path, time.Time{}, time.Unix(1e9, 0)))
	killAt(d, "after", "read-tree -m -u*", "POST", s.Route("/merge"), squash, func() { p.Write("committed", "the user's edit\n") })
	equal(t, "what the user wrote meanwhile", p.Read("committed")+p.Read("README.md"), "the user's edit\none\ntwo\nthree\n")
	p.Remove("committed")

	killAt(d, "after", "update-ref -m agentd:?merge?work*", "POST", s.Route("/merge"), squash)
	equal(t, "the main checkout", p.Git("status", "--porcelain")+p.Read("README.md"), "?? draftchanged\n")
	equal(t, "the branch has caught up", dir.Git("rev-parse", "HEAD^2")+dir.Git("status", "--porcelain"), p.Git("rev-parse", "main"))
}

func TestWorktreeIsWholeOrGoneAfterAKill(t *testing.T) {
	t.Parallel()
	d := pausable(t)
	p := d.Project()
	for i := range 50 {
		p.Write(fmt.Sprint("many/", i), "text\n")
	}
	p.Commit("more", "text\n")
	p.Git("branch", "release")
	p.Commit("newer", "text\n")

	killAt(d, "after", "worktree add*", "POST", "/sessions", harness.Fields{"project_id": p.ID, "branch": "work"})
	equal(t, "the branch and its worktree", p.Git("branch", "--list", "work"), "")
	s := p.Session("demo", harness.Fields{"branch": "work", "base": "release"})
	dir := s.Dir()
	state := harness.Get[wire.Worktree](d, s.Route("/worktree"))
	equal(t, "the second try", []any{state.Base, state.Head, state.Dirty, dir.Has("many/49")}, []any{"release", p.Git("rev-parse", "release"), false, true})

	killAt(d, "before", "worktree remove*", "DELETE", "/worktrees/"+state.ID, nil)
	equal(t, "the folder is there", dir.Has("."), false)
	equal(t, "the worktrees", len(harness.List[wire.Worktree](d, p.Route("/worktrees"))), 1)
	equal(t, "files are left", d.Root.At(d.Paths.Worktrees).Has(".trash-"+state.ID), false)

	// The released version could leave a worktree with no files and no row.
	p.Git("worktree", "add", "--quiet", "--no-checkout", dir.Path, "work")
	equal(t, "an empty worktree is filled", onBranch(p, "demo", "work").Dir().Has("many/49"), true)
}

func TestRewindThatIsKilledIsFinished(t *testing.T) {
	t.Parallel()
	d := pausable(t)
	s := onBranch(d.Project(), "demo", "work")
	dir := s.Dir()
	for _, at := range []string{"ls-tree*", "cat-file --batch*"} { // before its plan is stored, and between two files
		index := messageOf(shell(t, s, "echo new > new; echo changed > README.md"))
		s.Stop()
		killAt(d, "before", at, "POST", s.Route("/rewind"), harness.Fields{"index": index}, func() { dir.Write("mine", at) })
		equal(t, at+": the files", dir.Git("status", "--porcelain")+dir.Read("mine"), "?? mine"+at)
		equal(t, at+": the message is undone", s.Entries()[index].Undone, true)
		s.CatchUp()
	}
	harness.Post[wire.RewindResult](d, s.Route("/rewind/undo"), nil)
	equal(t, "after the undo, the files", dir.Read("new")+dir.Read("README.md"), "new\nchanged\n")
}

func TestImportThatIsKilledLeavesNoSession(t *testing.T) {
	t.Parallel()
	d := harness.New(t)
	d.Install(harness.BinaryOfVersion(t, "test"))
	d.Start()
	s := d.Project().Session("demo")
	s.Turn("@burst 1200") // several batches
	d.Root.Write("export", d.Run("export", s.ID, "--format", "jsonl").OK().Stdout)
	d.Do("DELETE", s.Route(""), nil).OK()
	d.Restart() // so that nothing else passes a crash point
	d.CrashAfter(1, syscall.SIGKILL)
	_, err := d.Try("POST", "/import", d.Root.Read("export"))
	equal(t, "the daemon died", err != nil && d.Crashed(), true)
	d.Start()
	equal(t, "the sessions", len(harness.List[harness.Info](d, "/sessions")), 0)
	d.Run("import", d.Root.At("export").Path).OK()
	equal(t, "the second import is whole", len(s.Entries()) > 1200, true)
}

func TestMergeIsRefusedDuringATurnInTheBasesCheckout(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	p := d.Project()
	check := withGatedCheck(d, p)
	s, onMain := onBranch(p, "demo", "work"), p.Session("demo")
	s.Dir().Write("file", "text\n")
	before := workState(s.Dir()) + workState(p.Dir)

	var reply func() harness.Reply
	check.during(func() { reply = d.Begin("POST", s.Route("/merge"), nil) })
	onMain.Send("@hold never")
	onMain.Await("running")
	s.Send("@say later")
	s.Await("queued") // a turn waits for the merge of its own worktree
	check.exit(0)
	reply().Refused("session_busy", onMain.ID)
	s.Finish()
	s.Await("idle")
	d.Do("POST", s.Route("/merge"), nil).Refused("session_busy", onMain.ID)
	equal(t, "git", workState(s.Dir())+workState(p.Dir), before)
}
