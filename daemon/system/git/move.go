package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agentd/beneath"
	"agentd/daemon/system/git/scan"
)

// Span is the state of something before and after a change, as two commits.
type Span struct {
	From string `json:"from"`
	To   string `json:"to"`
}

// Move takes a branch to another commit, with the index and the files of its checkout.
//
// It is planned among git's objects, and can be stored. The files change first, then the index, and the ref last, by
// compare-and-swap. So a move is made once its ref has moved, and until then [Repo.UndoMove] takes it back from any point.
type Move struct {
	Ref    string `json:"ref"` // HEAD, if that is detached
	Head   Span   `json:"head"`
	Index  Span   `json:"index,omitzero"` // like Files, zero if it is not to change
	Files  Span   `json:"files,omitzero"`
	Reason string `json:"reason"` // for the reflog
}

// Commits lists all that the move needs git to keep.
func (m Move) Commits() []string {
	all := []string{m.Head.From, m.Head.To, m.Index.From, m.Index.To, m.Files.From, m.Files.To}
	slices.Sort(all)
	return slices.DeleteFunc(slices.Compact(all), func(commit string) bool { return commit == "" })
}

// ErrMoved means that someone has committed, or switched branch, since a move was planned.
var ErrMoved = errors.New("the branch has moved meanwhile")

// InTheWayError is uncommitted work that a move would overwrite.
type InTheWayError struct{ Paths []string }

func (e *InTheWayError) Error() string { return "would overwrite " + strings.Join(e.Paths, ", ") }

// ReadyMove is a move that was found to overwrite nothing.
type ReadyMove struct {
	repo *Repo
	move Move
	// plain is the changes, if the index and the files move alike and nobody has touched those paths. One git can then write both.
	plain []RawChange
}

// CheckMove returns ErrMoved, an *InTheWayError or a problem if the move cannot be made now.
func (r *Repo) CheckMove(ctx context.Context, m Move) (ready ReadyMove, err error) {
	ready = ReadyMove{repo: r, move: m}
	if err := r.requireAt(ctx, m); err != nil || m.Index == (Span{}) {
		return ready, err
	}
	if err := r.CanWrite(ctx, m.Index.To); err != nil {
		return ready, err
	}
	if m.Index == m.Files {
		if ready.plain, err = r.untouched(ctx, m.Files); err != nil || ready.plain != nil {
			return ready, err
		}
	}
	files, err := r.sortFiles(ctx, m.Files, nil)
	if err != nil {
		return ready, err
	}
	defer files.close()
	return ready, r.requireClearWay(ctx, m, files.shift)
}

// maxPathspecs is about where git is quicker to look at every file than to match each against that many names.
const maxPathspecs = 50

// untouched returns the changes of a span if the index has what they start from, and knows the files to hold just that.
func (r *Repo) untouched(ctx context.Context, span Span) ([]RawChange, error) {
	changes, err := r.RawChanges(ctx, span)
	if err != nil || len(changes) == 0 || !r.hasRoom(changes) {
		return nil, err
	}
	args := []string{"diff-index", "-z", "--name-only", "--no-renames", "--ignore-submodules=dirty", span.From, "--"}
	if len(changes) <= maxPathspecs {
		r = r.WithConfig("core.preloadIndex", "false") // it would only match every name once more
		for _, c := range changes {
			args = append(args, ":(literal)"+c.Path)
		}
	}
	differing, err := r.List(ctx, args...)
	touched := scan.SetOf(differing)
	if err != nil || slices.ContainsFunc(changes, func(c RawChange) bool { return touched[c.Path] }) {
		return nil, err
	}
	return changes, nil
}

// hasRoom reports whether the changes are all of files, and nothing is where a new one goes. Git would overwrite what it ignores.
func (r *Repo) hasRoom(changes []RawChange) bool {
	paths := PathsOf(changes)
	changing, absent := scan.SetOf(paths), scan.SetOf(scan.Inspect(r.WorkTree, paths).Absent)
	return !slices.ContainsFunc(changes, func(c RawChange) bool {
		return c.OldMode == SubmoduleMode || c.NewMode == SubmoduleMode ||
			absent[c.Path] && r.obstructed(c, changing) || !absent[c.Path] && !c.Before().Exists()
	})
}

func (r *Repo) requireAt(ctx context.Context, m Move) error {
	at, err := r.Resolve(ctx, m.Ref)
	ref := m.Ref
	if err == nil && m.Index != (Span{}) {
		ref, err = r.HeadRef(ctx)
	}
	if err == nil && (at != m.Head.From || ref != m.Ref) {
		return ErrMoved
	}
	return err
}

func (r *Repo) requireClearWay(ctx context.Context, m Move, files shift) error {
	index, err := r.sortIndex(ctx, m.Index, nil)
	blocked := slices.Concat(files.blocked, index.blocked)
	if err != nil || len(blocked) == 0 {
		return err
	}
	slices.Sort(blocked)
	return &InTheWayError{slices.Compact(blocked)}
}

// Make makes the move. Git itself refuses to overwrite what has changed since it was checked.
func (ready ReadyMove) Make(ctx context.Context) error {
	r, m := ready.repo, ready.move
	if err := r.requireAt(ctx, m); err != nil {
		return err
	}
	if err := ready.write(ctx); err != nil {
		return err
	}
	script := fmt.Sprintf("update %s %s %s\n", m.Ref, m.Head.To, cmp.Or(m.Head.From, zeroLike(m.Head.To)))
	if m.Index != (Span{}) {
		script += "option no-deref\nupdate ORIG_HEAD " + m.Head.From + "\n"
	}
	_, err := r.Feed(ctx, strings.NewReader(script), "update-ref", "-m", m.Reason, "--stdin")
	if err != nil && errors.Is(r.requireAt(ctx, m), ErrMoved) {
		return ErrMoved
	}
	return err
}

// write changes the files, and then the index.
func (ready ReadyMove) write(ctx context.Context) error {
	r, m := ready.repo, ready.move
	if ready.plain != nil && r.hasRoom(ready.plain) {
		return r.do(ctx, "read-tree", "-m", "-u", m.Files.From, m.Files.To)
	}
	files, err := r.sortFiles(ctx, m.Files, nil)
	if err != nil {
		return err
	}
	defer files.close()
	if len(files.blocked) > 0 {
		return &InTheWayError{files.blocked}
	}
	if err := files.write(ctx); err != nil {
		return err
	}
	return r.writeIndex(ctx, m.Index)
}

// MoveMade reports whether a move got as far as its ref.
func (r *Repo) MoveMade(ctx context.Context, m Move) (bool, error) {
	at, err := r.Resolve(ctx, m.Ref)
	if err != nil || at == m.Head.From || at == "" {
		return false, err
	}
	return r.Contains(ctx, at, m.Head.To)
}

// UndoMove takes back what there is of a move that was not made. It leaves alone what anyone has changed or committed since.
func (r *Repo) UndoMove(ctx context.Context, m Move) error {
	if m.Index == (Span{}) {
		return nil
	}
	committed, err := r.ChangedPaths(ctx, m.Head.From, "HEAD")
	if err != nil {
		return err
	}
	files, err := r.sortFiles(ctx, Span{m.Files.To, m.Files.From}, scan.SetOf(committed))
	if err != nil {
		return err
	}
	defer files.close()
	if err := files.write(ctx); err != nil {
		return err
	}
	index, err := r.sortIndex(ctx, Span{m.Index.To, m.Index.From}, scan.SetOf(committed))
	if err != nil {
		return err
	}
	span, err := index.narrow(ctx, r)
	if err != nil {
		return err
	}
	return r.writeIndex(ctx, span)
}

// AfterMerge runs the hook that git merge would.
func (r *Repo) AfterMerge(ctx context.Context) error {
	if !r.hooks || len(r.withHook(ctx, "post-merge")) == 0 {
		return nil
	}
	return r.runHook(ctx, "post-merge", "0")
}

// shift is the changes of a span, sorted by what their paths hold now.
type shift struct {
	Span
	changes int
	pending []RawChange // what the span starts from
	blocked []string    // anything else
}

// narrow returns the span of just the pending changes.
func (s shift) narrow(ctx context.Context, r *Repo) (Span, error) {
	switch len(s.pending) {
	case 0:
		return Span{}, nil
	case s.changes:
		return s.Span, nil
	}
	entries := map[string]Entry{}
	for _, c := range s.pending {
		entries[c.Path] = c.After()
	}
	tree, err := r.TreeWith(ctx, s.From, entries)
	return Span{s.From, tree}, err
}

func (r *Repo) sortIndex(ctx context.Context, span Span, skip map[string]bool) (shift, error) {
	changes, err := r.RawChanges(ctx, span)
	s := shift{Span: span, changes: len(changes)}
	if err != nil || len(changes) == 0 {
		return s, err
	}
	staged, err := r.Entries(ctx, "")
	for _, c := range changes {
		if staged[c.Path] == c.Before() && !skip[c.Path] {
			s.pending = append(s.pending, c)
		} else {
			s.blocked = append(s.blocked, c.Path)
		}
	}
	return s, err
}

func (r *Repo) writeIndex(ctx context.Context, span Span) error {
	if span.From == span.To {
		return nil
	}
	if err := r.do(ctx, "read-tree", "-m", "-i", span.From, span.To); err != nil {
		return err
	}
	// Without this, the new files that a sparse checkout leaves out would count as deleted.
	if r.enabled(ctx, "core.sparsecheckout") {
		if err := r.do(ctx, "sparse-checkout", "reapply"); err != nil {
			return err
		}
	}
	_ = r.do(ctx, "update-index", "-q", "--ignore-submodules", "--refresh") // it only saves the next git some reading
	return nil
}

// fileShift is a shift of a checkout's files, with an index that says what they hold.
type fileShift struct {
	shift
	index   scratch
	missing map[string]Entry // files that someone deleted. As for git, they are in nobody's way
}

func (f fileShift) close() {
	if f.index.Repo != nil {
		f.index.close()
	}
}

func (r *Repo) sortFiles(ctx context.Context, span Span, skip map[string]bool) (f fileShift, err error) {
	changes, err := r.RawChanges(ctx, span)
	f = fileShift{shift: shift{Span: span, changes: len(changes)}, missing: map[string]Entry{}}
	if err != nil || len(changes) == 0 {
		return f, err
	}
	if f.index, err = r.copyOfIndex(); err != nil {
		return fileShift{}, err
	}
	changing := scan.SetOf(PathsOf(changes))
	found := scan.Inspect(r.WorkTree, PathsOf(changes))
	present := found.Paths()
	for _, omitted := range found.Omitted {
		if omitted.Reason == scan.TooLarge {
			present = append(present, omitted.Path)
		}
	}
	// Only their ids are wanted: an ignored file that is in the way must not end up among the objects.
	_, err = f.index.WithConfig("core.safecrlf", "false").Feed(ctx, PathList(present), "update-index", "--add", "--replace", "--info-only", "-z", "--stdin")
	var held map[string]Entry
	if err == nil {
		held, err = f.index.Entries(ctx, "")
	}
	if err != nil {
		f.close()
		return fileShift{}, err
	}
	absent, submodules := scan.SetOf(found.Absent), scan.SetOf(found.Submodules)
	for _, c := range changes {
		switch {
		case absent[c.Path] && !c.After().Exists() && c.OldMode != SubmoduleMode: // there is nothing to remove
		case skip[c.Path],
			absent[c.Path] && c.After().Exists() && r.obstructed(c, changing),
			submodules[c.Path] && c.After().Exists() && c.NewMode != SubmoduleMode,
			!absent[c.Path] && held[c.Path] != c.Before():
			f.blocked = append(f.blocked, c.Path)
		default:
			f.pending = append(f.pending, c)
			if held[c.Path] != c.Before() {
				f.missing[c.Path] = c.Before()
			}
		}
	}
	return f, nil
}

// obstructed reports whether a new file would replace a folder that holds others, or needs a folder where a file is.
// Git checks that too, but not for ignored files.
func (r *Repo) obstructed(c RawChange, changing map[string]bool) (found bool) {
	for dir := filepath.Dir(c.Path); dir != "."; dir = filepath.Dir(dir) {
		if info, err := os.Lstat(filepath.Join(r.WorkTree, dir)); err == nil && !info.IsDir() {
			return !changing[dir]
		}
	}
	files := beneath.Dir(r.WorkTree)
	if info, err := files.Lstat(c.Path); err == nil && !info.IsDir() {
		return c.NewMode != SubmoduleMode && !changing[c.Path]
	}
	_ = fs.WalkDir(files, c.Path, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && c.NewMode != SubmoduleMode && !changing[path] {
			found = true
			return fs.SkipAll
		}
		return nil
	})
	return found
}

// write has git write the pending files, through its filters.
func (f fileShift) write(ctx context.Context) error {
	span, err := f.narrow(ctx, f.index.Repo)
	if err != nil || span == (Span{}) {
		return err
	}
	if err := f.index.setEntries(ctx, f.missing, zeroLike(span.From)); err != nil {
		return err
	}
	return f.index.do(ctx, "read-tree", "-m", "-u", span.From, span.To)
}
