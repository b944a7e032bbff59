package git

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
)

// File modes, as git writes them.
const (
	executableMode = "100755"
	symlinkMode    = "120000"
	submoduleMode  = "160000"
)

// DiffOptions narrows a diff and bounds its size.
type DiffOptions struct {
	Path      string   // only this file, or those below this folder
	Pathspecs []string // only the files that these name, as git takes them at the top
	Context   int      // lines around each change
	FileLimit int      // bytes of patch for one file; zero lists the files without patches
	Limit     int      // bytes of patch in all
}

type rawChange struct {
	status           byte
	oldMode, newMode string
	oldID, newID     string
	oldPath, path    string
}

func (c rawChange) before() entry { return entryOf(c.oldMode, c.oldID) }
func (c rawChange) after() entry  { return entryOf(c.newMode, c.newID) }

// parseRaw reads the --raw records at the start of -z output, and returns what follows them.
func parseRaw(out []string) (changes []rawChange, rest []string) {
	for len(out) > 1 && strings.HasPrefix(out[0], ":") {
		f := strings.Fields(out[0][1:])
		c := rawChange{oldMode: f[0], newMode: f[1], oldID: f[2], newID: f[3], status: f[4][0]}
		if c.status == 'R' {
			c.oldPath, out = out[1], out[1:]
		}
		c.path, out = out[1], out[2:]
		changes = append(changes, c)
	}
	return changes, out
}

func (r *Repo) rawChanges(ctx context.Context, from, to string) ([]rawChange, error) {
	out, err := r.list(ctx, "diff-tree", "-r", "-z", "--raw", "--no-renames", from, to, "--")
	changes, _ := parseRaw(out)
	return changes, err
}

// ChangedPaths lists the paths that differ between two commits; a rename counts as both of its own.
func (r *Repo) ChangedPaths(ctx context.Context, from, to string) ([]string, error) {
	return r.list(ctx, "diff-tree", "-r", "-z", "--name-only", "--no-renames", from, to, "--")
}

// withoutIndex is for comparing commits. With an index, git would map a worktree's file in place of the equal blob, and crash if an agent then rewrote that.
func (r *Repo) withoutIndex() *Repo {
	return r.withEnv("GIT_INDEX_FILE=" + filepath.Join(r.GitDir, "agentd-no-index"))
}

// Diff compares two commits. Every changed file is listed, however large the patches are.
func (r *Repo) Diff(ctx context.Context, from, to string, opts DiffOptions) ([]wire.FileDiff, error) {
	// Git reads the files that it compares into memory, unless it takes them for binary.
	r = r.withConfig("core.bigFileThreshold", strconv.Itoa(MaxFileSize)).withConfig("diff.suppressBlankEmpty", "false")
	r = r.withoutIndex()
	compare := []string{"diff-tree", "-r", "--find-renames", "--no-ext-diff", "--no-textconv"}
	out, err := r.list(ctx, slices.Concat(compare, []string{"-z", "--raw", "--numstat", from, to, "--"})...)
	if err != nil {
		return nil, err
	}
	wanted, err := r.selection(ctx, from, to, opts)
	if err != nil {
		return nil, err
	}
	changes, counts := parseRaw(out)
	files := make([]wire.FileDiff, len(changes))
	var sections []*wire.FileDiff // the file that each section of the patch belongs to; nil if it is not wanted
	for i, c := range changes {
		files[i] = describe(c, counts[0])
		counts = counts[1:]
		if c.status == 'R' {
			counts = counts[2:]
		}
		var owner *wire.FileDiff
		if wanted(files[i]) {
			owner = &files[i]
		}
		sections = append(sections, owner)
		if c.status == 'T' { // shown as a deletion and an addition
			sections = append(sections, owner)
		}
	}
	if opts.FileLimit > 0 && len(files) > 0 {
		patch := r.command(slices.Concat(compare, []string{"--patch", "--unified=" + strconv.Itoa(opts.Context), from, to, "--"})...)
		err = patch.stream(ctx, func(out *bufio.Reader) error { return splitPatch(out, sections, opts) })
	}
	return slices.DeleteFunc(files, func(f wire.FileDiff) bool { return !wanted(f) }), err
}

// selection tells the files that were asked for. The diff itself is of all, so that a rename out of them is still one.
func (r *Repo) selection(ctx context.Context, from, to string, opts DiffOptions) (func(wire.FileDiff) bool, error) {
	if len(opts.Pathspecs) == 0 {
		return func(f wire.FileDiff) bool { return below(f, opts.Path) }, nil
	} else if strings.ContainsRune(strings.Join(opts.Pathspecs, ""), 0) {
		return nil, problem.InvalidPath.New("a path cannot hold a zero byte")
	}
	paths, err := r.list(ctx, append([]string{"diff-tree", "-r", "-z", "--name-only", "--no-renames", from, to, "--"}, opts.Pathspecs...)...)
	named := setOf(paths)
	return func(f wire.FileDiff) bool { return below(f, opts.Path) && (named[f.Path] || named[f.OldPath]) }, err
}

func below(f wire.FileDiff, path string) bool {
	return path == "" || f.Path == path || f.OldPath == path || strings.HasPrefix(f.Path, strings.TrimSuffix(path, "/")+"/")
}

func describe(c rawChange, numstat string) wire.FileDiff {
	f := wire.FileDiff{Path: c.path, OldPath: c.oldPath, Status: "modified", OldMode: c.oldMode, NewMode: c.newMode}
	switch c.status {
	case 'A':
		f.Status, f.OldMode = "added", ""
	case 'D':
		f.Status, f.NewMode = "deleted", ""
	case 'R':
		f.Status = "renamed"
	}
	counts := strings.SplitN(numstat, "\t", 3)
	f.Binary = counts[0] == "-"
	f.Additions, _ = strconv.Atoi(counts[0]) // zero for a binary file
	f.Deletions, _ = strconv.Atoi(counts[1])
	return f
}

// splitPatch hands each section's hunks to its file, and holds no more of them than the limits allow.
func splitPatch(out *bufio.Reader, sections []*wire.FileDiff, opts DiffOptions) error {
	var file *wire.FileDiff
	var hunks bytes.Buffer
	left := opts.Limit
	finish := func() {
		if file != nil && file.Truncated {
			file.Patch = ""
		} else if file != nil {
			file.Patch += hunks.String()
			left -= hunks.Len()
		}
		hunks.Reset()
	}
	for lineStart, inHunks := true, false; ; {
		piece, err := out.ReadSlice('\n')
		switch {
		case lineStart && bytes.HasPrefix(piece, []byte("diff --git ")) && len(sections) > 0:
			finish()
			file, sections, inHunks = sections[0], sections[1:], false
		case lineStart && bytes.HasPrefix(piece, []byte("@@ ")):
			inHunks = true
		}
		if inHunks && file != nil && !file.Truncated {
			hunks.Write(piece)
			file.Truncated = hunks.Len() > min(opts.FileLimit, left)
		}
		lineStart = err == nil
		if errors.Is(err, io.EOF) {
			finish()
			return nil
		} else if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return err
		}
	}
}
