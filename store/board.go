package store

import "time"

// BoardItem is the row of one thing on a project's board.
type BoardItem struct {
	Kind, ID, ProjectID string
	Open                bool
	UpdatedAt           time.Time
	Doc                 string
}

// PutBoardItem adds or replaces a row. A replaced one keeps its place in lists.
func (tx *Tx) PutBoardItem(i BoardItem) error {
	return tx.exec(`INSERT INTO board_items VALUES (NULL, ?1, ?2, ?3, ?4, ?5, ?6)
		ON CONFLICT (kind, id) DO UPDATE SET open = ?4, updated_at = ?5, doc = ?6`,
		i.Kind, i.ID, i.ProjectID, i.Open, i.UpdatedAt.UnixMicro(), i.Doc)
}

// DeleteBoardItem removes one row.
func (tx *Tx) DeleteBoardItem(kind, id string) error {
	return tx.exec(`DELETE FROM board_items WHERE kind = ? AND id = ?`, kind, id)
}

// BoardItem returns one document, or ErrNotFound.
func (tx *Tx) BoardItem(kind, id string) (string, error) {
	return one[string](tx, `SELECT doc FROM board_items WHERE kind = ? AND id = ?`, kind, id)
}

// BoardItems lists a project's documents of one kind, oldest first.
func (tx *Tx) BoardItems(kind, projectID string, onlyOpen bool) ([]string, error) {
	return all[string](tx, `SELECT doc FROM board_items WHERE kind = ? AND project_id = ? AND open >= ? ORDER BY seq`, kind, projectID, onlyOpen)
}

// BoardItemsWith is BoardItems for those whose JSON holds some text. It is quick because nothing is parsed.
func (tx *Tx) BoardItemsWith(kind, projectID, text string) ([]string, error) {
	return all[string](tx, `SELECT doc FROM board_items WHERE kind = ? AND project_id = ? AND instr(doc, ?) ORDER BY seq`, kind, projectID, text)
}

// CurrentBoardItems lists every project's documents of one kind that are open, or were changed after since.
func (tx *Tx) CurrentBoardItems(kind string, since time.Time) ([]string, error) {
	return all[string](tx, `SELECT doc FROM board_items JOIN projects ON projects.id = project_id
		WHERE kind = ? AND NOT removed AND (open OR updated_at > ?) ORDER BY seq`, kind, since.UnixMicro())
}

// NextBoardNumber counts from 1 for each prefix.
func (tx *Tx) NextBoardNumber(prefix string) (int, error) {
	return one[int](tx, `INSERT INTO board_numbers VALUES (?, 1) ON CONFLICT DO UPDATE SET last = last + 1 RETURNING last`, prefix)
}

// EditsSince lists a session's tool calls that edit files and changed after rev, and returns the session's revision.
func (tx *Tx) EditsSince(sessionID string, rev int64) (entries []string, latest int64, err error) {
	if latest, err = one[int64](tx, `SELECT rev FROM sessions WHERE id = ?`, sessionID); err != nil {
		return nil, 0, err
	}
	entries, err = all[string](tx, `SELECT data FROM entries
		WHERE session_id = ? AND rev > ? AND type = 'tool_use' AND data ->> 'action' = 'edit' ORDER BY rev, idx`, sessionID, rev)
	return entries, latest, err
}

// WorkerByKey returns the id of the worker whose token has this hash, or ErrNotFound.
func (tx *Tx) WorkerByKey(hash string) (string, error) {
	return one[string](tx, `SELECT id FROM board_items WHERE kind = 'worker' AND doc ->> 'key_hash' = ?`, hash)
}
