package session

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"log/slog"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"

	"agentd/daemon/agents"
	"agentd/daemon/config"
	"agentd/daemon/session/entrylog"
	"agentd/daemon/session/slots"
	"agentd/daemon/session/view"
	"agentd/daemon/system/keeper"
	"agentd/daemon/system/tail"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/daemon/worker"
	"agentd/daemon/workspace"
	"agentd/patch"
	"agentd/providers"
	"agentd/store"
)

// Options is what a Manager is built from.
type Options struct {
	Log       *slog.Logger
	Config    config.Config
	Paths     config.Paths
	Store     *store.Store
	Feed      *patch.Feed
	Workers   *worker.Group
	Watcher   *tail.Watcher
	Agents    *agents.Roster
	Workspace *workspace.Service
	Prices    providers.Prices
}

// Manager holds all sessions. It is safe for concurrent use.
type Manager struct {
	Options
	*view.Reader // no read waits for a session's loop

	Changed worker.Topic[string] // a session's id, after each commit to it that clients can see
	Erased  worker.Topic[string] // the id of each session whose rows were deleted

	// These two may be set before Recover. They run in a session's loop, so they must be quick.
	StandIn    StandIn
	InTerminal func(sessionID string) bool // a terminal of the daemon's has the conversation open

	newEvents   worker.Topic[string] // a session's id, after each commit that stored events
	hooks       []TurnHook           // these two are set before Recover, and only read after it
	launchHooks []LaunchHook

	boot         string
	hub          patch.Hub
	slots        slots.Places
	recovered    chan struct{} // closed once every run is adopted, and so counts towards max_running
	draining     atomic.Bool   // no turn starts any more
	lastOutputAt atomic.Int64  // when any agent's output was last read, in Unix milliseconds
	creating     sync.Mutex

	ctx        context.Context // ends the actors and their hooks
	cancel     context.CancelFunc
	goroutines sync.WaitGroup

	mu     sync.Mutex
	actors map[string]*actor
}

// New returns a manager that runs nothing until Recover.
func New(o Options) *Manager {
	m := &Manager{
		Options: o, boot: randomHex(3), slots: newSlots(o.Config),
		recovered: make(chan struct{}), actors: map[string]*actor{},
	}
	m.ctx, m.cancel = context.WithCancel(context.Background())
	m.Reader = view.New(o.Store, o.Feed, &m.hub)
	return m
}

func randomHex(bytes int) string {
	random := make([]byte, bytes)
	_, _ = rand.Read(random) // never fails
	return hex.EncodeToString(random)
}

// showInFeed keeps history that merely passes through, such as an import, out of the overview.
func (m *Manager) showInFeed(s wire.Session) {
	if s.Archived || !s.Own() && s.Status == wire.SessionDormant && !s.Pinned {
		wire.Sessions.Remove(m.Feed, s.ID)
		return
	}
	wire.Sessions.Put(m.Feed, s)
}

// Recover takes up every session that the last daemon left awake. It reads no other.
func (m *Manager) Recover(ctx context.Context) error {
	defer close(m.recovered)
	var awake, runs []string
	err := m.Store.Read(ctx, func(tx *store.Tx) (err error) {
		if awake, err = tx.AwakeSessionIDs(); err == nil {
			runs, err = tx.RunIDs()
		}
		return err
	})
	if err != nil {
		return err
	}
	m.removeStrayRuns(runs)
	m.forEach(awake, func(id string) error {
		return m.do(ctx, id, func(a *actor) error {
			a.mgr.slots.Keep(a.rec.Place, id, a.atWork(), false)
			return a.reconsider() // the last daemon may have died between storing a grant and applying it
		})
	})
	return nil
}

// removeStrayRuns ends the runs that the database has closed or, after a restore, never heard of.
func (m *Manager) removeStrayRuns(open []string) {
	folders, err := keeper.Runs(m.Paths.Runs)
	for _, folder := range folders {
		if slices.Contains(open, filepath.Base(folder)) {
			continue
		}
		process, failure := keeper.Adopt(folder)
		if failure == nil {
			failure = process.Remove()
		}
		err = errors.Join(err, failure)
	}
	if err != nil {
		m.Log.Warn("cannot remove a stray run", "error", err)
	}
}

// forEach works on many sessions at once. One that fails does not hold up the others.
func (m *Manager) forEach(ids []string, work func(id string) error) {
	var all sync.WaitGroup
	for _, id := range ids {
		all.Go(func() {
			if err := work(id); err != nil && !problem.Is(err, problem.UnknownSession) { // deleted meanwhile
				m.Log.Error("cannot reach a session", "session", id, "error", err)
			}
		})
	}
	all.Wait()
}

// Close lets go of every run. The agents go on, for the next daemon to adopt.
func (m *Manager) Close() {
	m.mu.Lock()
	m.cancel()
	m.mu.Unlock()
	m.goroutines.Wait()
}

// do runs fn in the session's loop, and returns once what it changed is stored.
func (m *Manager) do(ctx context.Context, id string, fn func(*actor) error) error {
	return m.call(ctx, id, nil, fn)
}

// call is do, for a session that is created from fresh if that is not nil.
func (m *Manager) call(ctx context.Context, id string, fresh *wire.Session, fn func(*actor) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	m.mu.Lock()
	if m.ctx.Err() != nil {
		m.mu.Unlock()
		return errClosing
	}
	a := m.actors[id]
	if a == nil {
		a = &actor{mgr: m, id: id, calls: make(chan call)}
		if fresh != nil {
			a.rec.Session, a.entries, a.loaded = *fresh, entrylog.New(&a.rec, &a.batch), true
		}
		m.actors[id] = a
		m.goroutines.Go(a.loop)
	}
	a.callers++
	m.mu.Unlock()

	c := call{fn: fn, done: make(chan error, 1)}
	select {
	case a.calls <- c:
		return <-c.done
	case <-m.ctx.Done():
		return errClosing
	}
}

func (m *Manager) retire(a *actor) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	if a.callers > 0 {
		return false
	}
	delete(m.actors, a.id)
	return true
}

// wait blocks until done is closed.
func (m *Manager) wait(ctx context.Context, done <-chan struct{}) error {
	select {
	case <-done:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	case <-m.ctx.Done():
		return errClosing
	}
}
