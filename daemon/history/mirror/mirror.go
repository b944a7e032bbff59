// Package mirror follows the transcripts that agents keep of their conversations in a terminal.
//
// Each conversation becomes one session. A file's cursor is committed with the entries that it
// gave, so a restart reads nothing twice, and each response of a model is counted once, in however
// many files it stands. What agentd's own process said is stored already, and is passed over.
// The agents' folders are only ever read, and only after the kernel has reported a change.
package mirror

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"sync"

	"agentd/daemon/agents"
	"agentd/daemon/session"
	"agentd/daemon/system/tail"
	"agentd/daemon/wire"
	"agentd/daemon/worker"
	"agentd/daemon/workspace"
	"agentd/patch"
	"agentd/store"
)

// Sessions is what this package needs of a session.Manager.
type Sessions interface {
	Edit(ctx context.Context, id string, change func(session.Draft) error) error
	Entry(ctx context.Context, id string, index int) (json.RawMessage, error)
	Get(ctx context.Context, id string) (wire.Session, error)
	HandOver(ctx context.Context, id string) (wire.Session, error)
	Import(ctx context.Context, s wire.Session, fill func(session.Draft) error) (string, error)
	Streaming() bool
}

// Workspace is what this package needs of a workspace.Service.
type Workspace interface {
	AddProject(ctx context.Context, path string) (p workspace.Project, added bool, err error)
	Projects(ctx context.Context) ([]workspace.Project, error)
}

// Options is what a Service is built from.
type Options struct {
	Enabled bool
	Exclude []string // folders, or patterns of them

	Log       *slog.Logger
	Store     *store.Store
	Feed      *patch.Feed
	Workers   *worker.Group
	Watcher   *tail.Watcher
	Agents    *agents.Roster
	Workspace Workspace
	Sessions  Sessions
}

// Service is the mirror. It is safe for concurrent use.
type Service struct {
	Options
	folders  *folders
	excluded exclusions
	backlog  backlog
	waiting  waitlist
	locator  locator
	titles   titles

	reading     worker.Locks // by conversation
	registering sync.Mutex

	counting  sync.Mutex // from asking whether a response was counted to the commit that counts it
	responses store.Responses
}

// New returns a mirror. Once the workers start it reads what has changed since the last daemon, and then each change.
func New(ctx context.Context, o Options) (*Service, error) {
	m := &Service{Options: o, folders: newFolders(o), excluded: exclusionsOf(o.Exclude)}
	m.backlog.job = worker.NewJob(o.Workers, "mirror-import", m.importBacklog)
	m.waiting = waitlist{job: worker.NewJob(o.Workers, "mirror-waiting", m.readWaiting), jobs: map[string]job{}}
	m.locator = locator{job: worker.NewJob(o.Workers, "mirror-projects", m.assignProjects), projects: map[string]string{}}
	m.titles = titles{
		job:     worker.NewJob(o.Workers, "mirror-titles", m.applyTitles),
		applied: map[string]string{}, stamps: map[string]store.FileStamp{}, byID: map[string]string{},
	}
	m.backlog.publish = m.showImport
	wire.Imports.Provide(o.Feed, m.imports)
	if o.Enabled {
		o.Workers.Go(m.follow)
	}
	return m, m.expectFirstImport(ctx)
}

// Coverage describes the mirror.
func (m *Service) Coverage(ctx context.Context) (wire.Mirror, error) {
	count, err := store.Get(ctx, m.Store, (*store.Tx).CountMirrored)
	return wire.Mirror{
		Enabled: m.Enabled, Folders: m.folders.describe(), Excluded: append([]string{}, m.Exclude...), Sessions: count, Import: m.Import(),
	}, err
}

// found turns a row that is not there from an error into false.
func found(err error) (bool, error) {
	if errors.Is(err, store.ErrNotFound) {
		return false, nil
	}
	return err == nil, err
}
