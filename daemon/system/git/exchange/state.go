// Package exchange keeps a worktree's git folder at home level with the one that it has in a place.
//
// The place's is a repository of its own, which whoever works there may change at will. So home never reads a file
// of it. All that comes home is a [State] and its objects, which are checked as a fetch would check them.
package exchange

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agentd/daemon/system/git"
)

// maxPack is how many bytes of objects may come home at once.
const maxPack = 2 << 30

// State is how one side stands. The zero State is that of a place which has no git folder yet.
type State struct {
	Branch     string `json:"branch,omitempty"` // empty if HEAD is detached
	Head       string `json:"head,omitempty"`
	Staged     string `json:"staged,omitempty"`     // the index as a tree, if that is not Head's
	Merging    string `json:"merging,omitempty"`    // the other parents of the next commit, with spaces between
	Unfinished string `json:"unfinished,omitempty"` // as git.Repo.Unfinished has it; Staged is then empty
}

// Plain reports whether there is nothing to it but a commit.
func (s State) Plain() bool { return s == State{Branch: s.Branch, Head: s.Head} }

// Objects lists what a side needs in order to have the state.
func (s State) Objects() []string { return strings.Fields(s.Head + " " + s.Staged + " " + s.Merging) }

// Check refuses a state that git could not have given.
func (s State) Check() error {
	const maxParents = 64
	known := slices.Contains([]string{"", "merge", "rebase", "cherry-pick", "revert", "bisect"}, s.Unfinished)
	ids := append(strings.Fields(s.Merging), s.Head, cmp.Or(s.Staged, s.Head))
	if s != (State{}) && (!known || len(ids) > maxParents || slices.ContainsFunc(ids, isNoID)) {
		return errors.New("its git folder is damaged")
	}
	return nil
}

func isNoID(text string) bool {
	return len(text) != 40 && len(text) != 64 || strings.Trim(text, "0123456789abcdef") != ""
}

// Read returns how a checkout stands that is on a branch, or without one is detached.
func Read(ctx context.Context, r *git.Repo, branch string) (s State, err error) {
	s = State{Branch: branch, Merging: strings.Join(r.MergeHeads(), " ")}
	if s.Head, err = r.Resolve(ctx, "HEAD"); err != nil || s.Head == "" {
		return s, err
	}
	if s.Unfinished, err = r.Unfinished(ctx); err != nil || s.Unfinished != "" {
		return s, err
	}
	staged, err := r.Staged(ctx, s.Head)
	if err == nil && staged != s.Head {
		s.Staged, err = r.Tree(ctx, staged)
	}
	return s, err
}

// ReadBranch is Read for a place, of which only the worktree's own branch comes home. Commits that were
// made on another branch count as its own if they build on it. Otherwise they are just changed files.
func ReadBranch(ctx context.Context, r *git.Repo, branch string) (State, error) {
	s, err := Read(ctx, r, branch)
	if err != nil || branch == "" {
		return s, err
	}
	tip, err := r.Resolve(ctx, git.Heads+branch)
	if err != nil || tip == s.Head || tip == "" {
		return s, err
	}
	if s.Head != "" && s.Unfinished == "" {
		if ahead, err := r.Contains(ctx, s.Head, tip); err != nil {
			return s, err
		} else if ahead {
			return s, r.MoveRef(ctx, git.Heads+branch, tip, s.Head, "agentd: follow HEAD")
		}
	}
	return State{Branch: branch, Head: tip, Unfinished: s.Unfinished}, nil
}

// Wants asks for the objects of a state, less those of commits that the asker has.
type Wants struct {
	State State    `json:"state"`
	Have  []string `json:"have"`
}

// Pack writes the objects that are wanted, apart from those that the repository only borrows.
func Pack(ctx context.Context, r *git.Repo, w Wants, to io.Writer) error {
	revisions := append(w.State.Objects(), "--not")
	for _, have := range w.Have {
		if commit, err := r.Resolve(ctx, have); err != nil {
			return err
		} else if commit != "" {
			revisions = append(revisions, commit, commit+"^{tree}")
		}
	}
	return r.Pipe(ctx, strings.NewReader(strings.Join(revisions, "\n")+"\n"), to, "pack-objects", "--revs", "--local", "--quiet", "--stdout")
}

// Unpack takes in what Pack wrote. It refuses objects that are malformed, and a state that they leave incomplete.
func Unpack(ctx context.Context, r *git.Repo, w Wants, pack io.Reader) error {
	if err := r.Pipe(ctx, pack, io.Discard, "unpack-objects", "-q", "--strict", fmt.Sprint("--max-input-size=", maxPack)); err != nil {
		return err
	}
	var typed []string // a tag would pass for its commit, so each must resolve to itself
	for _, id := range w.State.Objects() {
		kind := "^{commit}"
		if id == w.State.Staged {
			kind = "^{tree}"
		}
		typed = append(typed, id+kind)
	}
	if ids, err := r.Run(ctx, append([]string{"rev-parse"}, typed...)...); err != nil || !slices.Equal(strings.Fields(ids), w.State.Objects()) {
		return cmp.Or(err, errors.New("it named an object of the wrong type"))
	}
	_, err := r.Run(ctx, slices.Concat([]string{"rev-list", "--objects", "--quiet"}, typed, []string{"--not"}, w.Have, []string{"--"})...)
	return err
}

// Take brings home from one state to the place's. It leaves the files alone, and can be done again after a crash.
func Take(ctx context.Context, r *git.Repo, from, to State) error {
	// An index with conflicts is no tree, so home keeps its own until they are resolved.
	if from.Unfinished == "" || to.Unfinished == "" || from.Head != to.Head {
		if _, err := r.Run(ctx, "read-tree", "--reset", "-i", cmp.Or(to.Staged, to.Head)); err != nil {
			return err
		}
		_, _ = r.Run(ctx, "update-index", "-q", "--ignore-submodules", "--refresh") // it only saves the next git some reading
	}
	if to.Merging != from.Merging {
		if err := setMerging(r.GitDir, to.Merging); err != nil {
			return err
		}
	}
	if err := r.NoteUnfinished(to.Unfinished, to.Head); err != nil || to.Head == from.Head {
		return err
	}
	ref := "HEAD"
	if from.Branch != "" {
		ref = git.Heads + from.Branch
	}
	return r.MoveRef(ctx, ref, from.Head, to.Head, "agentd: work from its place")
}

func setMerging(gitDir, parents string) error {
	if parents != "" {
		return write(filepath.Join(gitDir, "MERGE_HEAD"), strings.NewReader(strings.Join(strings.Fields(parents), "\n")+"\n"), 0o666)
	}
	return remove(gitDir, "MERGE_HEAD", "MERGE_MSG", "MERGE_MODE", "AUTO_MERGE")
}

func remove(dir string, names ...string) (err error) {
	for _, name := range names {
		err = errors.Join(err, os.RemoveAll(filepath.Join(dir, name)))
	}
	return err
}

// write gives a file its name last. Until then git ignores it, and does not take it for a lock of its own.
func write(path string, content io.Reader, mode os.FileMode) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	file, err := os.OpenFile(path+".agentd.lock", os.O_WRONLY|os.O_CREATE|os.O_TRUNC, mode)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	if err = errors.Join(err, file.Close()); err != nil {
		return errors.Join(err, os.Remove(file.Name()))
	}
	return os.Rename(file.Name(), path)
}
