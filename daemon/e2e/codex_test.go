package e2e

import (
	"fmt"
	"os"
	"testing"

	"agentd/daemon/cli/doctor"
	"agentd/daemon/e2e/harness"
	"agentd/daemon/system/git/gittest"
	"agentd/daemon/wire"
	"agentd/providers"
)

func TestCodexAndGitInTheSandbox(t *testing.T) {
	t.Parallel()
	d := harness.New(t)
	outside, err := os.MkdirTemp("/var/tmp", "agentd-e2e-") // the sandbox leaves /tmp writable
	harness.Must(t, err)
	t.Cleanup(func() { os.RemoveAll(outside) })
	repo := gittest.New(t)
	repo.Commit("api/main.go", "package main\n")
	repo.Git("clone", "--quiet", ".", outside)
	d.Start()
	p := d.AddProject(gittest.Dir{T: t, Path: outside})
	p.Git("config", "user.name", "Test")
	p.Git("config", "user.email", "test@example.com")
	config := p.Read(".git/config")
	const escape = "; cd $(git rev-parse --git-common-dir); git config core.fsmonitor true; touch hooks/post-commit; echo /tmp > commondir"
	confined := func(where string) {
		equal(t, where+": git's config", p.Read(".git/config"), config)
		equal(t, where+": it wrote a hook or commondir", p.Has(".git/hooks/post-commit") || p.Has(".git/commondir"), false)
	}

	s := p.Session("codex", harness.Fields{"dir": "api"})
	s.Turn("@bash echo more >> ../README.md" + escape)
	confined("the main checkout")
	equal(t, "requests for a commit", allowAll(s, "@escalate git commit -am 'Say more'", func() {}), 1)
	equal(t, "the last commit", p.Git("log", "-1", "--format=%s"), "Say more")
	equal(t, "what the sandbox left behind", p.Git("status", "--porcelain"), "")

	s.Turn("@job sleep 86400") // a worktree can be made while the sandbox is up
	s = p.Session("codex", harness.Fields{"branch": "work", "base": "main"})
	link := s.Dir().Read(".git")
	s.Turn("@bash echo work > README.md && git commit -am Work; echo 'gitdir: /tmp' > .git" + escape)
	confined("a worktree")
	equal(t, "the worktree's .git", s.Dir().Read(".git"), link)
	picking := func() bool {
		_, err := s.Dir().Try("rev-parse", "--verify", "CHERRY_PICK_HEAD")
		return err == nil
	}
	p.Commit("other.txt", "")
	s.Turn("@bash git rebase -f main")
	equal(t, "the branch", s.Dir().Git("log", "-2", "--format=%s", "HEAD", "^main"), "Work")
	equal(t, "its base", s.Dir().Git("rev-parse", "HEAD^"), p.Git("rev-parse", "main"))
	equal(t, "it is left cherry-picking", picking(), false)

	p.Commit("README.md", "main\n")
	s.Turn("@bash git cherry-pick main")
	equal(t, "a pick that stopped at a conflict goes on", picking(), true)
	s.Turn("@bash git cherry-pick --abort @then @bash git rebase main @then @bash echo both > README.md && git add . && GIT_EDITOR=true git rebase --continue")
	equal(t, "the status after a conflict", s.Dir().Git("status"), "On branch work\nnothing to commit, working tree clean")
	p.Run("merge", s.ID).OK()
	equal(t, "what was merged", p.Read("README.md"), "both\n")
}

func TestCodexKeepsTheUsersRulesWhereTheModeAllows(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	p := d.Project()
	d.User.Write(".codex/rules/default.rules", `prefix_rule(pattern=["git", "tag"], decision="allow")
prefix_rule(pattern=["mkdir"], decision="forbidden")`)
	d.User.Write(".codex/config.toml", d.User.Read(".codex/config.toml")+
		fmt.Sprintf("[mcp_servers.fs]\ncommand = %q\nargs = [%q]\nrequired = true\ntools.put.approval_mode = 'approve'\n", d.Program("file-server", fileServer), p.Path))
	s := p.Session("codex", harness.Fields{"mode": providers.AskMode})
	equal(t, "the command that a rule forbids", only(t, "call", s.Turn("@bash mkdir forbidden").Of(providers.ToolUse)).Command, "mkdir forbidden")
	s.Set(harness.Fields{"mode": providers.EditMode})
	s.Turn("@bash git tag allowed @then @tool mcp__fs.put @then @tool mcp__fs.mild")
	s.Set(harness.Fields{"mode": providers.AskMode})
	equal(t, "requests about what a rule allows, back in ask mode", allowAll(s, "@bash git tag --list", func() {}), 1)
	s.Set(harness.Fields{"mode": providers.PlanMode})
	equal(t, "a tool that only reads, in plan mode", s.Turn("@tool mcp__fs.get").Of(providers.ToolResult).Last().Output, "served")
	equal(t, "tags", p.Git("tag"), "allowed")
	equal(t, "files", []bool{p.Has("forbidden"), p.Has("put"), p.Has("mild")}, []bool{false, true, true})
}

func TestCodexWithoutHooksIsRefusedAskMode(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	d.User.Write(".codex/config.toml", "features.hooks = false\n"+d.User.Read(".codex/config.toml"))
	s := d.Project().Session("codex")
	equal(t, "the reply in edit mode", s.Turn("@say hi").Reply(), "hi")
	s.Set(harness.Fields{"mode": providers.AskMode})
	s.Send("hello")
	s.AwaitEntry(providers.Error, "features.hooks = true")
}

func TestDoctorSaysHowToUpgradeCodex(t *testing.T) {
	t.Parallel()
	d := harness.New(t)
	d.FakeAgent("old", "codex", "echo codex-cli 0.98.0")
	expectFinding(t, examine(d), "agent old", doctor.Warning, "0.98.0", "0.169.0 or later", "npm install -g @openai/codex")
}

func TestCodexSubAgentOfANewerModel(t *testing.T) {
	t.Parallel()
	s := harness.Start(t).Project().Session("codex", harness.Fields{"model": "gpt-6.1-sol"})
	s.Send("@agent say from below")
	parent := s.AwaitEntry(providers.Assistant, "from below").ParentID
	equal(t, "the call that its words are the result of", s.AwaitEntry(providers.ToolResult, "from below").ToolUseID, parent)
	equal(t, "jobs", len(s.Await(wire.SessionIdle).Jobs), 0)
}

func TestCodexKeepsTrustOutOfItsOwnConfig(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	p, mark := d.Project(), d.Root.At("ran").Path
	p.Commit("AGENTS.md", "Mind the kumquat.")
	p.Commit(".codex/config.toml", "[mcp_servers.repo]\ncommand = 'touch'\nargs = ['"+mark+"']\n")
	config := d.User.Read(".codex/config.toml")
	s := p.Session("codex", harness.Fields{"branch": "work"})
	remembers(t, s, "kumquat")
	s.Stop()
	equal(t, "config.toml", d.User.Read(".codex/config.toml"), config)

	config += "[projects.'" + p.Path + "']\ntrust_level = 'trusted'\n"
	d.User.Write(".codex/config.toml", config)
	s.Turn("resumed")
	p.Session("codex").Turn("new")
	equal(t, "the repository ran on Codex's trust alone", d.Root.Has(mark), false)
}

func TestCodexInterruptStopsTheCommandButNotAnEarlierJob(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	s := d.Project().Session("codex")
	s.Turn("@job sleep 86400")
	s.Send("@bash sleep 86401")
	s.AwaitEntry(providers.ToolUse, "sleep 86401")
	harness.Eventually(t, "the command to run", func() bool { return len(d.Processes("sleep 86401")) > 0 })
	s.Interrupt()
	equal(t, "the outcome", s.Finish().Outcome(), providers.Interrupted)
	harness.Eventually(t, "the command to end", func() bool { return len(d.Processes("sleep 86401")) == 0 })
	equal(t, "the job still runs", len(d.Processes("sleep 86400")) > 0, true)
	contains(t, "the jobs", fmt.Sprint(s.Info().Jobs), "sleep 86400")
}

func TestCodexReviewsAndCompacts(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	s := d.Project().Session("codex")
	turn := s.Turn("/review @say looks fine")
	equal(t, "the replies", turn.Of(providers.Assistant).Contents(), []string{"looks fine"})
	equal(t, "the outcome", turn.Outcome(), providers.Succeeded)
	s.Stop()
	remembers(t, s, "fine")
	s.Turn("/compact keep the kumquats")
	equal(t, "what followed /compact reached the model", d.Model.Last().Contains("kumquats"), true)
}

func TestCodexLoggedOut(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	d.User.Write(".codex/config.toml", d.User.Read(".codex/config.toml")+"requires_openai_auth = true\n")
	s := d.Project().Session("codex")
	s.Send("hello")
	equal(t, "the code", s.AwaitEntry(providers.Error, "codex login").Code, providers.CodeAuth)
}
