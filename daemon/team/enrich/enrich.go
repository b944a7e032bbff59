// Package enrich does what a project may opt into after a handoff is saved: it keeps the dev server's
// page with it, and has an agent merge its old and new key_context.
//
// Both are extras. Neither delays the save, a failure is only logged, and a crash drops what is under way.
package enrich

import (
	"context"
	"log/slog"
	"sync"

	"agentd/daemon/session"
	"agentd/daemon/team/board"
	"agentd/daemon/workspace"
)

// Options is what a Service is built from.
type Options struct {
	Log       *slog.Logger
	Board     *board.Service
	Workspace *workspace.Service
	Sessions  *session.Manager
}

// Service is safe for concurrent use.
type Service struct {
	Options
	wake chan struct{}

	mu      sync.Mutex
	saved   map[string]board.Handoff // by id: only a handoff's newest version is worth the work
	mergers sync.Map                 // the ids of the sessions that merge
}

// New returns a service that sees every save. Call it before the sessions are recovered.
func New(o Options) *Service {
	s := &Service{Options: o, wake: make(chan struct{}, 1), saved: map[string]board.Handoff{}}
	o.Board.ObserveHandoffs(s.note)
	return s
}

func (s *Service) note(h board.Handoff) {
	if _, byMerger := s.mergers.Load(h.Author.SessionID); byMerger || h.Merged || h.RevertedTo != 0 {
		return
	}
	s.mu.Lock()
	s.saved[h.ID] = h
	s.mu.Unlock()
	select {
	case s.wake <- struct{}{}:
	default:
	}
}

// Run works until ctx ends. A save ends the work on the version before it.
func (s *Service) Run(ctx context.Context) error {
	var working sync.WaitGroup
	defer working.Wait()
	abandon := map[string]context.CancelFunc{}
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-s.wake:
		}
		s.mu.Lock()
		saved := s.saved
		s.saved = map[string]board.Handoff{}
		s.mu.Unlock()
		for id, h := range saved {
			if earlier := abandon[id]; earlier != nil {
				earlier()
			}
			job, cancel := context.WithCancel(ctx)
			abandon[id] = cancel
			working.Go(func() {
				defer cancel()
				s.enrich(job, h)
			})
		}
	}
}

func (s *Service) enrich(ctx context.Context, h board.Handoff) {
	report := func(what string, err error) {
		if err != nil && ctx.Err() == nil {
			s.Log.Warn(what, "handoff", h.ID, "version", h.Version, "error", err)
		}
	}
	settings, err := s.Board.Settings(ctx, h.ProjectID)
	report("cannot read the board's settings", err)
	if settings.CapturePage {
		report("the dev server's page was not captured", s.capture(ctx, h))
	}
	if settings.MergeContext {
		report("the key context was not merged", s.merge(ctx, h))
	}
}
