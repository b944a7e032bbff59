package git_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"agentd/daemon/system/git"
	"agentd/daemon/system/git/diff"
	"agentd/daemon/system/git/gittest"
	"agentd/daemon/system/git/merging"
	"agentd/daemon/system/git/remote"
	"agentd/daemon/system/git/scan"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
)

func TestMain(m *testing.M) {
	gittest.Isolate()
	m.Run()
}

func open(d gittest.Dir, trusted bool) *git.Repo {
	d.T.Helper()
	folders, err := git.Discover(d.T.Context(), d.Path)
	d.Must(err)
	repo, err := git.Open(d.T.Context(), folders, trusted, nil)
	d.Must(err)
	return repo
}

func snapshot(d gittest.Dir) git.Snapshot {
	d.T.Helper()
	s, err := open(d, false).Snapshot(d.T.Context())
	d.Must(err)
	return s
}

func addWorktree(d gittest.Dir, branch string) gittest.Dir {
	d.Git("worktree", "add", "--quiet", "-b", branch, "../"+branch)
	return d.At("../" + branch)
}

func TestSnapshotHoldsUncommittedWorkAndTouchesNothing(t *testing.T) {
	d := gittest.New(t)
	d.Commit(".gitignore", "*.log\n")
	if s := snapshot(d); s.Dirty() {
		t.Fatalf("a clean checkout is dirty: %+v", s)
	}
	d.Write("staged", "staged\n")
	d.Git("add", "staged")
	d.Write("new/file", "new\n")
	d.Write("debug.log", "ignored\n")
	d.Remove("README.md")
	d.Git("init", "--quiet", "nested")
	d.Write("huge", "")
	d.Must(os.Truncate(d.At("huge").Path, scan.MaxFileSize+1))
	index, refs := d.Read(".git/index"), d.Git("for-each-ref")

	s := snapshot(d)
	if got, want := d.Git("ls-tree", "-r", "--name-only", s.Commit), ".gitignore\nnew/file\nstaged"; got != want {
		t.Errorf("the snapshot holds\n%s\nwant\n%s", got, want)
	}
	if want := []wire.Omission{{Path: "huge", Reason: scan.TooLarge}, {Path: "nested", Reason: scan.Repository}}; !slices.Equal(s.Omitted, want) {
		t.Errorf("omitted %v; want %v", s.Omitted, want)
	}
	if again := snapshot(d); again.Commit != s.Commit {
		t.Errorf("the same work gave %s, then %s", s.Commit, again.Commit)
	}
	if d.Read(".git/index") != index || d.Git("for-each-ref") != refs {
		t.Error("the snapshot changed the index or a ref")
	}
}

// arm configures every kind of program, in a scope, to leave a mark.
func arm(d gittest.Dir, scope string) (marks gittest.Dir) {
	marks = d.At(gittest.TempDir(d.T))
	program := func(name string) string {
		marks.Write("bin/"+name, fmt.Sprintf("#!/bin/sh\ntouch %s/ran-%s\ncat \"${1:-/dev/stdin}\"\n", marks.Path, name))
		return marks.At("bin/" + name).Path
	}
	for _, hook := range []string{"post-checkout", "pre-commit", "post-index-change", "reference-transaction", "post-merge"} {
		program(hook)
	}
	for key, value := range map[string]string{
		"core.hooksPath": marks.At("bin").Path, "core.fsmonitor": program("fsmonitor"),
		"filter.a=b.clean": program("clean"), "filter.a=b.smudge": program("smudge"), "filter.a=b.required": "true",
		"diff.x.textconv": program("textconv"), "diff.external": program("diff"), "merge.x.driver": program("merge") + " %A",
		"remote.origin.url": d.Path, "remote.origin.uploadpack": program("uploadpack") + " /dev/null",
	} {
		d.Git("config", scope, key, value)
	}
	return marks
}

func ran(marks gittest.Dir) (names []string) {
	entries, err := os.ReadDir(marks.Path)
	marks.Must(err)
	for _, entry := range entries {
		if name, ok := strings.CutPrefix(entry.Name(), "ran-"); ok {
			names = append(names, name)
		}
	}
	return names
}

func TestConfiguredProgramsDoNotRun(t *testing.T) {
	for name, tt := range map[string]struct {
		scope   string
		trusted bool
		refusal string
	}{
		"those of an untrusted repository":        {"--local", false, "untrusted"},
		"those in a worktree's own configuration": {"--worktree", true, "worktree_config"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			main := gittest.New(t)
			main.Git("config", "extensions.worktreeConfig", "true")
			main.Commit(".gitattributes", "* filter=a=b diff=x merge=x\n")
			d := addWorktree(main, "work")
			other := main.Commit("README.md", "ONE\ntwo\nthree\n")
			marks := arm(d, tt.scope)
			d.Write("README.md", "one\ntwo\nTHREE\n")

			ctx, repo := t.Context(), open(d, tt.trusted).WithHooks()
			s, err := repo.Snapshot(ctx)
			d.Must(err)
			_, err = repo.Checkpoint(ctx, t.TempDir())
			d.Must(err)
			_, err = diff.Files(ctx, repo, s.Head, s.Commit, diff.Options{FileLimit: 1000, Limit: 1000})
			d.Must(err)
			draft, err := repo.NewDraft(ctx)
			d.Must(err)
			commit, err := repo.CommitDraft(ctx, draft, "Work")
			d.Must(err)
			merged, err := merging.Merge(ctx, repo, merging.At(other), merging.At(commit), "Merge")
			d.Must(err)
			span := git.Span{From: commit, To: merged}
			move := git.Move{Ref: draft.Ref, Head: span, Index: span, Files: span, Reason: "test"}
			if err := makeMove(d, repo, move); problem.Code(err) != tt.refusal {
				t.Errorf("moving a file without its filter: %v; want %s", err, tt.refusal)
			}
			// A move past that refusal, as when the attributes change under it, must run nothing either.
			d.Must(git.Unchecked(repo, move).Make(ctx))
			d.Must(repo.AfterMerge(ctx))
			d.Must(repo.CreateBranch(ctx, "more", other))
			if err := repo.AddWorktree(ctx, d.At("../more").Path, "more", ""); problem.Code(err) != tt.refusal {
				t.Errorf("adding a worktree without its filter: %v; want %s", err, tt.refusal)
			}
			routes := remote.RoutesOf(repo)
			if err := routes.Fetch(ctx, remote.Branch{Remote: "origin"}); err == nil {
				t.Error("fetched through a program of the repository's")
			}
			if got := d.Read("README.md"); got != "ONE\ntwo\nTHREE\n" {
				t.Errorf("merged into %q", got)
			}
			if got := ran(marks); got != nil {
				t.Errorf("ran %v", got)
			}
		})
	}
}

func TestAFilterThatOnlyANewWorktreeSeesDoesNotRun(t *testing.T) {
	d := gittest.New(t)
	d.Commit(".gitattributes", "* filter=late\n")
	d.Git("branch", "work")
	d.Write(".git/late", "[filter \"late\"]\nsmudge = echo ran\n")
	d.Git("config", "includeIf.onbranch:work.path", "late")
	err := open(d, false).AddWorktree(t.Context(), d.At("../work").Path, "work", "")
	if !problem.Is(err, problem.Untrusted) || d.Has("../work/README.md") {
		t.Errorf("got %v; want a refusal, and no files", err)
	}
}

func TestTrustedRepositoryRunsFiltersButHooksOnlyWhenAsked(t *testing.T) {
	d := gittest.New(t)
	d.Commit(".gitattributes", "* filter=a=b\n")
	marks := arm(d, "--local")
	d.Write("new", "text\n")
	repo := open(d, true)
	_, err := repo.Snapshot(t.Context())
	d.Must(err)
	if got := ran(marks); !slices.Equal(got, []string{"clean"}) {
		t.Errorf("a snapshot ran %v; want only the filter", got)
	}
	marks.Write("bin/post-index-change", "#!/bin/sh\n")
	marks.Write("bin/reference-transaction", "#!/bin/sh\n")
	draft, err := repo.NewDraft(t.Context())
	d.Must(err)
	_, err = repo.WithHooks().CommitDraft(t.Context(), draft, "Work")
	d.Must(err)
	if got := ran(marks); !slices.Contains(got, "pre-commit") {
		t.Errorf("a commit ran %v; want its hook", got)
	}
}

func TestStoredFoldersOutrankAWorktreesOwnWord(t *testing.T) {
	main, decoy := gittest.New(t), gittest.New(t)
	d := addWorktree(main, "work")
	repo := open(d, true)
	d.Write(".git", "gitdir: "+decoy.At(".git").Path+"\n")
	if branch, err := repo.Branch(t.Context()); branch != "work" {
		t.Errorf("branch = %q, %v; want work", branch, err)
	}
	d.Remove(".")
	d.Must(open(main, true).ForgetWorktree(t.Context(), d.Path))
	if strings.Contains(main.Git("worktree", "list"), "work]") || !decoy.Has("README.md") {
		t.Error("the wrong checkout was removed")
	}
}

func TestWatchingADiffNeverLocksAnAgentOut(t *testing.T) {
	t.Parallel()
	d := gittest.New(t)
	repo, cache := open(d, true), t.TempDir()
	start := d.Git("rev-parse", "HEAD")
	done := make(chan struct{})
	var watcher sync.WaitGroup
	defer watcher.Wait()
	defer close(done)
	watcher.Go(func() {
		for {
			s, err := repo.Snapshot(t.Context())
			if err == nil {
				_, err = diff.Files(t.Context(), repo, start, s.Commit, diff.Options{FileLimit: 1000, Limit: 1000})
			}
			if err == nil {
				_, err = repo.Checkpoint(t.Context(), cache)
			}
			if err != nil {
				t.Error(err)
				return
			}
			select {
			case <-done:
				return
			default:
			}
		}
	})
	for round := range 200 {
		d.Commit("counter", fmt.Sprintln(round))
	}
}
