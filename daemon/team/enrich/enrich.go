// Package enrich does what a project may opt into after a handoff is saved: it keeps the dev server's
// page with it, and has an agent merge its old and new key_context.
//
// Both are extras. Neither delays the save, a failure is only logged, and a crash drops what is under way.
package enrich

import (
	"cmp"
	"context"
	"log/slog"
	"sync"

	"agentd/daemon/session"
	"agentd/daemon/team/board"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/daemon/worker"
	"agentd/daemon/workspace"
	"agentd/store"
)

// Options is what a Service is built from.
type Options struct {
	Log       *slog.Logger
	Workers   *worker.Group
	Board     *board.Service
	Workspace *workspace.Service
	Sessions  *session.Manager
}

// Service is safe for concurrent use.
type Service struct {
	Options
	queue   *worker.Queue[store.HandoffKey] // without a version: only the newest is worth the work
	mergers sync.Map                        // the ids of the sessions that merge
}

// New returns a service that is to be told of every save.
func New(o Options) *Service {
	s := &Service{Options: o}
	s.queue = worker.NewQueue(o.Workers, worker.Options{Name: "handoffs", Parallel: true}, s.enrich)
	return s
}

// HandoffSaved ends the work on the version before, and begins that on this one.
func (s *Service) HandoffSaved(h wire.Handoff) {
	if s.wanted(h) {
		key := store.HandoffKey{ProjectID: h.ProjectID, Branch: h.Branch}
		s.queue.Cancel(key)
		s.queue.Add(key)
	}
}

func (s *Service) wanted(h wire.Handoff) bool {
	_, byMerger := s.mergers.Load(h.Author.SessionID)
	return !byMerger && !h.Merged && h.RevertedTo == 0
}

// enrich retries only its reads, since a merge costs money.
func (s *Service) enrich(ctx context.Context, key store.HandoffKey) error {
	h, errHandoff := s.Board.Handoff(ctx, key)
	settings, err := s.Board.Settings(ctx, key.ProjectID)
	if err = cmp.Or(errHandoff, err); problem.Code(err) != "" {
		return nil // the project is gone
	} else if err != nil || !s.wanted(h) {
		return err
	}
	report := func(what string, err error) {
		if err != nil && ctx.Err() == nil {
			s.Log.Warn(what, "handoff", h.ID, "version", h.Version, "error", err)
		}
	}
	if settings.CapturePage {
		report("the dev server's page was not captured", s.capture(ctx, h))
	}
	if settings.MergeContext {
		report("the key context was not merged", s.merge(ctx, h))
	}
	return nil
}
