package workspace_test

import (
	"strings"
	"testing"
	"time"

	"agentd/daemon/system/git/gittest"
	"agentd/daemon/workspace"
	"agentd/daemon/workspace/lineage"
)

func cloneWith(origin gittest.Dir, flags ...string) gittest.Dir {
	clone := origin.At(gittest.TempDir(origin.T)).At("clone")
	origin.Git(append(append([]string{"clone", "--template="}, flags...), "file://"+origin.Path, clone.Path)...)
	return clone
}

func (f *fixture) fetchedBase(c workspace.Checkout) lineage.Base {
	f.T.Helper()
	f.Must(c.FetchBase(f.T.Context(), time.Minute))
	base, err := c.Base(f.T.Context())
	f.Must(err)
	return base
}

func TestBasesComeFromWhereGitWouldGetThem(t *testing.T) {
	flags := func(flags ...string) func(gittest.Dir) gittest.Dir {
		return func(origin gittest.Dir) gittest.Dir { return cloneWith(origin, flags...) }
	}
	for name, clone := range map[string]func(origin gittest.Dir) gittest.Dir{
		"a remote with a slash": flags("--origin=team/main"),
		"one branch, shallow":   flags("--depth=1"),
		"a bare clone":          flags("--bare"),
		"a mirror":              flags("--mirror"),
		"a fork that follows it": func(origin gittest.Dir) gittest.Dir {
			clone := origin.Clone().Clone()
			clone.Git("remote", "add", "--fetch", "upstream", origin.Path)
			clone.Git("branch", "--set-upstream-to=upstream/main")
			return clone
		},
		"another local name": func(origin gittest.Dir) gittest.Dir {
			clone := origin.Clone()
			clone.Git("branch", "--move", "master")
			return clone
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			origin := gittest.New(t)
			f := setUp(clone(origin))
			local := f.Git("rev-parse", "HEAD")
			startsAt := func(branch, want string) workspace.Checkout {
				t.Helper()
				c, dir := f.checkout(branch)
				if got := dir.Git("log", "-1", "--format=%H"); got != want {
					t.Errorf("%s starts at %q; want %s", branch, dir.Git("log", "-1", "--oneline"), want)
				}
				return c
			}
			c := startsAt("first", origin.Commit("news", "1\n"))
			if news := origin.Commit("news", "2\n"); f.fetchedBase(c).Commit != news {
				t.Error("a fetch did not move the base")
			}
			origin.Git("switch", "-c", "theirs")
			theirs := origin.Commit("theirs", "text\n")
			origin.Git("switch", "main")
			startsAt("theirs", theirs)

			origin.Git("branch", "--move", "trunk")
			renamed := origin.Commit("news", "3\n")
			startsAt("second", renamed)
			if base := f.fetchedBase(c); base.Commit != renamed && !strings.Contains(base.Caveat, "is gone") {
				t.Errorf("after the rename, an older branch's base is %+v", base)
			}
			if got := f.Git("rev-parse", "HEAD"); got != local {
				t.Error("a fetch moved a local branch")
			}
		})
	}
}

func TestABaseSaysWhatItLeavesOut(t *testing.T) {
	t.Parallel()
	origin := gittest.New(t)
	f := setUp(origin.Clone())
	c, _ := f.checkout("work")
	mine := f.Commit("mine", "text\n")
	if base := f.fetchedBase(c); base.Commit != mine || base.Caveat != "" {
		t.Errorf("ahead of the remote: %+v", base)
	}
	origin.Commit("theirs", "1\n")
	origin.Commit("theirs", "2\n")
	if base := f.fetchedBase(c); base.Commit != mine || !strings.Contains(base.Caveat, "left out 2 commits of origin/main, because your main has diverged") {
		t.Errorf("diverged: %+v", base)
	}
}

func TestABaseOnASecondRemoteStaysThere(t *testing.T) {
	t.Parallel()
	upstream := gittest.New(t)
	upstream.Git("switch", "-c", "release")
	fork := upstream.Clone()
	fork.Git("switch", "main")
	f := setUp(fork.Clone())
	f.Git("remote", "add", "upstream", upstream.Path)
	c, err := f.s.Checkout(t.Context(), f.id, "fix", "upstream/release")
	f.Must(err)
	news := upstream.Commit("news", "text\n")
	if base := f.fetchedBase(c); base.Branch != "release" || base.Commit != news {
		t.Errorf("base = %+v; want release at %s", base, news)
	}
}
