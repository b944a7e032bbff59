// Package queue starts a project's tasks, decides when a task that a session works on is done, and has it reviewed and landed.
//
// All that it knows is stored. Each pass compares that with the tasks and sessions as they are now,
// and every step can be taken twice, so after a crash it starts nothing again and misses nothing.
// What it cannot settle by itself ends in a state with a reason that says what the user can do.
package queue

import (
	"context"
	"errors"
	"log/slog"
	"sync"

	"agentd/daemon/agents"
	"agentd/daemon/history/usage"
	"agentd/daemon/review"
	"agentd/daemon/review/forge"
	"agentd/daemon/review/land"
	"agentd/daemon/session"
	"agentd/daemon/team/board"
	"agentd/daemon/wire"
	"agentd/daemon/worker"
	"agentd/daemon/workspace"
	"agentd/patch"
	"agentd/store"
)

// Codes of the system entries that this package adds to conversations.
const (
	CodeTaskDone     = "task_done" // or in review
	CodeTaskFailed   = "task_failed"
	CodeTaskWaiting  = "task_waiting"
	CodeUsageResumed = "usage_resumed"
)

// Options is what a Service is built from.
type Options struct {
	Log       *slog.Logger
	Store     *store.Store
	Feed      *patch.Feed
	Workers   *worker.Group
	Agents    *agents.Roster
	Workspace *workspace.Service
	Sessions  *session.Manager
	Board     *board.Service
	Review    *review.Service
	Land      *land.Service
	Forge     *forge.Service
	Usage     *usage.Service
}

// Service is safe for concurrent use.
type Service struct {
	Options
	Changed worker.Topic[string] // gets the project's id when what its queue shows has changed
	Rested  worker.Topic[string] // gets the project's id when its queue has come to rest after work
	// StoreRest stores what is to follow from that, in the transaction that ends the work. Set it before the workers start.
	StoreRest func(tx *store.Tx, projectID string) error

	passes   *worker.Queue[passKey]
	steps    *worker.Queue[stepKey]
	parks    *worker.Queue[string] // by session
	watched  map[string]watch      // by session: what the last pass read; only passes use it
	stepping sync.Map              // by task id: the step that is being taken

	// claiming is held while the queue is set, and while a task is claimed under its settings.
	// So once a request that disables the queue is answered, nothing more starts.
	claiming sync.Mutex

	mu      sync.Mutex
	showing map[string]wire.Queue // by project: the Queue that the feed has
}

// New returns a service that works through every project's queue once the workers start.
func New(o Options) *Service {
	s := &Service{Options: o, watched: map[string]watch{}, showing: map[string]wire.Queue{}}
	s.passes = worker.NewQueue(o.Workers, worker.Options{Name: "queue", Pause: gatherPause}, s.pass)
	s.steps = worker.NewQueue(o.Workers, worker.Options{Name: "queue-steps", Parallel: true}, s.advance)
	s.parks = worker.NewQueue(o.Workers, worker.Options{Name: "queue-parking"}, s.park)
	wire.Queues.Provide(o.Feed, s.snapshot)
	s.Recheck()
	return s
}

// HandleEvent stores what a pass could not find out later: which task a turn took up, that it hit a limit, and what nobody was asked.
func (s *Service) HandleEvent(ctx context.Context, e session.Event) error {
	if e.Kind == session.ApprovalAsked {
		return s.noteStandIn(ctx, e.SessionID, e.Index)
	}
	if e.Kind != session.TurnEnded {
		return nil
	}
	defer s.Recheck()
	sess, err := s.session(ctx, e.SessionID)
	if sess == nil || sess.ProjectID == "" || sess.Ephemeral || e.Index >= sess.EntryCount {
		return err
	}
	ending, err := s.Sessions.LastTurn(ctx, sess.ID, e.Index)
	if err != nil || ending.At.IsZero() {
		return err
	}
	return errors.Join(s.recordLimit(ctx, *sess, ending), s.adopt(ctx, *sess, ending))
}
