package workspace_test

import (
	"strings"
	"testing"

	"agentd/daemon/system/git/gittest"
	"agentd/daemon/wire"
)

func (f *fixture) remove(dir gittest.Dir, force bool) (wire.WorktreeRemoval, error) {
	return f.s.RemoveWorktree(f.T.Context(), f.id, dir.Path, force)
}

func TestRemovalRefusesOrKeepsWork(t *testing.T) {
	for name, work := range map[string]func(gittest.Dir){
		"an unpushed commit": func(d gittest.Dir) { d.Commit("work", "precious\n") },
		"an untracked file":  func(d gittest.Dir) { d.Write("work", "precious\n") },
		"a commit on no branch": func(d gittest.Dir) {
			d.Git("switch", "--quiet", "--detach")
			d.Commit("work", "precious\n")
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := setUp(gittest.New(t))
			_, dir := f.checkout("work")
			work(dir)
			_, err := f.remove(dir, false)
			wantProblem(t, err, "unsaved_work", "--force")
			done, err := f.remove(dir, true)
			if f.Must(err); dir.Has(".") {
				t.Error("the folder is still there")
			}
			f.Git("gc", "--quiet", "--prune=now")
			restore := strings.Fields(done.Restore)
			f.Git(restore[1:]...)
			if got := f.Git("show", restore[2]+":work"); got != "precious" {
				t.Errorf("%s gave back %q", done.Restore, got)
			}
		})
	}
}

func TestForcedRemovalMovesAsideWhatNoRefCanHold(t *testing.T) {
	t.Parallel()
	f := setUp(gittest.New(t))
	for _, branch := range []string{"untracked", "merged"} {
		_, dir := f.checkout(branch)
		nested := gittest.New(t)
		nested.Commit("work", "precious\n")
		dir.Git("clone", "--quiet", nested.Path, "nested")
		if branch == "merged" {
			dir.Git("add", "--no-warn-embedded-repo", "nested")
			dir.Git("commit", "--quiet", "-m", "Add a repository")
			f.Git("merge", "--quiet", branch)
		}
		_, err := f.remove(dir, false)
		wantProblem(t, err, "unsaved_work")
		done, err := f.remove(dir, true)
		if f.Must(err); dir.Has(".") || f.At(done.KeptFolder).At("nested").Git("show", "HEAD:work") != "precious" {
			t.Errorf("%s: got %+v", branch, done)
		}
	}
}

func TestABranchKeepsItsBaseWhileItHasNoWorktree(t *testing.T) {
	t.Parallel()
	f := setUp(gittest.New(t))
	f.Git("branch", "release")
	visit := func(given, want string) {
		t.Helper()
		c, err := f.s.Checkout(t.Context(), f.id, "fix", given)
		f.Must(err)
		if base, err := c.Base(t.Context()); base.Branch != want {
			t.Errorf("the base is %q, %v; want %s", base.Branch, err, want)
		}
		_, err = f.remove(f.At(c.Path), false)
		f.Must(err)
	}
	visit("release", "release")
	visit("", "release")
	f.Git("branch", "-D", "fix")
	visit("", "main")
}

func TestTheUsersWorktreeIsUsedAndNeverRemoved(t *testing.T) {
	t.Parallel()
	f := withCommands(t, `setup = "touch set-up"`).trust()
	f.Git("worktree", "add", "--quiet", "../theirs")
	for branch, path := range map[string]string{"theirs": f.At("../theirs").Path, "main": f.Path} {
		c, dir := f.checkout(branch)
		if run, err := f.s.Prepare(t.Context(), c); c.Path != path || c.Managed || run != nil || err != nil {
			t.Errorf("%s gave %+v, the set-up %v and %v", branch, c, run, err)
		}
		_, err := f.remove(dir, true)
		wantProblem(t, err, "not_managed")
	}
}

func TestTeardown(t *testing.T) {
	t.Parallel()
	f := withCommands(t, `teardown = 'cat leave.out > "$AGENTD_MAIN_CHECKOUT/left.out"'`).trust()
	_, dir := f.checkout("work")
	_, err := f.remove(dir, false)
	wantProblem(t, err, "teardown_failed", "leave.out")
	dir.Write("leave.out", "bye\n")
	done, err := f.remove(dir, false)
	if f.Must(err); f.Read("left.out") != "bye\n" || done.KeptRef != "" || f.Git("branch", "--list", "work") != "work" {
		t.Errorf("got %+v", done)
	}
}

func TestListingWorktrees(t *testing.T) {
	t.Parallel()
	f := setUp(gittest.New(t))
	_, ahead := f.checkout("ahead")
	ahead.Commit("a", strings.Repeat("x", 5000))
	ahead.Write("draft", "")
	_, gone := f.checkout("gone")
	gone.Remove(".")
	_, squashed := f.checkout("squashed")
	squashed.Commit("b", "text\n")
	f.Git("merge", "--squash", "squashed")
	f.Git("commit", "--quiet", "-m", "Squash")

	list, err := f.s.Worktrees(t.Context(), f.id, true)
	f.Must(err)
	by := map[string]wire.Worktree{}
	for _, w := range list {
		by[w.Branch] = w
	}
	if w := by["ahead"]; w.Ahead != 1 || w.Behind != 1 || w.Merged || !w.Dirty || *w.SizeBytes < 5000 {
		t.Errorf("got %+v", w)
	}
	if !list[0].Main || !by["gone"].Missing || !by["squashed"].Merged {
		t.Errorf("got %+v", list)
	}
	for _, dir := range []gittest.Dir{gone, squashed} {
		_, err := f.remove(dir, false)
		f.Must(err)
	}
	if list, _ := f.s.Worktrees(t.Context(), f.id, false); len(list) != 2 {
		t.Errorf("after removing two: %+v", list)
	}
}
