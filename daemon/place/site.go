package place

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	"agentd/beneath"
	"agentd/daemon/config"
	"agentd/daemon/system/git"
	"agentd/daemon/system/git/exchange"
	"agentd/daemon/system/git/twin"
	"agentd/daemon/system/mux"
	"agentd/daemon/worker"
)

// recordFile is in a site's folder. Its JSON names are a stored format.
const recordFile = "site.json"

// Worktree is one that is in a place, as home knows it.
type Worktree struct {
	ID        string `json:"id"`
	ProjectID string `json:"project_id"`
	Place     string `json:"place"`
	git.Folders
	Port     int  `json:"port"`                // the first of its ports
	ReadOnly bool `json:"read_only,omitempty"` // its processes cannot write it, nor its git folder
}

func (w Worktree) folder() string {
	if w.ReadOnly {
		return w.ID + "-ro"
	}
	return w.ID
}

// record is what a later daemon needs to know of a site.
type record struct {
	Worktree `json:"worktree"`
	Root     string `json:"root,omitempty"`      // the far end's AGENTD_HOME
	UserHome string `json:"user_home,omitempty"` // and its HOME
	// Started says that it has been linked since it was last stopped.
	Started bool `json:"started,omitempty"`

	// How each side's git stood when they were last brought level.
	Home  exchange.State `json:"home,omitzero"`
	There exchange.State `json:"there,omitzero"`
	Frame string         `json:"frame,omitempty"`
	// Used says that something was started there whose commits may not have come home.
	Used bool `json:"used,omitempty"`
}

// Site is a worktree in its place. It is a [Runner], and links to the place when that is needed.
type Site struct {
	record
	// Dir is its folder at home, in which its kind may keep more. Nothing in the place can see the folder itself.
	Dir string

	service *Service
	locks   worker.Locks // linking and levelling are each done by one at a time

	mu        sync.Mutex // guards the record too
	name      string
	link      mux.Session
	users     int // of the link
	occupants int // agents, commands and terminals, any of which may commit
	idle      *time.Timer
	trouble   string
	removed   bool
}

// The keys of a site's locks.
const (
	linking   = "link"
	levelling = "level"
)

func loadSite(service *Service, dir string) *Site {
	s := &Site{Dir: dir, service: service}
	s.name, _ = readName(dir) // only one on another machine has a name

	// With no record, both sides count as changed, and nothing is lost.
	twin.Load(filepath.Join(dir, recordFile), &s.record)
	return s
}

// save is called with s.mu held.
func (s *Site) save() error {
	if s.removed {
		return nil
	}
	return twin.Store(filepath.Join(s.Dir, recordFile), s.record)
}

// update changes the record, and stores it if that made a difference.
func (s *Site) update(change func(*record)) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	before := s.record
	change(&s.record)
	if s.record == before {
		return nil
	}
	return s.save()
}

func (s *Site) stored() record {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.record
}

// GitFolder is where at home a kind may keep the worktree's own git folder. A read-only site has the same.
func (s *Site) GitFolder() string { return filepath.Join(s.service.paths.Places, s.ID, "git") }

// Walled returns the worktree's other site, which cannot write it. It is for a place of which [Service.Walls] is true.
func (s *Site) Walled() (*Site, error) {
	w := s.stored().Worktree
	w.ReadOnly = true
	return s.service.Site(w)
}

// Trouble says why the last try to link the site failed, or is empty.
func (s *Site) Trouble() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.trouble
}

func (s *Site) setTrouble(reason string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.trouble = reason
}

// Note tells the worktree's user something.
func (s *Site) Note(code, text string) {
	s.service.Noted.Publish(Note{s.stored().Worktree, code, text})
}

// use keeps the site from being parked until done is called.
func (s *Site) use() (done func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.users++
	if s.idle != nil {
		s.idle.Stop()
	}
	return sync.OnceFunc(func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.users--
		if kind := s.service.kinds[s.Place]; s.users == 0 && kind != nil {
			s.idle = time.AfterFunc(kind.Traits().Linger, func() { s.service.spawn(s.park) })
		}
	})
}

// occupy counts a process until vacate is called.
func (s *Site) occupy() (vacate func()) {
	count := func(more int) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.occupants += more
	}
	count(1)
	return func() { count(-1) }
}

func (s *Site) park() {
	s.mu.Lock()
	idle := s.users == 0 && !s.removed
	s.mu.Unlock()
	if !idle {
		return
	}
	err := s.collect(s.service.ctx)
	if err == nil {
		err = s.release(s.service.ctx, Kind.Park, true)
	}
	if err != nil && s.Remote() {
		s.use()() // so that it is tried again
	}
	if err != nil && s.service.ctx.Err() == nil {
		s.service.log.Warn("cannot park a site", "place", s.Place, "worktree", s.WorkTree, "error", err)
	}
}

// release closes the link and then has the kind act, while nobody can link again.
func (s *Site) release(ctx context.Context, act func(Kind, context.Context, *Site) error, onlyUnused bool) error {
	unlock, err := s.locks.Lock(ctx, linking)
	if err != nil {
		return err
	}
	defer unlock()
	s.mu.Lock()
	link, wanted := s.link, !s.removed && (!onlyUnused || s.users == 0)
	s.mu.Unlock()
	if !wanted {
		return nil
	}
	if link.Session != nil {
		_ = link.Close()
	}
	kind := s.service.kinds[s.Place]
	if kind == nil && s.Name() == "" { // a sandbox whose place has left the settings is stopped like any other
		kind = s.service.kinds[config.Sandbox]
	}
	if kind == nil {
		return nil // nothing is known of how to reach it
	}
	return act(kind, ctx, s)
}

func (s *Site) remove(ctx context.Context) error {
	if s.Remote() {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, stepTime)
		defer cancel()
	}
	if err := s.release(ctx, Kind.Remove, false); err != nil && s.Remote() {
		s.service.log.Warn("cannot remove a site yet", "place", s.Place, "worktree", s.WorkTree, "error", err)
		defer s.service.sweepSoon() // a machine that is off must not keep the worktree here
	} else if err != nil {
		return err
	}
	s.mu.Lock()
	s.removed = true
	s.mu.Unlock()
	return RemoveAll(s.Dir)
}

// RemoveAll also removes read-only folders, such as those of a Go module cache.
func RemoveAll(path string) error {
	if os.RemoveAll(path) == nil {
		return nil
	}
	if root, err := beneath.Dir(path).Root(); err == nil {
		defer root.Close()
		_ = fs.WalkDir(beneath.Dir(path), ".", func(name string, entry fs.DirEntry, err error) error {
			if err == nil && entry.IsDir() {
				_ = root.Chmod(name, 0o700) // RemoveAll reports what this fails to fix
			}
			return nil
		})
	}
	return os.RemoveAll(path)
}
