package tail

import (
	"maps"
	"slices"
	"sync"
)

// maxChanges bounds the paths that wait to be taken. Beyond it, Take reports a gap instead.
const maxChanges = 1 << 14

// Folders follows a changing set of folders, and says which paths in them have changed.
// None of them may also be passed to Watch.
type Folders struct {
	watcher *Watcher
	changed chan struct{}

	mu    sync.Mutex
	paths map[string]bool
	gap   bool
}

// Folders returns an empty set.
func (w *Watcher) Folders() *Folders {
	return &Folders{watcher: w, changed: make(chan struct{}, 1), paths: map[string]bool{}}
}

// Add follows the folder at a clean path, and what lies directly in it. Add first and read afterwards.
func (f *Folders) Add(path string) error {
	w := f.watcher
	w.editing.Lock()
	defer w.editing.Unlock()
	w.mu.Lock()
	w.folders[path] = f
	w.mu.Unlock()
	return w.add(path)
}

// Remove stops following a folder.
func (f *Folders) Remove(path string) {
	w := f.watcher
	w.editing.Lock()
	defer w.editing.Unlock()
	w.mu.Lock()
	delete(w.folders, path)
	w.mu.Unlock()
	_ = w.notify.Remove(path) // a deleted folder has lost its watch already
}

// Changed signals when there is something to Take.
func (f *Folders) Changed() <-chan struct{} { return f.changed }

// Take returns the paths that have changed since the last call. With gap, any other may have too.
func (f *Folders) Take() (paths []string, gap bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	paths, gap = slices.Sorted(maps.Keys(f.paths)), f.gap
	clear(f.paths)
	f.gap = false
	return paths, gap
}

// note records a change to a path, or with "" to any.
func (f *Folders) note(path string) {
	if f == nil {
		return
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if path == "" || len(f.paths) >= maxChanges {
		f.gap = true
	} else {
		f.paths[path] = true
	}
	wake([]chan struct{}{f.changed})
}
