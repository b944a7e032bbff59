package place_test

import (
	"encoding/hex"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"agentd/daemon/system/git"
	"agentd/daemon/system/git/gittest"
)

// placed is a worktree on the branch work, seen from home and from its place.
type placed struct {
	*fixture
	main, home gittest.Dir
}

func newPlaced(t *testing.T, prepare ...func(main gittest.Dir)) placed {
	t.Parallel()
	main := gittest.New(t)
	main.Commit("shared.txt", "one\n")
	for _, step := range prepare {
		step(main)
	}
	home := gittest.Dir{T: t, Path: filepath.Join(t.TempDir(), "work")}
	main.Git("worktree", "add", "-b", "work", home.Path)
	folders, err := git.Discover(t.Context(), home.Path)
	must(t, err)
	p := placed{newFixture(t, folders), main, home}
	p.send()
	return p
}

func (p placed) repo() *git.Repo {
	repo, err := git.Open(p.t.Context(), p.worktree.Folders, true, nil)
	must(p.t, err)
	return repo
}

func (p placed) send() {
	p.t.Helper()
	must(p.t, p.site.Send(p.t.Context(), p.repo(), nil))
}

func (p placed) fetch() {
	p.t.Helper()
	must(p.t, p.site.Fetch(p.t.Context(), p.repo()))
}

func (p placed) try(args ...string) (string, error) {
	return p.home.Try(append([]string{"--git-dir", p.site.Path(p.site.GitFolder()), "--work-tree", "."}, args...)...)
}

// git runs the place's own.
func (p placed) git(args ...string) string {
	p.t.Helper()
	out, err := p.try(args...)
	if err != nil {
		p.t.Fatalf("git %v in the place: %v\n%s", args, err, out)
	}
	return strings.TrimSpace(out)
}

func (p placed) commit(name, content string) string {
	p.t.Helper()
	p.home.Write(name, content)
	p.git("add", name)
	p.git("commit", "-m", "Write "+name)
	return p.git("rev-parse", "HEAD")
}

// level fails unless both sides are at a commit, and see the same changes.
func (p placed) level(commit, status string) {
	p.t.Helper()
	for side, git := range map[string]func(...string) string{"home": p.home.Git, "the place": p.git} {
		if at, changes := git("rev-parse", "HEAD"), strings.TrimSpace(git("status", "--short")); at != commit || changes != status {
			p.t.Errorf("%s is at %.7s with %q; want %.7s with %q", side, at, changes, commit, status)
		}
	}
}

func (p placed) unfinished() string {
	operation, err := p.repo().Unfinished(p.t.Context())
	must(p.t, err)
	return operation
}

func TestWorkComesHomeThoughSomeoneLookedJustBeforeItBegan(t *testing.T) {
	p := newPlaced(t)
	p.fetch()
	run, _ := p.start("true")
	eventually(t, "the exit", ended(run))
	commit := p.commit("late.txt", "late\n")
	p.restart()
	p.fetch()
	p.level(commit, "")
}

func TestCommitsAndStagedWorkGoBothWays(t *testing.T) {
	p := newPlaced(t)
	commit := p.commit("a.txt", "a\n")
	p.home.Write("b.txt", "b\n")
	p.git("add", "b.txt")
	p.restart() // the daemon died before the turn ended
	p.fetch()
	p.level(commit, "A  b.txt")

	p.git("commit", "--amend", "-m", "Both")
	p.fetch()
	p.level(p.git("rev-parse", "HEAD"), "")

	commit = p.home.Commit("c.txt", "c\n")
	p.home.Git("rm", "--quiet", "a.txt")
	p.send()
	p.level(commit, "D  a.txt")
}

func TestOnlyTheWorktreesBranchComesHome(t *testing.T) {
	p := newPlaced(t)
	base := p.main.Git("rev-parse", "main")
	p.git("checkout", "-b", "side")
	commit := p.commit("a.txt", "a\n")
	p.git("branch", "--force", "main", commit)
	p.git("tag", "v1")
	p.git("config", "core.fsmonitor", "false")
	p.fetch()
	if refs := p.main.Git("for-each-ref", "--format=%(refname) %(objectname)"); refs != "refs/heads/main "+base+"\nrefs/heads/work "+commit {
		t.Errorf("home has the refs\n%s", refs)
	}
	if _, err := p.home.Try("config", "core.fsmonitor"); err == nil {
		t.Error("a setting came home")
	}

	p.git("checkout", "--detach", base) // it does not build on the branch, which keeps its commit
	p.fetch()
	if at := p.home.Git("rev-parse", "work"); at != commit {
		t.Errorf("the branch went to %s", at)
	}
}

func TestARebaseThereSeesTheBaseAndIsUnfinishedAtHomeToo(t *testing.T) {
	p := newPlaced(t)
	before := p.commit("shared.txt", "theirs\n")
	p.main.Commit("shared.txt", "ours\n")
	p.send()
	if _, err := p.try("rebase", "main"); err == nil {
		t.Fatal("the place did not get the base's new commit")
	}
	p.fetch()
	p.send() // the next turn goes on with it
	if operation, at := p.unfinished(), p.home.Git("rev-parse", "work"); operation != "rebase" || at != before {
		t.Errorf("home is in %q at %s", operation, at)
	}
	p.home.Write("shared.txt", "both\n")
	p.git("add", ".")
	p.git("-c", "core.editor=true", "rebase", "--continue")
	p.fetch()
	p.level(p.git("rev-parse", "work"), "")
	if p.unfinished() != "" || p.home.Git("rev-parse", "work^") != p.main.Git("rev-parse", "main") {
		t.Errorf("after the rebase, home is in %q", p.unfinished())
	}
}

func TestAMergeBegunAtHomeIsResolvedThere(t *testing.T) {
	p := newPlaced(t)
	before := p.commit("shared.txt", "theirs\n")
	p.fetch()
	base := p.main.Commit("shared.txt", "ours\n")
	_, _ = p.home.Try("merge", "main")
	p.send()
	p.fetch()
	p.level(before, "UU shared.txt")

	p.home.Write("shared.txt", "both\n")
	p.git("add", ".")
	p.fetch()
	if p.unfinished() != "" || !p.repo().Merging() {
		t.Errorf("with the conflict resolved, home is in %q, and merging is %t", p.unfinished(), p.repo().Merging())
	}
	p.git("commit", "--no-edit")
	p.fetch()
	p.level(p.git("rev-parse", "HEAD"), "")
	if p.repo().Merging() || p.home.Git("rev-parse", "HEAD^2") != base {
		t.Error("home did not get the merge whole")
	}
}

func TestCommitsOnBothSidesAreBothKept(t *testing.T) {
	p := newPlaced(t)
	theirs := p.commit("agent.txt", "agent\n")
	p.home.Write("user.txt", "user\n")
	p.home.Git("add", "user.txt")
	p.home.Git("commit", "-m", "The user's")
	ours := p.home.Git("rev-parse", "HEAD")
	p.fetch()
	p.level(ours, "?? agent.txt")
	if kept := p.main.Git("for-each-ref", "--format=%(refname)", "--points-at", theirs); kept == "" || len(p.notes) != 1 || !strings.Contains(p.notes[0], kept) {
		t.Errorf("the place's commit is under %q, and the user was told %q", kept, p.notes)
	}
}

func TestAMalformedCommitDoesNotComeHome(t *testing.T) {
	p := newPlaced(t)
	before := p.git("rev-parse", "HEAD")
	blob, err := hex.DecodeString(p.git("rev-parse", "HEAD:shared.txt"))
	must(t, err)
	p.home.Write("tree", "100644 .git\x00"+string(blob))
	tree := p.git("hash-object", "-w", "-t", "tree", "--literally", "tree")
	p.git("update-ref", "HEAD", p.git("commit-tree", tree, "-p", "HEAD", "-m", "A file named .git"))
	if err := p.site.Fetch(t.Context(), p.repo()); err == nil || !strings.Contains(err.Error(), "refused") || p.home.Git("rev-parse", "HEAD") != before {
		t.Errorf("got %v, and home is at %s", err, p.home.Git("rev-parse", "HEAD"))
	}
}

func TestThePlaceKeepsToTheRepositorysFiltersAndIgnoredFiles(t *testing.T) {
	p := newPlaced(t, func(main gittest.Dir) {
		main.Git("config", "filter.crypt.clean", "tr a-z A-Z")
		main.Git("config", "filter.crypt.smudge", "tr A-Z a-z")
		main.Git("config", "remote.origin.url", "https://user:token@example.com/shop.git")
		main.Write(".git/info/exclude", "*.local")
		main.Commit(".gitattributes", "*.secret filter=crypt\n")
		main.Commit("old.secret", "old\n")
	})
	p.home.Write("old.secret", "changed\n")
	p.home.Write("keys.local", "key\n")
	p.home.Write("a.txt", "a\n")
	p.git("add", "--all")
	p.git("commit", "-m", "All")
	if files := p.git("show", "--format=", "--name-only"); files != "a.txt" {
		t.Errorf("the place committed %q", files)
	}
	p.home.Write("new.secret", "new\n")
	if out, err := p.try("add", "new.secret"); err == nil || !strings.Contains(out+err.Error(), "only on the user's machine") {
		t.Errorf("adding a file without its filter gave %v: %s", err, out)
	}
	p.fetch()
	if status := p.home.Git("status", "--short"); !strings.Contains(status, "M old.secret") {
		t.Errorf("home sees %q", status)
	}
	settings, _ := os.ReadFile(filepath.Join(p.site.Path(p.site.GitFolder()), "config.agentd"))
	if len(settings) == 0 || strings.Contains(string(settings), "token") || strings.Contains(string(settings), "a-z") {
		t.Errorf("the place was told:\n%s", settings)
	}
}

func TestAGitFolderThatWasDeletedThereIsMadeAgain(t *testing.T) {
	p := newPlaced(t)
	commit := p.commit("a.txt", "a\n")
	p.fetch()
	must(t, os.RemoveAll(p.site.Path(p.site.GitFolder())))
	p.fetch()
	p.send()
	p.level(commit, "")
	p.git("rev-parse", "main")
}
