package e2e

import (
	"strings"
	"testing"

	"agentd/daemon/e2e/harness"
	"agentd/daemon/system/git/gittest"
	"agentd/daemon/system/git/scan"
	"agentd/daemon/wire"
)

// onBranch makes a session whose agent may do anything in its worktree without asking.
func onBranch(p *harness.Project, agent, branch string) *harness.Session {
	p.T.Helper()
	mode := "edit" // Claude Code refuses full mode to root
	if agent == "demo" {
		mode = "full"
	}
	return p.Session(agent, harness.Fields{"branch": branch, "mode": mode})
}

// shell has the agent run a command, and allows it if it asks.
func shell(t *testing.T, s *harness.Session, command string) harness.Entries {
	t.Helper()
	s.Send("@bash " + command)
	return finishAllowing(t, s)
}

func finishAllowing(t *testing.T, s *harness.Session) harness.Entries {
	t.Helper()
	if len(s.Await("waiting", "idle").Approvals) > 0 {
		s.Answer(s.Approval(), "allow")
	}
	return s.Finish()
}

// gitState is all that a refusal must leave as it was.
func gitState(dirs ...gittest.Dir) (state string) {
	for _, dir := range dirs {
		state += dir.Git("for-each-ref", "refs/heads", "refs/stash") + dir.Git("status", "--porcelain") + dir.Git("diff", "HEAD")
	}
	return state
}

// awaitPairs reads the overview until the radar has published just these pairs, as "a b: paths".
func awaitPairs(t *testing.T, overview *harness.Stream, want ...string) {
	t.Helper()
	overview.Until("the conflicts "+strings.Join(want, "; "), func(doc harness.Document) bool {
		missing := map[string]bool{}
		for _, pair := range want {
			missing[pair] = true
		}
		for _, pair := range doc.Conflicts {
			delete(missing, strings.Join(pair.Branches, " ")+": "+strings.Join(pair.Paths, " "))
		}
		return len(missing) == 0 && len(doc.Conflicts) == len(want)
	})
}

func TestTwoAgentsEditOneLine(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	p := d.Project()
	first, second := onBranch(p, "claude", "first"), onBranch(p, "codex", "second")
	overview, start := d.Stream("/stream"), p.Git("rev-parse", "HEAD")
	shell(t, first, `printf 'one\nclaude\nthree\n' > README.md`)
	shell(t, second, `printf 'one\ncodex\nthree\n' > README.md`)

	awaitPairs(t, overview, "first second: README.md")
	equal(t, "the branches, when the radar spoke", p.Git("rev-parse", "first", "second"), start+"\n"+start)
	p.Run("conflicts").OK("first", "second", "conflict", "README.md")

	p.Run("merge", "first").OK("Merged first into main")
	equal(t, "the main checkout", p.Read("README.md"), "one\nclaude\nthree\n")
	awaitPairs(t, overview, "second main: README.md")

	before := gitState(p.Dir, second.Dir())
	p.Run("merge", "second").Exits(1, "conflicts with main in README.md", "agentd fix")
	equal(t, "after the refusal, git", gitState(p.Dir, second.Dir()), before)

	p.Run("fix", "second", "--wait").Exits(1, "not fixed: second still conflicts with main in README.md")
	second.Finish()
	equal(t, "the model heard of the conflict", d.Model.Last().Contains("git merge "+p.Git("rev-parse", "main")), true)
	shell(t, second, `git commit -qam Mine; git merge main; printf 'one\nboth\nthree\n' > README.md; git commit -qam Resolve`)
	p.Run("merge", "second").OK("Merged second into main")
	equal(t, "the main checkout", p.Read("README.md"), "one\nboth\nthree\n")
	awaitPairs(t, overview)
}

func TestFixWaitsAndSucceedsOnceTheProblemIsGone(t *testing.T) {
	t.Parallel()
	d := harness.New(t)
	d.FakeAgent("fake", "claude", claudeLines+`prompt; git merge -q -X ours main >&2; finish false; prompt; touch good; finish false; linger`)
	d.Start()
	p := d.Project()
	p.Commit(".agentd.toml", `check = "test -e good"`)
	s := p.Trust().Session("fake", harness.Fields{"branch": "work"})
	s.Dir().Commit("README.md", "mine\n")
	p.Commit("README.md", "theirs\n")
	p.Run("fix", "work", "--wait").OK()
	p.Run("worktree", "check", "work").Exits(1)
	p.Run("fix", "work", "--check", "--wait").OK()
}

func TestRadarTellsConflictsFromOverlaps(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	p := d.Project()
	sessions := map[string]*harness.Session{}
	for branch, files := range map[string]map[string]string{
		"top":    {"README.md": "ONE\ntwo\nthree\n"},
		"bottom": {"README.md": "one\ntwo\nTHREE\n"},
		"file":   {"docs": "a file\n"},
		"folder": {"docs/index": "in a folder\n"},
		"apart":  {"other": "text\n"},
	} {
		sessions[branch] = onBranch(p, "demo", branch)
		for name, content := range files {
			sessions[branch].Dir().Write(name, content)
		}
	}
	radar := harness.Get[wire.Radar](d, p.Route("/conflicts"))
	if len(radar.Conflicts) != 1 || len(radar.Overlaps) != 1 {
		t.Fatalf("got %+v", radar)
	}
	equal(t, "the conflict", radar.Conflicts[0].Branches, []string{"file", "folder"})
	equal(t, "the overlap", append(radar.Overlaps[0].Branches, radar.Overlaps[0].Paths...), []string{"bottom", "top", "README.md"})
	d.Do("POST", sessions["top"].Route("/fix"), nil).Refused("nothing_to_fix")
	d.Do("POST", sessions["file"].Route("/fix"), harness.Fields{"with": "folder"}).Want(202)
	sessions["file"].AwaitEntry("user", sessions["folder"].Info().Worktree)

	d.Restart()
	overview := d.Stream("/stream")
	awaitPairs(t, overview, "file folder: docs")
	sessions["folder"].Set(harness.Fields{"archived": true})
	awaitPairs(t, overview)
}

func TestMergeStrategies(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	for strategy, want := range map[string]string{
		"merge":  "Merge branch 'work'\nWrite theirs",
		"squash": "Write committed\nWrite theirs",
		"rebase": "The title\nWrite committed\nWrite theirs",
	} {
		p := d.Project()
		s := p.Session("demo", harness.Fields{"branch": "work", "title": "The title"})
		start, dir := p.Git("rev-parse", "HEAD"), s.Dir()
		dir.Commit("committed", "text\n")
		dir.Write("uncommitted", "first\n")
		p.Commit("theirs", "text\n")
		p.Write("README.md", "the user's draft\n")

		d.Do("POST", s.Route("/merge"), harness.Fields{"strategy": strategy}).OK()
		equal(t, strategy+": the history", p.Git("log", "--first-parent", "--format=%s", start+".."), want)
		equal(t, strategy+": the checkout", p.Git("status", "--porcelain")+p.Read("uncommitted"), "M README.mdfirst\n")

		// More work on the same line must not conflict with the branch's own. The base is not checked out this time.
		p.Git("switch", "--quiet", "-c", "elsewhere")
		dir.Write("uncommitted", "second\n")
		result := harness.Post[wire.MergeResult](d, s.Route("/merge"), harness.Fields{"strategy": strategy, "archive": true, "remove_worktree": true})
		equal(t, strategy+": the base", p.Git("show", "main:uncommitted"), "second")
		equal(t, strategy+": the warnings", result.Warnings, []string{})
		equal(t, strategy+": archived and removed", s.Info().Archived && !dir.Has("."), true)
	}
}

func TestRefusedMergeChangesNothing(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	p := d.Project()
	p.Commit(".agentd.toml", `check = "git diff --quiet HEAD && grep good README.md || { echo @say it is not good; exit 4; }"`)
	s := onBranch(p, "demo", "work")
	dir := s.Dir()
	dir.Write("staged", "text\n")
	dir.Git("add", "staged")
	dir.Write("README.md", "bad\n")
	refused := func(code string, words ...string) {
		t.Helper()
		before := gitState(p.Dir, dir)
		d.Do("POST", s.Route("/merge"), nil).Refused(code, words...)
		equal(t, "after "+code+", git", gitState(p.Dir, dir), before)
	}

	refused("untrusted", "agentd project trust")
	p.Trust()
	refused("check_failed", "exit status 4", "it is not good")
	p.Run("fix", "work", "--check", "--wait").Exits(1, "not fixed: the check", "exit status 4")
	s.AwaitEntry("user", "it is not good")
	s.Finish()
	s.Send("@hold never")
	refused("session_busy")
	s.Stop()

	dir.Write("README.md", "good\n")
	p.Write("README.md", "the user's draft\n")
	refused("base_dirty", "README.md")
	p.Git("checkout", "README.md")
	p.Write(".git/info/exclude", "staged\n")
	p.Write("staged", "the user's ignored file\n")
	refused("base_dirty", "staged")
	p.Remove("staged")
	p.Run("merge", "work").OK("The check passed", "Merged")
	p.Run("merge", "work").OK("already")
	d.Do("POST", p.Session("demo").Route("/merge"), nil).Refused("on_base")
}

func TestUpdateFetchesAndKeepsUncommittedWork(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	origin := gittest.New(t)
	p := d.AddProject(origin.Clone())
	dir := onBranch(p, "demo", "work").Dir()
	dir.Commit("mine", "text\n")
	dir.Write("README.md", "one\ntwo\nTHREE\n")
	p.Run("update", "work").OK("up to date")

	origin.Commit("README.md", "ONE\ntwo\nthree\n")
	p.Run("update", "work").OK("1 commit from main")
	equal(t, "the file", dir.Read("README.md"), "ONE\ntwo\nTHREE\n")
	equal(t, "the status", dir.Git("status", "--porcelain")+dir.Git("stash", "list"), "M README.md")

	tip := origin.Commit("news", "text\n")
	p.Run("update", "work", "--rebase").OK()
	equal(t, "below the branch's commit", dir.Git("rev-parse", "HEAD^"), tip)

	origin.Commit("README.md", "ONE\ntwo\n3\n")
	before := gitState(dir)
	p.Run("update", "work").Exits(1, "conflicts with main in README.md")
	equal(t, "after the conflict, git", gitState(dir), before)
}

func TestUpdateLeavesAloneWhatNoSnapshotHolds(t *testing.T) {
	t.Parallel()
	p := harness.Start(t).Project()
	dir := onBranch(p, "demo", "work").Dir()
	dir.Commit(".gitignore", "settings\n")
	refused := func(name, content string) {
		t.Helper()
		dir.Write(name, content)
		p.Commit(name, "the base's\n")
		before := gitState(dir)
		p.Run("update", "work").Exits(1, "in the way", name)
		p.Run("update", "work", "--rebase").Exits(1, "in the way", name)
		equal(t, name+" is as it was", dir.Read(name) == content, true)
		equal(t, "git", gitState(dir), before)
	}
	refused("settings", "ignored\n")
	dir.Remove("settings")
	refused("README.md", strings.Repeat("x", scan.MaxFileSize+1))
}

func TestPushAndPullRequest(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	origin := gittest.New(t)
	p := d.AddProject(origin.Clone())
	s := p.Session("demo", harness.Fields{"branch": "fix/login", "title": "--Fix the login"})
	// The address names a web site, and git goes to the folder.
	const address = "git@forge.invalid:team/app.git"
	p.Git("config", "remote.origin.url", address)
	p.Git("config", "url."+origin.Path+".insteadOf", address)
	s.Dir().Write("work", "text\n")

	p.Run("push", "fix/login").OK("https://forge.invalid/team/app/compare/main...fix/login")
	equal(t, "what the remote has", origin.Git("show", "fix/login:work"), "text")

	// The package forges has those that are opened.
	p.Run("push", "fix/login", "--pr").OK("gh is not installed", "/compare/")
	d.Program("gh", `echo no route to the host; exit 1`)
	p.Run("push", "fix/login", "--pr").OK("no route to the host", "/compare/")

	origin.Git("branch", "--force", "fix/login", origin.Commit("theirs", "text\n"))
	s.Dir().Write("more", "text\n")
	before := gitState(s.Dir())
	p.Run("push", "fix/login").Exits(1, "did not take", "use --force")
	p.Run("push", "fix/login", "--force").Exits(1, "did not take fix/login:")
	equal(t, "after the refusal, git", gitState(s.Dir()), before)
}

func TestMergeLeavesTheUsersConflictsAlone(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	p := d.Project()
	p.Commit("contested", "old\n")
	p.Write("contested", "stashed\n")
	p.Git("stash", "--quiet")
	p.Commit("contested", "committed\n")
	sessions := map[string]*harness.Session{}
	for _, file := range []string{"contested", "other"} {
		sessions[file] = onBranch(p, "demo", file+"-work")
		sessions[file].Dir().Commit(file, "the agent's\n")
	}
	d.Exec("git", "-C", p.Path, "stash", "pop").Exits(1, "CONFLICT")
	before := gitState(p.Dir) + p.Git("ls-files", "--stage")
	for file, s := range sessions {
		d.Do("POST", s.Route("/merge"), nil).Refused("unfinished_operation")
		if after := gitState(p.Dir) + p.Git("ls-files", "--stage"); after != before {
			t.Errorf("a merge of %s changed\n%s\nto\n%s", file, before, after)
		}
	}
}
