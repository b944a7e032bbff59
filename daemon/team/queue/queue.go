// Package queue starts a project's tasks, and decides when a task that a session works on is done.
//
// All that it knows is stored. Each pass compares that with the tasks and sessions as they are now,
// and every step can be taken twice, so after a crash it starts nothing again and misses nothing.
// What it cannot settle by itself ends in a state with a reason that says what the user can do.
package queue

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"sync"
	"time"

	"agentd/daemon/agents"
	"agentd/daemon/history/usage"
	"agentd/daemon/review"
	"agentd/daemon/session"
	"agentd/daemon/team/board"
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
	Agents    *agents.Roster
	Workspace *workspace.Service
	Sessions  *session.Manager
	Board     *board.Service
	Review    *review.Service
	Usage     *usage.Service
}

// Service is safe for concurrent use.
type Service struct {
	Options
	news news

	// claiming is held while the queue is set, and while a task is claimed under its settings.
	// So once a request that disables the queue is answered, nothing more starts.
	claiming sync.Mutex

	mu      sync.Mutex
	showing map[string]any // by project: the Queue that the feed has
}

// New returns a service that does nothing until Run. Call it before the sessions are recovered.
func New(o Options) *Service {
	s := &Service{Options: o, news: news{wake: make(chan struct{}, 1)}, showing: map[string]any{}}
	o.Feed.Provide(collection, s.snapshot)
	o.Sessions.AddHook(setupGuard{s})
	o.Sessions.Observe(s.news.ofSession)
	o.Board.ObserveTasks(func(board.Task) { s.news.ofAnything() })
	o.Workspace.ObserveChanges(s.news.ofAnything)
	o.Usage.ObserveBudget(s.news.ofAnything)
	return s
}

// Run works through every project's queue until ctx ends.
func (s *Service) Run(ctx context.Context) error {
	var group sync.WaitGroup
	defer group.Wait()
	group.Go(func() { s.Sessions.Follow(ctx, "queue", s.handle) })
	newLoop(s, &group).run(ctx)
	return nil
}

// handle stores what a pass could not find out later: which task a turn took up, and that it hit a limit.
func (s *Service) handle(ctx context.Context, e session.Event) error {
	if e.Kind != session.TurnEnded {
		return nil
	}
	defer s.news.ofAnything()
	sess, err := s.session(ctx, e.SessionID)
	if sess == nil || sess.ProjectID == "" || sess.Ephemeral || e.Index >= sess.EntryCount {
		return err
	}
	ending, err := s.Sessions.Ending(ctx, sess.ID, e.Index)
	if err != nil || ending.At.IsZero() {
		return err
	}
	return errors.Join(s.recordLimit(ctx, *sess, ending), s.adopt(ctx, *sess, ending))
}

func encode(doc any) string {
	data, _ := json.Marshal(doc) // the documents here are plain data
	return string(data)
}

func now() time.Time { return time.Now().UTC().Truncate(time.Microsecond) }
