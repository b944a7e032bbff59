package e2e

import (
	"os"
	"testing"

	"agentd/daemon/cli/doctor"
	"agentd/daemon/e2e/harness"
	"agentd/daemon/system/git/gittest"
)

// moveFolder moves a repository a level down, so that relative links into it break too.
func moveFolder(p *harness.Project) (old string) {
	old, p.Dir = p.Path, p.At("../deeper/store")
	p.Must(os.Mkdir(p.At("..").Path, 0o700))
	p.Must(os.Rename(old, p.Path))
	return old
}

func TestAProjectFollowsItsRepository(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	p := d.Project().Trust()
	p.Git("-c", "protocol.file.allow=always", "submodule", "add", gittest.New(t).Path, "lib")
	p.Commit(".gitignore", "trees\n")
	p.Git("worktree", "add", "trees/mine")
	p.Run("task", "add", "Ship it").OK()
	work, own, mine := onBranch(p, "demo", "work"), p.Session("claude"), onBranch(p, "demo", "mine")
	shell(t, work, "echo text > work")
	own.Turn("@say the word is plum")
	p.Run("project", "move", ".", gittest.New(t).Path).Exits(1, "is not the repository")

	old := moveFolder(p)
	expectFinding(t, examine(d), "projects", doctor.Warning, old, "agentd project move")
	p.Run("diff", work.ID).Exits(1, "agentd project move")
	p.Run("project", "add").Exits(1, "agentd project move", p.Path)
	p.Run("project", "move", old, ".").OK("store is now at " + p.Path)

	expectFinding(t, examine(d), "projects", doctor.OK, "1, none missing")
	p.Run("task", "ls").OK("Ship it")
	equal(t, "the user's worktree", mine.Dir().Git("rev-parse", "--show-toplevel"), p.At("trees/mine").Path)
	equal(t, "the submodule's status", work.Dir().At("lib").Git("status", "--porcelain"), "")
	equal(t, "the folder of the main checkout's session", own.Info().Cwd, p.Path)
	equal(t, "its next turn", own.Turn("@say again").Reply(), "again")
	equal(t, "it remembers", d.Model.Last().Contains("plum"), true)
	shell(t, work, "git add work && git commit -m Work")
	p.Run("merge", "work").OK("Merged")
	equal(t, "the merged file", p.Read("work"), "text\n")
}

func TestAMoveTakesInTheProjectThatWasAddedMeanwhile(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	p := d.Project()
	save := func(p *harness.Project, text string) {
		p.Run("task", "add", text).OK()
		p.Run("handoff", "save", "--summary", text).OK()
	}
	save(p, "Before")
	p.Run("project", "move", ".", p.Clone().Path).Exits(1, "still a repository")
	old := moveFolder(p)
	twin := d.AddProject(p.Dir) // agentd had left nothing in the repository to know it by
	save(twin, "After")
	s := onBranch(twin, "demo", "work")
	shell(t, s, "echo text > work")
	awaitFiles(d, s)

	p.Run("project", "move", old, ".").OK()
	equal(t, "the projects", harness.List[struct{ ID string }](d, "/projects"), []struct{ ID string }{{p.ID}})
	equal(t, "the session's project", s.Info().ProjectID, p.ID)
	p.Run("task", "ls").OK("Before", "After")
	p.Run("handoff", "log").OK("Before", "After")
	p.Run("rewind", "work").OK()
	equal(t, "after a rewind, the file is there", s.Dir().Has("work"), false)

	p = d.Project()
	p.Session("demo").Turn("@say hi")
	moveFolder(p) // it has no worktree to be known by, but a checkpoint
	d.Do("POST", "/projects", harness.Fields{"path": p.Path}).Refused("project_moved")
}
