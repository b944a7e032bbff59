package store

// Unended is the Start and End of a turn that is about to begin, or still runs.
const Unended = -1

// TurnCheckpoint is the row of the checkpoints around one turn.
type TurnCheckpoint struct {
	ID                              int64
	SessionID, ProjectID, MessageID string
	Start, End                      int
	Doc                             string
}

const turnCheckpointColumns = `id, session_id, project_id, message_id, start_idx AS start, end_idx AS "end", doc`

// PutTurnCheckpoint replaces a row, or adds it if its ID is zero, and returns the ID.
func (tx *Tx) PutTurnCheckpoint(c TurnCheckpoint) (int64, error) {
	return one[int64](tx, `REPLACE INTO turn_checkpoints VALUES (nullif(?, 0), ?, ?, ?, ?, ?, ?) RETURNING id`,
		c.ID, c.SessionID, c.ProjectID, c.MessageID, c.Start, c.End, c.Doc)
}

// TurnCheckpoints lists a session's rows, oldest first.
func (tx *Tx) TurnCheckpoints(sessionID string) ([]TurnCheckpoint, error) {
	return all[TurnCheckpoint](tx, `SELECT `+turnCheckpointColumns+` FROM turn_checkpoints WHERE session_id = ? ORDER BY id`, sessionID)
}

// TurnCheckpointAt returns the row of the ended turn that holds an entry, or with Unended the other one. Or ErrNotFound.
func (tx *Tx) TurnCheckpointAt(sessionID string, index int) (TurnCheckpoint, error) {
	return one[TurnCheckpoint](tx, `SELECT `+turnCheckpointColumns+` FROM turn_checkpoints
		WHERE session_id = ?1 AND end_idx >= ?2 AND start_idx <= ?2 ORDER BY id LIMIT 1`, sessionID, index)
}

// LastTurnCheckpoint returns the row of the turn that ended last, or ErrNotFound.
func (tx *Tx) LastTurnCheckpoint(sessionID string) (TurnCheckpoint, error) {
	return one[TurnCheckpoint](tx, `SELECT `+turnCheckpointColumns+` FROM turn_checkpoints
		WHERE session_id = ? AND end_idx >= 0 ORDER BY end_idx DESC LIMIT 1`, sessionID)
}

// Rewind is the row of what one rewind replaced.
type Rewind struct {
	ID                   int64
	SessionID, ProjectID string
	Doc                  string
}

// PutRewind replaces a row, or adds it if its ID is zero, and returns the ID.
func (tx *Tx) PutRewind(r Rewind) (int64, error) {
	return one[int64](tx, `REPLACE INTO rewinds VALUES (nullif(?, 0), ?, ?, ?) RETURNING id`, r.ID, r.SessionID, r.ProjectID, r.Doc)
}

// Rewinds lists a session's rows, oldest first.
func (tx *Tx) Rewinds(sessionID string) ([]Rewind, error) {
	return all[Rewind](tx, `SELECT id, session_id, project_id, doc FROM rewinds WHERE session_id = ? ORDER BY id`, sessionID)
}

// DeleteTurnCheckpoint removes one row.
func (tx *Tx) DeleteTurnCheckpoint(id int64) error {
	return tx.exec(`DELETE FROM turn_checkpoints WHERE id = ?`, id)
}

// DeleteRewinds removes a session's rows.
func (tx *Tx) DeleteRewinds(sessionID string) error {
	return tx.exec(`DELETE FROM rewinds WHERE session_id = ?`, sessionID)
}

// PutRadar replaces a project's last radar result.
func (tx *Tx) PutRadar(projectID, doc string) error {
	return tx.exec(`REPLACE INTO radar VALUES (?, ?)`, projectID, doc)
}

// Radars lists the last radar result of one project, or with "" of all that are not removed.
func (tx *Tx) Radars(projectID string) ([]string, error) {
	return all[string](tx, `SELECT doc FROM radar JOIN projects ON id = project_id WHERE NOT removed AND ? IN ('', id)`, projectID)
}
