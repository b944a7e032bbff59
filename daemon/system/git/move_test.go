package git_test

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"agentd/daemon/system/git"
	"agentd/daemon/system/git/gittest"
	"agentd/daemon/system/git/rewind"
)

// moveTo plans a fast-forward of main to what change commits on another branch.
func moveTo(d gittest.Dir, change func(gittest.Dir)) git.Move {
	work := addWorktree(d, "work")
	change(work)
	work.Git("add", "--all", "--force")
	work.Git("commit", "--quiet", "-m", "Change")
	span := git.Span{From: d.Git("rev-parse", "main"), To: d.Git("rev-parse", "work")}
	return git.Move{Ref: "refs/heads/main", Head: span, Index: span, Files: span, Reason: "test"}
}

func makeMove(d gittest.Dir, repo *git.Repo, move git.Move) error {
	ready, err := repo.CheckMove(d.T.Context(), move)
	if err != nil {
		return err
	}
	return ready.Make(d.T.Context())
}

func TestMoveOverwritesNothingOfTheUsers(t *testing.T) {
	for name, tt := range map[string]struct {
		theirs, mine string
		stage        bool
	}{
		"an edit":                       {"README.md", "README.md", false},
		"a staged edit":                 {"README.md", "README.md", true},
		"an untracked file":             {"new", "new", false},
		"an ignored file":               {"x.o", "x.o", false},
		"an ignored file as its folder": {"x.o/file", "x.o", false},
		"an ignored file in its place":  {"out", "out/x.o", false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d := gittest.New(t)
			d.Commit(".gitignore", "*.o\n")
			move := moveTo(d, func(work gittest.Dir) { work.Write(tt.theirs, "theirs\n") })
			early, err := open(d, false).CheckMove(t.Context(), move)
			d.Must(err)
			if d.Write(tt.mine, "mine\n"); tt.stage {
				d.Git("add", tt.mine)
			}
			_, err = open(d, false).CheckMove(t.Context(), move)
			if blocked, ok := errors.AsType[*git.InTheWayError](err); !ok || !slices.Equal(blocked.Paths, []string{tt.theirs}) {
				t.Errorf("got %v; want %s in the way", err, tt.theirs)
			}
			if err := early.Make(t.Context()); err == nil || !strings.Contains(err.Error(), tt.theirs) {
				t.Errorf("a move that was checked before the user's change: %v; want %s in the way", err, tt.theirs)
			}
			if d.Must(open(d, false).UndoMove(t.Context(), move)); d.Read(tt.mine) != "mine\n" || d.Git("rev-parse", "main") != move.Head.From {
				t.Error("something was changed")
			}
		})
	}
}

func TestMoveSwapsFilesAndFoldersThroughFiltersAndIsUndone(t *testing.T) {
	d := gittest.New(t)
	d.Write("file", "a file\n")
	d.Write("folder/inside", "text\n")
	d.Commit(".gitattributes", "*.txt text eol=crlf\n")
	move := moveTo(d, func(work gittest.Dir) {
		work.Remove("file")
		work.Remove("folder")
		work.Write("file/inside", "text\n")
		work.Write("folder", "a file\n")
		work.Write("dos.txt", "one\n")
	})
	repo := open(d, false)
	d.Must(makeMove(d, repo, move))
	if got := d.Git("status", "--porcelain") + d.Read("dos.txt") + d.Read("folder"); got != "one\r\na file\n" {
		t.Errorf("after the move: %q", got)
	}

	d.Git("update-ref", "refs/heads/main", move.Head.From) // as if it had died just before the ref
	if made, err := repo.MoveMade(t.Context(), move); made || err != nil {
		t.Fatalf("made = %v, %v", made, err)
	}
	for range 2 {
		d.Must(repo.UndoMove(t.Context(), move))
		if got := d.Git("status", "--porcelain") + d.Read("file"); got != "a file\n" {
			t.Errorf("after the undo: %q", got)
		}
	}
}

// The first is written by one git, and the others through a copy of the index.
func TestMoveKeepsOtherWorkWhateverStateItsOwnFilesAreIn(t *testing.T) {
	for name, disturb := range map[string]func(gittest.Dir){
		"as they were": func(gittest.Dir) {},
		"saved again":  func(d gittest.Dir) { d.Must(os.Chtimes(d.At("README.md").Path, time.Time{}, time.Unix(1e9, 0))) },
		"deleted":      func(d gittest.Dir) { d.Remove("README.md") },
	} {
		for _, files := range []int{1, 60} { // with many, git is not told their names
			t.Run(fmt.Sprint(name, files), func(t *testing.T) {
				t.Parallel()
				d := gittest.New(t)
				d.Commit("mine", "text\n")
				move := moveTo(d, func(work gittest.Dir) {
					for i := range files {
						work.Write(fmt.Sprint("new/[*]", i), "text\n")
					}
					work.Write("README.md", "theirs\n")
				})
				d.Write("mine", "staged\n")
				d.Git("add", "mine")
				d.Write("mine", "and edited\n")
				disturb(d)
				d.Must(makeMove(d, open(d, false), move))
				got := []string{d.Git("status", "--porcelain"), d.Git("show", ":mine"), d.Read("README.md"), d.Git("rev-parse", "ORIG_HEAD")}
				if want := []string{"MM mine", "staged", "theirs\n", move.Head.From}; !slices.Equal(got, want) {
					t.Errorf("got %q; want %q", got, want)
				}
			})
		}
	}
}

func TestMoveNoticesThatTheBranchMovedOrWasLeft(t *testing.T) {
	d := gittest.New(t)
	move := moveTo(d, func(work gittest.Dir) { work.Write("new", "text\n") })
	ready, err := open(d, false).CheckMove(t.Context(), move)
	d.Must(err)
	d.Git("switch", "--quiet", "-c", "other")
	if err := ready.Make(t.Context()); !errors.Is(err, git.ErrMoved) {
		t.Errorf("on another branch: %v", err)
	}
	d.Git("switch", "--quiet", "main")
	d.Commit("new", "text\n") // the same file, which an undo must not take for its own
	if err := makeMove(d, open(d, false), move); !errors.Is(err, git.ErrMoved) {
		t.Errorf("after a commit: %v", err)
	}
	if d.Must(open(d, false).UndoMove(t.Context(), move)); d.Git("status", "--porcelain") != "" {
		t.Error("the undo changed what the user committed")
	}
}

func TestMoveInASparseCheckoutDeletesNothing(t *testing.T) {
	d := gittest.New(t)
	d.Write("in/old", "text\n")
	d.Commit("out/old", "text\n")
	move := moveTo(d, func(work gittest.Dir) {
		for _, name := range []string{"in/new", "out/new", "out/old"} {
			work.Write(name, "changed\n")
		}
	})
	d.Git("sparse-checkout", "set", "in")
	d.Must(makeMove(d, open(d, false), move))
	if status := d.Git("status", "--porcelain"); status != "" || !d.Has("in/new") || d.Has("out") {
		t.Errorf("the status is %q, and out is there: %v", status, d.Has("out"))
	}
}

func TestRestoreLeavesAFileThatChangedSinceItsCheckpoint(t *testing.T) {
	d := gittest.New(t)
	r := record(d)
	before := r.checkpoint()
	d.Write("README.md", "the agent's\n")
	d.Write("new", "the agent's\n")
	now := r.checkpoint()
	d.Write("README.md", "saved just now\n")
	d.Write("new", "saved just now\n")
	done, err := rewind.Restore(t.Context(), r.repo, now, before, d.Path)
	if d.Must(err); len(done.Omitted) != 2 || d.Read("README.md") != d.Read("new") {
		t.Errorf("got %+v", done)
	}
}
