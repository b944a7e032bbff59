// Package merging merges, squashes and rebases among git's objects. It touches no checkout and moves no ref.
package merging

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"agentd/daemon/system/git"
	"agentd/lazy"
)

// Trial is the result of a merge that touched no checkout and no ref.
type Trial struct {
	Clean     bool
	Tree      string
	Conflicts []string
}

// TryMerges merges each pair of commits, all in one process.
func TryMerges(ctx context.Context, r *git.Repo, pairs [][2]string) ([]Trial, error) {
	if len(pairs) == 0 {
		return nil, nil
	}
	var input strings.Builder
	for _, pair := range pairs {
		fmt.Fprintln(&input, pair[0], pair[1])
	}
	// In this mode a conflict is in the output, so a failure is never mistaken for one.
	out, err := r.Feed(ctx, strings.NewReader(input.String()), "merge-tree", "--stdin", "-z", "--name-only", "--no-messages", "--allow-unrelated-histories")
	const usageError = 129
	if git.Exited(err, usageError) {
		return nil, git.ErrTooOld
	} else if err != nil {
		return nil, err
	}
	var trials []Trial
	for record := range strings.SplitSeq(strings.TrimSuffix(out, "\x00\x00"), "\x00\x00") {
		if f := git.Fields(record); len(f) >= 2 {
			trials = append(trials, Trial{Clean: f[0] == "1", Tree: f[1], Conflicts: realPaths(f[2:])})
		}
	}
	if len(trials) != len(pairs) {
		return nil, fmt.Errorf("git merge-tree: %d results for %d merges", len(trials), len(pairs))
	}
	return trials, nil
}

// movedAside is what git appends to the name of a file where the other side has a folder.
var movedAside = lazy.Regexp(`~[0-9a-f]{40,64}$`)

func realPaths(conflicts []string) []string {
	for i, path := range conflicts {
		conflicts[i] = movedAside().ReplaceAllString(path, "")
	}
	return slices.Compact(conflicts)
}

// TryMerge merges two commits.
func TryMerge(ctx context.Context, r *git.Repo, a, b string) (Trial, error) {
	return git.Recall(r, "merge-tree", a, b, func() (Trial, error) {
		trials, err := TryMerges(ctx, r, [][2]string{{a, b}})
		if err != nil {
			return Trial{}, err
		}
		return trials[0], nil
	})
}

// ConflictError is work that does not merge.
type ConflictError struct{ Paths []string }

func (e *ConflictError) Error() string { return "conflicts in " + strings.Join(e.Paths, ", ") }

func mergedTree(ctx context.Context, r *git.Repo, a, b string) (string, error) {
	trial, err := TryMerge(ctx, r, a, b)
	if err == nil && !trial.Clean {
		err = &ConflictError{trial.Conflicts}
	}
	return trial.Tree, err
}

// Merge returns a commit that contains both: one of them if it does already, else a new one.
// Like Squash and Rebase, it moves no ref, and a conflict is a *ConflictError.
func Merge(ctx context.Context, r *git.Repo, onto, tip Line, message string) (string, error) {
	switch shared, err := r.MergeBase(ctx, onto.Tip, tip.Tip); {
	case err != nil:
		return "", err
	case shared == tip.Tip:
		return onto.Tip, nil
	case shared == onto.Tip:
		return tip.Tip, nil
	}
	tree, err := mergedTree(ctx, r, onto.Whole, tip.Whole)
	if err != nil {
		return "", err
	}
	return r.NewCommit(ctx, tree, message, onto.Tip, tip.Tip)
}

// Squash returns one new commit after onto that holds tip's changes.
func Squash(ctx context.Context, r *git.Repo, onto Line, tip, message string) (string, error) {
	tree, err := mergedTree(ctx, r, onto.Whole, tip)
	if err != nil {
		return "", err
	}
	if message, err = r.VetMessage(ctx, message); err != nil {
		return "", err
	}
	return r.NewCommit(ctx, tree, message, onto.Tip)
}

// Rebase returns the last of the copies of tip's own commits after base. Merge commits, and those that
// end up empty, are dropped; if that would change the result, it is a conflict.
func Rebase(ctx context.Context, r *git.Repo, base Line, tip string) (string, error) {
	want, err := mergedTree(ctx, r, base.Whole, tip)
	if err != nil {
		return "", err
	}
	onto := base.Tip
	tree, err := r.Tree(ctx, onto)
	if err != nil {
		return "", err
	}
	log, err := r.List(ctx, slices.Concat([]string{"log", "-z", "--reverse", "--topo-order", "--no-merges", "--date=raw",
		"--format=%H%x00%P%x00%an%x00%ae%x00%ad%x00%B", tip, "--not"}, base.All(), []string{"--"})...)
	if err != nil {
		return "", err
	}
	rewrite := r.Rewriter(ctx)
	for c := range slices.Chunk(log, 6) {
		commit, parent, message := c[0], c[1], c[5]
		picked, err := pick(ctx, r, tree, commit, parent)
		switch {
		case err != nil:
			return "", err
		case parent == onto:
			onto = commit
		case picked != tree:
			if onto, err = rewrite(git.Author{Name: c[2], Email: c[3], Date: c[4]}, picked, message, onto); err != nil {
				return "", err
			}
		}
		tree = picked
	}
	if tree != want {
		paths, err := r.ChangedPaths(ctx, tree, want)
		return "", errors.Join(err, &ConflictError{paths})
	}
	return onto, nil
}

// pick applies one commit to a tree. Giving the tree the commit's own parent makes that the merge base.
func pick(ctx context.Context, r *git.Repo, tree, commit, parent string) (string, error) {
	sibling, err := r.SaveTree(ctx, tree, "Rebase", strings.Fields(parent)...)
	if err != nil {
		return "", err
	}
	return mergedTree(ctx, r, sibling, commit)
}

// Carry returns a commit after onto with the changes that work, a commit after head, made.
func Carry(ctx context.Context, r *git.Repo, work, head, onto string) (string, error) {
	if work == head {
		return onto, nil
	}
	tree, err := pick(ctx, r, onto+"^{tree}", work, head)
	if err != nil {
		return "", err
	}
	return r.SaveTree(ctx, tree, "Uncommitted work", onto)
}

// Merged reports whether base has all of tip's work, by a merge, a rebase or a squash.
func Merged(ctx context.Context, r *git.Repo, tip, base string) (bool, error) {
	shared, err := r.MergeBase(ctx, tip, base)
	if err != nil || shared == "" || shared == tip {
		return shared == tip, err
	}
	trial, err := TryMerge(ctx, r, base, tip)
	if err != nil {
		return false, err
	}
	if trial.Clean {
		tree, err := r.Tree(ctx, base)
		return tree == trial.Tree, err
	}
	// The base may have changed the same lines again, so look in its history for the squash.
	squash, err := r.SaveTree(ctx, tip+"^{tree}", "Squash", shared)
	if err != nil {
		return false, err
	}
	verdict, err := r.Run(ctx, "cherry", base, squash)
	return strings.HasPrefix(verdict, "-"), err
}
