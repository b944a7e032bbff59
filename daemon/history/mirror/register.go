package mirror

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"slices"

	"agentd/daemon/wire"
	"agentd/providers"
	"agentd/store"
)

// job is a conversation that has something unread.
type job struct {
	nativeID string
	files    int
	bytes    int64
	modified int64
	own      bool // agentd has run it
}

func (j job) plus(k job) job {
	return job{k.nativeID, j.files + k.files, j.bytes + k.bytes, max(j.modified, k.modified), j.own || k.own}
}

// register ties changed files to their conversations, and returns those that are to be read.
func (m *Service) register(ctx context.Context, files []file) (map[string]job, error) {
	m.registering.Lock()
	defer m.registering.Unlock()
	known, err := m.rowsOf(ctx, files)
	if err != nil {
		return nil, err
	}
	jobs := map[string]job{}
	var placed, skipped []store.Transcript
	for _, f := range files {
		before := known[f.Key]
		row, usable := m.rowOf(f, before)
		if usable && row != before {
			intruder, err := m.intrudes(ctx, row, before)
			if err != nil {
				return nil, err
			}
			usable = !intruder
		}
		if !usable {
			continue
		}
		known[f.Key] = row
		if row != before {
			placed = append(placed, row)
		}
		switch {
		case row.FileStamp == f.stamp, m.excluded.cover(factsOf(row).Cwd):
		case row.NativeID == "": // its conversation is not known yet
			row.FileStamp = f.stamp
			skipped = append(skipped, row)
		default:
			unread := max(f.stamp.Size-row.Size, 0)
			jobs[row.NativeID] = jobs[row.NativeID].plus(job{nativeID: row.NativeID, files: 1, bytes: unread, modified: f.stamp.Modified})
		}
	}
	if err := m.saveRows(ctx, placed, skipped); err != nil {
		return nil, err
	}
	return jobs, m.Store.Read(ctx, func(tx *store.Tx) error { return classifyJobs(tx, jobs) })
}

func (m *Service) rowsOf(ctx context.Context, files []file) (map[string]store.Transcript, error) {
	rows := map[string]store.Transcript{}
	return rows, m.Store.Read(ctx, func(tx *store.Tx) error {
		for _, f := range files {
			row, err := tx.Transcript(f.Key)
			if _, err := found(err); err != nil {
				return err
			}
			rows[f.Key] = row
		}
		return nil
	})
}

func (m *Service) saveRows(ctx context.Context, placed, skipped []store.Transcript) error {
	if len(placed)+len(skipped) == 0 {
		return nil
	}
	return m.Store.Write(ctx, func(tx *store.Tx) (err error) {
		for _, row := range placed {
			err = cmp.Or(err, tx.PlaceTranscript(row))
		}
		for _, row := range skipped {
			err = cmp.Or(err, tx.AdvanceTranscript(row))
		}
		return err
	})
}

// classifyJobs drops the conversations whose session was deleted, and marks agentd's own.
func classifyJobs(tx *store.Tx, jobs map[string]job) error {
	for id, j := range jobs {
		switch o, _, err := ownerOf(tx, id); {
		case err != nil:
			return err
		case o.deleted:
			delete(jobs, id)
		case o.sessionID != "":
			j.own = len(o.changes) > 0
			jobs[id] = j
		}
	}
	return nil
}

// rowOf returns a file's row as it should be now. Of two files with one key, the newer counts.
func (m *Service) rowOf(f file, row store.Transcript) (_ store.Transcript, usable bool) {
	if row.Path != f.Path {
		if other, err := os.Stat(row.Path); err == nil && stampOf(other).Modified >= f.stamp.Modified {
			return row, false
		}
	}
	row.Key, row.Agent, row.Path, row.Progress = f.Key, f.root.agent, f.Path, cmp.Or(row.Progress, "{}")
	if row.FileStamp == f.stamp || factsOf(row).Cwd != "" {
		return row, true
	}
	facts, identified, err := m.identify(f)
	if err != nil {
		m.unreadable(f.Path, err)
		return row, false
	}
	row.Facts = wire.EncodeString(facts)
	if identified {
		row.NativeID = cmp.Or(facts.ParentID, f.NativeID)
	}
	return row, true
}

// identify reads a file as far as it takes to learn its folder, and with that whose it is.
// A file that holds only bookkeeping is not identified yet.
func (m *Service) identify(f file) (facts providers.Facts, identified bool, err error) {
	s, err := m.open(f.root.format, f.Transcript, progress{})
	if err != nil {
		return facts, false, err
	}
	defer s.close()
	for {
		l, more, err := s.read()
		if !more {
			return facts, identified, err
		}
		all := s.decoder.Facts()
		facts = providers.Facts{Cwd: all.Cwd, ParentID: all.ParentID, SubAgent: all.SubAgent, Base: all.Base}
		if facts.Cwd != "" || slices.ContainsFunc(l.Events, is[providers.Put]) {
			return facts, true, nil
		}
		identified = identified || slices.ContainsFunc(l.Events, is[providers.Damaged])
	}
}

func factsOf(row store.Transcript) (facts providers.Facts) {
	_ = json.Unmarshal([]byte(row.Facts), &facts) // a file that is new has none
	return facts
}

func is[T providers.Event](event providers.Event) bool {
	_, ok := event.(T)
	return ok
}
