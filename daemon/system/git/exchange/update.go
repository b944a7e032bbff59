package exchange

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"agentd/daemon/system/git"
)

// Update is what home tells a place. Either part may be nil, except in the first.
type Update struct {
	Frame *Frame `json:"frame,omitempty"`

	State     *State            `json:"state,omitempty"`
	Files     map[string][]byte `json:"files,omitempty"`     // of the git folder, which go with the state
	IndexTime time.Time         `json:"index_time,omitzero"` // by it, git knows which entries not to believe
	Filters   []string          `json:"filters,omitempty"`   // that stay at home
}

// Carry adds home's state to the update, and returns its index, which is sent beside it.
func (u *Update) Carry(r *git.Repo, s State) (*os.File, error) {
	u.State, u.Files = &s, map[string][]byte{}
	shared, _ := filepath.Glob(filepath.Join(r.GitDir, "sharedindex.*")) // a split index has the rest there
	for _, path := range append(shared, "MERGE_MSG", "MERGE_MODE") {
		if data, err := os.ReadFile(filepath.Join(r.GitDir, filepath.Base(path))); err == nil {
			u.Files[filepath.Base(path)] = data
		}
	}
	index, err := os.Open(filepath.Join(r.GitDir, "index"))
	if err != nil {
		return nil, err
	}
	if info, err := index.Stat(); err == nil {
		u.IndexTime = info.ModTime()
	}
	return index, nil
}

// Apply runs in the place. It makes the git folder if there is none, and then reports it as fresh.
func (u Update) Apply(ctx context.Context, f git.Folders, index io.Reader) (fresh bool, err error) {
	fresh = !f.CheckedOut()
	if fresh && (u.Frame == nil || u.State == nil) {
		return false, fmt.Errorf("%s is gone", f.GitDir)
	}
	if fresh {
		err = create(f.GitDir, u.State.Head)
	}
	if err == nil && u.Frame != nil {
		err = u.Frame.apply(ctx, f, fresh)
	}
	if err == nil && u.State != nil {
		err = u.applyState(ctx, f, index)
	}
	return fresh, err
}

// Init makes a git folder that can take in objects like head, and is not yet whole.
func Init(gitDir, head string) error {
	return cmp.Or(create(gitDir, head), write(filepath.Join(gitDir, "HEAD"), strings.NewReader("ref: refs/heads/none\n"), 0o666))
}

func create(gitDir, head string) error {
	config := "[core]\n\tbare = false\n\tlogAllRefUpdates = true\n[include]\n\tpath = " + settingsFile + "\n"
	if len(head) == 64 {
		config += "[core]\n\trepositoryFormatVersion = 1\n[extensions]\n\tobjectFormat = sha256\n"
	}
	return cmp.Or(
		os.MkdirAll(filepath.Join(gitDir, "objects"), 0o777), os.MkdirAll(filepath.Join(gitDir, "refs"), 0o777),
		write(filepath.Join(gitDir, "config"), strings.NewReader(config), 0o666))
}

func (u Update) applyState(ctx context.Context, f git.Folders, index io.Reader) error {
	files := map[string][]byte{"HEAD": []byte(u.State.Head + "\n")}
	if ref := git.Heads + u.State.Branch; u.State.Branch != "" {
		files[ref], files["HEAD"] = files["HEAD"], []byte("ref: "+ref+"\n")
	}
	maps.Copy(files, u.Files)
	err := cmp.Or(
		remove(f.GitDir, "rebase-merge", "rebase-apply", "sequencer", "CHERRY_PICK_HEAD", "REVERT_HEAD", "BISECT_LOG"),
		setMerging(f.GitDir, u.State.Merging))
	for name, data := range files {
		err = cmp.Or(err, write(filepath.Join(f.GitDir, name), bytes.NewReader(data), 0o666))
	}
	if err != nil {
		return err
	}
	path := filepath.Join(f.GitDir, "index") // last, since it marks the folder as whole
	if err := cmp.Or(write(path, index, 0o666), os.Chtimes(path, u.IndexTime, u.IndexTime)); err != nil || len(u.Filters) == 0 {
		return err
	}
	return hideFiltered(ctx, f, u.Filters)
}

// hideFiltered keeps the place's git from looking at the files whose filters it lacks. Home sees their changes, and commits them.
func hideFiltered(ctx context.Context, f git.Folders, filters []string) error {
	r, err := git.Open(ctx, f, false, nil)
	if err != nil {
		return err
	}
	args := []string{"ls-files", "-z", "--stage", "--"}
	for _, name := range filters {
		args = append(args, ":(attr:filter="+name+")")
	}
	entries, err := r.List(ctx, args...)
	var paths strings.Builder
	for _, entry := range entries {
		if about, path, _ := strings.Cut(entry, "\t"); strings.HasSuffix(about, " 0") { // not one with a conflict
			paths.WriteString(path + "\x00")
		}
	}
	if paths.Len() == 0 {
		return err
	}
	return r.Pipe(ctx, strings.NewReader(paths.String()), io.Discard, "update-index", "--assume-unchanged", "-z", "--stdin")
}

// apply writes the frame's files, and gives its refs their values. Those that the place has made stay.
func (fr Frame) apply(ctx context.Context, f git.Folders, fresh bool) (err error) {
	for name, data := range fr.Files {
		err = cmp.Or(err, write(filepath.Join(f.GitDir, name), bytes.NewReader(data), 0o777))
	}
	refs := map[string]string{}
	if err == nil && !fresh {
		var r *git.Repo
		if r, err = git.Open(ctx, f, false, nil); err == nil {
			refs, err = listRefs(ctx, r)
		}
	}
	if err != nil {
		return err
	}
	maps.Copy(refs, fr.Refs)
	var packed bytes.Buffer
	for _, name := range slices.Sorted(maps.Keys(refs)) {
		fmt.Fprintln(&packed, refs[name], name)
	}
	if err := write(filepath.Join(f.GitDir, "packed-refs"), &packed, 0o666); err != nil || fresh {
		return err
	}
	for name := range fr.Refs {
		_ = os.Remove(filepath.Join(f.GitDir, name)) // a loose one would win
	}
	return nil
}
