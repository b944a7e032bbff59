package git_test

import (
	"errors"
	"slices"
	"testing"

	"agentd/daemon/system/git/gittest"
	"agentd/daemon/system/git/merging"
)

func TestTryMergesTellsAConflictFromAFailure(t *testing.T) {
	d := gittest.New(t)
	clash, apart := addWorktree(d, "clash").Commit("README.md", "1\ntwo\nthree\n"), addWorktree(d, "apart").Commit("README.md", "one\ntwo\n3\n")
	main := d.Commit("README.md", "I\ntwo\nthree\n")
	repo := open(d, false)
	trials, err := merging.TryMerges(t.Context(), repo, [][2]string{{main, clash}, {main, apart}, {clash, main}})
	d.Must(err)
	if trials[0].Clean || !trials[1].Clean || len(trials[1].Conflicts) > 0 || !slices.Equal(trials[2].Conflicts, []string{"README.md"}) {
		t.Errorf("got %+v", trials)
	}
	if trial, err := merging.TryMerge(t.Context(), repo, main, "no-such-ref"); err == nil {
		t.Errorf("a bad ref gave %+v", trial)
	}
}

func TestRebaseKeepsAuthorsAndDropsWhatTheBaseHas(t *testing.T) {
	d := gittest.New(t)
	work := addWorktree(d, "work")
	work.Commit("shared", "same\n")
	work.Write("mine", "text\n")
	work.Git("add", "mine")
	work.Git("commit", "--quiet", "--author=Other <other@example.com>", "--date=@1000000000 +0200", "-m", "Subject\n\nBody")
	tip := work.Commit("mine", "more\n")
	d.Write("theirs", "text\n")
	onto := d.Commit("shared", "same\n")

	rebased, err := merging.Rebase(t.Context(), open(d, false), merging.At(onto), tip)
	d.Must(err)
	const format = "--format=%an %ai %B"
	if got, want := d.Git("log", format, onto+".."+rebased), d.Git("log", "-2", format, tip); got != want {
		t.Errorf("rebased into\n%s\nwant\n%s", got, want)
	}
	if got := d.Git("ls-tree", "--name-only", rebased); got != "README.md\nmine\nshared\ntheirs" {
		t.Errorf("the result holds\n%s", got)
	}
}

func TestRebaseRefusesToLoseWhatAMergeCommitChanged(t *testing.T) {
	d := gittest.New(t)
	work := addWorktree(d, "work")
	work.Commit("mine", "text\n")
	onto := d.Commit("theirs", "text\n")
	work.Git("merge", "--no-commit", "main")
	tip := work.Commit("fix", "made in the merge\n")
	_, err := merging.Rebase(t.Context(), open(d, false), merging.At(onto), tip)
	if conflict, ok := errors.AsType[*merging.ConflictError](err); !ok || !slices.Equal(conflict.Paths, []string{"fix"}) {
		t.Errorf("got %v; want a conflict in fix", err)
	}
}

func TestMergedCountsASquash(t *testing.T) {
	d := gittest.New(t)
	work := addWorktree(d, "work")
	work.Commit("README.md", "1\ntwo\nthree\n")
	tip := work.Commit("other", "text\n")
	expect := func(when string, want bool) {
		t.Helper()
		if got, err := merging.Merged(t.Context(), open(d, false), tip, "main"); got != want || err != nil {
			t.Errorf("%s: merged = %v, %v", when, got, err)
		}
	}
	expect("before the squash", false)
	d.Git("merge", "--squash", "work")
	d.Git("commit", "--quiet", "-m", "Squash")
	expect("after it", true)
	d.Commit("README.md", "uno\ntwo\nthree\n")
	expect("after the base changed the same line", true)
	tip = work.Commit("later", "text\n")
	expect("after more work", false)
}

func TestDraftCanBeTakenBack(t *testing.T) {
	d := gittest.New(t)
	d.Write("staged", "text\n")
	d.Git("add", "staged")
	d.Write("untracked", "text\n")
	status, head := d.Git("status", "--porcelain"), d.Git("rev-parse", "HEAD")
	unchanged := func(when string) {
		t.Helper()
		if got := d.Git("status", "--porcelain"); got != status || d.Git("rev-parse", "HEAD") != head {
			t.Errorf("%s, the status is\n%s\nwant\n%s", when, got, status)
		}
	}
	repo := open(d, true).WithHooks()
	draft, err := repo.NewDraft(t.Context())
	d.Must(err)
	commit, err := repo.CommitDraft(t.Context(), draft, "Work")
	if d.Must(err); commit == "" || d.Git("status", "--porcelain") != "" {
		t.Fatal("not everything was committed")
	}
	for range 2 { // as recovery may
		if stays, err := repo.TakeBack(t.Context(), draft); stays != "" || err != nil {
			t.Fatalf("%s stays: %v", stays, err)
		}
		unchanged("after the undo")
	}

	d.Write(".git/hooks/pre-commit", "#!/bin/sh\nexit 1\n")
	if _, err := repo.CommitDraft(t.Context(), draft, "Work"); err == nil {
		t.Fatal("the hook did not refuse")
	}
	unchanged("after the hook refused")
}
