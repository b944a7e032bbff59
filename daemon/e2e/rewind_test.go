package e2e

import (
	"fmt"
	"os"
	"testing"

	"agentd/daemon/e2e/harness"
	"agentd/daemon/wire"
	"agentd/providers"
)

func messageOf(turn harness.Entries) int { return turn.Of(providers.User).Last().Index }

func TestRewindRestoresFilesAndMemory(t *testing.T) {
	t.Parallel()
	for _, agent := range []string{"claude", "codex"} {
		t.Run(agent, func(t *testing.T) {
			t.Parallel()
			d := harness.Start(t)
			p := d.Project()
			p.Commit("run.sh", "#!/bin/sh\n")
			s := onBranch(p, agent, "work")
			dir := s.Dir()
			executable := func() bool {
				info, err := os.Stat(dir.At("run.sh").Path)
				return err == nil && info.Mode()&0o100 != 0
			}
			s.Turn("@say kept-word")
			turn := shell(t, s, "rm README.md; echo undone-word > new.txt; chmod -x run.sh")
			equal(t, "the turn had its effect", !dir.Has("README.md") && dir.Has("new.txt") && !executable(), true)

			p.Run("rewind", "work").OK(fmt.Sprint("before message ", messageOf(turn)), "2 restored, 1 removed")
			equal(t, "the deleted file", dir.Read("README.md"), "one\ntwo\nthree\n")
			equal(t, "the new file is there", dir.Has("new.txt"), false)
			equal(t, "the script is executable", executable(), true)

			next := s.Turn("@say after")
			request := d.Model.Prompted("@say after")[0]
			equal(t, "the request holds the kept turn", request.Contains("kept-word"), true)
			equal(t, "the request holds the undone turn", request.Contains("undone-word") || request.Contains("new.txt"), false)
			equal(t, "it was replayed", len(next.With("replay")), 0)

			p.Run("rewind", "work", "--undo").OK()
			equal(t, "after the undo, the turn has its effect", !dir.Has("README.md") && dir.Has("new.txt") && !executable(), true)
			remembers(t, s, "undone-word")
		})
	}
}

func TestRewindInParts(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	p := d.Project()
	s := onBranch(p, "demo", "work")
	dir := s.Dir()
	first := messageOf(shell(t, s, "echo 1 > file"))
	second := messageOf(shell(t, s, "echo 2 > file; git add file; git commit -qm Second"))
	head := dir.Git("rev-parse", "HEAD")
	rewind := func(request harness.Fields) wire.RewindResult {
		return harness.Post[wire.RewindResult](d, s.Route("/rewind"), request)
	}

	result := rewind(harness.Fields{"index": second, "conversation": false})
	contains(t, "the summary", result.Summary, "keeps the 1 commit", "still remembers")
	equal(t, "the file and HEAD", dir.Read("file")+dir.Git("rev-parse", "HEAD"), "1\n"+head)
	equal(t, "the message is undone", s.Entries()[second].Undone, false)

	rewind(harness.Fields{"index": first, "files": false})
	equal(t, "the file", dir.Read("file"), "1\n")
	equal(t, "the message is undone", s.Entries()[first].Undone, true)
	d.Do("POST", s.Route("/rewind"), harness.Fields{"index": second}).Refused("already_undone")

	// Undoing goes back through the rewinds, and can itself be taken back.
	dir.Write("mine", "by hand\n")
	p.Git("gc", "--quiet", "--prune=now")
	d.Restart()
	p.Run("rewind", "work", "--undo").OK()
	equal(t, "the message is undone", s.Entries()[first].Undone, false)
	undo := harness.Post[wire.RewindResult](d, s.Route("/rewind/undo"), nil)
	equal(t, "the file", dir.Read("file"), "2\n")
	p.Run("rewind", "work", "--undo").Exits(1, "no such rewind")
	p.Run("rewind", "work", "--undo", fmt.Sprint(undo.ID)).OK()
	equal(t, "the files", dir.Read("file")+dir.Read("mine"), "1\nby hand\n")

	d.Do("POST", s.Route("/rewind"), harness.Fields{"index": first + 1}).Refused("not_a_message")
	other := onBranch(p, "demo", "work")
	other.Send("@hold never")
	other.Await("running")
	d.Do("POST", s.Route("/rewind"), harness.Fields{"index": first}).Refused("session_busy", other.ID)
}

func TestCheckpointsGoWithTheirConversation(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	p := d.Project()
	s := onBranch(p, "demo", "work")
	refs := func() string { return p.Git("for-each-ref", "refs/agentd") }
	for what, end := range []func(){func() { s.Restart(nil) }, func() { d.Do("DELETE", s.Route(""), nil).OK() }} {
		shell(t, s, fmt.Sprint("echo ", what, " > file"))
		p.Run("checkpoints", "work").OK("1 file", "echo")
		equal(t, "there are refs", refs() != "", true)
		end()
		harness.Eventually(t, "the refs to go", func() bool { return refs() == "" })
	}
}

func TestForkHasTheFilesAndConversationOfThatMoment(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	p := d.Project()
	s := onBranch(p, "demo", "work")
	first := messageOf(shell(t, s, "echo early-word > committed; git add committed; git commit -qm Early; echo 1 > draft"))
	head := s.Dir().Git("rev-parse", "HEAD")
	second := messageOf(shell(t, s, "echo late-word > draft; git add draft; git commit -qm Late"))

	before := p.Git("worktree", "list") + p.Git("branch")
	d.Do("POST", s.Route("/fork"), harness.Fields{"branch": "main"}).Refused("branch_exists")
	d.Do("POST", s.Route("/fork"), harness.Fields{"agent": "nobody"}).Refused("unknown_agent")
	d.Do("POST", s.Route("/fork"), harness.Fields{"model": "no such model"}).Want(400)
	equal(t, "after the refusals, git", p.Git("worktree", "list")+p.Git("branch"), before)

	harness.Need(t, "claude")
	var info harness.Info
	p.Run("session", "fork", "work", fmt.Sprint(second), "--agent", "claude", "--mode", "edit", "--json").Into(&info)
	fork := d.Session(info.ID)
	equal(t, "the fork", []string{info.Branch, fork.Dir().Git("rev-parse", "HEAD"), fork.Dir().Read("draft")}, []string{"work-fork", head, "1\n"})
	fork.Finish() // the turn that it inherited
	remembers(t, fork, "early-word")
	equal(t, "asked for the later word, the reply", fork.Turn("@recall late-word").Reply(), "recall:no")
	d.Do("POST", fork.Route("/rewind"), harness.Fields{"index": first}).OK()
	equal(t, "after a rewind of the fork, the draft is there", []bool{fork.Dir().Has("draft"), s.Dir().Has("draft")}, []bool{false, true})

	s.Dir().Write("draft", "now\n")
	whole := harness.Post[harness.Info](d, s.Route("/fork"), nil)
	equal(t, "a fork of the present", whole.Branch+" "+d.Session(whole.ID).Dir().Read("draft"), "work-fork-2 now\n")
}
