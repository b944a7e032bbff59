// Package workspace knows projects and their checkouts.
//
// Any path in a repository or its worktrees names one project, and a branch has one checkout,
// however many requests race for it. Nothing that a repository configures is run before its user
// trusts it. A worktree that agentd did not make is never removed, and work is never lost with one that it did.
package workspace

import (
	"log/slog"
	"os"
	"path/filepath"
	"sync"

	"agentd/daemon/config"
	"agentd/daemon/place"
	"agentd/daemon/system/fspath"
	"agentd/daemon/system/process"
	"agentd/daemon/wire"
	"agentd/daemon/worker"
	"agentd/daemon/workspace/command"
	"agentd/patch"
	"agentd/store"
)

// OwnRefs holds every ref that agentd makes.
const OwnRefs = "refs/agentd/"

// Options is what a Service needs besides the store.
type Options struct {
	Dir      string                    // where worktrees are made
	Checks   string                    // where the logs of checks are kept
	Projects map[string]config.Project // the user's own settings, by the main checkout's path
	Env      process.Env               // of git and a project's commands; nil means this process's own
	Tokens   process.Env               // the forges', which git gets besides, and no command
	Log      *slog.Logger

	Places       *place.Service // nil means only the host
	DefaultPlace string

	SeesRemoved bool // for uninstalling, a removed project is still one
}

// Service keeps the projects. It publishes them on the feed as "projects".
type Service struct {
	Runs   *command.Runner // of the projects' commands
	Places *place.Service

	// Changed gets a project's id after any change to it, such as its trust. Added gets it only if it is new.
	Changed, Added worker.Topic[string]

	db   *store.Store
	feed *patch.Feed
	opts Options

	tenants []Tenant

	publishing sync.Mutex   // keeps a project's commits and their publication in one order
	making     worker.Locks // by project: one at a time adds or removes a worktree
	leases     worker.Locks // by checkout
	recording  worker.Locks // by worktree: one at a time uses its checkpoint cache
	allotting  sync.Mutex   // one at a time chooses ports
}

// New returns a Service.
func New(db *store.Store, feed *patch.Feed, opts Options) *Service {
	if opts.Log == nil {
		opts.Log = slog.New(slog.DiscardHandler)
	}
	if opts.Env == nil {
		opts.Env = process.NewEnv(os.Environ())
	}
	if opts.Places == nil {
		opts.Places = place.New(opts.Log, config.In(filepath.Dir(opts.Dir)), nil)
	}
	opts.Dir = fspath.Real(opts.Dir)
	s := &Service{db: db, feed: feed, opts: opts, Places: opts.Places, Runs: command.NewRunner(digest(opts.Dir)[:12], feed)}
	s.Places.Owner = owner{s}
	wire.Projects.Provide(feed, s.ListProjects)
	return s
}
