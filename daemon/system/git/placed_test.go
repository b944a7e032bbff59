package git_test

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"agentd/daemon/system/git"
	"agentd/daemon/system/git/gittest"
	"agentd/daemon/system/git/merging"
	"agentd/daemon/system/git/remote"
	"agentd/daemon/system/git/rewind"
	"agentd/daemon/system/git/wall"
	"agentd/daemon/system/process"
	"agentd/daemon/wire/problem"
)

// placed adds a worktree, and marks it.
func placed(d gittest.Dir, exposure git.Exposure) gittest.Dir {
	d.T.Helper()
	if exposure == git.Shared {
		if err := wall.CanShare(d.T.Context(), nil); err != nil {
			d.T.Skip(err)
		}
	}
	w := addWorktree(d, "work")
	d.Must(open(w, true).MarkPlaced(exposure))
	return w
}

// there opens a worktree with a stand-in for its place, where WHERE is "there".
func there(w gittest.Dir) *git.Repo {
	return open(w, true).In(func(ctx context.Context, command []string, stdio process.Stdio) error {
		return process.Run(ctx, process.Spec{Command: command, Dir: w.Path, Env: process.Env{"PATH=" + os.Getenv("PATH"), "WHERE=there"}}, stdio)
	}).WithHooks()
}

func commitAll(r *git.Repo, t testing.TB, message string) error {
	draft, err := r.NewDraft(t.Context())
	if err == nil {
		_, err = r.CommitDraft(t.Context(), draft, message)
	}
	return err
}

// Git reads a folder's attributes after it has made sure of that folder, so a pipe there makes the race certain.
// A copied worktree has no wall, and shows that the race is won.
func TestAFolderSwappedForALinkLeadsGitNowhere(t *testing.T) {
	for exposure, leaks := range map[git.Exposure]bool{git.Copied: true, git.Shared: false} {
		d, outside := gittest.New(t), gittest.Dir{T: t, Path: gittest.TempDir(t)}
		outside.Write("b", "secret\n")
		w := placed(d, exposure)
		w.Write("dir/a", "a\n")
		w.Write("dir/b", "public\n")
		w.Must(syscall.Mkfifo(w.At("dir/.gitattributes").Path, 0o600))
		swap := exec.CommandContext(t.Context(), "sh", "-c", `exec 3>dir/.gitattributes; mv dir gone; ln -s "$0" dir`, outside.Path)
		swap.Dir = w.Path
		w.Must(swap.Start())
		t.Cleanup(func() { _ = swap.Wait() })
		_, _ = open(w, true).Snapshot(t.Context()) // it may fail; what counts is what it has stored
		if _, err := d.Try("cat-file", "-e", outside.Git("hash-object", "b")); (err == nil) != leaks {
			t.Errorf("%s: the file outside is among the objects: %v; want %v", exposure, err == nil, leaks)
		}
	}
}

func TestAFolderSwappedForALinkIsNotWrittenThrough(t *testing.T) {
	for exposure, writes := range map[git.Exposure]bool{git.Copied: true, git.Shared: false} {
		d, outside := gittest.New(t), gittest.Dir{T: t, Path: gittest.TempDir(t)}
		w := placed(d, exposure)
		d.Write(".gitattributes", "b filter=swap\n")
		next := d.Commit("dir/b", "planted\n")
		d.Git("config", "filter.swap.smudge", "cat; cd "+w.Path+"; mv dir gone; ln -s "+outside.Path+" dir")
		_ = open(w, true).Overwrite(t.Context(), next) // as above
		if outside.Has("b") != writes {
			t.Errorf("%s: git wrote outside: %v; want %v", exposure, !writes, writes)
		}
	}
}

func TestAPipeInASharedWorktreeEndsGitAndIsNamed(t *testing.T) {
	w := placed(gittest.New(t), git.Shared)
	w.Write("dir/file", "new\n")
	w.Must(syscall.Mkfifo(w.At("dir/.gitignore").Path, 0o600))
	if _, err := open(w, true).Files(t.Context()); !problem.Is(err, problem.GitRefused) || !strings.Contains(err.Error(), "dir/.gitignore") {
		t.Fatalf("got %v", err)
	}
}

func TestARewindOfASharedWorktreeWaitsOnNoPipe(t *testing.T) {
	w := placed(gittest.New(t), git.Shared)
	r, cache := open(w, true), t.TempDir()
	w.Must(os.Symlink("/etc/hostname", w.At("link").Path))
	before, err := r.Checkpoint(t.Context(), cache)
	w.Must(err)
	w.Write("README.md", "changed\n")
	w.Remove("link")
	now, err := r.Checkpoint(t.Context(), cache)
	w.Must(err)
	w.Remove("README.md")
	w.Must(syscall.Mkfifo(w.At("README.md").Path, 0o600))
	done, err := rewind.Restore(t.Context(), r, now, before, w.Path)
	if err != nil || len(done.Omitted) != 1 || len(done.Written) != 1 {
		t.Fatalf("got %+v, %v; want the link back, and the pipe left alone", done, err)
	}
}

func TestNoProgramOfAPlacedWorktreeRunsHere(t *testing.T) {
	d, ran := gittest.New(t), gittest.Dir{T: t, Path: gittest.TempDir(t)}
	d.Write("filter", "#!/bin/sh\ntr a-z A-Z\n")
	d.Write("driver", "#!/bin/sh\necho merged >$1\n")
	d.Commit(".gitattributes", "*.up filter=up\nREADME.md merge=ours\n")
	w := placed(d, git.Shared)
	ours, theirs := w.Commit("README.md", "ours\n"), d.Commit("README.md", "theirs\n")
	d.Git("config", "filter.up.clean", `"$(git rev-parse --show-toplevel)"/filter | ./filter`)
	d.Git("config", "merge.ours.driver", "./driver %A")
	planted := "#!/bin/sh\ntouch " + ran.Path + "/ran; cat\n"
	w.Write("filter", planted)
	w.Write("driver", planted)
	w.Write("new.up", "text\n")

	// A submodule whose own settings name a program.
	w.Git("init", "--quiet", "sub")
	sub := w.At("sub")
	sub.Git("config", "user.name", "Test")
	sub.Git("config", "user.email", "test@example.com")
	sub.Commit(".gitattributes", "* filter=x\n")
	w.Git("add", "sub")
	w.Write(".gitmodules", "[submodule \"sub\"]\npath = sub\nurl = "+d.Path+"\nignore = none\n")
	sub.Git("config", "filter.x.clean", "../filter")
	sub.Write(".gitattributes", "* filter=x\r")

	r := open(w, true)
	work, err := r.Snapshot(t.Context())
	d.Must(err)
	if got := d.Git("show", work.Commit+":new.up"); got != "TEXT" {
		t.Errorf("the main checkout's filter gave %q", got)
	}
	trial, err := merging.TryMerge(t.Context(), r, ours, theirs)
	d.Must(err)
	if got := d.Git("show", trial.Tree+":README.md"); got != "merged" {
		t.Errorf("the main checkout's driver gave %q", got)
	}
	_, err = r.Checkpoint(t.Context(), t.TempDir())
	d.Must(errors.Join(err, commitAll(r, t, "All")))
	if !r.SubmodulesHoldWork(t.Context()) || r.CanCommit(t.Context()) == nil {
		t.Error("a submodule that nobody could look into counts as safe")
	}
	if found, err := git.Discover(t.Context(), sub.Path); err != nil || found != r.Folders {
		t.Errorf("from the planted repository, Discover found %+v, %v", found, err)
	}
	if ran.Has("ran") {
		t.Error("a program of the worktree ran")
	}
	if err := there(w).CanCommit(t.Context()); !problem.Is(err, problem.WorkLeftOut) {
		t.Errorf("with a place to look into the submodule: %v", err)
	}
}

func TestHooksOfAPlacedWorktreeRunInItsPlace(t *testing.T) {
	for _, folder := range []string{".git/hooks", ".husky"} {
		origin := gittest.New(t)
		d, log := origin.Clone(), gittest.Dir{T: t, Path: gittest.TempDir(t)}
		note := "#!/bin/sh\n. \"$(dirname \"$0\")/shared\"\n"
		d.Write(folder+"/shared", `echo "${0##*/} ${WHERE:-here} 100% \\" >>`+log.Path+"/log\n")
		for event, script := range map[string]string{
			"pre-commit": "! git diff --cached --name-only | grep forbidden && echo tidy >new && git add new", "prepare-commit-msg": "",
			"commit-msg": `echo "Checked: yes" >>"$1"`, "post-commit": "", "post-checkout": "", "pre-push": "cat >" + log.Path + "/pushed",
		} {
			d.Write(folder+"/"+event, note+script)
		}
		if folder == ".husky" {
			d.Git("add", "--all")
			d.Git("commit", "--quiet", "--message", "Add hooks")
		}
		w := placed(d, git.Copied)
		if folder == ".husky" {
			d.Git("config", "core.hooksPath", folder)
		}
		log.Remove("log") // of the test's own git
		w.Write("new", "untidy\n")
		w.Write("forbidden", "")
		if err := open(w, true).CanCommit(t.Context()); err == nil {
			t.Errorf("%s: without a place, the hooks are skipped", folder)
		}
		r := there(w)
		if err := commitAll(r, t, "Work"); err == nil || !strings.Contains(err.Error(), "forbidden") || r.HasStaged(t.Context()) {
			t.Errorf("%s: a refusal gave %v, and left staged: %v", folder, err, r.HasStaged(t.Context()))
		}
		w.Remove("forbidden")
		d.Must(errors.Join(r.AnnounceCheckout(t.Context()), r.CanCommit(t.Context()), commitAll(r, t, "Work")))
		if got := w.Git("show", "HEAD:new") + "|" + w.Git("log", "-1", "--format=%B") + "|" + w.Git("status", "--porcelain"); got != "tidy|Work\nChecked: yes|" {
			t.Errorf("%s: the commit is %q", folder, got)
		}
		d.Must(remote.RoutesOf(r).Push(t.Context(), "work", remote.Target{Remote: "origin", Ref: "refs/heads/work"}, false))
		if got, want := log.Read("pushed"), "refs/heads/work "+origin.Git("rev-parse", "work")+" refs/heads/work "+strings.Repeat("0", 40)+"\n"; got != want {
			t.Errorf("%s: pre-push read %q, want %q", folder, got, want)
		}
		want := "pre-commit,post-checkout,pre-commit,prepare-commit-msg,commit-msg,post-commit,pre-push,"
		if got := strings.ReplaceAll(log.Read("log"), " there 100% \\\n", ","); got != want {
			t.Errorf("%s: ran %q, want %q", folder, got, want)
		}
	}
}

func TestLargeFilesOfAPlacedWorktreeAreSentFromHere(t *testing.T) {
	if _, err := exec.LookPath("git-lfs"); err != nil {
		t.Skip(err)
	}
	origin := gittest.New(t)
	d := origin.Clone()
	d.Git("lfs", "install", "--local")
	w := placed(d, git.Shared)
	w.Write(".gitattributes", "*.bin filter=lfs -text\n")
	w.Write("big.bin", strings.Repeat("data", 1000))
	r := open(w, true).WithHooks() // with no place, since the hooks of Git LFS need none
	d.Must(errors.Join(r.CanCommit(t.Context()), commitAll(r, t, "Data"), r.CanPush(t.Context())))
	d.Must(remote.RoutesOf(r).Push(t.Context(), "work", remote.Target{Remote: "origin", Ref: "refs/heads/work"}, false))
	if pointer := origin.Git("show", "work:big.bin"); !strings.HasSuffix(pointer, "size 4000") || !origin.Has(".git/lfs/objects") {
		t.Errorf("the remote has %q, and the content: %v", pointer, origin.Has(".git/lfs/objects"))
	}
}
