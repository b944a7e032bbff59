package e2e

import (
	"testing"

	"agentd/daemon/e2e/harness"
	"agentd/daemon/system/git/gittest"
)

func TestPushPublishesOnlyWhatItSays(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	origin := gittest.New(t)
	p := d.AddProject(origin.Clone())

	p.Git("switch", "-c", "mine")
	p.Commit("done", "text\n")
	p.Write("unfinished", "text\n")
	own := p.Session("demo")
	p.Run("push", own.ID).OK("Pushed mine", "was not pushed: unfinished", "--commit")
	equal(t, "the remote's files", origin.Git("ls-tree", "--name-only", "mine"), "README.md\ndone")
	equal(t, "the user's status", p.Git("status", "--porcelain"), "?? unfinished")
	p.Run("push", own.ID, "--commit").OK("1 new file", "unfinished")
	equal(t, "when asked, the file", origin.Git("show", "mine:unfinished"), "text")

	p.Git("switch", "main")
	p.Commit("private", "text\n")
	dir := onBranch(p, "demo", "work").Dir()
	dir.Write("README.md", "edit\n")
	dir.Write("notes/dump.sql", "text\n")
	var result struct {
		NewFiles    []string `json:"new_files"`
		BaseCommits []string `json:"base_commits"`
		Warnings    []string
	}
	p.Run("push", "work", "--json").Into(&result)
	equal(t, "the new files", result.NewFiles, []string{"notes/dump.sql"})
	unpushed := p.Git("log", "-1", "--format=%h %s", "main")
	equal(t, "the base's commits", result.BaseCommits, []string{unpushed})
	equal(t, "the warnings", result.Warnings, []string{"commits of main that you had not pushed went with the branch: " + unpushed})
	p.Run("push", "work", "--json").Into(&result)
	equal(t, "the second time, what is named", len(result.NewFiles)+len(result.BaseCommits), 0)

	origin.Commit("theirs", "text\n")
	p.Run("update", "work").OK("left out 1 commit of origin/main", "diverged", "git pull")
}

func TestBranchesStartAndGoWhereGitsWould(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	upstream := gittest.New(t)
	origin, mine := upstream.Clone(), upstream.Clone()
	mine.Git("branch", "fix")
	p := d.AddProject(origin.Clone())
	p.Git("remote", "add", "--fetch", "upstream", upstream.Path)
	p.Git("remote", "add", "--fetch", "mine", mine.Path)
	p.Git("branch", "--set-upstream-to=upstream/main")

	news := upstream.Commit("news", "text\n")
	equal(t, "a new branch's start", onBranch(p, "demo", "work").Dir().Git("rev-parse", "HEAD"), news)
	p.Run("push", "work").OK("Pushed work to origin.")

	tip := onBranch(p, "demo", "fix").Dir().Commit("fix", "text\n")
	p.Run("push", "fix").OK("Pushed fix to mine.")
	equal(t, "the branch on its remote", mine.Git("rev-parse", "fix"), tip)
	equal(t, "the branch on origin", origin.Git("branch", "--list", "fix"), "")
}
