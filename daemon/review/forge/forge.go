// Package forge opens a branch's pull request, and follows it to its merge.
//
// A pull request is a stored row. One worker reads its forge, less often the longer nothing changes, and not at all once it has
// ended. Another hands what is wrong with it to its agent, and checks and pushes the fix. A message is stored with the decision
// to send it and has a fixed id, so a crash sends nothing twice. Nothing here merges, and the workers never push by force.
package forge

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"agentd/daemon/config"
	"agentd/daemon/review"
	"agentd/daemon/review/forge/site"
	"agentd/daemon/session"
	"agentd/daemon/wire"
	"agentd/daemon/worker"
	"agentd/daemon/workspace"
	"agentd/patch"
	"agentd/store"
)

// CodePullRequest is that of the entries in which this package tells a conversation of its pull request.
const CodePullRequest = "pull_request"

// recent is how long a pull request that has ended stays on the feed.
const recent = 7 * 24 * time.Hour

// Board is what pull requests need of the board, which is built above them.
type Board interface {
	Tasks(ctx context.Context, projectID string, statuses ...wire.TaskStatus) ([]wire.Task, error)
	ImportTasks(ctx context.Context, projectID string, issues []wire.Issue) (wire.ImportedTasks, error)
	// MarkMerged makes a task done and landed, unless it was started anew since it was read. It may be called twice.
	MarkMerged(ctx context.Context, t wire.Task, at wire.TaskLanding) error
}

// Options is what a Service is built from.
type Options struct {
	Log       *slog.Logger
	Config    config.Config
	Store     *store.Store
	Feed      *patch.Feed
	Workers   *worker.Group
	Workspace *workspace.Service
	Sessions  *session.Manager
	Review    *review.Service
}

// Service is safe for concurrent use.
type Service struct {
	Options
	// Set these two before the workers start.
	Board    Board
	Settings func(ctx context.Context, projectID string) (wire.QueueSettings, error)

	Changed worker.Topic[wire.PullRequest] // after each change to one

	sites    *site.Sites
	polls    *worker.Queue[string] // by id; "" is all that are live
	steps    *worker.Queue[string] // by id: opening and fixing, which can take long
	searches *worker.Queue[string] // by session
	asking   worker.Limiter        // forges ask for one request at a time
	branches worker.Locks          // held while a branch's forge is read, or given a pull request
	writing  sync.Mutex            // keeps the feed in the order of the commits

	quiet    sync.Map // by id: how many polls in a row found no news
	awaited  sync.Map // by session: the id of a pull request that waits for it
	searched sync.Map // by branchKey: the last search
}

// New returns a service that goes on with every pull request once the workers start.
func New(o Options) *Service {
	s := &Service{Options: o, sites: &site.Sites{Config: o.Config.Forges}, asking: worker.NewLimiter(1, 5*time.Second)}
	s.polls = worker.NewQueue(o.Workers, worker.Options{Name: "pull-requests", Parallel: true}, s.poll)
	s.steps = worker.NewQueue(o.Workers, worker.Options{Name: "pull-request-steps", Parallel: true, Pause: 100 * time.Millisecond}, s.step)
	s.searches = worker.NewQueue(o.Workers, worker.Options{Name: "pull-request-searches"}, s.searchAfterTurn)
	wire.Pulls.Provide(o.Feed, func(ctx context.Context) ([]wire.PullRequest, error) {
		records, err := s.records(ctx, "", store.Now().Add(-recent))
		return shown(records), err
	})
	s.polls.Add("")
	return s
}

// SessionChanged has a pull request go on if it waits for that session.
func (s *Service) SessionChanged(id string) {
	if pull, ok := s.awaited.Load(id); ok {
		s.steps.Add(pull.(string))
	}
}

// ProjectChanged takes up the pull requests of a project that was added again.
func (s *Service) ProjectChanged(string) { s.polls.Add("") }

// HandleEvent looks for a pull request that an agent has opened by itself.
func (s *Service) HandleEvent(_ context.Context, e session.Event) error {
	if e.Kind == session.TurnEnded {
		s.searches.Add(e.SessionID)
	}
	return nil
}
