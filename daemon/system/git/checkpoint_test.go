package git_test

import (
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"agentd/daemon/system/git"
	"agentd/daemon/system/git/gittest"
	"agentd/daemon/system/git/rewind"
	"agentd/daemon/system/git/scan"
	"agentd/daemon/wire"
)

// recorder takes and restores the checkpoints of one checkout.
type recorder struct {
	gittest.Dir
	repo  *git.Repo
	cache string
}

func record(d gittest.Dir) recorder { return recorder{d, open(d, true), d.T.TempDir()} }

func (r recorder) checkpoint(also ...string) wire.Checkpoint {
	r.T.Helper()
	index := r.Read(".git/index")
	c, err := r.repo.Checkpoint(r.T.Context(), r.cache, also...)
	r.Must(err)
	if r.Read(".git/index") != index {
		r.T.Fatal("a checkpoint changed the user's index")
	}
	return c
}

// rewind returns what it did, and the checkpoint that undoes it.
func (r recorder) rewind(to wire.Checkpoint) (wire.Restored, wire.Checkpoint) {
	r.T.Helper()
	paths := strings.FieldsFunc(r.Git("ls-tree", "-r", "-z", "--name-only", to.Commit), func(c rune) bool { return c == 0 })
	index, head := r.Read(".git/index"), r.Git("rev-parse", "HEAD")
	now := r.checkpoint(paths...)
	done, err := rewind.Restore(r.T.Context(), r.repo, now, to, r.At("cwd").Path)
	r.Must(err)
	if r.Read(".git/index") != index || r.Git("rev-parse", "HEAD") != head {
		r.T.Fatal("a rewind changed the user's index or HEAD")
	}
	return done, now
}

// files describes every file and link: its kind, whether it is executable, and its bytes.
func (r recorder) files() map[string]string {
	found := map[string]string{}
	r.Must(filepath.WalkDir(r.Path, func(path string, entry fs.DirEntry, err error) error {
		name := strings.TrimPrefix(path, r.Path+"/")
		switch {
		case name == ".git":
			return fs.SkipDir
		case err != nil || entry.IsDir():
		case entry.Type() == fs.ModeSymlink:
			target, err := os.Readlink(path)
			found[name] = "link to " + target
			return err
		default:
			info, err := entry.Info()
			r.Must(err)
			found[name] = fmt.Sprintf("%v %q", info.Mode()&0o100, r.Read(name))
		}
		return err
	}))
	return found
}

var (
	oddNames = []string{
		"a", "a/b", "a/b/c", "dos.txt", "with space", "-dash", ":colon", "star*", "new\nline", `quo"te\`, "日本語/ファイル",
		"tab\tbed", "shout.up", "$Id.c", "d/e/f.txt", "d/e",
	}
	oddContents = []string{"", "unix\n", "UNIX\n", "dos\r\nlines\r\n", "mixed\r\nends\n", "\x00\xff\r\n", "no end", "$Id: kept $\n"}
)

// edit makes one random change, as a shell command might.
func (r recorder) edit(random *rand.Rand) {
	name := oddNames[random.IntN(len(oddNames))]
	path := r.At(name).Path
	vacate := func() {
		for dir := filepath.Dir(name); dir != "."; dir = filepath.Dir(dir) {
			if info, err := os.Lstat(r.At(dir).Path); err == nil && !info.IsDir() {
				r.Remove(dir)
			}
		}
		r.Must(os.MkdirAll(filepath.Dir(path), 0o755))
		r.Remove(name)
	}
	switch random.IntN(10) {
	case 0, 1:
		vacate()
	case 2:
		vacate()
		r.Must(os.Symlink([]string{"nowhere", "d", "../outside"}[random.IntN(3)], path))
	case 3:
		if info, err := os.Lstat(path); err == nil && info.Mode().IsRegular() {
			r.Must(os.Chmod(path, info.Mode()^0o111))
		}
	case 4:
		r.Git("add", "--all")
		if random.IntN(2) == 0 {
			r.Git("commit", "--quiet", "--allow-empty", "--message", "Edit")
		}
	default:
		vacate()
		r.Write(name, oddContents[random.IntN(len(oddContents))])
	}
}

func TestRewindGivesBackTheSameBytes(t *testing.T) {
	for seed := range uint64(8) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			d := gittest.New(t)
			d.Git("config", "filter.shout.clean", "tr a-z A-Z")
			d.Write("dos.txt", "committed\r\nas unix\r\n")
			d.Commit(".gitattributes", "* text=auto\n*.up filter=shout\n*.c ident\n")
			r, random := record(d), rand.New(rand.NewPCG(seed, 0))

			var checkpoints []wire.Checkpoint
			var states []map[string]string
			for range 4 {
				for range 12 {
					r.edit(random)
				}
				checkpoints, states = append(checkpoints, r.checkpoint()), append(states, r.files())
			}
			last := r.files()
			var undo []wire.Checkpoint
			for _, i := range random.Perm(len(states)) {
				_, before := r.rewind(checkpoints[i])
				undo = append(undo, before)
				if got := r.files(); !maps.Equal(got, states[i]) {
					t.Fatalf("checkpoint %d gave back\n%q\nwant\n%q", i, got, states[i])
				}
			}
			if r.rewind(undo[0]); !maps.Equal(r.files(), last) {
				t.Fatalf("undoing gave back\n%q\nwant\n%q", r.files(), last)
			}
		})
	}
}

func TestRewindLeavesIgnoredFilesAlone(t *testing.T) {
	d := gittest.New(t)
	d.Commit(".gitignore", ".env\n*.o\n")
	d.Write(".env", "secret\n")
	d.Write("notes", "first\n")
	d.Write("out", "a file\n")
	r := record(d)
	before := r.checkpoint()

	d.Write(".gitignore", "notes\n*.o\n") // .env is no longer ignored, and notes now is
	d.Write(".env", "rotated\n")
	d.Write("notes", "second\n")
	d.Write("build/main.o", "object\n")
	d.Write("build/main.c", "source\n")
	d.Remove("out")
	d.Write("out/kept.o", "object\n")
	after := r.files()

	done, undo := r.rewind(before)
	for name, want := range map[string]string{".env": "rotated\n", "notes": "first\n", "build/main.o": "object\n", "out/kept.o": "object\n"} {
		if got := d.Read(name); got != want {
			t.Errorf("%s = %q; want %q", name, got, want)
		}
	}
	if !slices.Equal(done.Removed, []string{"build/main.c"}) || !slices.Equal(done.Omitted, []wire.Omission{{Path: "out", Reason: scan.InTheWay}}) {
		t.Errorf("removed %v and omitted %v", done.Removed, done.Omitted)
	}
	if r.rewind(undo); !maps.Equal(r.files(), after) {
		t.Errorf("undoing gave back\n%q\nwant\n%q", r.files(), after)
	}
}

func TestRewindLeavesWhatNoCheckpointHolds(t *testing.T) {
	d := gittest.New(t)
	d.Write("grows", "small\n")
	d.Write("shrinks", "")
	d.Must(os.Truncate(d.At("shrinks").Path, scan.MaxFileSize+1))
	r := record(d)
	before := r.checkpoint()
	d.Must(os.Truncate(d.At("grows").Path, scan.MaxFileSize+1))
	d.Write("shrinks", "small\n")
	d.Git("init", "--quiet", "nested")
	d.Write("nested/work", "mine\n")

	done, _ := r.rewind(before)
	want := []wire.Omission{{Path: "grows", Reason: scan.TooLarge}, {Path: "nested", Reason: scan.Repository}, {Path: "shrinks", Reason: scan.TooLarge}}
	if !slices.Equal(done.Omitted, want) || len(done.Written)+len(done.Removed) > 0 {
		t.Errorf("got %+v; want only the omissions %v", done, want)
	}
}

func TestRewindKeepsTheFolderThatTheAgentWorksIn(t *testing.T) {
	d := gittest.New(t)
	r := record(d)
	before := r.checkpoint()
	d.Write("cwd/deep/new", "text\n")
	if r.rewind(before); !d.Has("cwd") || d.Has("cwd/deep") {
		t.Error("not just the folder below it was removed")
	}
}

func TestAFloodOfUntrackedFilesIsLeftOut(t *testing.T) {
	d := gittest.New(t)
	d.Write("src/new", "text\n")
	for i := range 9 {
		name := fmt.Sprint("data/part/", i)
		d.Write(name, "")
		d.Must(os.Truncate(d.At(name).Path, scan.MaxFileSize))
	}
	c, s := record(d).checkpoint(), snapshot(d)
	want := []wire.Omission{{Path: "data", Reason: scan.TooLarge}}
	if !slices.Equal(c.Omitted, want) || !slices.Equal(s.Omitted, want) || c.Tree != s.Tree || d.Git("show", c.Commit+":src/new") != "text" {
		t.Errorf("got %+v and %+v", c, s)
	}
}

func TestRewindKeepsAPrivateFilePrivate(t *testing.T) {
	d := gittest.New(t)
	d.Must(os.Chmod(d.At("README.md").Path, 0o600))
	r := record(d)
	before := r.checkpoint()
	d.Write("README.md", "changed\n")
	r.rewind(before)
	if info, err := os.Stat(d.At("README.md").Path); err != nil || info.Mode() != 0o600 {
		t.Errorf("mode = %v, %v; want 0600", info.Mode(), err)
	}
}

func TestCheckpointOutlivesADamagedCache(t *testing.T) {
	d := gittest.New(t)
	d.Write("untracked", "kept by no ref\n")
	r := record(d)
	r.checkpoint()
	d.Git("prune", "--expire=now")
	d.Write("another", "text\n")
	if got := d.Git("show", r.checkpoint().Commit+":untracked"); got != "kept by no ref" {
		t.Errorf("after pruning: %q", got)
	}
	d.At(r.cache).Write("index.lock", "")
	d.Write("another", "more text\n")
	if got := d.Git("show", r.checkpoint().Commit+":another"); got != "more text" {
		t.Errorf("after a stale lock: %q", got)
	}
}
