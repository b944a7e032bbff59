package e2e

import (
	"os"
	"strings"
	"testing"

	"agentd/daemon/e2e/harness"
	"agentd/daemon/system/git/gittest"
)

// cloned adds a clone of a new repository as a project.
func cloned(d *harness.Daemon) (p *harness.Project, origin gittest.Dir) {
	origin = gittest.New(d.T)
	return d.AddProject(origin.Clone()), origin
}

func TestGitCryptFilesAreNeverCommittedInPlainText(t *testing.T) {
	t.Parallel()
	harness.Need(t, "git-crypt")
	d := harness.Start(t)
	p, origin := cloned(d)
	p.Git("crypt", "init")
	p.Commit(".gitattributes", "*.key filter=git-crypt diff=git-crypt\n")
	dir := onBranch(p, "demo", "early").Dir() // nothing is encrypted yet
	dir.Write("new.key", "new secret\n")
	before := gitState(p.Dir, dir, origin)
	for _, command := range []string{"push", "merge"} {
		p.Run(command, "early").Exits(1, "the filter git-crypt is needed for new.key", "agentd project trust")
	}
	equal(t, "after the refusals, git", gitState(p.Dir, dir, origin), before)

	p.Commit("old.key", "old secret\n")
	p.Run("update", "early").Exits(1, "is needed for old.key")
	d.Do("POST", "/sessions", harness.Fields{"project_id": p.ID, "branch": "late"}).Refused("untrusted", "old.key")
	equal(t, "after the refusal, the branch", p.Git("branch", "--list", "late"), "")

	p.Trust()
	equal(t, "in a new worktree, the file", onBranch(p, "demo", "late").Dir().Read("old.key"), "old secret\n")
	p.Run("update", "early").OK()
	equal(t, "after an update, the file", dir.Read("old.key"), "old secret\n")
	p.Run("push", "early").OK("new.key")
	p.Run("merge", "early").OK()
	equal(t, "in the main checkout, the file", p.Read("new.key"), "new secret\n")
	for _, stored := range []string{origin.Git("cat-file", "blob", "early:new.key"), p.Git("cat-file", "blob", "main:new.key")} {
		equal(t, "what is stored is encrypted", strings.HasPrefix(stored, "\x00GITCRYPT"), true)
	}
}

func TestLFSObjectsArePushedWithTheirPointers(t *testing.T) {
	t.Parallel()
	harness.Need(t, "git-lfs")
	d := harness.Start(t)
	d.Exec("git", "lfs", "install", "--skip-repo").OK() // the user's own filter, which needs no trust
	p, origin := cloned(d)
	p.Commit(".gitattributes", "*.bin filter=lfs -text\n")
	dir := onBranch(p, "demo", "work").Dir()
	dir.Write("model.bin", "weights\n")
	p.Run("push", "work").Exits(1, "model.bin", "agentd project trust")
	equal(t, "the remote's branch", origin.Git("branch", "--list", "work"), "")

	p.Trust()
	p.Git("config", "core.hooksPath", os.DevNull) // so Git LFS cannot install its hook
	p.Run("push", "work").OK()
	_, id, _ := strings.Cut(origin.Git("show", "work:model.bin"), "oid sha256:")
	equal(t, "the remote's object", origin.Read(".git/lfs/objects/"+id[:2]+"/"+id[2:4]+"/"+id[:64]), "weights\n")
}

func TestHooksRunOrAreNamed(t *testing.T) {
	t.Parallel()
	d := harness.New(t)
	d.Root.Write(d.Paths.EnvFile, "FROM_ENV_FILE=passed\n")
	d.Start()
	p, _ := cloned(d)
	mark := func(name string) string { return d.Root.At(name).Path }
	// As husky lays them out: ignored, and so absent from a new worktree.
	p.Write(".husky/_/.gitignore", "*\n")
	p.Must(os.Symlink(d.Program("hook", `echo "$FROM_ENV_FILE" >> `+mark("hook-ran")), p.At(".husky/_/pre-commit").Path))
	p.Git("config", "core.hooksPath", ".husky/_")

	s := onBranch(p, "demo", "work")
	s.Dir().Write("first", "text\n")
	p.Run("merge", "work").Exits(1, "pre-commit hook", "agentd project trust")
	equal(t, "untrusted, the hook ran", d.Root.Has("hook-ran"), false)

	p.Trust()
	p.Git("config", "remote.origin.uploadpack", d.Program("proxy", `echo "$FROM_ENV_FILE" > `+mark("fetched")+`; exec git upload-pack "$@"`))
	p.Run("update", "work").OK()
	equal(t, "what the fetch was given", d.Root.Read("fetched"), "passed\n")
	p.Run("merge", "work").OK()
	equal(t, "before the set-up, what the hook was given", d.Root.Read("hook-ran"), "passed\n")
	shell(t, s, "git commit --allow-empty -m Mine")
	equal(t, "after the agent's own commit", d.Root.Read("hook-ran"), "passed\npassed\n")
	equal(t, "the worktree's status", s.Dir().Git("status", "--porcelain"), "")
}

func TestMessageHooksSeeASquashAndAreNamedForAMerge(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	p := d.Project()
	dir := onBranch(p, "demo", "work").Dir()
	dir.Commit("work", "text\n")
	p.Commit("news", "text\n")
	p.Git("config", "core.hooksPath", d.Root.At("bin").Path)
	d.Program("commit-msg", `grep -q '^fix' "$1" || { echo start with fix; exit 1; }; echo -e '\nChange-Id: I1' >> "$1"`)
	d.Program("post-merge", "true")

	p.Run("update", "work").OK("these hooks did not see it: commit-msg", "the post-merge hook was not run")
	before := gitState(p.Dir, dir)
	p.Run("merge", "work", "--squash").Exits(1, "commit-msg hook", "agentd project trust")
	p.Trust().Run("merge", "work", "--squash").Exits(1, "start with fix", "-m")
	equal(t, "after the refusals, git", gitState(p.Dir, dir), before)
	p.Run("merge", "work", "--squash", "-m", "fix: it").OK()
	equal(t, "the message", p.Git("log", "-1", "--format=%B"), "fix: it\n\nChange-Id: I1")
}

func TestMergeAndPushNameTheWorkInASubmodule(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	p, _ := cloned(d)
	p.Git("-c", "protocol.file.allow=always", "submodule", "add", gittest.New(t).Path, "lib")
	p.Git("commit", "-m", "Add lib")
	s := onBranch(p.Trust(), "demo", "work")
	shell(t, s, "echo edit > lib/README.md")
	p.Run("merge", "work", "--remove").Exits(1, "lib is a submodule with uncommitted changes")
	p.Run("push", "work").Exits(1, "lib is a submodule")
	equal(t, "the edit", s.Dir().Read("lib/README.md"), "edit\n")
}

func TestDiffTakesPathsAsGitDoes(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	p := d.Project()
	p.Commit("src/[id]/page.js", "old\n")
	dir := onBranch(p, "demo", "work").Dir()
	for _, name := range []string{"total.js", "src/total.js", "src/notes.md", "src/[id]/page.js"} {
		dir.Commit(name, "new\n")
	}
	for _, tt := range []struct {
		in    gittest.Dir
		paths []string
	}{
		{p.At("src"), []string{"total.js"}},
		{dir.At("src"), []string{"../total.js", "./notes.md"}},
		{dir.At("src"), []string{".", ":!*.js"}},
		{dir.At("src"), []string{":/total.js"}},
		{dir.At("src"), []string{dir.At("total.js").Path}},
		{dir.At("src/[id]"), []string{"*.js"}},
		{dir, []string{"."}},
	} {
		var diff struct{ Files []struct{ Path string } }
		d.Run(append([]string{"-C", tt.in.Path, "diff", "work", "--json", "--"}, tt.paths...)...).Into(&diff)
		var got []string
		for _, file := range diff.Files {
			got = append(got, file.Path)
		}
		want := tt.in.Git(append([]string{"diff", "--name-only", "main", "work", "--"}, tt.paths...)...)
		equal(t, strings.Join(tt.paths, " "), got, strings.Split(want, "\n"))
	}
	p.Run("diff", "work", "../elsewhere").Exits(2, "outside the repository")
}
