package search

import (
	"cmp"
	"context"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"agentd/daemon/session"
	"agentd/daemon/wire/problem"
	"agentd/daemon/worker/pace"
	"agentd/store"
)

const (
	// The index waits for a lull in the conversations, but not for ever.
	lull     = 50 * time.Millisecond
	patience = 3 * time.Second
	// The backlog is taken so many sessions at a time, so that a new change never waits for all of it.
	backlogStep = 20
)

var batches = pace.Batches{QuietBytes: 512 << 10, BusyBytes: 24 << 10, RestFactor: 3}

// Index is the search index and the worker that feeds it.
type Index struct {
	db       *store.Store
	sessions *session.Manager
	log      *slog.Logger
	wake     chan struct{}

	importing func() bool
	backlog   []string // what the last daemon left, and what an import brought; only Run uses it

	mu         sync.Mutex
	stale      map[string]bool
	lastChange time.Time
}

// New returns an index that notes changes from now on. Run works them off. While importing is
// true it leaves mirrored sessions for later, since indexing them takes longer than reading them.
func New(db *store.Store, sessions *session.Manager, log *slog.Logger, importing func() bool) *Index {
	x := &Index{db: db, sessions: sessions, log: log, importing: importing, wake: make(chan struct{}, 1), stale: map[string]bool{}}
	sessions.Observe(func(id string) {
		x.mu.Lock()
		x.stale[id], x.lastChange = true, time.Now()
		x.mu.Unlock()
		x.nudge()
	})
	return x
}

func (x *Index) nudge() {
	select {
	case x.wake <- struct{}{}:
	default:
	}
}

func (x *Index) quiet() bool {
	x.mu.Lock()
	defer x.mu.Unlock()
	return time.Since(x.lastChange) >= lull
}

// Run indexes what the last daemon left, and then each change, until ctx ends.
func (x *Index) Run(ctx context.Context) error {
	if !pace.Sleep(ctx, lull) { // start-up comes first
		return nil
	}
	var pending []string
	var err error
	if x.backlog, err = store.Get(ctx, x.db, (*store.Tx).SessionsToIndex); err != nil {
		return err
	}
	for ctx.Err() == nil {
		if len(pending) == 0 {
			pending = x.nextSessions(ctx)
		} else if pending, err = x.indexBatch(ctx, pending); err != nil && ctx.Err() == nil {
			x.log.Warn("cannot index for search; trying again", "error", err)
			pace.Sleep(ctx, patience)
		}
	}
	return nil
}

// nextSessions waits for work: the sessions that have changed, and a step of the backlog.
func (x *Index) nextSessions(ctx context.Context) []string {
	var recheck <-chan time.Time
	switch {
	case len(x.backlog) > 0 && !x.importing():
		step := x.backlog[:min(len(x.backlog), backlogStep)]
		x.backlog = x.backlog[len(step):]
		return append(x.takeStale(ctx), step...)
	case len(x.backlog) > 0:
		recheck = time.After(patience)
	}
	select {
	case <-x.wake:
	case <-recheck:
	case <-ctx.Done():
		return nil
	}
	for deadline := time.Now().Add(patience); !x.quiet() && time.Now().Before(deadline); {
		if !pace.Sleep(ctx, lull) {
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

// indexBatch commits one batch, and returns the sessions that still have more.
func (x *Index) indexBatch(ctx context.Context, pending []string) ([]string, error) {
	room, rest := batches.Begin(!x.quiet())
	var pieces []piece
	left := pending
	for len(left) > 0 && room > 0 {
		p, size, err := x.nextPiece(ctx, left[0], room)
		if err != nil && problem.Code(err) == "" { // a refusal means that it was deleted
			return pending, err
		}
		if size > 0 {
			pieces = append(pieces, p)
		}
		if room -= size; room > 0 {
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
		size += len(row.Data)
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
	return x.db.Write(ctx, func(tx *store.Tx) error {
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
