package mirror

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"agentd/daemon/wire"
	"agentd/daemon/worker"
	"agentd/store"
)

const (
	importID        = "mirror"
	importedSetting = "mirror_imported"

	registerAtOnce = 256
	// A catch-up that is smaller than this is over before anyone could read of it.
	announceBytes = 16 << 20
)

// backlog is the work that no one waits for line by line.
type backlog struct {
	job     worker.Job
	publish func(*wire.ImportProgress)

	unrecorded bool // the first import is over, and the store does not say so yet; only the job uses it

	mu       sync.Mutex
	files    []file // not registered yet
	jobs     []job  // the most urgent last
	progress wire.ImportProgress
	shown    bool
	scanned  bool // until then, an empty backlog does not mean that the import is over
}

// byUrgency puts the newest first, but agentd's own before all: a fork may have copied
// their responses, which have to be known as counted by then.
func byUrgency(a, b job) int {
	switch {
	case a.own && !b.own:
		return -1
	case b.own && !a.own:
		return 1
	}
	return cmp.Compare(b.modified, a.modified)
}

// change runs under the lock, and shows the progress that follows.
func (b *backlog) change(apply func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	apply()
	b.shown = b.shown || b.progress.BytesTotal >= announceBytes
	if b.shown {
		b.publish(b.current())
	}
}

func (b *backlog) current() *wire.ImportProgress {
	if !b.shown {
		return nil
	}
	progress := b.progress
	progress.ID = importID
	return &progress
}

func (b *backlog) addFiles(files []file) {
	b.change(func() { b.files, b.scanned = append(b.files, files...), true })
	b.job.Wake()
}

func (b *backlog) add(jobs ...job) {
	b.change(func() {
		merged := map[string]job{}
		for _, j := range slices.Concat(b.jobs, jobs) {
			merged[j.nativeID] = merged[j.nativeID].plus(j)
		}
		b.jobs = slices.SortedFunc(maps.Values(merged), func(a, b job) int { return byUrgency(b, a) })
		for _, j := range jobs {
			b.progress.FilesTotal += j.files
			b.progress.BytesTotal += j.bytes
		}
	})
	b.job.Wake()
}

// next takes all files if there are any, since only then is it known what is newest, and otherwise one job.
func (b *backlog) next() (files []file, j job, ok bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	files, b.files = b.files, nil
	if len(files) > 0 || len(b.jobs) == 0 {
		return files, j, len(files) > 0
	}
	last := len(b.jobs) - 1
	j, b.jobs = b.jobs[last], b.jobs[:last]
	return nil, j, true
}

// finish ends the progress if nothing is left, and returns it if it was shown.
func (b *backlog) finish() (done *wire.ImportProgress) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if !b.scanned || len(b.files)+len(b.jobs) > 0 {
		return nil
	}
	done, b.progress, b.shown, b.jobs = b.current(), wire.ImportProgress{}, false, nil
	b.publish(nil)
	return done
}

// importBacklog empties the backlog. If the storage fails, the work that is left stays there for the retry.
func (m *Service) importBacklog(ctx context.Context) (err error) {
	began := time.Now()
	imports, failed := errgroup.WithContext(ctx)
	imports.SetLimit(2) // one decodes while the other commits
	for err == nil && failed.Err() == nil {
		files, j, ok := m.backlog.next()
		if !ok {
			break
		}
		switch {
		case len(files) > 0:
			err = m.registerAll(ctx, files)
		case j.own: // finished before the next begins; see byUrgency
			err = m.importOne(ctx, j)
		default:
			imports.Go(func() error { return m.importOne(ctx, j) })
		}
	}
	if err := cmp.Or(imports.Wait(), err, ctx.Err()); err != nil {
		return err
	}
	if done := m.backlog.finish(); done != nil {
		m.Log.Info("terminal conversations imported", "files", done.FilesDone, "bytes", done.BytesDone, "took", time.Since(began).String())
		m.backlog.unrecorded = m.backlog.unrecorded || done.First
	}
	if m.backlog.unrecorded {
		err = m.Store.Write(ctx, func(tx *store.Tx) error { return tx.PutSetting(importedSetting, "true") })
		m.backlog.unrecorded = err != nil
	}
	m.counting.Lock()
	defer m.counting.Unlock()
	return cmp.Or(err, m.responses.File(ctx, m.Store, 1))
}

func (m *Service) registerAll(ctx context.Context, files []file) error {
	var all []job
	for some := range slices.Chunk(files, registerAtOnce) {
		jobs, err := m.register(ctx, some)
		if m.mustRetry(ctx, err) {
			m.backlog.addFiles(files)
			return err
		}
		all = slices.AppendSeq(all, maps.Values(jobs))
	}
	m.backlog.add(all...)
	return nil
}

func (m *Service) importOne(ctx context.Context, j job) error {
	b := &m.backlog
	advance := func(bytes int64) {
		bytes = min(bytes, j.bytes)
		j.bytes -= bytes
		b.change(func() { b.progress.BytesDone += bytes })
	}
	err := m.lockAndRead(ctx, j, advance)
	if m.mustRetry(ctx, err) {
		b.change(func() { b.jobs = append(b.jobs, j) })
		return err
	}
	advance(j.bytes)
	b.change(func() { b.progress.FilesDone += j.files })
	return nil
}

// mustRetry reports whether the storage is at fault. Any other failure is logged, and must not hold up the rest.
func (m *Service) mustRetry(ctx context.Context, err error) bool {
	if err == nil {
		return false
	}
	if _, fault := errors.AsType[*store.FaultError](err); fault || ctx.Err() != nil {
		return true
	}
	m.Log.Warn("cannot mirror a conversation", "error", err)
	return false
}

// expectFirstImport shows it from the start, so that the command that started the daemon can tell of it.
func (m *Service) expectFirstImport(ctx context.Context) error {
	if !slices.ContainsFunc(m.folders.describe(), func(f wire.TranscriptFolder) bool { return f.Exists }) {
		return nil
	}
	imported, err := store.Get(ctx, m.Store, func(tx *store.Tx) (bool, error) { return store.Decode[bool](tx.Setting(importedSetting)) })
	m.backlog.progress.First, m.backlog.shown = !imported, !imported
	return err
}

// Import returns the progress of the import that runs, or nil.
func (m *Service) Import() *wire.ImportProgress {
	m.backlog.mu.Lock()
	defer m.backlog.mu.Unlock()
	return m.backlog.current()
}

func (m *Service) imports(context.Context) ([]wire.ImportProgress, error) {
	if progress := m.Import(); progress != nil {
		return []wire.ImportProgress{*progress}, nil
	}
	return nil, nil
}

func (m *Service) showImport(progress *wire.ImportProgress) {
	if progress == nil {
		wire.Imports.Remove(m.Feed, importID)
	} else {
		wire.Imports.Put(m.Feed, *progress)
	}
}
