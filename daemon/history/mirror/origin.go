package mirror

import (
	"bytes"
	"context"
	"errors"
	"hash/crc32"
	"slices"
	"strconv"

	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/store"
)

// mark is what is kept beside a line that gave entries. It is stored as JSON.
type mark struct {
	ID        string `json:"id,omitempty"`
	Sum       uint64 `json:"sum,omitempty"` // stands in for an id
	ParentID  string `json:"parent_id,omitempty"`
	Sidechain bool   `json:"sidechain,omitempty"`
	End       int    `json:"end"` // the index after its entries
}

func markOf(l line) mark {
	m := mark{ID: l.ID, ParentID: l.ParentID, Sidechain: l.Sidechain}
	if l.ID == "" {
		m.Sum = uint64(len(l.raw))<<32 | uint64(crc32.ChecksumIEEE(l.raw))
	}
	return m
}

// name is the same for a line and its copy.
func (m mark) name() string {
	if m.ID != "" {
		return m.ID
	}
	return strconv.FormatUint(m.Sum, 36)
}

func unpackMarks(packed store.Packed) ([]mark, error) {
	data, err := packed.Unpack()
	return store.Decode[[]mark](string(data), err)
}

// loadSeenLines learns which lines the session has, since a file is being read again or repeats itself.
func (p *pass) loadSeenLines(tx *store.Tx) error {
	p.recalled = true
	return tx.EachBlockMarks(p.sessionID, p.nativeID, func(packed store.Packed) error {
		marks, err := unpackMarks(packed)
		for _, m := range marks {
			p.seen[m.name()] = true
		}
		return err
	})
}

// Origin returns the line that gave an entry.
func (m *Service) Origin(ctx context.Context, sessionID string, index int) (wire.EntryOrigin, error) {
	if _, err := m.Sessions.Entry(ctx, sessionID, index); err != nil {
		return wire.EntryOrigin{}, err
	}
	block, err := store.Get(ctx, m.Store, func(tx *store.Tx) (store.Block, error) { return tx.BlockOf(sessionID, index) })
	if errors.Is(err, store.ErrNotFound) {
		return wire.EntryOrigin{}, problem.NotMirrored.New("entry %d did not come from a transcript; only what was said in a terminal did", index)
	} else if err != nil {
		return wire.EntryOrigin{}, err
	}
	marks, marksErr := unpackMarks(block.Marks)
	lines, err := block.Lines.Unpack()
	if err = errors.Join(err, marksErr); err != nil {
		return wire.EntryOrigin{}, err
	}
	i := slices.IndexFunc(marks, func(m mark) bool { return m.End > index })
	raw := bytes.Split(lines, []byte("\n"))[i]
	return wire.EntryOrigin{NativeID: block.NativeID, ID: marks[i].ID, ParentID: marks[i].ParentID, Sidechain: marks[i].Sidechain, Line: string(raw)}, nil
}
