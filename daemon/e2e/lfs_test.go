package e2e

import (
	"testing"

	"agentd/daemon/e2e/harness"
)

func TestLFSFilesAreWholeInWorktreesAndPointersInCommits(t *testing.T) {
	t.Parallel()
	harness.Need(t, "git-lfs")
	d := harness.Start(t)
	p := d.Project()
	p.Git("lfs", "install", "--local")
	p.Git("lfs", "track", "*.bin")
	p.Git("add", ".gitattributes")
	p.Commit("model.bin", "first weights\n")
	p.Trust()

	s := onBranch(p, "demo", "work")
	equal(t, "in the new worktree, the file", s.Dir().Read("model.bin"), "first weights\n")
	equal(t, "before any edit, the diff", len(changedFiles(d, s.Route("/diff"))), 0)

	shell(t, s, "echo second weights > model.bin")
	shell(t, s, "rm model.bin")
	p.Run("rewind", "work").OK()
	equal(t, "after the rewind, the file", s.Dir().Read("model.bin"), "second weights\n")
	equal(t, "the diff", changedFiles(d, s.Route("/diff")), []string{"modified model.bin"})

	p.Run("merge", "work").OK("Merged")
	equal(t, "in the main checkout, the file", p.Read("model.bin")+p.Git("status", "--porcelain"), "second weights\n")
	contains(t, "the commit", p.Git("show", "main:model.bin"), "oid sha256:")
}
