// Package radar finds the work that would not merge. It runs beside the sessions, and nothing waits for it.
package radar

import (
	"context"
	"log/slog"
	"maps"
	"sync"
	"time"

	"agentd/daemon/system/git"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/daemon/worker"
	"agentd/daemon/workspace"
	"agentd/patch"
	"agentd/store"
)

const (
	// maxWatched is how many worktrees of a project the radar compares, the most recently active first.
	maxWatched = 50
	// snapshotLife is how long one worktree's snapshot serves for the turns of the others.
	snapshotLife = 30 * time.Second
)

// Sessions lists the sessions, whose worktrees are those to watch.
type Sessions interface {
	List(context.Context, store.SessionFilter) ([]wire.Session, error)
}

// Options is what a Radar is built from.
type Options struct {
	Log       *slog.Logger
	Store     *store.Store
	Feed      *patch.Feed
	Workers   *worker.Group
	Workspace *workspace.Service
	Sessions  Sessions
}

// Radar is safe for concurrent use.
type Radar struct {
	Options
	scanning worker.Locks          // by project
	due      *worker.Queue[string] // projects

	mu        sync.Mutex
	touched   map[string]bool      // worktrees
	snapshots map[string]*snapshot // by worktree
}

type snapshot struct {
	git.Snapshot
	taken time.Time
}

// New returns a radar that publishes its pairs on the feed.
func New(o Options) *Radar {
	r := &Radar{Options: o, touched: map[string]bool{}, snapshots: map[string]*snapshot{}}
	r.due = worker.NewQueue(o.Workers, worker.Options{Name: "radar"}, r.rescan)
	for collection, pairsOf := range radarCollections {
		collection.Provide(o.Feed, func(ctx context.Context) ([]wire.BranchPair, error) {
			report, err := r.stored(ctx, "")
			return pairsOf(report), err
		})
	}
	return r
}

// radarCollections is what the radar publishes on the feed.
var radarCollections = map[*wire.Collection[wire.BranchPair]]func(wire.Radar) []wire.BranchPair{
	wire.Conflicts: func(r wire.Radar) []wire.BranchPair { return r.Conflicts },
	wire.Overlaps:  func(r wire.Radar) []wire.BranchPair { return r.Overlaps },
}

// Touch asks for a scan of a project in which a worktree has changed. It returns at once.
func (r *Radar) Touch(projectID, worktree string) {
	r.mu.Lock()
	r.touched[worktree] = true
	r.mu.Unlock()
	r.due.Add(projectID)
}

func (r *Radar) rescan(ctx context.Context, projectID string) error {
	r.mu.Lock()
	maps.DeleteFunc(r.snapshots, func(_ string, s *snapshot) bool { return time.Since(s.taken) > snapshotLife })
	r.mu.Unlock()
	_, err := r.scan(ctx, projectID, snapshotLife)
	return problem.Ignore(err) // the project or its repository is gone
}

// Conflicts compares a project's active worktrees, as they are now, with each other and with their bases.
func (r *Radar) Conflicts(ctx context.Context, projectID string) (wire.Radar, error) {
	report, err := r.scan(ctx, projectID, 0)
	return report, git.Explain(err)
}

func (r *Radar) scan(ctx context.Context, projectID string, maxAge time.Duration) (wire.Radar, error) {
	unlock, err := r.scanning.Lock(ctx, projectID)
	if err != nil {
		return wire.Radar{}, err
	}
	defer unlock()
	repo, err := r.Workspace.Repo(ctx, projectID)
	if err != nil {
		return wire.Radar{}, err
	}
	sessions, err := r.Sessions.List(ctx, store.SessionFilter{ProjectID: projectID, Mirrored: new(false), Archived: new(false), ByActivity: true})
	if err != nil {
		return wire.Radar{}, err
	}
	var watched []*work
	seen := map[string]bool{}
	for _, sess := range sessions {
		if seen[sess.Worktree] || sess.ReviewOf != "" || len(watched) == maxWatched {
			continue
		}
		seen[sess.Worktree] = true
		if w, err := r.workOf(ctx, sess, maxAge); err == nil {
			watched = append(watched, w)
		} else { // one that is gone or broken hides no other
			r.Log.DebugContext(ctx, "the conflict radar skips a worktree", "worktree", sess.Worktree, "error", err)
		}
	}
	report, err := compare(ctx, repo, projectID, watched)
	if err != nil {
		return report, err
	}
	return report, r.publish(ctx, projectID, report)
}

func (r *Radar) workOf(ctx context.Context, sess wire.Session, maxAge time.Duration) (*work, error) {
	c, err := r.Workspace.CheckoutAt(ctx, sess.ProjectID, sess.Worktree)
	if err != nil {
		return nil, err
	}
	r.mu.Lock()
	last := r.snapshots[c.Path]
	stale := last == nil || r.touched[c.Path] || time.Since(last.taken) >= maxAge
	delete(r.touched, c.Path)
	r.mu.Unlock()
	if stale {
		last = &snapshot{taken: time.Now()}
		if last.Snapshot, err = c.Git().Snapshot(ctx); err != nil {
			return nil, err
		}
		r.mu.Lock()
		r.snapshots[c.Path] = last
		r.mu.Unlock()
	}
	base, err := c.Baseline(ctx, last.Commit)
	return &work{branch: c.Name(), worktree: c.Path, sessionID: sess.ID, commit: last.Commit, tree: last.Tree, base: base}, err
}

func (r *Radar) stored(ctx context.Context, projectID string) (all wire.Radar, err error) {
	reports, err := store.Get(ctx, r.Store, func(tx *store.Tx) ([]wire.Radar, error) { return store.DecodeAll[wire.Radar](tx.Radars(projectID)) })
	for _, report := range reports {
		all.Conflicts, all.Overlaps = append(all.Conflicts, report.Conflicts...), append(all.Overlaps, report.Overlaps...)
	}
	return all, err
}

func (r *Radar) publish(ctx context.Context, projectID string, report wire.Radar) error {
	old, err := r.stored(ctx, projectID)
	if err != nil || wire.EncodeString(old) == wire.EncodeString(report) {
		return err
	}
	if err := r.Store.Write(ctx, func(tx *store.Tx) error { return tx.PutRadar(projectID, wire.EncodeString(report)) }); err != nil {
		return err
	}
	for collection, pairsOf := range radarCollections {
		was := map[string]string{}
		for _, pair := range pairsOf(old) {
			was[pair.ID] = wire.EncodeString(pair)
		}
		for _, pair := range pairsOf(report) {
			if was[pair.ID] != wire.EncodeString(pair) {
				collection.Put(r.Feed, pair)
			}
			delete(was, pair.ID)
		}
		for id := range was {
			collection.Remove(r.Feed, id)
		}
	}
	return nil
}
