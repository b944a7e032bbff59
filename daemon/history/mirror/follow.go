package mirror

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"slices"
	"sync"
	"time"

	"agentd/daemon/system/fspath"
	"agentd/daemon/worker"
	"agentd/store"
)

const (
	// Anything larger goes to the backlog, so that no new line waits behind it.
	maxLiveFiles = 64
	maxLiveBytes = 2 << 20

	gatherPause  = 20 * time.Millisecond // an agent writes several lines at once
	recheckPause = 200 * time.Millisecond
)

// errLater means that agentd's own agent may be writing the lines, which only its session can tell.
var errLater = errors.New("the conversation has to wait for a session")

// scan hands every file that has changed since it was read to the backlog.
func (m *Service) scan(ctx context.Context) {
	files := m.folders.all()
	if len(files) > 0 {
		stamps, _ := store.Get(ctx, m.Store, (*store.Tx).TranscriptStamps) // without them, each file is looked up
		files = slices.DeleteFunc(files, func(f file) bool { return stamps[f.Path] == f.stamp })
	}
	m.backlog.addFiles(files)
	m.titles.job.Wake()
	m.Log.Info("transcripts surveyed", "changed", len(files))
}

// follow reads each change as the kernel reports it.
func (m *Service) follow(ctx context.Context) {
	m.scan(ctx)
	m.locator.job.Wake()
	for {
		select {
		case <-m.folders.Changed():
			m.takeChanges(ctx)
			worker.Sleep(ctx, gatherPause)
		case <-ctx.Done():
			return
		}
	}
}

func (m *Service) takeChanges(ctx context.Context) {
	paths, gap := m.folders.Take()
	if gap {
		m.scan(ctx)
		return
	}
	var files []file
	for _, path := range paths {
		files = m.folders.at(files, path)
		if slices.ContainsFunc(m.folders.titleFiles, func(f titleFile) bool { return fspath.Within(path, f.path) }) {
			m.titles.job.Wake()
		}
	}
	if len(files) == 0 {
		return
	}
	if len(files) <= maxLiveFiles {
		if jobs, err := m.register(ctx, files); err == nil {
			m.readNow(ctx, jobs)
			return
		}
	}
	m.backlog.addFiles(files)
}

func (m *Service) readNow(ctx context.Context, jobs map[string]job) {
	for _, j := range slices.SortedFunc(maps.Values(jobs), byUrgency) {
		if j.bytes > maxLiveBytes || !m.tryRead(ctx, j) {
			m.backlog.add(j)
		}
	}
}

// tryRead reports false if it leaves the job to the backlog, which has the time to wait and to try again.
func (m *Service) tryRead(ctx context.Context, j job) bool {
	unlock, _ := m.reading.TryLock(j.nativeID)
	if unlock == nil {
		return false
	}
	defer unlock()
	return m.readOrWait(ctx, j, func(int64) {}) == nil
}

func (m *Service) readOrWait(ctx context.Context, j job, advanced func(bytes int64)) error {
	seen := m.waiting.changesSoFar()
	err := m.read(ctx, j.nativeID, advanced)
	if errors.Is(err, errLater) {
		m.waiting.add(j, seen)
		return nil
	}
	return err
}

// unreadable reports a file that is passed over until it changes.
func (m *Service) unreadable(path string, err error) {
	if !errors.Is(err, fs.ErrNotExist) {
		m.Log.Warn("cannot read a transcript", "path", path, "error", err)
	}
}

// waitlist holds the conversations that are tried again once a session has changed.
type waitlist struct {
	job worker.Job

	mu      sync.Mutex
	jobs    map[string]job
	changes uint64
}

func (m *Service) readWaiting(ctx context.Context) error {
	m.readNow(ctx, m.waiting.take())
	return nil
}

// SessionChanged has the conversations that wait for a session tried again.
func (m *Service) SessionChanged(string) {
	w := &m.waiting
	w.mu.Lock()
	defer w.mu.Unlock()
	w.changes++
	if len(w.jobs) > 0 {
		w.job.WakeAfter(recheckPause)
	}
}

func (w *waitlist) changesSoFar() uint64 {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.changes
}

// add takes changesSoFar from before the attempt, since the change that it waits for may be past.
func (w *waitlist) add(j job, seen uint64) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.jobs[j.nativeID] = j
	if seen != w.changes {
		w.job.WakeAfter(recheckPause)
	}
}

func (w *waitlist) take() (jobs map[string]job) {
	w.mu.Lock()
	defer w.mu.Unlock()
	jobs, w.jobs = w.jobs, map[string]job{}
	return jobs
}
