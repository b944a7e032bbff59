// Package land moves a target only to files that passed the project's check.
//
// A landing is a stored row that a worker moves on. The worker takes all that are queued for one target, builds each on the one
// before among git's objects, and checks the last. If that passes they all land, by one compare-and-swap; if not, it halves.
// The branch at fault goes back to its agent while the others go on. A merge is a landing of one whose caller waits for it.
package land

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/google/uuid"

	"agentd/daemon/review"
	"agentd/daemon/session"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/daemon/worker"
	"agentd/daemon/workspace"
	"agentd/patch"
	"agentd/store"
	"agentd/xslices"
)

// Codes of the entries that this package adds to conversations.
const (
	CodeMerged    = "merged"
	CodeNotLanded = "not_landed"
)

const (
	// keptEnded is how many landings that have ended a project lists.
	keptEnded = 200
	// gatherPause lets commits gather, so that an agent that is mending a branch costs the worker little.
	gatherPause = 100 * time.Millisecond
)

// Tasks is what a landing needs of the board and the queue, which are built on it.
type Tasks interface {
	Tasks(ctx context.Context, projectID string) ([]wire.Task, error)
	Settings(ctx context.Context, projectID string) (wire.QueueSettings, error)
	// Proposed reports whether a task has an open pull request, or is about to get one.
	Proposed(ctx context.Context, t wire.Task) (bool, error)
	// Landed records that a task's work is on a target. It may be called twice.
	Landed(ctx context.Context, taskID string, l wire.Landing) error
}

// Options is what a Service is built from.
type Options struct {
	Log       *slog.Logger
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
	Tasks   Tasks                      // set it before the workers start
	Changed worker.Topic[wire.Landing] // after each change to a landing

	passes  *worker.Queue[string] // by project
	awaited sync.Map              // by session: the project with a landing that waits for it

	// deciding is held while a landing's row changes, and while a target moves. So a cancel comes before a move, or too late.
	deciding sync.Mutex
	merges   sync.Map // by landing: what calls off a merge whose caller waits
}

// New returns a service that goes on with every landing once the workers start.
func New(o Options) *Service {
	s := &Service{Options: o}
	s.passes = worker.NewQueue(o.Workers, worker.Options{Name: "landing", Parallel: true, Pause: gatherPause}, s.pass)
	wire.Landings.Provide(o.Feed, func(ctx context.Context) ([]wire.Landing, error) {
		live, err := s.live(ctx, "")
		return shown(live), err
	})
	s.passes.Add("")
	return s
}

// SessionChanged has a landing go on if it waits for that session.
func (s *Service) SessionChanged(id string) {
	if projectID, ok := s.awaited.Load(id); ok {
		s.passes.Add(projectID.(string))
	}
}

// record is a landing as it is stored.
type record struct {
	wire.Landing
	Options wire.LandOptions `json:"options"`
	Merge   bool             `json:"merge,omitempty"` // its caller waits for it, and takes its steps
	After   []string         `json:"after,omitempty"` // the landings whose work it builds on

	Candidate string `json:"candidate,omitempty"` // stored before the target moves: if the target has this, it has landed
	Evidence  string `json:"evidence,omitempty"`  // a merge's failed check, in words for its agent
	Unsent    string `json:"unsent,omitempty"`    // the latest message to its agent
	Asked     string `json:"asked,omitempty"`     // the commit that its agent was last asked to merge
	Tries     int    `json:"tries,omitempty"`     // the fixes that count towards the limit
	Tidied    bool   `json:"tidied,omitempty"`    // all that follows its end is done
}

func newRecord(sess wire.Session, into string, tasks []wire.Task, o wire.LandOptions) *record {
	o.Strategy = cmp.Or(o.Strategy, wire.StrategyMerge)
	r := &record{Options: o, Landing: wire.Landing{
		ID: strings.ReplaceAll(uuid.NewString(), "-", "")[:12], ProjectID: sess.ProjectID, SessionID: sess.ID, Branch: sess.Branch,
		Into: into, Strategy: o.Strategy, State: wire.LandingQueued, Warnings: []string{}, CreatedAt: store.Now(), UpdatedAt: store.Now(),
	}}
	for _, t := range tasksOn(tasks, sess.Branch) {
		if r.TaskID == "" || t.Status == wire.TaskDone && t.Landed == nil {
			r.TaskID = t.ID
		}
	}
	return r
}

// tasksOn lists the tasks whose work was done on a branch.
func tasksOn(tasks []wire.Task, branch string) []wire.Task {
	return xslices.Filter(tasks, func(t wire.Task) bool { return branch != "" && t.Branch == branch && !t.StartedAt.IsZero() })
}

func (r *record) put(tx *store.Tx) error {
	return tx.PutLanding(r.ID, r.ProjectID, !r.Tidied, wire.EncodeString(r))
}

func shown(records []*record) []wire.Landing {
	return xslices.Map(records, func(r *record) wire.Landing { return r.Landing })
}

// live lists the landings that have something left to do.
func (s *Service) live(ctx context.Context, projectID string) ([]*record, error) {
	return store.DecodeAll[*record](store.Get(ctx, s.Store, func(tx *store.Tx) ([]string, error) { return tx.LiveLandings(projectID) }))
}

func (s *Service) recent(ctx context.Context, projectID string) ([]*record, error) {
	return store.DecodeAll[*record](store.Get(ctx, s.Store, func(tx *store.Tx) ([]string, error) { return tx.Landings(projectID, keptEnded) }))
}

func (s *Service) stored(ctx context.Context, id string) (*record, error) {
	doc, err := store.Get(ctx, s.Store, func(tx *store.Tx) (string, error) { return tx.Landing(id) })
	if errors.Is(err, store.ErrNotFound) {
		return nil, problem.UnknownLanding.New("no landing has the id %.100q; `agentd land --status` lists them", id)
	}
	return store.Decode[*record](doc, err)
}

// errCancelled means that the user has cancelled a landing since it was read.
var errCancelled = problem.Cancelled.New("the landing was cancelled")

// save stores landings, unless one has been cancelled meanwhile.
func (s *Service) save(ctx context.Context, records ...*record) error {
	s.deciding.Lock()
	defer s.deciding.Unlock()
	return s.write(ctx, records...)
}

func (s *Service) write(ctx context.Context, records ...*record) error {
	err := s.Store.WriteSync(context.WithoutCancel(ctx), func(tx *store.Tx) error {
		for _, r := range records {
			if was, _ := store.Decode[record](tx.Landing(r.ID)); was.State == wire.LandingCancelled && r.State != was.State {
				return errCancelled
			}
		}
		for _, r := range records {
			r.UpdatedAt = store.Now()
			if err := r.put(tx); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	for _, r := range records {
		landing := r.Landing
		landing.Warnings = slices.Clone(r.Warnings)
		wire.Landings.Put(s.Feed, landing)
		if r.Tidied {
			wire.Landings.Remove(s.Feed, r.ID)
		}
		s.Changed.Publish(landing)
	}
	return nil
}

// List returns a project's landings that are under way, and the newest 200 that have ended, oldest first.
func (s *Service) List(ctx context.Context, projectID string) ([]wire.Landing, error) {
	if _, err := s.Workspace.Project(ctx, projectID); err != nil {
		return nil, err
	}
	records, err := s.recent(ctx, projectID)
	return shown(records), err
}

// Get returns one landing.
func (s *Service) Get(ctx context.Context, id string) (wire.Landing, error) {
	r, err := s.stored(ctx, id)
	if err != nil {
		return wire.Landing{}, err
	}
	return r.Landing, nil
}
