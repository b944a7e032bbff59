// Package board is what a project's agents and its user know together: the goal, tasks, notes,
// who is at work, and which files they hold.
//
// Changes happen one at a time, each checked and written in one transaction, so a race for a task
// or a file has one winner. A change is on disk before it is published or
// acknowledged. To an actor who is limited to a project, nothing of another project exists.
package board

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"agentd/daemon/agents"
	"agentd/daemon/system/git"
	"agentd/daemon/wire"
	"agentd/daemon/worker"
	"agentd/daemon/workspace"
	"agentd/patch"
	"agentd/providers"
	"agentd/store"
)

// Sessions is what this package needs of a session.Manager.
type Sessions interface {
	Get(ctx context.Context, id string) (wire.Session, error)
	Note(ctx context.Context, id string, e providers.Entry) error
}

// Workspace is what this package needs of a workspace.Service.
type Workspace interface {
	Project(ctx context.Context, id string) (workspace.Project, error)
	Projects(ctx context.Context) ([]workspace.Project, error)
	Repo(ctx context.Context, projectID string) (*git.Repo, error)
}

// Options is what a Service is built from.
type Options struct {
	Log        *slog.Logger
	Store      *store.Store
	Feed       *patch.Feed
	Background *worker.Group
	Agents     *agents.Roster
	Workspace  Workspace
	Sessions   Sessions
	Silence    time.Duration // how long an outside worker may go without a call before it is gone
}

// Service is safe for concurrent use.
type Service struct {
	Options
	TaskChanged worker.Topic[string] // gets the project's id when a task is added, changed or deleted
	NoteChanged worker.Topic[string] // likewise for a note

	startedAt time.Time
	sessions  *worker.Queue[string]
	timeouts  worker.Job
	editsSeen map[string]int64 // by awake session: the revision up to which its edits were read; only that queue uses it

	changing sync.Mutex // so that changes are published in the order of their commits
}

// New returns a service that watches every agent. Call it before the sessions are recovered.
func New(o Options) *Service {
	s := &Service{Options: o, startedAt: store.Now(), editsSeen: map[string]int64{}}
	provide[wire.Board](s, 0)
	provide[wire.Task](s, recentHistory)
	provide[wire.Note](s, recentHistory)
	provide[storedWorker](s, 0)
	provide[wire.Claim](s, 0)
	s.addWorkers()
	return s
}

// User is the user as an actor.
func User() wire.Actor { return wire.Actor{Kind: wire.ByUser, Name: "the user"} }

// Agentd is the daemon as an actor.
func Agentd() wire.Actor { return wire.Actor{Kind: wire.ByAgentd, Name: "agentd"} }
