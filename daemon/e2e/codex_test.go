package e2e

import (
	"fmt"
	"os"
	"testing"

	"agentd/daemon/e2e/harness"
	"agentd/daemon/system/git/gittest"
	"agentd/daemon/wire"
	"agentd/providers"
)

func TestCodexCommitsInAMainCheckout(t *testing.T) {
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
	s := p.Session("codex", harness.Fields{"dir": "api"})
	config := p.Read(".git/config")

	s.Turn("@bash echo more >> ../README.md && git commit -am 'Say more'; git config core.fsmonitor true; touch ../.git/hooks/post-commit")
	equal(t, "the last commit", p.Git("log", "-1", "--format=%s"), "Say more")
	equal(t, "git's config", p.Read(".git/config"), config)
	equal(t, "it wrote a hook", p.Has(".git/hooks/post-commit"), false)
	equal(t, "what the sandbox left behind", p.Git("status", "--porcelain"), "")

	s.Turn("@job sleep 86400")
	equal(t, "a worktree that is made while the sandbox is up", p.Session("codex", harness.Fields{"branch": "work"}).Dir().Has("README.md"), true)
}

func TestCodexPlanModeOverrulesTheUsersRules(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	d.User.Write(".codex/rules/default.rules", `prefix_rule(pattern=["git", "tag"], decision="allow")`)
	s := d.Project().Session("codex", harness.Fields{"mode": providers.PlanMode})
	s.Turn("@bash git tag planned")
	s.Set(harness.Fields{"mode": providers.AskMode})
	s.Turn("@bash git tag allowed")
	equal(t, "tags", s.Dir().Git("tag"), "allowed")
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

func TestCodexReviews(t *testing.T) {
	t.Parallel()
	s := harness.Start(t).Project().Session("codex")
	turn := s.Turn("/review @say looks fine")
	equal(t, "the replies", turn.Of(providers.Assistant).Contents(), []string{"looks fine"})
	equal(t, "the outcome", turn.Outcome(), providers.Succeeded)
	s.Stop()
	remembers(t, s, "fine")
}

func TestCodexLoggedOut(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	d.User.Write(".codex/config.toml", d.User.Read(".codex/config.toml")+"requires_openai_auth = true\n")
	s := d.Project().Session("codex")
	s.Send("hello")
	equal(t, "the code", s.AwaitEntry(providers.Error, "codex login").Code, providers.CodeAuth)
}
