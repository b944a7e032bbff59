package e2e

import (
	"fmt"
	"strings"
	"testing"

	"agentd/daemon/e2e/harness"
	"agentd/daemon/system/git/gittest"
	"agentd/daemon/wire"
)

// These tests hold each command to taking and publishing only what it says.

func TestRewindTakesBackOnlyWhatItsTurnsChanged(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	p := d.Project()
	p.Commit("long", "1\n2\n3\n4\n5\n6\n7\n")
	s, other := onBranch(p, "demo", "work"), onBranch(p, "demo", "work")
	dir := s.Dir()
	shell(t, s, "echo kept > first")
	index := messageOf(shell(t, s, "echo agent > second; echo agent > contested; sed -i s/1/agent/ long"))
	p.Commit("teammate", "by update\n")
	p.Run("update", s.ID).OK()
	dir.Write("long", "agent\n2\n3\n4\n5\n6\nuser\n")
	dir.Write("contested", "user\n")
	shell(t, other, "echo other > others")
	p.Commit("teammate2", "by the agent's merge\n")
	shell(t, s, "git merge -q main; echo agent > third")

	// Two turns at once: each checkpoint holds both files.
	s.Send("@bash echo agent > fourth @then @hold " + d.Root.At("go").Path)
	s.AwaitEntry("tool_result", "")
	shell(t, other, "echo other > beside")
	d.Root.Write("go", "")
	s.Finish()
	s.Await("idle")

	before := workState(dir)
	p.Run("rewind", s.ID, fmt.Sprint(index), "--dry-run").OK("restore long", "remove  second", "remove  third", "remove  fourth", "contested (changed since)", "beside (shared)")
	equal(t, "after the dry run, git", workState(dir), before)
	equal(t, "after the dry run, the message is undone", s.Entries()[index].Undone, false)

	result := harness.Post[wire.RewindResult](d, s.Route("/rewind"), harness.Fields{"index": index})
	equal(t, "what changed", append(result.Written, result.Removed...), []string{"long", "fourth", "second", "third"})
	equal(t, "the lines of both", dir.Read("long")+dir.Read("contested"), "1\n2\n3\n4\n5\n6\nuser\nuser\n")
	p.Run("merge", s.ID, "--squash").OK()
	equal(t, "main", strings.Fields(p.Git("ls-tree", "--name-only", "main")),
		[]string{"README.md", "beside", "contested", "first", "long", "others", "teammate", "teammate2"})

	// Undoing an old rewind follows the same rule.
	p.Commit("teammate3", "text\n")
	p.Run("update", s.ID).OK()
	dir.Write("second", "the user's own\n")
	result = harness.Post[wire.RewindResult](d, s.Route("/rewind/undo"), nil)
	equal(t, "what the undo changed", append(result.Written, result.Removed...), []string{"fourth", "long", "third"})
	equal(t, "what it left alone", dir.Read("second")+dir.Read("teammate3"), "the user's own\ntext\n")
	contains(t, "its summary", result.Summary, "second (changed since)")
}

func TestMergeCommitsTheUsersOwnWorkOnlyWhenAsked(t *testing.T) {
	t.Parallel()
	p := harness.Start(t).Project()
	p.Git("switch", "--quiet", "-c", "mine")
	s := onBranch(p, "demo", "mine")
	p.Write("unfinished", "text\n")
	p.Run("merge", s.ID).Exits(1, "unfinished", "--commit")
	equal(t, "the status", p.Git("status", "--porcelain"), "?? unfinished")
	p.Run("merge", s.ID, "--commit").OK("1 new file", "unfinished", "Merged")
}

func TestConflictMarkersDoNotLand(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	p := d.Project()
	s := onBranch(p, "demo", "work")
	dir := s.Dir()
	dir.Write("heading.md", "Heading\n=======\n")
	dir.Commit("README.md", "one\nours\nthree\n")
	p.Commit("README.md", "one\ntheirs\nthree\n")
	shell(t, s, "git merge main; git commit -qam Resolved")

	d.Do("POST", s.Route("/merge"), nil).Refused("merge_conflict", "conflict markers in README.md;", "agentd fix")
	p.Run("fix", "work").OK()
	s.AwaitEntry("user", "still has conflict markers")
	finishAllowing(t, s)
	dir.Write(".gitattributes", "README.md conflict-marker-size=32\n")
	p.Run("merge", "work").OK("Merged")
}

func TestWorkIsWhatABranchAddedSinceItsStart(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	for _, strategy := range []string{"squash", "merge", "rebase", "update first"} {
		p := d.AddProject(gittest.New(t).Clone())
		secret := p.Commit("secret", "hunter2\n")
		s := onBranch(p, "demo", "work")
		s.Dir().Commit("mine", "text\n")
		p.Git("reset", "--quiet", "--hard", "HEAD^")
		p.Commit("theirs", "text\n")
		equal(t, strategy+": the diff", changedFiles(d, s.Route("/diff")), []string{"added mine"})
		d.Do("POST", s.Route("/push"), nil).Refused("base_moved", "--rebase")
		request := harness.Fields{"strategy": strategy}
		if strategy == "update first" {
			p.Run("update", "work").OK()
			equal(t, "after the update, the diff", changedFiles(d, s.Route("/diff")), []string{"added mine"})
			request = harness.Fields{}
		}

		result := harness.Post[wire.MergeResult](d, s.Route("/merge"), request)
		equal(t, strategy+": main", p.Git("ls-tree", "--name-only", "main"), "README.md\nmine\ntheirs")
		equal(t, strategy+": its history has the secret", strings.Contains(p.Git("rev-list", "main"), secret), false)
		contains(t, strategy+": the warnings", fmt.Sprint(result.Warnings), "no longer has 1 commit")
		s.Dir().Write("more", "text\n")
		d.Do("POST", s.Route("/merge"), nil).OK()
		equal(t, strategy+": after more work, its history has the secret", strings.Contains(p.Git("rev-list", "main"), secret) || p.Has("secret"), false)
	}
}

func TestDroppedCommitsStayOutHoweverTheyCameIn(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	for name, bring := range map[string]func(*harness.Project, *harness.Session, func()){
		"by an update that was undone": func(p *harness.Project, s *harness.Session, drop func()) {
			p.Run("update", "work").OK()
			before := s.Dir().Git("rev-parse", "HEAD")
			drop()
			p.Run("update", "work", "--rebase").OK()
			s.Dir().Git("reset", "--quiet", "--hard", before)
		},
		"by hand, between turns": func(_ *harness.Project, s *harness.Session, drop func()) {
			s.Turn("@say one")
			d.Do("GET", s.Route("/checkpoints"), nil).OK()
			s.Dir().Git("merge", "--quiet", "main")
			s.Turn("@say two")
			s.Await("idle")
			drop()
		},
		"in a batch": func(p *harness.Project, s *harness.Session, drop func()) {
			p.Git("reset", "--quiet", "--hard", "HEAD^")
			other := onBranch(p, "demo", "other")
			other.Dir().Commit("secret", "hunter2\n")
			landingProject{p, d}.land(harness.Fields{"strategy": "squash"}, other, s)
			p.Git("reset", "--quiet", "--hard", "HEAD^")
			drop()
		},
	} {
		p := d.Project()
		s := onBranch(p, "demo", "work")
		s.Dir().Commit("mine", "text\n")
		p.Commit("secret", "hunter2\n")
		bring(p, s, func() {
			p.Git("reset", "--quiet", "--hard", "HEAD^")
			p.Commit("theirs", "text\n")
		})
		p.Run("merge", "work", "--squash").OK()
		equal(t, name+": main", p.Git("ls-tree", "--name-only", "main"), "README.md\nmine\ntheirs")
	}
}

func TestWhatTheRemoteHasIsNeitherDroppedNorRewound(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	origin := gittest.New(t)
	p := d.AddProject(origin.Clone())
	origin.Commit("teammate", "text\n")
	s := onBranch(p, "demo", "work")
	p.Commit("local", "text\n")
	p.Run("update", "work").OK("diverged")
	equal(t, "after the update, the teammate's file is there", s.Dir().Has("teammate"), true)

	p.Run("push", "work").OK()
	origin.Git("switch", "--quiet", "work")
	origin.Commit("pulled", "text\n")
	origin.Git("switch", "--quiet", "main")
	shell(t, s, "echo text > own; git add own; git commit -qm Own; git pull -q --rebase origin work; git push -q origin work")
	p.Run("rewind", "work").OK("pulled (merged in)")
	equal(t, "after the rewind", s.Dir().Git("status", "--porcelain"), "D own")
}

func TestBranchThatBuildsOnASquashedOne(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	for _, strategy := range []string{"merge", "squash", "rebase"} {
		p := d.Project()
		a, b, inner := onBranch(p, "demo", "a"), onBranch(p, "demo", "b"), onBranch(p, "demo", "inner")
		inner.Dir().Commit("README.md", "one\ninner\nthree\n")
		a.Dir().Git("merge", "--quiet", "inner")
		a.Dir().Commit("README.md", "one\na\nthree\n")
		b.Dir().Git("merge", "--quiet", "a")
		b.Dir().Commit("README.md", "one\nb\nthree\n")

		p.Run("merge", "a", "--squash").OK()
		equal(t, "the squash's message", p.Git("log", "-1", "--format=%B"), "Write README.md\n\nWrite README.md")
		equal(t, "the branch inside it is merged", harness.Get[wire.Worktree](d, inner.Route("/worktree")).Merged, true)
		contains(t, "b's diff", harness.Get[wire.Diff](d, b.Route("/diff")).Files[0].Patch, "-a\n+b\n")
		equal(t, "the conflicts", len(harness.Get[wire.Radar](d, p.Route("/conflicts")).Conflicts), 0)
		d.Do("POST", b.Route("/merge"), harness.Fields{"strategy": strategy}).OK()
		equal(t, strategy+": main", p.Read("README.md"), "one\nb\nthree\n")
	}
}

func TestMergeThatTheUserTookBackCanBeMadeAgain(t *testing.T) {
	t.Parallel()
	p := harness.Start(t).Project()
	for _, flag := range []string{"--no-check", "--squash", "--rebase"} {
		name := strings.TrimLeft(flag, "-")
		onBranch(p, "demo", name).Dir().Commit(name, "text\n")
		before := p.Commit("theirs", name)
		p.Run("merge", name, flag).OK("Merged")
		p.Git("reset", "--quiet", "--hard", before)
		p.Run("merge", name, flag).OK("Merged")
		equal(t, flag+": the work is on main", p.Has(name), true)
	}
}

func TestSessionGetsItsWorktreeBack(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	p := d.Project()
	p.Commit("api/main.go", "package main\n")
	s := p.Session("demo", harness.Fields{"branch": "plan", "dir": "api", "mode": "full"})
	s.Turn("@say the plan")
	p.Commit("news", "text\n")
	p.Run("update", "plan").OK()
	state := harness.Get[wire.Worktree](d, s.Route("/worktree"))
	equal(t, "an untouched branch is merged", state.Merged, false)
	equal(t, "what prune removes", harness.Post[wire.PruneResult](d, p.Route("/worktrees/prune"), nil).Removed, []wire.WorktreeRemoval{})

	for _, lose := range []func(){func() { p.Run("worktree", "rm", "plan").OK() }, func() { p.Remove(state.Path) }} {
		lose()
		shell(t, s, "echo here > written")
		equal(t, "the agent wrote in its folder", p.At(state.Path).Read("api/written"), "here\n")
		remembers(t, s, "the plan")
		s.Await("idle")
		p.At(state.Path).Remove("api/written")
	}

	// A checkout of the user's is never made again, or swapped for another.
	p.Git("worktree", "add", "--quiet", "../theirs")
	theirs := onBranch(p, "demo", "theirs")
	p.Run("session", "set", theirs.ID, "--folder", p.Path).Exits(1, "is still there")
	p.Remove("../theirs")
	p.Run("send", theirs.ID, "--wait", "@say hi").Exits(1, "--folder")
	p.Run("session", "set", theirs.ID, "--folder", "api").OK()
	theirs.CatchUp()
	shell(t, theirs, "echo here > written")
	equal(t, "in the other folder", p.Read("api/written")+theirs.Info().Branch, "here\nmain")
}

func TestImportedSessionCanBeGivenAFolder(t *testing.T) {
	t.Parallel()
	there, here := harness.Start(t), harness.Start(t)
	far := there.Project()
	s := far.Session("demo")
	s.Turn("@say far-word")
	here.Root.Write("export", there.Run("export", s.ID, "--format", "jsonl").OK().Stdout)
	there.Stop()
	far.Remove(".")
	here.Run("import", here.Root.At("export").Path).OK()

	p, s := here.Project(), here.Session(s.ID)
	here.Run("-C", p.Path, "session", "set", s.ID, "--folder", ".").OK()
	s.CatchUp()
	remembers(t, s, "far-word")
	equal(t, "its project", s.Info().ProjectID, p.ID)
}

func TestRemovalKeepsEditedCopiesAndEndsTerminals(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	p := d.Project()
	p.Write(".gitignore", ".env\n*.local\n")
	p.Commit(".agentd.toml", `copy = [".env", "*.local"]`)
	p.Write(".env", "KEY=main\n")
	p.Write("same.local", "text\n")
	s := onBranch(p.Trust(), "demo", "work")
	shell(t, s, "echo KEY=edited > .env; echo text > file")
	d.Do("POST", s.Route("/terminals"), nil).OK()

	var result wire.MergeResult
	p.Run("merge", "work", "--remove", "--json").Into(&result)
	equal(t, "the new files", result.NewFiles, []string{"file"})
	equal(t, "the kept files", result.Removal.KeptFiles, []string{".env"})
	equal(t, "the kept .env", p.At(result.Removal.KeptFolder).Read(".env"), "KEY=edited\n")
	equal(t, "the terminals", len(harness.List[any](d, s.Route("/terminals"))), 0)
}
