package search

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/daemon/worker"
	"agentd/providers"
	"agentd/store"
)

const (
	// The index waits for a pause in the conversations, but not for ever.
	quietPeriod = 50 * time.Millisecond
	maxDelay    = 3 * time.Second
	// slice is how long the backlog and the merging may go on before new changes get their turn.
	slice = 500 * time.Millisecond
	// How many batches may go ahead of the merging. Each slows every search, and every step of the merging, a little.
	quietUnmerged = 512
	busyUnmerged  = 64
)

// Each batch becomes a segment with its own list of words, so few large ones cost much the least.
var batches = worker.Batches{QuietBytes: 2 << 20, BusyBytes: 24 << 10, RestFactor: 3}

// Sessions is what this package needs of a session.Manager.
type Sessions interface {
	Get(ctx context.Context, id string) (wire.Session, error)
	ReadEntry(ctx context.Context, id string, index int) (e providers.Entry, err error)
}

// Index is the search index and the worker that feeds it. The worker has one key for all
// sessions, because a commit that covers many of them costs far less than one for each.
type Index struct {
	db        *store.Store
	sessions  Sessions
	job       worker.Job
	importing func() bool

	// Only the job uses these.
	resumed   bool     // the backlog has what the last daemon left
	backlog   []string // sessions that wait behind new changes
	pending   []string // sessions that are being indexed
	unmerged  int      // batches since no segments were left to merge; what the last daemon left counts as one
	lastBatch time.Time

	mu         sync.Mutex
	stale      map[string]bool
	lastChange time.Time
}

// New returns an index that catches up once the workers start. While importing is true it
// leaves mirrored sessions for later, since indexing them takes longer than reading them.
func New(db *store.Store, workers *worker.Group, sessions Sessions, importing func() bool) *Index {
	x := &Index{db: db, sessions: sessions, importing: importing, unmerged: 1, stale: map[string]bool{}}
	x.job = worker.NewJob(workers, "search", x.update)
	x.job.WakeAfter(quietPeriod) // start-up comes first
	return x
}

// SessionChanged has a session's new entries indexed.
func (x *Index) SessionChanged(id string) {
	x.mu.Lock()
	x.stale[id], x.lastChange = true, time.Now()
	x.mu.Unlock()
	x.job.Wake()
}

func (x *Index) quiet() bool {
	x.mu.Lock()
	defer x.mu.Unlock()
	return time.Since(x.lastChange) >= quietPeriod
}

// update indexes the sessions that have changed, and goes on with the work that can wait.
func (x *Index) update(ctx context.Context) (err error) {
	if !x.resumed {
		if x.backlog, err = store.Get(ctx, x.db, (*store.Tx).SessionsToIndex); err != nil {
			return err
		}
		x.resumed = true
	}
	if len(x.pending) == 0 {
		x.pending = x.nextSessions(ctx)
	} else {
		x.job.Wake() // this is a retry, which leaves newer changes to the next run
	}
	for len(x.pending) > 0 {
		if x.pending, err = x.indexBatch(ctx, x.pending); err != nil {
			return err
		}
	}
	return x.catchUp(ctx)
}

// catchUp indexes the backlog and then merges. That comes last because all can be
// found without it, and because merging many segments at once writes each word fewer times.
func (x *Index) catchUp(ctx context.Context) (err error) {
	for began := time.Now(); err == nil; {
		switch {
		case len(x.backlog) == 0 && x.unmerged == 0:
			return nil
		case len(x.backlog) > 0 && x.importing():
			x.job.WakeAfter(quietPeriod)
			return nil
		case time.Since(began) > slice:
			x.job.Wake()
			return nil
		case len(x.backlog) > 0:
			x.backlog, err = x.indexBatch(ctx, x.backlog)
		default:
			err = x.mergeStep(ctx)
		}
	}
	return err
}

// mustMerge reports whether the merging is too far behind. Even a long merge lets a batch through now and then.
func (x *Index) mustMerge() bool {
	behind := x.unmerged >= quietUnmerged || x.unmerged >= busyUnmerged && !x.quiet()
	return behind && time.Since(x.lastBatch) < maxDelay
}

func (x *Index) mergeStep(ctx context.Context) error {
	room, rest := batches.Begin(!x.quiet())
	var merged bool
	err := x.db.WriteIndex(ctx, func(tx *store.Tx) (err error) {
		merged, err = tx.TidyIndex(room)
		return err
	})
	if err == nil && !merged {
		x.unmerged = 0
	}
	rest(ctx)
	return err
}

func (x *Index) nextSessions(ctx context.Context) []string {
	if len(x.backlog) > 0 && !x.importing() {
		return x.takeStale(ctx)
	}
	for deadline := time.Now().Add(maxDelay); !x.quiet() && time.Now().Before(deadline); {
		if !worker.Sleep(ctx, quietPeriod) {
			return nil
		}
	}
	return x.takeStale(ctx)
}

// takeStale returns the sessions that have changed, less those that it puts in the backlog.
func (x *Index) takeStale(ctx context.Context) []string {
	x.mu.Lock()
	ids := slices.Collect(maps.Keys(x.stale))
	clear(x.stale)
	x.mu.Unlock()
	if !x.importing() {
		return ids
	}
	return slices.DeleteFunc(ids, func(id string) bool {
		s, err := x.sessions.Get(ctx, id)
		mirrored := err == nil && !s.Own()
		if mirrored {
			x.backlog = append(x.backlog, id)
		}
		return mirrored
	})
}

// piece is a stretch of one session, ready for the index.
type piece struct {
	sessionID string
	projectID string
	rows      []store.SearchRow
	last      store.Entry
}

// indexBatch commits one batch, unless the merging must catch up first. It returns the sessions that still have more.
func (x *Index) indexBatch(ctx context.Context, pending []string) ([]string, error) {
	if x.mustMerge() {
		return pending, x.mergeStep(ctx)
	}
	x.lastBatch = time.Now()
	room, rest := batches.Begin(!x.quiet())
	var pieces []piece
	left, taken := pending, map[string]bool{}
	for len(left) > 0 && room > 0 {
		if taken[left[0]] { // the backlog may name it again, and its cursor moves only with the commit
			left = left[1:]
			continue
		}
		taken[left[0]] = true
		p, size, err := x.nextPiece(ctx, left[0], room)
		if problem.Ignore(err) != nil { // a refusal means that it was deleted
			return pending, err
		}
		if size > 0 {
			pieces = append(pieces, p)
		}
		room -= size
		if room > 0 {
			left = left[1:]
		}
	}
	if err := x.commit(ctx, pieces); err != nil {
		return pending, err
	}
	rest(ctx)
	return left, nil
}

func (x *Index) nextPiece(ctx context.Context, id string, room int) (p piece, size int, err error) {
	entries, err := store.Get(ctx, x.db, func(tx *store.Tx) ([]store.Unindexed, error) { return tx.UnindexedEntries(id, room) })
	if err != nil || len(entries) == 0 {
		return p, 0, err
	}
	s, err := x.sessions.Get(ctx, id)
	if err != nil || s.Ephemeral {
		return p, 0, err
	}
	p = piece{sessionID: id, projectID: s.ProjectID, last: entries[len(entries)-1].Entry}
	for _, row := range entries {
		size += max(len(row.Data), row.Size)
		e, err := x.read(ctx, id, row.Entry)
		if err != nil {
			return p, 0, err
		}
		if text := textOf(e); text != "" {
			words := strings.Join(tags(s.ProjectID, id, s.Agent, e.Type), " ")
			p.rows = append(p.rows, store.SearchRow{Key: row.SearchKey, Text: indexable(text), Tags: words})
		}
	}
	return p, size, nil
}

func (x *Index) commit(ctx context.Context, pieces []piece) error {
	if len(pieces) == 0 {
		return nil
	}
	x.unmerged++
	return x.db.WriteIndex(ctx, func(tx *store.Tx) error {
		var rows []store.SearchRow
		for _, p := range pieces {
			if exists, err := tx.MoveSearchCursor(p.sessionID, p.projectID, p.last.Rev, p.last.Index); err != nil {
				return err
			} else if exists {
				rows = append(rows, p.rows...)
			}
		}
		slices.SortFunc(rows, func(a, b store.SearchRow) int { return cmp.Compare(a.Key, b.Key) })
		for _, row := range rows {
			if err := tx.PutSearchRow(row); err != nil {
				return err
			}
		}
		return nil
	})
}
