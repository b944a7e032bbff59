package git_test

import (
	"strings"
	"testing"

	"agentd/daemon/system/git/gittest"
	"agentd/daemon/wire/problem"
)

// refused requires a problem with that code and those words; with no code, it requires success.
func refused(t *testing.T, err error, code string, words ...string) {
	t.Helper()
	if problem.Code(err) != code || code == "" && err != nil {
		t.Fatalf("got %v; want the problem %q", err, code)
	}
	for _, word := range words {
		if !strings.Contains(err.Error(), word) {
			t.Errorf("%q does not say %q", err, word)
		}
	}
}

func TestACommitWaitsForTrustOnlyIfItWouldSkipAProgram(t *testing.T) {
	const hook = "#!/bin/sh\n"
	filter := func(pattern string) func(gittest.Dir) {
		return func(d gittest.Dir) {
			d.Write(".git/info/attributes", pattern+" filter=a.b\n")
			d.Git("config", "filter.a.b.clean", "cat")
		}
	}
	for name, tt := range map[string]struct {
		prepare func(gittest.Dir)
		says    string
	}{
		"a filter":                   {filter("new"), "the filter a.b is needed for new"},
		"a filter of other files":    {filter("README.md.gpg"), ""},
		"a hook":                     {func(d gittest.Dir) { d.Write(".git/hooks/commit-msg", hook) }, "commit-msg hook"},
		"a hook that cannot be run":  {func(d gittest.Dir) { d.Write(".git/hooks/commit-msg", "") }, ""},
		"a hook for another command": {func(d gittest.Dir) { d.Write(".git/hooks/pre-push", hook) }, ""},
		"a hook in another folder": {func(d gittest.Dir) {
			d.Write("hooks/pre-commit", hook)
			d.Git("config", "core.hooksPath", "hooks")
		}, "pre-commit hook"},
		"a signer": {func(d gittest.Dir) {
			d.Git("config", "gpg.ssh.program", "sign")
			d.Git("config", "commit.gpgSign", "yes")
		}, "gpg.ssh.program"},
		"a signer that is not asked for": {func(d gittest.Dir) { d.Git("config", "gpg.program", "sign") }, ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d := gittest.New(t)
			tt.prepare(d)
			d.Write("new", "text\n")
			if err := open(d, false).CanCommit(t.Context()); tt.says == "" {
				refused(t, err, "")
			} else {
				refused(t, err, "untrusted", tt.says, "agentd project trust")
			}
			refused(t, open(d, true).CanCommit(t.Context()), "")
		})
	}
}

func TestMergingAndWritingWaitForTheirPrograms(t *testing.T) {
	t.Parallel()
	d := gittest.New(t)
	start := d.Commit(".gitattributes", "README.md merge=ours\n")
	theirs := d.Commit("README.md", "ONE\ntwo\nthree\n")
	d.Write(".gitattributes", "secret filter=hide\n")
	hidden := d.Commit("secret", "text\n")
	d.Git("reset", "--hard", start)
	elsewhere := d.Commit("other", "text\n")
	ours := d.Commit("README.md", "one\ntwo\nTHREE\n")
	d.Git("config", "merge.ours.driver", "true")
	d.Git("config", "filter.hide.smudge", "cat")

	ctx, repo := t.Context(), open(d, false)
	refused(t, repo.CanMerge(ctx, elsewhere, theirs), "")
	refused(t, repo.CanMerge(ctx, ours, theirs), "untrusted", "the merge driver ours is needed for README.md")
	refused(t, repo.CanWrite(ctx, theirs), "")
	refused(t, repo.CanWrite(ctx, hidden), "untrusted", "the filter hide is needed for secret")
}

func TestWorkThatACommitCannotHoldIsNamed(t *testing.T) {
	for name, tt := range map[string]struct {
		work func(d, sub gittest.Dir)
		says string
	}{
		"nothing":    {func(_, _ gittest.Dir) {}, ""},
		"an edit":    {func(_, sub gittest.Dir) { sub.Write("README.md", "edit\n") }, "lib is a submodule with uncommitted changes"},
		"a new file": {func(_, sub gittest.Dir) { sub.Write("new", "text\n") }, "uncommitted changes"},
		"a staged edit": {func(_, sub gittest.Dir) {
			sub.Write("README.md", "edit\n")
			sub.Git("add", ".")
		}, "uncommitted changes"},
		"a commit": {func(d, sub gittest.Dir) {
			sub.Commit("new", "text\n")
			d.Git("commit", "-am", "Move lib")
		}, "exist only here"},
		"a commit that was pushed": {func(_, sub gittest.Dir) {
			sub.Commit("new", "text\n")
			sub.Git("push", "origin", "HEAD:refs/heads/new")
		}, ""},
		"a commit that was fetched by its id":    {func(_, sub gittest.Dir) { sub.Git("remote", "remove", "origin") }, ""},
		"a submodule that an update left behind": {func(_, sub gittest.Dir) { sub.Git("checkout", "HEAD~") }, "git submodule update"},
		"files where none is checked out": {func(d, sub gittest.Dir) {
			d.Git("submodule", "deinit", "lib")
			sub.Write("new", "text\n")
		}, "not checked out"},
		"a nested repository": {func(d, _ gittest.Dir) { d.Git("init", "tools/new") }, "tools/new is a repository of its own"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			main, lib := gittest.New(t), gittest.New(t)
			lib.Commit("second", "text\n")
			main.Git("-c", "protocol.file.allow=always", "submodule", "add", lib.Path, "lib")
			main.Git("commit", "-m", "Add lib")
			d := addWorktree(main, "work")
			d.Must(open(d, true).InitSubmodules(t.Context()))
			sub := d.At("lib")
			sub.Git("config", "user.name", "Test")
			sub.Git("config", "user.email", "test@example.com")
			tt.work(d, sub)
			if err := open(d, true).CanCommit(t.Context()); tt.says == "" {
				refused(t, err, "")
			} else {
				refused(t, err, "work_left_out", tt.says)
			}
			if _, all, err := open(d, true).Uncommitted(t.Context()); err != nil || tt.says != "" && len(all) != 1 {
				t.Errorf("uncommitted: %v, %v; want the one folder", all, err)
			}
		})
	}
}
