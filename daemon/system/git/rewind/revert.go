package rewind

import (
	"context"
	"maps"
	"path/filepath"
	"slices"

	"agentd/daemon/system/git"
	"agentd/daemon/system/git/scan"
	"agentd/daemon/wire"
)

// Change is what happened to a checkout's files between two checkpoints. It can be stored.
type Change struct {
	git.Span
	Except []wire.Omission `json:"except,omitempty"` // paths that are no part of it
}

// ChangeOf is all that the checkpoints show.
func ChangeOf(before, after wire.Checkpoint) Change {
	return Change{git.Span{From: before.Commit, To: after.Commit}, slices.Concat(before.Omitted, after.Omitted)}
}

// Touched lists the paths of some changes. A checkpoint that is to revert them must record these, even if they are ignored by now.
func Touched(ctx context.Context, r *git.Repo, changes []Change) (paths []string, err error) {
	for _, change := range changes {
		changed, err := r.ChangedPaths(ctx, change.From, change.To)
		if err != nil {
			return nil, err
		}
		paths = append(paths, changed...)
	}
	return paths, nil
}

// Revert returns the checkpoint that now would be without the changes, which are oldest first. Whatever else has happened to the
// files stays. Where that touches the same lines, the file stays as it is and is listed as omitted. It changes no file.
func Revert(ctx context.Context, r *git.Repo, now wire.Checkpoint, changes []Change) (wire.Checkpoint, error) {
	files, err := r.Entries(ctx, now.Tree)
	if err != nil {
		return wire.Checkpoint{}, err
	}
	wanted, omitted := map[string]git.Entry{}, map[string]string{}
	for _, omission := range now.Omitted {
		omitted[omission.Path] = omission.Reason
	}
	unknown := scan.SetOf(slices.Collect(maps.Keys(omitted)))
	for _, change := range slices.Backward(changes) {
		raw, err := r.RawChanges(ctx, change.Span)
		if err != nil {
			return wire.Checkpoint{}, err
		}
		except := map[string]bool{}
		for _, omission := range change.Except {
			except[omission.Path], omitted[omission.Path] = true, omission.Reason
		}
		for _, c := range raw {
			if scan.Within(except, c.Path) || scan.Within(unknown, c.Path) {
				continue
			}
			current, planned := wanted[c.Path]
			if !planned {
				current = files[c.Path]
			}
			reverted, clean, err := revertFile(ctx, r, current, c)
			if err != nil {
				return wire.Checkpoint{}, err
			}
			if wanted[c.Path] = reverted; !clean {
				omitted[c.Path], unknown[c.Path] = scan.ChangedSince, true
				delete(wanted, c.Path)
			}
		}
	}
	for _, path := range crowdedOut(files, wanted) {
		omitted[path] = scan.InTheWay
		delete(wanted, path)
	}

	target := wire.Checkpoint{Head: now.Head}
	for _, path := range slices.Sorted(maps.Keys(omitted)) {
		if _, reverted := wanted[path]; !reverted { // as another of the changes may have it
			target.Omitted = append(target.Omitted, wire.Omission{Path: path, Reason: omitted[path]})
		}
	}
	if target.Tree, err = r.TreeWith(ctx, now.Commit, wanted); err == nil {
		target.Commit, err = r.SaveTree(ctx, target.Tree, "Checkpoint", now.Commit)
	}
	return target, err
}

// crowdedOut lists the wanted files that would replace a folder, or need one where a file stays.
func crowdedOut(files, wanted map[string]git.Entry) (paths []string) {
	staying, folders := map[string]bool{}, map[string]bool{}
	for path := range files {
		if e, changes := wanted[path]; changes && !e.Exists() {
			continue
		}
		staying[path] = true
		for dir := filepath.Dir(path); dir != "." && !folders[dir]; dir = filepath.Dir(dir) {
			folders[dir] = true
		}
	}
	for path, e := range wanted {
		if e.Exists() && (folders[path] || scan.Within(staying, filepath.Dir(path))) {
			paths = append(paths, path)
		}
	}
	return paths
}

func revertFile(ctx context.Context, r *git.Repo, current git.Entry, c git.RawChange) (reverted git.Entry, clean bool, err error) {
	before, after := c.Before(), c.After()
	if current == after || current == before {
		return before, true, nil
	}
	if slices.ContainsFunc([]git.Entry{current, before, after}, func(e git.Entry) bool { return !e.Exists() || e.Mode == git.SymlinkMode }) {
		return current, false, nil
	}
	if current.Mode == after.Mode {
		current.Mode = before.Mode
	}
	switch {
	case current.ID == after.ID:
		current.ID = before.ID
	case before.ID != after.ID:
		current.ID, err = r.MergeBlobs(ctx, current.ID, after.ID, before.ID)
	}
	return current, current.ID != "", err
}

// Preview says what Restore would do, as far as that is known before any file is written.
func Preview(ctx context.Context, r *git.Repo, now, target wire.Checkpoint) (wire.Restored, error) {
	plan := wire.Restored{Written: []string{}, Removed: []string{}, Omitted: append([]wire.Omission{}, target.Omitted...)}
	changes, err := r.RawChanges(ctx, git.Span{From: now.Tree, To: target.Tree})
	for _, c := range changes {
		if c.After().Exists() {
			plan.Written = append(plan.Written, c.Path)
		} else {
			plan.Removed = append(plan.Removed, c.Path)
		}
	}
	return plan, err
}
