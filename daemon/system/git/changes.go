package git

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"agentd/daemon/system/git/scan"
	"agentd/xslices"
)

// File modes, as git writes them.
const (
	ExecutableMode = "100755"
	SymlinkMode    = "120000"
	SubmoduleMode  = "160000"
)

// RawChange is how one path differs between two trees.
type RawChange struct {
	Status           byte // git's letter
	OldMode, NewMode string
	OldID, NewID     string
	OldPath, Path    string
}

// Before is what the path held.
func (c RawChange) Before() Entry { return entryOf(c.OldMode, c.OldID) }

// After is what it holds now.
func (c RawChange) After() Entry { return entryOf(c.NewMode, c.NewID) }

// ParseRaw reads the --raw records at the start of -z output, and returns what follows them.
func ParseRaw(out []string) (changes []RawChange, rest []string) {
	for len(out) > 1 && strings.HasPrefix(out[0], ":") {
		f := strings.Fields(out[0][1:])
		c := RawChange{OldMode: f[0], NewMode: f[1], OldID: f[2], NewID: f[3], Status: f[4][0]}
		if c.Status == 'R' {
			c.OldPath, out = out[1], out[1:]
		}
		c.Path, out = out[1], out[2:]
		changes = append(changes, c)
	}
	return changes, out
}

// RawChanges lists what differs across a span; a rename counts as two changes.
func (r *Repo) RawChanges(ctx context.Context, span Span) ([]RawChange, error) {
	if span.From == span.To {
		return nil, nil
	}
	out, err := r.WithoutIndex().List(ctx, "diff-tree", "-r", "-z", "--raw", "--no-renames", span.From, span.To, "--")
	changes, _ := ParseRaw(out)
	return changes, err
}

// ChangedPaths lists the paths that differ between two commits; a rename counts as both of its own.
func (r *Repo) ChangedPaths(ctx context.Context, from, to string) ([]string, error) {
	return r.WithoutIndex().List(ctx, "diff-tree", "-r", "-z", "--name-only", "--no-renames", from, to, "--")
}

// WithoutIndex is for comparing commits. With an index, git would map a worktree's file in place of the equal blob, and crash if an agent then rewrote that.
func (r *Repo) WithoutIndex() *Repo {
	return r.withEnv("GIT_INDEX_FILE=" + filepath.Join(r.GitDir, "agentd-no-index"))
}

// PathsOf lists the paths of some changes.
func PathsOf(changes []RawChange) []string {
	return xslices.Map(changes, func(c RawChange) string { return c.Path })
}

// ReadBlobs calls use with the new content of each change, one at a time.
func (r *Repo) ReadBlobs(ctx context.Context, changes []RawChange, use func(RawChange, []byte) error) error {
	if len(changes) == 0 {
		return nil
	}
	ids := xslices.Map(changes, func(c RawChange) string { return c.NewID + "\n" })
	cmd := r.command("cat-file", "--batch=%(objectsize)")
	cmd.stdin = strings.NewReader(strings.Join(ids, ""))
	return cmd.stream(ctx, func(out *bufio.Reader) error {
		for _, c := range changes {
			var size int
			if _, err := fmt.Fscanln(out, &size); err != nil {
				return fmt.Errorf("read the saved %s: %w", c.Path, err)
			}
			if size > 2*scan.MaxFileSize { // it may come from a place, and compress to nearly nothing
				return fmt.Errorf("the saved %s has %d MiB, which is more than a checkpoint holds", c.Path, size>>20)
			}
			content := make([]byte, size+1) // a newline follows
			if _, err := io.ReadFull(out, content); err != nil {
				return err
			}
			if err := use(c, content[:size]); err != nil {
				return err
			}
		}
		return nil
	})
}

// MergeBlobs returns the id of a three-way merge, or "" for a conflict, which any two changes to a binary file are.
func (r *Repo) MergeBlobs(ctx context.Context, ours, base, theirs string) (string, error) {
	dir, err := os.MkdirTemp("", "agentd-merge-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	args := []string{"merge-file", "--quiet", "--stdout"}
	err = r.ReadBlobs(ctx, []RawChange{{Path: "ours", NewID: ours}, {Path: "base", NewID: base}, {Path: "theirs", NewID: theirs}},
		func(c RawChange, content []byte) error {
			args = append(args, filepath.Join(dir, c.Path))
			return os.WriteFile(args[len(args)-1], content, 0o600)
		})
	if err != nil {
		return "", err
	}
	merged, err := r.Run(ctx, args...)
	if err != nil {
		return "", ctx.Err()
	}
	id, err := r.Feed(ctx, strings.NewReader(merged), "hash-object", "-w", "--no-filters", "--stdin")
	return chomp(id), err
}

// Matches reports whether a commit has a file with a line that matches an extended regular expression.
func (r *Repo) Matches(ctx context.Context, commit, path, pattern string) bool {
	return r.do(ctx, "grep", "--quiet", "--no-textconv", "-E", "-e", pattern, commit, "--", ":(literal)"+path) == nil
}
