package mirror

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"agentd/daemon/worker/pace"
	"agentd/store"
)

const (
	importsCollection = "imports"
	importID          = "mirror"
	importedSetting   = "mirror_imported"

	registerAtOnce = 256
	// A catch-up that is smaller than this is over before anyone could read of it.
	announceBytes = 16 << 20
)

// Import is the progress of the first import, or of a large catch-up.
type Import struct {
	ID         string `json:"id"`
	First      bool   `json:"first" doc:"These are the conversations from before agentd's first start"`
	FilesDone  int    `json:"files_done"`
	FilesTotal int    `json:"files_total" doc:"0 while the folders are being listed"`
	BytesDone  int64  `json:"bytes_done"`
	BytesTotal int64  `json:"bytes_total"`
}

// backlog is the work that no one waits for line by line.
type backlog struct {
	more    signal
	publish func(*Import)

	mu       sync.Mutex
	files    []file // not registered yet
	jobs     []job  // the most urgent last
	progress Import
	shown    bool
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
	if b.shown = b.shown || b.progress.BytesTotal >= announceBytes; b.shown {
		b.publish(b.current())
	}
}

func (b *backlog) current() *Import {
	if !b.shown {
		return nil
	}
	progress := b.progress
	progress.ID = importID
	return &progress
}

func (b *backlog) addFiles(files []file) {
	b.change(func() { b.files = append(b.files, files...) })
	b.more.raise()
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
	b.more.raise()
}

// next takes all files if there are any, since only then is it known what is newest, and otherwise one job.
func (b *backlog) next() (files []file, j job, ok bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if files, b.files = b.files, nil; len(files) > 0 || len(b.jobs) == 0 {
		return files, j, len(files) > 0
	}
	last := len(b.jobs) - 1
	j, b.jobs = b.jobs[last], b.jobs[:last]
	return nil, j, true
}

// finish ends the progress, and returns it if it was shown.
func (b *backlog) finish() (done *Import) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(b.files)+len(b.jobs) > 0 {
		return nil
	}
	done, b.progress, b.shown, b.jobs = b.current(), Import{}, false, nil
	b.publish(nil)
	return done
}

func (m *Service) workOffBacklog(ctx context.Context) {
	for {
		select {
		case <-m.backlog.more:
		case <-ctx.Done():
			return
		}
		began := time.Now()
		var importing errgroup.Group
		importing.SetLimit(2) // one decodes while the other commits
		for files, j, ok := m.backlog.next(); ok && ctx.Err() == nil; files, j, ok = m.backlog.next() {
			switch {
			case len(files) > 0:
				m.registerAll(ctx, files)
			case j.own: // over before the next begins; see byUrgency
				m.importOne(ctx, j)
			default:
				importing.Go(func() error { m.importOne(ctx, j); return nil })
			}
		}
		_ = importing.Wait() // none returns an error
		if ctx.Err() == nil {
			m.concludeImport(ctx, began)
		}
	}
}

func (m *Service) registerAll(ctx context.Context, files []file) {
	var all []job
	for some := range slices.Chunk(files, registerAtOnce) {
		m.persist(ctx, func() error {
			jobs, err := m.register(ctx, some)
			if err == nil {
				all = slices.AppendSeq(all, maps.Values(jobs))
			}
			return err
		})
	}
	m.backlog.add(all...)
}

func (m *Service) importOne(ctx context.Context, j job) {
	left := j.bytes
	advance := func(bytes int64) {
		bytes = min(bytes, left)
		left -= bytes
		m.backlog.change(func() { m.backlog.progress.BytesDone += bytes })
	}
	m.persist(ctx, func() error {
		unlock, err := m.reading.Lock(ctx, j.nativeID)
		if err != nil {
			return err
		}
		defer unlock()
		return m.readOrWait(ctx, j, advance)
	})
	advance(left)
	m.backlog.change(func() { m.backlog.progress.FilesDone += j.files })
}

// persist tries for as long as the storage is at fault. Any other failure must not hold up the rest.
func (m *Service) persist(ctx context.Context, work func() error) {
	for ctx.Err() == nil {
		err := work()
		if err == nil || ctx.Err() != nil {
			return
		}
		m.Log.Warn("cannot mirror a conversation", "error", err)
		if !isFault(err) {
			return
		}
		pace.Sleep(ctx, faultPause)
	}
}

func (m *Service) concludeImport(ctx context.Context, began time.Time) {
	done := m.backlog.finish()
	if done == nil {
		return
	}
	m.Log.Info("terminal conversations imported", "files", done.FilesDone, "bytes", done.BytesDone, "took", time.Since(began).String())
	if done.First {
		m.persist(ctx, func() error {
			return m.Store.Write(ctx, func(tx *store.Tx) error { return tx.PutSetting(importedSetting, "true") })
		})
	}
}

// expectFirstImport shows it from the start, so that the command that started the daemon can tell of it.
func (m *Service) expectFirstImport(ctx context.Context) error {
	if !slices.ContainsFunc(m.folders.describe(), func(f TranscriptFolder) bool { return f.Exists }) {
		return nil
	}
	_, err := store.Get(ctx, m.Store, func(tx *store.Tx) (string, error) { return tx.Setting(importedSetting) })
	imported, err := found(err)
	m.backlog.progress.First, m.backlog.shown = !imported, !imported
	return err
}

// Import returns the progress of the import that runs, or nil.
func (m *Service) Import() *Import {
	m.backlog.mu.Lock()
	defer m.backlog.mu.Unlock()
	return m.backlog.current()
}

func (m *Service) imports(context.Context) (map[string]any, error) {
	if progress := m.Import(); progress != nil {
		return map[string]any{importID: progress}, nil
	}
	return map[string]any{}, nil
}

func (m *Service) showImport(progress *Import) {
	if progress == nil {
		m.Feed.Remove(importsCollection, importID)
	} else {
		m.Feed.Put(importsCollection, importID, progress)
	}
}
