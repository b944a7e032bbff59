package mirror

import (
	"context"
	"errors"
	"maps"
	"os"
	"sync"

	"agentd/daemon/system/tail"
	"agentd/daemon/worker"
	"agentd/providers"
	"agentd/store"
)

const maxTitleLine = 64 << 10

// titleFile is where one agent names its conversations, apart from their transcripts.
type titleFile struct {
	path   string
	format providers.Titles
}

// titles is what those files say.
type titles struct {
	job     worker.Job
	applied map[string]string // only the job uses it

	mu     sync.Mutex
	stamps map[string]store.FileStamp
	byID   map[string]string
}

// titleOf returns the name that a conversation was last given, or "".
func (m *Service) titleOf(nativeID string) string {
	m.titles.mu.Lock()
	defer m.titles.mu.Unlock()
	m.readTitles()
	return m.titles.byID[nativeID]
}

// readTitles reads each file that has changed, from its start: it is small, and may have been rewritten.
func (m *Service) readTitles() {
	t := &m.titles
	for _, file := range m.folders.titleFiles {
		info, err := os.Stat(file.path)
		if err == nil && stampOf(info) != t.stamps[file.path] {
			t.stamps[file.path] = stampOf(info)
			err = file.readInto(t.byID)
		}
		if err != nil {
			m.unreadable(file.path, err)
		}
	}
}

func (f titleFile) readInto(byID map[string]string) error {
	reader, err := tail.Open(f.path, 0, maxTitleLine)
	if err != nil {
		return err
	}
	defer reader.Close()
	for whole := true; whole; {
		var next tail.Line
		if next, whole, err = reader.Next(); err != nil {
			return err
		} else if !whole {
			next.Data = reader.Rest()
		}
		if id, title := f.format.Title(trimLine(next.Data)); id != "" && title != "" {
			byID[id] = title
		}
	}
	return nil
}

// applyTitles renames the sessions whose conversations were renamed. One that is mirrored later asks by itself.
func (m *Service) applyTitles(ctx context.Context) (err error) {
	t := &m.titles
	t.mu.Lock()
	m.readTitles()
	current := maps.Clone(t.byID)
	t.mu.Unlock()
	for id, title := range current {
		if t.applied[id] == title {
			continue
		}
		failure := m.rename(ctx, id)
		if failure == nil {
			t.applied[id] = title
		}
		err = errors.Join(err, failure)
	}
	return err
}

func (m *Service) rename(ctx context.Context, nativeID string) error {
	unlock, err := m.reading.Lock(ctx, nativeID)
	if err != nil {
		return err
	}
	defer unlock()
	p := &pass{Service: m, nativeID: nativeID}
	if err := p.Store.Read(ctx, p.load); err != nil || p.sessionID == "" || p.facts().Title == p.notes.Title {
		return err
	}
	return p.commit(ctx)
}
