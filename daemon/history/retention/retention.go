// Package retention removes what has been idle for long.
//
// Checkpoints, logs and run folders go after 30 days. A conversation goes only if the user
// has set a limit, and never while it is awake, open or pinned. No failure here is fatal:
// what one sweep leaves, the next finds again.
package retention

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"agentd/daemon/config"
	"agentd/daemon/system/keeper"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/daemon/worker"
	"agentd/store"
)

const (
	// leftoverDays is how long checkpoints, logs and run folders outlast their last use.
	leftoverDays  = 30
	ephemeralDays = 1

	firstSweep = time.Minute
	sweepEvery = 6 * time.Hour // a timer stands still while a laptop sleeps
)

// Sessions is what this package needs of a session.Manager.
type Sessions interface {
	Get(ctx context.Context, id string) (wire.Session, error)
	Expire(ctx context.Context, id string, before time.Time, dryRun bool) (expired bool, err error)
}

// Service sweeps. Set every field before use.
type Service struct {
	Days     int // zero keeps conversations for ever
	Paths    config.Paths
	DemoDir  string // where the demo agent keeps its conversations
	Log      *slog.Logger
	Store    *store.Store
	Sessions Sessions

	// CatchUp brings a session up to date with a terminal, where it may have been active.
	CatchUp           func(context.Context, wire.Session) error
	DeleteCheckpoints func(ctx context.Context, sessionID string) error

	sweeping sync.Mutex
	purger   worker.Job
}

func succeeded(w *wire.SweepResult, what string, err error) bool {
	if err != nil && !problem.Is(err, problem.UnknownSession) {
		w.Failures = append(w.Failures, what+": "+err.Error())
	}
	return err == nil
}

// Schedule has a worker sweep a while after the start, and then a few times a day, and another purge what is deleted.
func (s *Service) Schedule(workers *worker.Group) {
	worker.NewJob(workers, "retention", func(ctx context.Context) error {
		_, _ = s.Sweep(ctx, wire.SweepRequest{}) // it logs what failed
		return worker.Later(sweepEvery)
	}).WakeAfter(firstSweep)
	s.purger = worker.NewJob(workers, "purge", s.purge)
	s.purger.Wake() // for what the last daemon left
}

// Sweep removes what is due. It fails only if ctx ends.
func (s *Service) Sweep(ctx context.Context, r wire.SweepRequest) (wire.SweepResult, error) {
	s.sweeping.Lock()
	defer s.sweeping.Unlock()
	w := wire.SweepResult{DryRun: r.DryRun, Days: s.Days, Sessions: []wire.Session{}, Checkpoints: []string{}, Files: []string{}, Failures: []string{}}
	if r.Days > 0 {
		w.Days = r.Days
	}
	if w.Days > 0 {
		s.sweepSessions(ctx, &w, daysAgo(w.Days), s.idle(ctx, &w, daysAgo(w.Days), false))
	}
	s.sweepEphemeral(ctx, &w, daysAgo(ephemeralDays))
	s.sweepCheckpoints(ctx, &w, daysAgo(leftoverDays))
	s.sweepFiles(ctx, &w, daysAgo(leftoverDays))
	if !w.DryRun && len(w.Sessions)+len(w.Checkpoints)+len(w.Files) > 0 {
		s.Log.Info("swept", "sessions", len(w.Sessions), "checkpoints", len(w.Checkpoints), "files", len(w.Files))
	}
	if !w.DryRun && len(w.Sessions) > 0 {
		s.AwaitPurge(ctx)
	}
	if len(w.Failures) > 0 && ctx.Err() == nil {
		s.Log.Warn("the sweep left something behind", "failures", w.Failures)
	}
	return w, ctx.Err()
}

func daysAgo(days int) time.Time { return time.Now().AddDate(0, 0, -days) }

func (s *Service) idle(ctx context.Context, w *wire.SweepResult, before time.Time, checkpointed bool) []string {
	ids, err := store.Get(ctx, s.Store, func(tx *store.Tx) ([]string, error) { return tx.IdleSessions(before, checkpointed) })
	succeeded(w, "list idle sessions", err)
	return ids
}

func (s *Service) sweepSessions(ctx context.Context, w *wire.SweepResult, before time.Time, ids []string) {
	for _, id := range ids {
		old, err := s.Sessions.Get(ctx, id)
		if err == nil {
			err = s.CatchUp(ctx, old)
		}
		expired := false
		if err == nil {
			expired, err = s.Sessions.Expire(ctx, id, before, w.DryRun)
		}
		if succeeded(w, "session "+id, err) && expired {
			w.Sessions = append(w.Sessions, old)
		}
	}
}

// sweepEphemeral erases those that nobody stopped, because their agent was parked or the machine went down.
func (s *Service) sweepEphemeral(ctx context.Context, w *wire.SweepResult, before time.Time) {
	ids, err := store.Get(ctx, s.Store, func(tx *store.Tx) ([]string, error) { return tx.IdleEphemeral(before) })
	succeeded(w, "list ephemeral sessions", err)
	s.sweepSessions(ctx, w, before, slices.DeleteFunc(ids, func(id string) bool { return took(w, id) }))
}

func took(w *wire.SweepResult, id string) bool {
	return slices.ContainsFunc(w.Sessions, func(gone wire.Session) bool { return gone.ID == id })
}

func (s *Service) sweepCheckpoints(ctx context.Context, w *wire.SweepResult, before time.Time) {
	for _, id := range s.idle(ctx, w, before, true) {
		if took(w, id) {
			continue
		}
		if w.DryRun || succeeded(w, "the checkpoints of session "+id, s.DeleteCheckpoints(ctx, id)) {
			w.Checkpoints = append(w.Checkpoints, id)
		}
	}
}

// sweepFiles takes rotated logs, and the run folders that could not be removed when their process ended.
func (s *Service) sweepFiles(ctx context.Context, w *wire.SweepResult, before time.Time) {
	remove := func(path string, how func(string) error) {
		if lastChange(path).Before(before) && (w.DryRun || succeeded(w, path, how(path))) {
			w.Files = append(w.Files, path)
		}
	}
	rotated := strings.TrimSuffix(filepath.Base(s.Paths.Log), ".log") + "-*.log"
	entries, err := os.ReadDir(s.Paths.Home)
	succeeded(w, "list the logs", err)
	for _, entry := range entries {
		if matches, _ := filepath.Match(rotated, entry.Name()); matches {
			remove(filepath.Join(s.Paths.Home, entry.Name()), os.Remove)
		}
	}

	folders, listErr := keeper.Runs(s.Paths.Runs)
	open, err := store.Get(ctx, s.Store, (*store.Tx).RunIDs)
	if !succeeded(w, "list the runs", errors.Join(listErr, err)) {
		return
	}
	for _, folder := range folders {
		if !slices.Contains(open, filepath.Base(folder)) {
			remove(folder, removeRun)
		}
	}
}

func removeRun(folder string) error {
	run, err := keeper.Adopt(folder)
	if err != nil {
		return err
	}
	return run.Remove()
}

// lastChange is when a file, or a folder or anything directly in it, last changed; or now, if that is unknown.
func lastChange(path string) time.Time {
	info, err := os.Stat(path)
	if err != nil {
		return time.Now()
	}
	last := info.ModTime()
	entries, _ := os.ReadDir(path) // a file has none
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && info.ModTime().After(last) {
			last = info.ModTime()
		}
	}
	return last
}
