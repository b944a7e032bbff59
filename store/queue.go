package store

import "time"

// PutQueue stores a project's queue settings.
func (tx *Tx) PutQueue(projectID, doc string) error {
	return tx.exec(`INSERT OR REPLACE INTO queues VALUES (?, ?)`, projectID, doc)
}

// Queue returns a project's queue settings, or ErrNotFound.
func (tx *Tx) Queue(projectID string) (string, error) {
	return one[string](tx, `SELECT doc FROM queues WHERE project_id = ?`, projectID)
}

// QueueProjects lists the projects that have queue settings, an open task, a live attempt or a limited turn.
func (tx *Tx) QueueProjects() ([]string, error) {
	return all[string](tx, `SELECT id FROM projects WHERE NOT removed AND id IN (
		SELECT project_id FROM queues
		UNION SELECT project_id FROM board_items WHERE kind = 'task' AND open
		UNION SELECT project_id FROM attempts WHERE live
		UNION SELECT project_id FROM limited_turns)`)
}

// PutAttempt stores the latest attempt at a task.
func (tx *Tx) PutAttempt(taskID, projectID string, live bool, doc string) error {
	return tx.exec(`INSERT OR REPLACE INTO attempts VALUES (?, ?, ?, ?)`, taskID, projectID, live, doc)
}

// Attempt returns the latest attempt at a task, or ErrNotFound.
func (tx *Tx) Attempt(taskID string) (string, error) {
	return one[string](tx, `SELECT doc FROM attempts WHERE task_id = ?`, taskID)
}

// LiveAttempts lists those of a project.
func (tx *Tx) LiveAttempts(projectID string) ([]string, error) {
	return all[string](tx, `SELECT doc FROM attempts WHERE project_id = ? AND live`, projectID)
}

// LimitedTurn is a turn that a usage limit ended.
type LimitedTurn struct {
	SessionID, ProjectID, Agent string
	EndedAt, ResetsAt           time.Time
}

// AddLimitedTurn leaves a turn that is known as it is.
func (tx *Tx) AddLimitedTurn(t LimitedTurn) error {
	return tx.exec(`INSERT OR IGNORE INTO limited_turns VALUES (?, ?, ?, ?, ?)`,
		t.SessionID, t.EndedAt.UnixMicro(), t.ProjectID, t.Agent, t.ResetsAt.UnixMicro())
}

// DeleteLimitedTurns forgets a session's limited turns up to and including the one that ended at a time.
func (tx *Tx) DeleteLimitedTurns(sessionID string, until time.Time) error {
	return tx.exec(`DELETE FROM limited_turns WHERE session_id = ? AND ended_at <= ?`, sessionID, until.UnixMicro())
}

// LimitedTurns lists a project's, oldest first.
func (tx *Tx) LimitedTurns(projectID string) ([]LimitedTurn, error) {
	return all[LimitedTurn](tx, `SELECT session_id, project_id, agent, ended_at, resets_at FROM limited_turns WHERE project_id = ? ORDER BY ended_at`, projectID)
}
