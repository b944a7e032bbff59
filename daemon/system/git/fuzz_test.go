package git_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"agentd/daemon/system/git/diff"
	"agentd/daemon/system/git/gittest"
	"agentd/daemon/system/git/merging"
	"agentd/daemon/wire"
)

// FuzzOutput has real git describe files of any name and content, which are all that an agent
// can put into its output. What the parsers make of that must match what was written.
func FuzzOutput(f *testing.F) {
	f.Add("plain", "renamed", "a\nb\n", "a\nc\n")
	f.Add(":100644 1\t2", "-\n\"é\xff *", "diff --git a/x b/x\n@@ -1 +1 @@\n", "--- a\n+++ b\r\n\\ No newline")
	f.Add("a/b c", "diff --git a", "\x00", "")
	f.Add("0", "1", "0", "")
	d := gittest.New(f)
	f.Fuzz(func(t *testing.T, edited, moved, before, after string) {
		d := gittest.Dir{T: t, Path: d.Path}
		repo := open(d, false)
		if before == after || !usableNames(edited, moved) {
			return
		}
		const kept = "a file that is only renamed\n"
		from := commitWith(d, map[string]string{edited: before, "origin": kept})
		to := commitWith(d, map[string]string{edited: after, moved: kept})

		paths, err := repo.ChangedPaths(t.Context(), from, to)
		d.Must(err)
		if want := slices.Sorted(slices.Values([]string{edited, moved, "origin"})); !slices.Equal(paths, want) {
			t.Fatalf("changed paths %q, want %q", paths, want)
		}
		files, err := diff.Files(t.Context(), repo, from, to, diff.Options{Context: len(before), FileLimit: 1 << 24, Limit: 1 << 24})
		d.Must(err)
		if len(files) != 2 {
			t.Fatalf("the diff has %+v", files)
		}
		for _, file := range files {
			renamed := file.Path == moved && file.OldPath == "origin" && file.Patch == ""
			if !renamed && (file.Path != edited || !file.Binary && (side(file.Patch, '+') != before || side(file.Patch, '-') != after)) {
				t.Errorf("the diff has %+v", file)
			}
		}
		trial, err := merging.TryMerge(t.Context(), repo, from, to)
		d.Must(err)
		want := []string{edited}
		if (before == "" || after == "") && !slices.ContainsFunc(files, func(file wire.FileDiff) bool { return file.Binary }) {
			want = nil // git merges any new text file with an empty one
		}
		if !slices.Equal(trial.Conflicts, want) {
			t.Errorf("conflicts in %q, want %q", trial.Conflicts, want)
		}
	})
}

// commitWith returns a commit that adds the files to HEAD, and leaves the checkout as it was.
func commitWith(d gittest.Dir, files map[string]string) string {
	defer d.Git("clean", "-qfdx")
	for name, content := range files {
		path := filepath.Join(d.Path, name)
		if os.MkdirAll(filepath.Dir(path), 0o700) != nil || os.WriteFile(path, []byte(content), 0o600) != nil {
			d.T.Skip("the file system does not take the name")
		}
	}
	return snapshot(d).Commit
}

// usableNames reports whether both are plain paths that git tracks, and that collide with nothing.
func usableNames(names ...string) bool {
	tops := []string{"origin", "readme.md"}
	for _, name := range names {
		lower := strings.ToLower(name)
		top, _, _ := strings.Cut(lower, "/")
		if !filepath.IsLocal(name) || filepath.Clean(name) != name || name == "." || slices.Contains(tops, top) ||
			strings.Contains(lower, ".git") || strings.Contains(lower, "git~") {
			return false
		}
		tops = append(tops, top)
	}
	return true
}

// side rebuilds one version of a file from hunks that cover all of it, by leaving out the other's lines.
func side(patch string, other byte) (text string) {
	var last byte
	for line := range strings.Lines(patch) {
		switch {
		case line[0] == '\\' && last != other:
			text = strings.TrimSuffix(text, "\n")
		case line[0] != '\\' && line[0] != '@' && line[0] != other:
			text += line[1:]
		}
		last = line[0]
	}
	return text
}
