// Package handoff keeps what the next agent should know of a project or a branch, as numbered versions.
//
// Saves happen one at a time, so a race for a version has one winner. A project may opt into two extras:
// keeping the dev server's page with a save, and having an agent merge its old and new key_context.
// Neither delays the save, a failure is only logged, and a crash drops what is under way.
package handoff

import (
	"cmp"
	"context"
	"log/slog"
	"sync"

	"agentd/daemon/session/view"
	"agentd/daemon/system/git"
	"agentd/daemon/team/board"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/daemon/worker"
	"agentd/daemon/workspace"
	"agentd/patch"
	"agentd/store"
)

// Options is what a Service is built from.
type Options struct {
	Log       *slog.Logger
	Store     *store.Store
	Feed      *patch.Feed
	Workers   *worker.Group
	Agents    Agents
	Board     Board
	Workspace Workspace
	Sessions  Sessions
}

// Agents is what this package needs of an agents.Roster.
type Agents interface{ RequireDefault() error }

// Board is what it needs of a board.Service.
type Board interface {
	Notes(ctx context.Context, by wire.Actor, projectID string, f board.NoteFilter) ([]wire.Note, error)
	Settings(ctx context.Context, projectID string) (wire.Board, error)
}

// Workspace is what it needs of a workspace.Service.
type Workspace interface {
	Project(ctx context.Context, id string) (workspace.Project, error)
	Repo(ctx context.Context, projectID string) (*git.Repo, error)
	CheckoutAt(ctx context.Context, projectID, path string) (workspace.Checkout, error)
	CheckoutOf(ctx context.Context, projectID, branch string) (workspace.Checkout, bool, error)
	DevURL(ctx context.Context, c workspace.Checkout) (string, error)
}

// Sessions is what it needs of a session.Manager, to have an agent merge.
type Sessions interface {
	Open(ctx context.Context, r wire.OpenRequest) (s wire.Session, created bool, err error)
	Get(ctx context.Context, id string) (wire.Session, error)
	Send(ctx context.Context, id string, p wire.Prompt) (wire.Message, error)
	Stream(ctx context.Context, id string, o view.StreamOptions, send func([]byte) error) error
	LastTurn(ctx context.Context, id string, index int) (view.TurnResult, error)
	Delete(ctx context.Context, id string) error
}

// Service is safe for concurrent use.
type Service struct {
	Options
	Saved worker.Topic[wire.Handoff] // gets each new version

	extras  *worker.Queue[store.HandoffKey] // without a version: only the newest is worth the work
	mergers sync.Map                        // the ids of the sessions that merge
	saving  sync.Mutex                      // so that versions are published in the order of their commits
}

// New returns a service that has put the handoffs on the feed.
func New(o Options) *Service {
	s := &Service{Options: o}
	s.extras = worker.NewQueue(o.Workers, worker.Options{Name: "handoffs", Parallel: true}, s.addExtras)
	wire.Handoffs.Provide(o.Feed, func(ctx context.Context) ([]wire.Handoff, error) {
		return store.DecodeAll[wire.Handoff](store.Get(ctx, o.Store, func(tx *store.Tx) ([]string, error) { return tx.Handoffs("") }))
	})
	return s
}

// read runs a query on a project that exists.
func read[T any](ctx context.Context, s *Service, projectID string, query func(*store.Tx) (T, error)) (result T, err error) {
	if _, err := s.Workspace.Project(ctx, projectID); err != nil {
		return result, err
	}
	return store.Get(ctx, s.Store, query)
}

func (s *Service) getsExtras(h wire.Handoff) bool {
	_, byMerger := s.mergers.Load(h.Author.SessionID)
	return !byMerger && !h.Merged && h.RevertedTo == 0
}

// addExtras retries only its reads, since a merge costs money.
func (s *Service) addExtras(ctx context.Context, key store.HandoffKey) error {
	h, errHandoff := s.get(ctx, key)
	settings, err := s.Board.Settings(ctx, key.ProjectID)
	if err = cmp.Or(errHandoff, err); err != nil || !s.getsExtras(h) {
		return problem.Ignore(err) // the project is gone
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
