package mirror

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"os"
	"slices"

	"agentd/daemon/worker"
	"agentd/providers"
	"agentd/store"
)

var batches = worker.Batches{QuietBytes: 512 << 10, BusyBytes: 32 << 10, RestFactor: 4}

// errStale means that the conversation's owner has changed since it was loaded.
var errStale = errors.New("the conversation has another owner now")

// notes is what is remembered of a conversation across its files. It is stored as JSON.
type notes struct {
	Title     string      `json:"title,omitempty"`    // the last that the mirror gave; any other is the user's
	Delegate  string      `json:"delegate,omitempty"` // the last call of a sub-agent
	Terminal  bool        `json:"terminal,omitempty"` // the last line was not from agentd's own process
	Copying   bool        `json:"copying,omitempty"`  // the last response was counted in another session
	Ancestors []*ancestor `json:"ancestors,omitempty"`
}

// pass reads all that is new in the files of one conversation, in the order in which it was written.
type pass struct {
	*Service
	nativeID string
	owner
	notes notes
	rows  []store.Transcript

	sources  []*source
	seen     map[string]bool // by markOf
	recalled bool            // seen has the lines of earlier passes too
	batch    batch
}

// read brings a conversation's session up to date. The caller holds its lock.
func (m *Service) read(ctx context.Context, nativeID string, advanced func(bytes int64)) error {
	for {
		p := &pass{Service: m, nativeID: nativeID, seen: map[string]bool{}}
		if err := p.run(ctx, advanced); !errors.Is(err, errStale) {
			return err
		}
	}
}

func (p *pass) run(ctx context.Context, advanced func(bytes int64)) error {
	if err := p.Store.Read(ctx, p.load); err != nil || p.deleted || slices.ContainsFunc(p.rows, p.isExcluded) {
		return err
	}
	if p.busy() {
		return errLater
	}
	defer func() {
		for _, s := range p.sources {
			s.close()
		}
	}()
	if err := p.openAll(ctx); err != nil || len(p.sources) == 0 {
		return err
	}
	for reported, more := p.position(), true; more; {
		room, rest := batches.Begin(p.Sessions.Streaming())
		var err error
		if more, err = p.fill(ctx, room); err == nil {
			err = p.commit(ctx)
		}
		if err != nil {
			return err
		}
		advanced(p.position() - reported)
		reported = p.position()
		if more {
			rest(ctx)
		}
	}
	return nil
}

func (p *pass) load(tx *store.Tx) (err error) {
	var stored string
	if p.owner, stored, err = ownerOf(tx, p.nativeID); err != nil {
		return err
	}
	if p.rows, err = tx.Transcripts(p.nativeID); err != nil {
		return err
	}
	if stored == "" {
		p.notes.Ancestors, err = p.ancestry(tx)
		return err
	}
	return json.Unmarshal([]byte(stored), &p.notes)
}

func (m *Service) isExcluded(row store.Transcript) bool { return m.excluded.cover(factsOf(row).Cwd) }

func (p *pass) position() (bytes int64) {
	for _, s := range p.sources {
		bytes += s.Cursor
	}
	return bytes
}

// openAll opens the files that have changed, after those that the conversation goes on from.
func (p *pass) openAll(ctx context.Context) error {
	if err := p.openAncestors(ctx); err != nil {
		return err
	}
	for _, row := range p.rows {
		var from progress
		if err := json.Unmarshal([]byte(row.Progress), &from); err != nil {
			return err
		}
		if hasChanged(row) {
			if s := p.openRow(row, from); s != nil {
				p.sources = append(p.sources, s)
			}
		}
	}
	if slices.ContainsFunc(p.sources, func(s *source) bool { return s.Replaced }) {
		return p.Store.Read(ctx, p.loadSeenLines)
	}
	return nil
}

func hasChanged(row store.Transcript) bool {
	info, err := os.Stat(row.Path)
	return err == nil && stampOf(info) != row.FileStamp
}

// openRow returns nil for a file that cannot be read, which must not cost the conversation its others.
func (m *Service) openRow(row store.Transcript, from progress) *source {
	agent, _ := m.Agents.Get(row.Agent) // it may have left the configuration
	format, keepsThem := agent.Protocol.(providers.Transcripts)
	if !keepsThem {
		return nil
	}
	t, _ := format.Recognise(row.Path)
	info, err := os.Stat(row.Path)
	var s *source
	if err == nil {
		s, err = m.open(format, t, from)
	}
	if err != nil {
		m.unreadable(row.Path, err)
		return nil
	}
	s.row, s.facts, s.stamp = row, factsOf(row), stampOf(info)
	return s
}

// fill takes lines until the batch is full, and reports whether more may follow.
func (p *pass) fill(ctx context.Context, room int) (more bool, err error) {
	p.batch = batch{raw: p.batch.raw[:0]}
	for p.batch.size < room {
		s, err := p.earliest()
		if s == nil || err != nil {
			return false, err
		}
		if !p.recalled && s.mayRepeat() {
			if err := p.Store.Read(ctx, p.loadSeenLines); err != nil {
				return false, err
			}
		}
		if p.reverts(s) || p.rewinds(s) {
			if p.batch.size > 0 { // what it undoes has to be stored first
				return true, nil
			}
			if p.batch.undo, err = p.undoneBy(ctx, s); err != nil {
				return false, err
			}
		}
		p.take(s, *s.head)
		s.head, s.Begun = nil, true
	}
	return true, ctx.Err()
}

// earliest finds the source whose line is next. A sub-agent whose file does not name the call
// that started it waits for the main file to tell, for as long as that has more.
func (p *pass) earliest() (next *source, err error) {
	var unplaced *source
	for _, s := range p.sources {
		if err := s.peek(len(p.sources) > 1); err != nil {
			return nil, err
		}
		switch {
		case s.head == nil:
		case s.facts.SubAgent != "" && s.Parent == "" && s.decoder.Facts().ToolUseID == "":
			unplaced = s
		case next == nil || s.head.Time.Before(next.head.Time):
			next = s
		}
	}
	if next == nil && unplaced != nil {
		unplaced.Parent = cmp.Or(p.notes.Delegate, unplaced.facts.SubAgent)
		return unplaced, nil
	}
	return next, nil
}
