package store

import (
	"math"
	"time"
)

// searchKey is the id of an entry e in the search index; see the table's definition.
const (
	searchKey  = `((e.time / 1000000 << 30) + e.id)`
	entryIDMax = 1<<30 - 1
)

// mergePages is how much of the search index a small commit rewrites.
const mergePages = 64

// Unindexed is an entry that the search index has not seen as it is now.
type Unindexed struct {
	Entry
	SearchKey int64
}

// SearchRow is what the index holds of an entry.
type SearchRow struct {
	Key        int64
	Text, Tags string
}

// SessionsToIndex lists the sessions that have changed since they were indexed, oldest activity first.
func (tx *Tx) SessionsToIndex() ([]string, error) {
	return all[string](tx, `SELECT s.id FROM sessions s LEFT JOIN search_cursors c ON c.session_id = s.id
		WHERE NOT s.ephemeral AND EXISTS (SELECT 1 FROM entries e
			WHERE e.session_id = s.id AND (e.rev, e.idx) > (coalesce(c.rev, 0), coalesce(c.idx, 0)))
		ORDER BY s.updated_at`)
}

// UnindexedEntries returns about maxBytes of a session's entries from its search cursor on.
func (tx *Tx) UnindexedEntries(session string, maxBytes int) (page []Unindexed, err error) {
	err = each(tx, func(e Unindexed) error {
		page, maxBytes = append(page, e), maxBytes-max(len(e.Data), e.Size)
		if maxBytes <= 0 {
			return errEnough
		}
		return nil
	}, `SELECT `+searchKey+` AS search_key, idx AS "index", rev, type, phase, size, data FROM entries e WHERE session_id = ?1 AND (rev, idx) > (
			coalesce((SELECT rev FROM search_cursors WHERE session_id = ?1), 0),
			coalesce((SELECT idx FROM search_cursors WHERE session_id = ?1), 0))
		ORDER BY rev, idx`, session)
	return page, err
}

// MoveSearchCursor records the last entry that was indexed. It reports false if the session is gone, or has moved to another project.
func (tx *Tx) MoveSearchCursor(session, projectID string, rev int64, index int) (bool, error) {
	moved, err := all[string](tx, `INSERT OR REPLACE INTO search_cursors SELECT id, ?, ? FROM sessions WHERE id = ? AND project_id = ?
		RETURNING session_id`, rev, index, session, projectID)
	return len(moved) > 0, err
}

// PutSearchRow adds or replaces a row of the index. Ascending keys are much the fastest.
func (tx *Tx) PutSearchRow(row SearchRow) error {
	return tx.exec(`INSERT OR REPLACE INTO search (rowid, text, tags) VALUES (?, ?, ?)`, row.Key, row.Text, row.Tags)
}

// TidyIndex takes a step towards an index of few segments, which is quick to search. It reports whether there was one to take.
// Each step also rewrites a page of every segment that it merges, so long steps cost the least.
func (tx *Tx) TidyIndex(bytes int) (merged bool, err error) {
	const pageSize = 4096
	return tx.mergeIndex(max(mergePages, bytes/pageSize))
}

// mergeIndex rewrites so many pages, if any need it. A negative number aims at one segment without deleted rows.
func (tx *Tx) mergeIndex(pages int) (merged bool, err error) {
	const changes = `SELECT total_changes()`
	before, err := one[int64](tx, changes)
	if err == nil {
		err = tx.exec(`INSERT INTO search (search, rank) VALUES ('merge', ?)`, pages)
	}
	if err != nil {
		return false, err
	}
	after, err := one[int64](tx, changes)
	return after-before >= 2, err // as FTS5's manual says to tell
}

// SearchHit is an entry that matches.
type SearchHit struct {
	Entry
	SessionID string
}

// SearchScope is the filters that are not words of the index. Zero ones select all.
type SearchScope struct {
	Since, Until time.Time
	Source       string
	Archived     *bool
}

// Search returns the entries that match an FTS5 expression, newest first.
func (tx *Tx) Search(expression string, in SearchScope, limit, offset int) ([]SearchHit, error) {
	from, to := int64(math.MinInt64), int64(math.MaxInt64)
	if !in.Since.IsZero() {
		from = in.Since.Unix() << 30
	}
	if !in.Until.IsZero() && in.Until.Unix() < math.MaxInt64>>30 {
		to = in.Until.Unix() << 30
	}
	return all[SearchHit](tx, `SELECT e.session_id, e.idx AS "index", e.type, e.size, e.data FROM (
			SELECT rowid AS key FROM search WHERE search MATCH ?1 AND rowid >= ?2 AND rowid < ?3
				AND (?7 = '' AND ?8 IS NULL OR EXISTS (SELECT 1 FROM entries e JOIN sessions s ON s.id = e.session_id
					WHERE e.id = search.rowid & ?6 AND ?7 IN ('', s.source) AND s.archived = coalesce(?8, s.archived)))
			ORDER BY rowid DESC LIMIT ?4 OFFSET ?5
		) found JOIN entries e ON e.id = found.key & ?6 ORDER BY found.key DESC`, expression, from, to, limit, offset, entryIDMax, in.Source, in.Archived)
}
