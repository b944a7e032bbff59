package e2e

import (
	"fmt"
	"strings"
	"testing"

	"agentd/daemon/e2e/harness"
	"agentd/daemon/wire"
	"agentd/providers"
)

func changedFiles(d *harness.Daemon, route string) (files []string) {
	d.T.Helper()
	for _, file := range harness.Get[wire.Diff](d, route).Files {
		files = append(files, file.Status+" "+file.Path)
	}
	return files
}

func TestDiffOfABranchAndOfATurn(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	p := d.Project()
	s := onBranch(p, "demo", "work")
	first := shell(t, s, "git mv README.md 'READ ME'; git commit -qm Rename")
	d.Do("GET", s.Route("/checkpoints"), nil).OK() // waits for the one after the turn
	s.Dir().Write("by-hand", strings.Repeat("a long file\n", 30000))
	p.Commit("on-main", "not the branch's work\n")
	s.Send("@bash echo text > live @then @hold go")
	s.AwaitEntry(providers.Assistant, "")
	running := s.Entries().Of(providers.User).Last().Index

	equal(t, "the branch", changedFiles(d, s.Route("/diff")), []string{"renamed READ ME", "added by-hand", "added live"})
	equal(t, "the first turn", changedFiles(d, s.Route(fmt.Sprint("/diff?turn=", first.Last().Index))), []string{"renamed READ ME"})
	equal(t, "the running turn", changedFiles(d, s.Route(fmt.Sprint("/diff?turn=", running))), []string{"added live"})
	equal(t, "the files", harness.List[string](d, s.Route("/files?q=read")), []string{"READ ME"})

	p.Run("diff", "work", "--stat").OK("README.md → READ ME", "3 files, +30001 -0")
	d.Root.Write("patch", p.Run("diff", "work").OK().Stdout)
	p.Git("apply", d.Root.At("patch").Path)
	equal(t, "applied elsewhere, the patch", p.Read("by-hand")+p.Read("READ ME"), s.Dir().Read("by-hand")+s.Dir().Read("READ ME"))
}

func TestCommentsAndASecondAgentsReview(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	p := d.Project()
	s := onBranch(p, "demo", "work")
	d.Do("POST", s.Route("/review"), nil).Refused("nothing_to_review")
	s.Dir().Write("README.md", "one\nsuspect-line\nthree\n")

	p.Run("comment", "work", "b.go:3-5", "Too long", "a.go", "Why?", "--message", "@say noted").OK()
	message := only(t, "message", s.Finish().Of(providers.User))
	contains(t, "the message", message.Content, "`a.go`\n\nWhy?\n\n### `b.go:3-5`\n\nToo long")

	harness.Need(t, "codex")
	p.Run("review", "work", "--agent", "codex", "@bash touch meddled @then @say one finding").OK("one finding")
	equal(t, "the reviewer was given the diff", d.Model.Last().Contains("+suspect-line"), true)
	equal(t, "the reviewer wrote", s.Dir().Has("meddled"), false)
	current := harness.Post[harness.Info](d, "/sessions", harness.Fields{"project_id": p.ID, "branch": "work"})
	equal(t, "the branch's session", current.ID, s.ID)
}

func TestTheFirstTurnWaitsForSetup(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	p := d.Project()
	gate := d.Root.At("gate").Path
	d.Exec("mkfifo", gate).OK()
	p.Write(".env", "secret")
	p.Write(".agentd.toml", fmt.Sprintf(`copy = [".env"]`+"\n"+`setup = "echo installing; cat %s > installed"`, gate))

	held := onBranch(p, "demo", "held").Turn("@say hi")
	only(t, "notice", held.With("held back copy and setup"))

	s := onBranch(p.Trust(), "demo", "work")
	stream := s.Stream()
	s.Send("@bash cat .env installed; echo port $PORT")
	stream.Until("the live output", func(doc harness.Document) bool {
		return doc.Session.Status == "queued" && strings.HasSuffix(strings.Join(doc.Conversation().Last().Chunks, ""), "installing\n")
	})
	d.Root.Write("gate", " ready ")
	turn := s.Finish()
	w := harness.Get[wire.Worktree](d, s.Route("/worktree"))
	only(t, "output of the agent's command", turn.With(fmt.Sprint("secret ready port ", w.Port)))
	equal(t, "the set-up was replayed to the agent", len(turn.With("replay")), 0)
}

func TestProjectCommands(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	p := d.Project()
	p.Commit(".agentd.toml", "setup = 'cat needed'\ncheck = 'echo checking; false'\ndev = 'echo on $PORT; exec sleep 6001'")
	s := onBranch(p.Trust(), "demo", "work")
	turn := s.Turn("@say went on")
	contains(t, "the error", only(t, "error", turn.Of(providers.Error)).Content, "exit status 1", "agentd worktree setup")
	equal(t, "the reply", turn.Reply(), "went on")
	s.Dir().Write("needed", "found it\n")
	p.Run("worktree", "setup", s.ID).OK("found it")
	p.Run("worktree", "check", "work").Exits(1, "checking", "check failed")

	servers := func(n int) {
		t.Helper()
		harness.Eventually(t, fmt.Sprint(n, " dev servers"), func() bool { return len(d.Processes("sleep 6001")) == n })
	}
	for _, end := range []func(){
		func() { p.Run("worktree", "dev", "work", "--stop").OK("stopped") },
		d.Restart,
		func() { d.Stop().OK() },
	} {
		p.Run("worktree", "dev", "work", "--detach").OK("http://localhost:2")
		servers(1)
		end()
		servers(0)
	}
}

func TestListingRemovingAndPruningWorktrees(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	p := d.Project()
	draft, merged, busy := onBranch(p, "demo", "draft"), onBranch(p, "demo", "merged"), onBranch(p, "demo", "busy")
	shell(t, draft, "git switch -qc renamed; echo precious > untracked")
	harness.Eventually(t, "the session to follow HEAD", func() bool { return draft.Info().Branch == "renamed" })
	shell(t, merged, "echo text > file")
	p.Run("merge", "merged", "--squash").OK()
	busy.Dir().Commit("landed", "text\n")
	p.Run("merge", "busy").OK()
	busy.Send("@hold never")
	busy.Await("running")
	p.Run("worktree", "ls").OK("renamed", "uncommitted", "merged", " B ")

	p.Run("worktree", "prune", "--dry-run").OK("Would remove " + merged.Info().Worktree)
	p.Run("worktree", "prune").OK("Removed "+merged.Info().Worktree, "Kept "+busy.Info().Worktree)
	equal(t, "the pruned worktree's session", merged.Info().Status, "dormant")
	p.Run("worktree", "rm", "busy", "--force").Exits(1, "running")
	p.Run("worktree", "rm", "main").Exits(1, "did not make")
	p.Run("worktree", "rm", "absent").Exits(1, "agentd worktree ls")
	p.Run("worktree", "rm", "renamed").Exits(1, "uncommitted changes")
	p.Run("worktree", "rm", "renamed", "--force").OK("git branch restored/")

	before := p.Git("worktree", "list") + p.Git("branch")
	d.Do("POST", "/sessions", harness.Fields{"project_id": p.ID, "agent": "demo", "branch": "new", "dir": "absent"}).Want(400)
	equal(t, "after a refused folder, git", p.Git("worktree", "list")+p.Git("branch"), before)
}
