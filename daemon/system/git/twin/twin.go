// Package twin is the git of keeping a copy of a worktree on another machine.
//
// Files travel as checkpoints, byte for byte, so no filter has to run there. Either side writes
// a file only while it still holds what that side's checkpoint saw.
package twin

import (
	"context"
	"io"
	"slices"
	"strings"

	"agentd/daemon/system/git"
	"agentd/daemon/system/git/rewind"
	"agentd/daemon/system/git/scan"
	"agentd/daemon/wire"
)

// Merge returns ours with what has happened from base to theirs, and the paths at which both have changed the
// same lines. Those stay as ours has them. A path that either side has omitted is no part of it.
func Merge(ctx context.Context, r *git.Repo, base, ours, theirs wire.Checkpoint) (merged wire.Checkpoint, conflicts []string, err error) {
	switch {
	case theirs.Tree == base.Tree, theirs.Tree == ours.Tree:
		return ours, nil, nil
	case ours.Tree == base.Tree && len(ours.Omitted)+len(theirs.Omitted) == 0:
		return theirs, nil, nil
	}
	// To make their change is to take back its opposite.
	opposite := rewind.Change{Span: git.Span{From: theirs.Commit, To: base.Commit}, Except: theirs.Omitted}
	merged, err = rewind.Revert(ctx, r, ours, []rewind.Change{opposite})
	conflicts, merged.Omitted = blocked(merged.Omitted), ours.Omitted
	return merged, conflicts, err
}

// Write turns the files from now into target, and returns those that it left because someone had changed them.
func Write(ctx context.Context, r *git.Repo, now, target wire.Checkpoint) (left []string, err error) {
	if now.Tree == target.Tree {
		return nil, nil
	}
	done, err := rewind.Restore(ctx, r, now, target, "")
	return blocked(done.Omitted), err
}

func blocked(omitted []wire.Omission) []string {
	return Omitted(omitted, scan.ChangedSince, scan.InTheWay)
}

// Pack writes the objects of want that a repository lacks which has those of have.
func Pack(ctx context.Context, r *git.Repo, want, have []string, to io.Writer) error {
	var known strings.Builder // git may have dropped some of have since they were sent
	if err := r.Pipe(ctx, lines(have), &known, "cat-file", "--batch-check=%(objectname)"); err != nil {
		return err
	}
	revisions := append(slices.Clone(want), "--not")
	for line := range strings.Lines(known.String()) {
		if id := strings.TrimSpace(line); !strings.Contains(id, " ") {
			revisions = append(revisions, id)
		}
	}
	return r.Pipe(ctx, lines(revisions), to, "pack-objects", "--revs", "--quiet", "--stdout", "--delta-base-offset", "--missing=allow-promisor")
}

func lines(words []string) io.Reader {
	var text strings.Builder
	for _, word := range words {
		if word != "" {
			text.WriteString(word + "\n")
		}
	}
	return strings.NewReader(text.String())
}

// Omitted lists the paths that are left out for one of the reasons or, if none is given, for any.
func Omitted(omitted []wire.Omission, reasons ...string) (paths []string) {
	for _, o := range omitted {
		if len(reasons) == 0 || slices.Contains(reasons, o.Reason) {
			paths = append(paths, o.Path)
		}
	}
	return paths
}
