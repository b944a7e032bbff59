package git_test

import (
	"testing"

	"agentd/daemon/system/git"
	"agentd/daemon/system/git/gittest"
)

func TestHeadIsWhatGitSays(t *testing.T) {
	for name, steps := range map[string][][]string{
		"a loose branch":          nil,
		"a packed branch":         {{"pack-refs", "--all"}},
		"a branch that is a link": {{"symbolic-ref", "refs/heads/alias", "refs/heads/main"}, {"symbolic-ref", "HEAD", "refs/heads/alias"}},
		"a branch with a folder":  {{"switch", "--quiet", "-c", "fix/login"}, {"commit", "--quiet", "--allow-empty", "-m", "More"}},
		"no branch":               {{"switch", "--quiet", "--detach"}},
	} {
		dir := gittest.New(t)
		for _, step := range steps {
			dir.Git(step...)
		}
		folders, _ := git.Discover(t.Context(), dir.Path)
		repo, err := git.Open(t.Context(), folders, false, nil)
		if err != nil {
			t.Fatal(err)
		}
		ref, _ := repo.HeadRef(t.Context())
		commit, _ := repo.Resolve(t.Context(), "HEAD")
		if got, want := commit+"\n"+ref, dir.Git("rev-parse", "HEAD", "--symbolic-full-name", "HEAD"); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func TestHeadIsNoNameThatGitRefuses(t *testing.T) {
	dir := gittest.New(t)
	commit := dir.Git("rev-parse", "HEAD")
	folders, _ := git.Discover(t.Context(), dir.Path)
	repo, err := git.Open(t.Context(), folders, false, nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"../../planted", "two words", "a\nb", "held.lock"} {
		dir.Write(".git/refs/heads/"+name, commit+"\n")
		dir.Write(".git/HEAD", "ref: refs/heads/"+name+"\n")
		if branch, err := repo.Branch(t.Context()); err == nil {
			t.Errorf("%q is taken for the branch %q", name, branch)
		}
	}
}

func TestDiscoverTakesAnyPath(t *testing.T) {
	dir := gittest.New(t)
	linked := dir.At("../two\n--lines\n")
	dir.Git("worktree", "add", "--quiet", "--detach", linked.Path)
	common := dir.At(".git").Path
	for from, want := range map[string]git.Folders{
		dir.Path:         {WorkTree: dir.Path, GitDir: common, CommonDir: common},
		common + "/refs": {GitDir: common, CommonDir: common},
		linked.Path:      {WorkTree: linked.Path, GitDir: linked.Git("rev-parse", "--absolute-git-dir"), CommonDir: common},
	} {
		if got, err := git.Discover(t.Context(), from); got != want || err != nil {
			t.Errorf("from %q: got %q, %v; want %q", from, got, err, want)
		}
	}
}
