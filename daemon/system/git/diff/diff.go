// Package diff compares two commits file by file, with patches of a bounded size.
package diff

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"

	"agentd/daemon/system/git"
	"agentd/daemon/system/git/scan"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
)

// Options narrows a diff and bounds its size.
type Options struct {
	Path      string   // only this file, or those below this folder
	Pathspecs []string // only the files that these name, as git takes them at the top
	Context   int      // lines around each change
	FileLimit int      // bytes of patch for one file; zero lists the files without patches
	Limit     int      // bytes of patch in all
}

// Files compares two commits. Every changed file is listed, however large the patches are.
func Files(ctx context.Context, r *git.Repo, from, to string, opts Options) ([]wire.FileDiff, error) {
	// Git reads the files that it compares into memory, unless it takes them for binary.
	r = r.WithConfig("core.bigFileThreshold", strconv.Itoa(scan.MaxFileSize)).WithConfig("diff.suppressBlankEmpty", "false")
	r = r.WithoutIndex()
	compare := []string{"diff-tree", "-r", "--find-renames", "--no-ext-diff", "--no-textconv"}
	out, err := r.List(ctx, slices.Concat(compare, []string{"-z", "--raw", "--numstat", from, to, "--"})...)
	if err != nil {
		return nil, err
	}
	wanted, err := selection(ctx, r, from, to, opts)
	if err != nil {
		return nil, err
	}
	changes, counts := git.ParseRaw(out)
	files := make([]wire.FileDiff, len(changes))
	var sections []*wire.FileDiff // the file that each section of the patch belongs to; nil if it is not wanted
	for i, c := range changes {
		files[i] = describe(c, counts[0])
		counts = counts[1:]
		if c.Status == 'R' {
			counts = counts[2:]
		}
		var owner *wire.FileDiff
		if wanted(files[i]) {
			owner = &files[i]
		}
		sections = append(sections, owner)
		if c.Status == 'T' { // shown as a deletion and an addition
			sections = append(sections, owner)
		}
	}
	if opts.FileLimit > 0 && len(files) > 0 {
		args := slices.Concat(compare, []string{"--patch", "--unified=" + strconv.Itoa(opts.Context), from, to, "--"})
		err = r.Stream(ctx, func(out *bufio.Reader) error { return splitPatch(out, sections, opts) }, args...)
	}
	return slices.DeleteFunc(files, func(f wire.FileDiff) bool { return !wanted(f) }), err
}

// selection tells the files that were asked for. The diff itself is of all, so that a rename out of them is still one.
func selection(ctx context.Context, r *git.Repo, from, to string, opts Options) (func(wire.FileDiff) bool, error) {
	if len(opts.Pathspecs) == 0 {
		return func(f wire.FileDiff) bool { return below(f, opts.Path) }, nil
	} else if strings.ContainsRune(strings.Join(opts.Pathspecs, ""), 0) {
		return nil, problem.InvalidPath.New("a path cannot hold a zero byte")
	}
	paths, err := r.List(ctx, append([]string{"diff-tree", "-r", "-z", "--name-only", "--no-renames", from, to, "--"}, opts.Pathspecs...)...)
	named := scan.SetOf(paths)
	return func(f wire.FileDiff) bool { return below(f, opts.Path) && (named[f.Path] || named[f.OldPath]) }, err
}

func below(f wire.FileDiff, path string) bool {
	return path == "" || f.Path == path || f.OldPath == path || strings.HasPrefix(f.Path, strings.TrimSuffix(path, "/")+"/")
}

func describe(c git.RawChange, numstat string) wire.FileDiff {
	f := wire.FileDiff{Path: c.Path, OldPath: c.OldPath, Status: "modified", OldMode: c.OldMode, NewMode: c.NewMode}
	switch c.Status {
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
func splitPatch(out *bufio.Reader, sections []*wire.FileDiff, opts Options) error {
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
