package git

import (
	"agentd/daemon/wire"

	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Change is what happened to a checkout's files between two checkpoints. It can be stored.
type Change struct {
	Span
	Except []wire.Omission `json:"except,omitempty"` // paths that are no part of it
}

// ChangeOf is all that the checkpoints show.
func ChangeOf(before, after wire.Checkpoint) Change {
	return Change{Span{before.Commit, after.Commit}, slices.Concat(before.Omitted, after.Omitted)}
}

// Touched lists the paths of some changes. A checkpoint that is to revert them must record these, even if they are ignored by now.
func (r *Repo) Touched(ctx context.Context, changes []Change) (paths []string, err error) {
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
func (r *Repo) Revert(ctx context.Context, now wire.Checkpoint, changes []Change) (wire.Checkpoint, error) {
	files, err := r.entries(ctx, now.Tree)
	if err != nil {
		return wire.Checkpoint{}, err
	}
	wanted, omitted := map[string]entry{}, map[string]string{}
	for _, omission := range now.Omitted {
		omitted[omission.Path] = omission.Reason
	}
	unknown := setOf(slices.Collect(maps.Keys(omitted)))
	for _, change := range slices.Backward(changes) {
		raw, err := r.changesOf(ctx, change.Span)
		if err != nil {
			return wire.Checkpoint{}, err
		}
		except := map[string]bool{}
		for _, omission := range change.Except {
			except[omission.Path], omitted[omission.Path] = true, omission.Reason
		}
		for _, c := range raw {
			if within(except, c.path) || within(unknown, c.path) {
				continue
			}
			current, planned := wanted[c.path]
			if !planned {
				current = files[c.path]
			}
			reverted, clean, err := r.revertFile(ctx, current, c)
			if err != nil {
				return wire.Checkpoint{}, err
			}
			if wanted[c.path] = reverted; !clean {
				omitted[c.path], unknown[c.path] = ChangedSince, true
				delete(wanted, c.path)
			}
		}
	}
	for _, path := range crowdedOut(files, wanted) {
		omitted[path] = InTheWay
		delete(wanted, path)
	}

	target := wire.Checkpoint{Head: now.Head}
	for _, path := range slices.Sorted(maps.Keys(omitted)) {
		if _, reverted := wanted[path]; !reverted { // as another of the changes may have it
			target.Omitted = append(target.Omitted, wire.Omission{Path: path, Reason: omitted[path]})
		}
	}
	if target.Tree, err = r.treeWith(ctx, now.Commit, wanted); err == nil {
		target.Commit, err = r.SaveTree(ctx, target.Tree, "Checkpoint", now.Commit)
	}
	return target, err
}

// crowdedOut lists the wanted files that would replace a folder, or need one where a file stays.
func crowdedOut(files, wanted map[string]entry) (paths []string) {
	staying, folders := map[string]bool{}, map[string]bool{}
	for path := range files {
		if e, changes := wanted[path]; changes && !e.exists() {
			continue
		}
		staying[path] = true
		for dir := filepath.Dir(path); dir != "." && !folders[dir]; dir = filepath.Dir(dir) {
			folders[dir] = true
		}
	}
	for path, e := range wanted {
		if e.exists() && (folders[path] || within(staying, filepath.Dir(path))) {
			paths = append(paths, path)
		}
	}
	return paths
}

func (r *Repo) revertFile(ctx context.Context, current entry, c rawChange) (reverted entry, clean bool, err error) {
	before, after := c.before(), c.after()
	if current == after || current == before {
		return before, true, nil
	}
	if slices.ContainsFunc([]entry{current, before, after}, func(e entry) bool { return !e.exists() || e.mode == symlinkMode }) {
		return current, false, nil
	}
	if current.mode == after.mode {
		current.mode = before.mode
	}
	switch {
	case current.id == after.id:
		current.id = before.id
	case before.id != after.id:
		current.id, err = r.mergeBlobs(ctx, current.id, after.id, before.id)
	}
	return current, current.id != "", err
}

// mergeBlobs returns "" for a conflict, which any two changes to a binary file are.
func (r *Repo) mergeBlobs(ctx context.Context, ours, base, theirs string) (string, error) {
	dir, err := os.MkdirTemp("", "agentd-merge-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	args := []string{"merge-file", "--quiet", "--stdout"}
	err = r.readBlobs(ctx, []rawChange{{path: "ours", newID: ours}, {path: "base", newID: base}, {path: "theirs", newID: theirs}},
		func(c rawChange, content []byte) error {
			args = append(args, filepath.Join(dir, c.path))
			return os.WriteFile(args[len(args)-1], content, 0o600)
		})
	if err != nil {
		return "", err
	}
	merged, err := r.run(ctx, args...)
	if err != nil {
		return "", ctx.Err()
	}
	id, err := r.feed(ctx, strings.NewReader(merged), "hash-object", "-w", "--no-filters", "--stdin")
	return chomp(id), err
}

// Preview says what Restore would do, as far as that is known before any file is written.
func (r *Repo) Preview(ctx context.Context, now, target wire.Checkpoint) (wire.Restored, error) {
	plan := wire.Restored{Written: []string{}, Removed: []string{}, Omitted: append([]wire.Omission{}, target.Omitted...)}
	changes, err := r.rawChanges(ctx, now.Tree, target.Tree)
	for _, c := range changes {
		if c.after().exists() {
			plan.Written = append(plan.Written, c.path)
		} else {
			plan.Removed = append(plan.Removed, c.path)
		}
	}
	return plan, err
}
