package git_test

import (
	"os"
	"strings"
	"testing"

	"agentd/daemon/system/git/diff"
	"agentd/daemon/system/git/gittest"
	"agentd/daemon/wire"
)

func TestDiff(t *testing.T) {
	d := gittest.New(t)
	d.Write("gone", "bye\n")
	d.Write("link", "was a file\n")
	d.Write("script", "run\n")
	start := d.Commit("old name", strings.Repeat("same\n", 20))
	d.Write("README.md", "one\ndiff --git a/x b/x\nthree\n")
	d.Remove("gone")
	d.Remove("link")
	d.Must(os.Symlink("target", d.At("link").Path))
	d.Must(os.Chmod(d.At("script").Path, 0o755))
	d.Must(os.Rename(d.At("old name").Path, d.At("new\nname").Path))
	d.Write("image", "\x00\x01")
	d.Write("long", strings.Repeat("x", 10000)+"\n")
	d.Write("z", "no end")
	compare := func(opts diff.Options) []wire.FileDiff {
		files, err := diff.Files(t.Context(), open(d, false), start, snapshot(d).Commit, opts)
		d.Must(err)
		return files
	}

	const plain, noEnd = "100644", "\n\\ No newline at end of file\n"
	want := []wire.FileDiff{
		{Path: "README.md", Status: "modified", OldMode: plain, NewMode: plain, Additions: 1, Deletions: 1, Patch: "@@ -1,3 +1,3 @@\n one\n-two\n+diff --git a/x b/x\n three\n"},
		{Path: "gone", Status: "deleted", OldMode: plain, Deletions: 1, Patch: "@@ -1 +0,0 @@\n-bye\n"},
		{Path: "image", Status: "added", NewMode: plain, Binary: true},
		{Path: "link", Status: "modified", OldMode: plain, NewMode: "120000", Additions: 1, Deletions: 1, Patch: "@@ -1 +0,0 @@\n-was a file\n@@ -0,0 +1 @@\n+target" + noEnd},
		{Path: "long", Status: "added", NewMode: plain, Additions: 1, Truncated: true},
		{Path: "new\nname", OldPath: "old name", Status: "renamed", OldMode: plain, NewMode: plain},
		{Path: "script", Status: "modified", OldMode: plain, NewMode: "100755"},
		{Path: "z", Status: "added", NewMode: plain, Additions: 1, Patch: "@@ -0,0 +1 @@\n+no end" + noEnd},
	}
	got := compare(diff.Options{Context: 3, FileLimit: 1000, Limit: 5000})
	if len(got) != len(want) {
		t.Fatalf("got %+v", got)
	}
	for i := range want {
		if got[i] != want[i] {
			t.Errorf("got  %+v\nwant %+v", got[i], want[i])
		}
	}
	if got := compare(diff.Options{Path: "long", FileLimit: 20000, Limit: 20000}); len(got) != 1 || len(got[0].Patch) < 10000 {
		t.Errorf("one path alone gave %+v", got)
	}
	if got := compare(diff.Options{Context: 3, FileLimit: 1000, Limit: 60}); len(got) != len(want) || got[0].Truncated || !got[1].Truncated {
		t.Errorf("past the limit for all patches: %+v", got)
	}
}
