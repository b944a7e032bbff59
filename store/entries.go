package store

import (
	"database/sql"
	"time"

	"github.com/klauspost/compress/s2"
)

// Phase says whether an entry can still change by itself.
type Phase int

// The phases.
const (
	Settled Phase = iota
	Growing
	Asking
)

const partSize = 1 << 20

// Entry is an entry's row.
type Entry struct {
	Index int
	Rev   int64
	Type  string
	Phase Phase
	Key   string
	Data  []byte // cut; when read, a growing entry has its chunks too
	Size  int    // of the text, or a tool's input or output, uncut; only search reads it back

	// These are only written.
	Time     time.Time
	Tool     string
	Anchor   []byte
	Whole    []byte // nil unless Data is cut
	Replaces bool   // the index has a row already
}

// Chunk is a piece of a growing entry.
type Chunk struct {
	Index, Start int
	Shown        bool
	JSON         []byte
}

// selectEntries puts the chunks of a growing entry before the brace that ends its data.
const selectEntries = `SELECT idx AS "index", rev, type, phase, key, iif(phase != 1, data,
		concat(substr(data, 1, length(data) - 1), ',"chunks":[', (
			SELECT group_concat(chunk, ',' ORDER BY start) FROM chunks c
			WHERE c.session_id = e.session_id AND c.idx = e.idx AND shown), ']}')) AS data
	FROM entries e `

// PutEntry adds or replaces an entry. Once it no longer grows, its chunks are dropped.
func (tx *Tx) PutEntry(session string, e Entry) error {
	query := `INSERT INTO entries (session_id, idx, rev, time, type, tool, size, phase, key, anchor, data)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`
	if e.Replaces {
		query = `UPDATE entries SET rev = ?3, type = ?5, tool = ?6, size = ?7, phase = ?8, key = ?9, anchor = ?10, data = ?11
			WHERE session_id = ?1 AND idx = ?2`
	}
	anchor := sql.NullString{String: string(e.Anchor), Valid: e.Anchor != nil}
	err := tx.exec(query, session, e.Index, e.Rev, e.Time.UnixMicro(), e.Type, e.Tool, e.Size, int(e.Phase), e.Key, anchor, string(e.Data))
	if err != nil {
		return err
	}
	if e.Replaces && e.Phase != Growing {
		for _, table := range []string{"chunks", "entry_parts"} {
			if err := tx.exec(`DELETE FROM `+table+` WHERE session_id = ? AND idx = ?`, session, e.Index); err != nil {
				return err
			}
		}
	}
	var packed []byte
	for part := 0; part*partSize < len(e.Whole); part++ {
		packed = s2.Encode(packed[:cap(packed)], e.Whole[part*partSize:min(len(e.Whole), (part+1)*partSize)])
		if err := tx.exec(`INSERT INTO entry_parts VALUES (?, ?, ?, ?)`, session, e.Index, part, packed); err != nil {
			return err
		}
	}
	return nil
}

// AddChunk appends to a growing entry.
func (tx *Tx) AddChunk(session string, c Chunk) error {
	return tx.exec(`INSERT INTO chunks VALUES (?, ?, ?, ?, ?)`, session, c.Index, c.Start, c.Shown, string(c.JSON))
}

// Chunks returns all chunks of a growing entry as JSON strings, those beyond the cut too.
func (tx *Tx) Chunks(session string, index int) ([][]byte, error) {
	return all[[]byte](tx, `SELECT chunk FROM chunks WHERE session_id = ? AND idx = ? ORDER BY start`, session, index)
}

// Entry returns one entry as lists carry it, or ErrNotFound.
func (tx *Tx) Entry(session string, index int) (Entry, error) {
	return one[Entry](tx, selectEntries+`WHERE session_id = ? AND idx = ?`, session, index)
}

// WholeEntry returns the uncut form of a settled entry, or nil if it was never cut.
func (tx *Tx) WholeEntry(session string, index int) (whole []byte, err error) {
	err = each(tx, func(packed sql.RawBytes) error {
		part, err := s2.Decode(nil, packed)
		whole = append(whole, part...)
		return err
	}, `SELECT data FROM entry_parts WHERE session_id = ? AND idx = ? ORDER BY part`, session, index)
	return whole, err
}

// Entries returns those with from <= index < to, in order.
func (tx *Tx) Entries(session string, from, to int) ([]Entry, error) {
	return all[Entry](tx, selectEntries+`WHERE session_id = ? AND idx >= ? AND idx < ? ORDER BY idx`, session, from, to)
}

// UnsettledEntries returns those that grow or wait for an answer, in order.
func (tx *Tx) UnsettledEntries(session string) ([]Entry, error) {
	return all[Entry](tx, selectEntries+`INDEXED BY entries_unsettled WHERE session_id = ? AND phase > 0 ORDER BY idx`, session)
}

// ChangedEntries returns, oldest change first, about maxBytes of the entries that changed
// after the one at (rev, index). It reports whether more follow.
func (tx *Tx) ChangedEntries(session string, rev int64, index, maxBytes int) (page []Entry, more bool, err error) {
	err = each(tx, func(e Entry) error {
		if more = maxBytes <= 0; more {
			return errEnough
		}
		page, maxBytes = append(page, e), maxBytes-len(e.Data)
		return nil
	}, selectEntries+`WHERE session_id = ? AND (rev, idx) > (?, ?) ORDER BY rev, idx`, session, rev, index)
	return page, more, err
}

// CountChangedEntries counts the entries that changed after rev, up to limit.
func (tx *Tx) CountChangedEntries(session string, rev int64, limit int) (int, error) {
	return one[int](tx, `SELECT count(*) FROM (SELECT 1 FROM entries WHERE session_id = ? AND rev > ? LIMIT ?)`,
		session, rev, limit)
}

// EntryKeys maps the keys of the entries from an index on to their indexes.
func (tx *Tx) EntryKeys(session string, from int) (map[string]int, error) {
	keys := map[string]int{}
	err := each(tx, func(e Entry) error {
		keys[e.Key] = e.Index
		return nil
	}, `SELECT key, idx AS "index" FROM entries WHERE session_id = ? AND idx >= ? AND key != '' ORDER BY idx`, session, from)
	return keys, err
}

// EntryIndexByKey finds the last entry with a key, or returns ErrNotFound. It scans, newest first.
func (tx *Tx) EntryIndexByKey(session, key string) (int, error) {
	return one[int](tx, `SELECT idx FROM entries WHERE session_id = ? AND key = ? ORDER BY idx DESC LIMIT 1`, session, key)
}

// EachAnchorBefore visits the main agent's part of a conversation backwards from before an index,
// for as long as visit returns true. Only an entry that ends a turn can have an anchor.
func (tx *Tx) EachAnchorBefore(session string, index int, visit func(index int, anchor []byte) bool) error {
	return each(tx, func(e Entry) error {
		if visit(e.Index, e.Anchor) {
			return nil
		}
		return errEnough
	}, `SELECT idx AS "index", anchor FROM entries WHERE session_id = ? AND idx < ?
		AND type NOT IN ('system', 'error') AND data ->> 'parent_id' IS NULL AND data ->> 'kind' IS NOT 'plan'
		ORDER BY idx DESC`, session, index)
}

// MarkUndone sets or clears the mark of a rewind on from <= index < to.
func (tx *Tx) MarkUndone(session string, from, to int, undone bool, rev int64) error {
	return tx.exec(`UPDATE entries SET rev = ?5, data = iif(?4, json_set(data, '$.undone', json('true')), json_remove(data, '$.undone'))
		WHERE session_id = ?1 AND idx >= ?2 AND idx < ?3 AND (data ->> 'undone' IS NOT NULL) != ?4`, session, from, to, undone, rev)
}

// CopyEntries gives an empty session the entries of another that come before an index.
// The copies name no tool, since their calls were counted where they were made.
func (tx *Tx) CopyEntries(from, to string, before int) error {
	return tx.exec(`INSERT INTO entries (session_id, idx, rev, time, type, tool, size, phase, key, anchor, data)
		SELECT ?2, idx, 1, time, type, '', size, 0, key, anchor, data FROM entries WHERE session_id = ?1 AND idx < ?3 ORDER BY idx;
		INSERT INTO entry_parts SELECT ?2, idx, part, data FROM entry_parts WHERE session_id = ?1 AND idx < ?3`, from, to, before)
}
