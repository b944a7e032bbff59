package place

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"agentd/daemon/config"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/daemon/worker"
)

// Service holds the configured places and their sites. It is safe for concurrent use.
type Service struct {
	// Noted gets what the user of a worktree should be told.
	Noted worker.Topic[Note]

	// These are set before any site is used.
	Owner      Owner  // nil if there is no database at hand
	Executable string // agentd itself

	log   *slog.Logger
	paths config.Paths
	kinds map[string]Kind
	calls chan *Call

	ctx     context.Context // ends with Close
	cancel  context.CancelFunc
	running sync.WaitGroup

	mu    sync.Mutex
	sites map[string]*Site // by the name of their folder
}

// Note is something that happened to a worktree in its place.
type Note struct {
	Worktree
	Code, Text string
}

// New returns a service for the places of these names. It links nothing yet.
func New(log *slog.Logger, paths config.Paths, kinds map[string]Kind) *Service {
	s := &Service{log: log, paths: paths, kinds: kinds, calls: make(chan *Call), sites: map[string]*Site{}}
	s.ctx, s.cancel = context.WithCancel(context.Background())
	return s
}

// Close lets go of every site. Their agents go on.
func (s *Service) Close() error {
	s.mu.Lock()
	s.cancel()
	s.mu.Unlock()
	s.running.Wait()
	return nil
}

// spawn runs work that Close waits for, unless that was called.
func (s *Service) spawn(work func()) (spawned bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ctx.Err() != nil {
		return false
	}
	s.running.Go(work)
	return true
}

// Kind returns the place of a name, other than the host.
func (s *Service) Kind(name string) (Kind, error) {
	if kind := s.kinds[name]; kind != nil {
		return kind, nil
	}
	return nil, problem.UnknownPlace.New("there is no place %.100q; use %s, or add [places.NAME] to config.toml and run `agentd restart`",
		name, strings.Join(s.names(), ", "))
}

func (s *Service) names() []string {
	return append([]string{wire.Host}, slices.Sorted(maps.Keys(s.kinds))...)
}

// Walls reports whether a place can keep a process from writing the worktree.
func (s *Service) Walls(name string) bool { return s.traits(name).ReadOnly }

// Confines reports whether an agent has to do without its own sandbox in a place.
func (s *Service) Confines(name string) bool { return s.traits(name).Confined }

// Require refuses a place in which nothing could run now.
func (s *Service) Require(ctx context.Context, name string) error {
	if name == wire.Host {
		return nil
	}
	kind, err := s.Kind(name)
	if err != nil {
		return err
	}
	if err := kind.Ready(ctx); err != nil {
		return problem.PlaceUnavailable.New("the place %s is not ready: %v", name, err)
	}
	return nil
}

// List says of each place whether it is ready, the host first.
func (s *Service) List(ctx context.Context) []wire.Place {
	names := s.names()
	places := make([]wire.Place, len(names))
	var asking sync.WaitGroup
	for i, name := range names {
		places[i] = wire.Place{Name: name, Kind: wire.Host, Ready: true}
		if kind := s.kinds[name]; kind != nil {
			places[i].Kind = kind.Traits().Name
			asking.Go(func() {
				if err := kind.Ready(ctx); err != nil {
					places[i].Ready, places[i].Reason = false, err.Error()
				}
			})
		}
	}
	asking.Wait()
	return places
}

// Site returns the site of a worktree. It starts nothing.
func (s *Service) Site(w Worktree) (*Site, error) {
	site := s.site(w.folder())
	site.mu.Lock()
	defer site.mu.Unlock()
	if site.Place != "" && site.Place != w.Place {
		return nil, problem.PlaceUnavailable.New("what %s had in the place %s is not removed yet; try again once that place can be reached", w.WorkTree, site.Place)
	}
	if s.Remote(w.Place) {
		if err := site.christen(w.Place); err != nil {
			return nil, err
		}
	}
	if site.Worktree == w {
		return site, nil
	}
	site.Worktree = w
	return site, site.save()
}

// site returns the one of a folder, with no Place if it has no record.
func (s *Service) site(folder string) *Site {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.sites[folder] == nil {
		s.sites[folder] = loadSite(s, filepath.Join(s.paths.Places, folder))
	}
	return s.sites[folder]
}

// Of names the place in which a worktree has a site, if it has one.
func (s *Service) Of(worktreeID string) string {
	return loadSite(s, filepath.Join(s.paths.Places, worktreeID)).Place
}

// Sites lists those that have a record, whether or not anything runs in them.
func (s *Service) Sites() (sites []*Site) {
	folders, _ := os.ReadDir(s.paths.Places) // there is none until there is a site
	for _, folder := range folders {
		if _, err := os.Stat(filepath.Join(s.paths.Places, folder.Name(), recordFile)); err == nil {
			sites = append(sites, s.site(folder.Name()))
		}
	}
	return sites
}

// Stop ends all that runs in any place.
func (s *Service) Stop(ctx context.Context) error {
	sites := s.Sites()
	errs := make([]error, len(sites))
	var stopping sync.WaitGroup
	for i, site := range sites {
		stopping.Go(func() { errs[i] = site.explain(site.stop(ctx)) })
	}
	stopping.Wait()
	return errors.Join(errs...)
}

// Remove ends and deletes all that a worktree has in its place.
func (s *Service) Remove(ctx context.Context, worktreeID string) error {
	for _, w := range []Worktree{{ID: worktreeID, ReadOnly: true}, {ID: worktreeID}} {
		dir := filepath.Join(s.paths.Places, w.folder())
		if _, err := os.Stat(dir); err != nil {
			continue
		}
		if err := s.site(w.folder()).remove(ctx); err != nil {
			return err
		}
		s.mu.Lock()
		delete(s.sites, w.folder())
		s.mu.Unlock()
	}
	return nil
}
