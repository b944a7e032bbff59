package place

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/google/renameio/v2"

	"agentd/daemon/system/git/scan"
	"agentd/daemon/worker"
)

const (
	// IDFile is in the folder of all sites, once another machine has been asked for anything. It holds this installation's name there.
	IDFile = "id"
	// nameFile is in the folder of a site on another machine, before anything is made there.
	nameFile = "name"
	// usedPrefix, followed by the name of a place, is a file beside the sites once that place has had one.
	usedPrefix = "used-"
	nameLength = 12
	sweepPause = 10 * time.Minute
)

// Registry is a Kind that can list what this installation has in its place.
type Registry interface {
	// Sites lists their names, perhaps among other words.
	Sites(ctx context.Context) ([]string, error)
	// Delete is [Kind.Remove] for those that home no longer knows.
	Delete(ctx context.Context, names ...string) error
}

// NewName returns a name that no other site or installation has.
func NewName() string {
	name := make([]byte, nameLength/2)
	rand.Read(name)
	return hex.EncodeToString(name)
}

// IsName reports whether NewName could have returned a text.
func IsName(text string) bool {
	return len(text) == nameLength && strings.Trim(text, "0123456789abcdef") == ""
}

// Name is what a site on another machine is called there. A later worktree at the same path gets another.
func (s *Site) Name() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.name
}

func readName(dir string) (string, error) {
	name, err := os.ReadFile(filepath.Join(dir, nameFile))
	if !IsName(string(name)) {
		return "", err
	}
	return string(name), nil
}

// christen is called with s.mu held. The name is synced, since a site without one is swept away.
func (s *Site) christen(place string) error {
	if s.name != "" {
		return nil
	}
	name := NewName()
	err := errors.Join(os.MkdirAll(s.Dir, 0o700), os.WriteFile(filepath.Join(s.service.paths.Places, usedPrefix+place), nil, 0o600))
	if err == nil {
		err = renameio.WriteFile(filepath.Join(s.Dir, nameFile), []byte(name), 0o600)
	}
	if err == nil {
		s.name = name
	}
	return err
}

// Resume takes up what an earlier daemon has left on other machines: sites to park, and leftovers.
func (s *Service) Resume() {
	for _, site := range s.Sites() {
		if site.Remote() {
			site.use()()
		}
	}
	s.sweepSoon()
}

// sweepSoon sweeps in the background, until that has succeeded.
func (s *Service) sweepSoon() {
	s.spawn(func() {
		for err := s.Sweep(s.ctx); err != nil && s.ctx.Err() == nil; err = s.Sweep(s.ctx) {
			s.log.Info("cannot look for leftovers", "error", err)
			worker.Sleep(s.ctx, sweepPause)
		}
	})
}

// Sweep deletes what this installation has on other machines, and has no site for.
func (s *Service) Sweep(ctx context.Context) (err error) {
	for name, kind := range s.kinds {
		if registry, ok := kind.(Registry); ok && scan.Exists(filepath.Join(s.paths.Places, usedPrefix+name)) {
			if failed := s.sweep(ctx, registry); failed != nil {
				err = errors.Join(err, fmt.Errorf("the place %s cannot be cleared: %w", name, failed))
			}
		}
	}
	return err
}

func (s *Service) sweep(ctx context.Context, registry Registry) error {
	found, err := registry.Sites(ctx) // first, so that a site which is made meanwhile is known by then
	if err != nil {
		return err
	}
	folders, err := os.ReadDir(s.paths.Places)
	if err != nil {
		return err
	}
	known := map[string]bool{}
	for _, folder := range slices.DeleteFunc(folders, func(entry fs.DirEntry) bool { return !entry.IsDir() }) {
		name, err := readName(filepath.Join(s.paths.Places, folder.Name()))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		known[name] = true
	}
	if found = slices.DeleteFunc(found, func(name string) bool { return known[name] || !IsName(name) }); len(found) == 0 {
		return nil
	}
	return registry.Delete(ctx, slices.Compact(slices.Sorted(slices.Values(found)))...)
}
