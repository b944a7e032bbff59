package tail

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"sync"
	"syscall"

	"github.com/fsnotify/fsnotify"
)

// Watcher reports changes to any number of files with one inotify instance,
// of which a user has only 128.
type Watcher struct {
	stopped chan struct{}

	// editing orders the calls that add and remove watches. It is apart from mu
	// because those calls may wait for the goroutine that delivers events.
	editing sync.Mutex
	notify  *fsnotify.Watcher

	mu        sync.Mutex
	followers map[string][]chan struct{}
	folders   map[string]*Folders
}

// NewWatcher starts a watcher, which runs until Close.
func NewWatcher() (*Watcher, error) {
	notify, err := fsnotify.NewWatcher()
	if errors.Is(err, syscall.EMFILE) {
		return nil, fmt.Errorf("cannot watch files: %w; raise fs.inotify.max_user_instances or ulimit -n", err)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot watch files: %w", err)
	}
	w := &Watcher{stopped: make(chan struct{}), notify: notify, followers: map[string][]chan struct{}{}, folders: map[string]*Folders{}}
	go w.deliver()
	return w, nil
}

// Watch signals on changed after the file at path, or a file directly in the
// folder at path, has changed. Changes that are not yet received count as one.
// Watch first and read afterwards, so that none falls between the two.
func (w *Watcher) Watch(path string) (changed <-chan struct{}, cancel func(), err error) {
	path = filepath.Clean(path)
	w.editing.Lock()
	defer w.editing.Unlock()
	if err := w.add(path); err != nil {
		return nil, nil, err
	}
	follower := make(chan struct{}, 1)
	w.mu.Lock()
	defer w.mu.Unlock()
	w.followers[path] = append(w.followers[path], follower)
	return follower, sync.OnceFunc(func() { w.forget(path, follower) }), nil
}

func (w *Watcher) add(path string) error {
	if err := w.notify.Add(path); errors.Is(err, syscall.ENOSPC) {
		return fmt.Errorf("cannot watch %s: no inotify watch is left; raise fs.inotify.max_user_watches", path)
	} else if err != nil {
		return fmt.Errorf("cannot watch %s: %w", path, err)
	}
	return nil
}

func (w *Watcher) forget(path string, follower chan struct{}) {
	w.editing.Lock()
	defer w.editing.Unlock()
	w.mu.Lock()
	others := slices.DeleteFunc(w.followers[path], func(c chan struct{}) bool { return c == follower })
	w.followers[path] = others
	if len(others) == 0 {
		delete(w.followers, path)
	}
	w.mu.Unlock()
	if len(others) == 0 {
		_ = w.notify.Remove(path) // a deleted file has lost its watch already
	}
}

func (w *Watcher) deliver() {
	defer close(w.stopped)
	for {
		select {
		case event, open := <-w.notify.Events:
			if !open {
				return
			}
			w.mu.Lock()
			wake(w.followers[event.Name])
			wake(w.followers[filepath.Dir(event.Name)])
			cmp.Or(w.folders[event.Name], w.folders[filepath.Dir(event.Name)]).note(event.Name)
			w.mu.Unlock()
		case _, open := <-w.notify.Errors:
			if !open {
				return
			}
			// Events may have been dropped, so any file may have changed.
			w.mu.Lock()
			for _, followers := range w.followers {
				wake(followers)
			}
			for _, folders := range w.folders {
				folders.note("")
			}
			w.mu.Unlock()
		}
	}
}

func wake(followers []chan struct{}) {
	for _, follower := range followers {
		select {
		case follower <- struct{}{}:
		default:
		}
	}
}

// Close ends every watch.
func (w *Watcher) Close() error {
	err := w.notify.Close()
	<-w.stopped
	return err
}
