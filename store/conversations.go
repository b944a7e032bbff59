package store

import "time"

// ProcessState is what agentd's process for an agent's own conversation is doing. It is stored.
type ProcessState int

// The states.
const (
	NoProcess ProcessState = iota
	ProcessIdle
	ProcessBusy
)

// ProcessChange is a change of that state. It lasts until the next one.
type ProcessChange struct {
	NativeID, SessionID string
	Since               time.Time
	State               ProcessState
}

// Conversation is an agent's own conversation, once a session has had it.
type Conversation struct {
	SessionID string // empty if that was deleted
	Notes     string // JSON
}

// Conversation returns one by the agent's id for it, or ErrNotFound.
func (tx *Tx) Conversation(nativeID string) (Conversation, error) {
	return one[Conversation](tx, `SELECT coalesce(session_id, '') AS session_id, notes FROM conversations WHERE native_id = ?`, nativeID)
}

// Forgotten reports whether a conversation's session was deleted, and no fork has yet to resume it.
func (tx *Tx) Forgotten(nativeID string) (bool, error) {
	return one[bool](tx, `SELECT EXISTS (SELECT 1 FROM conversations WHERE native_id = ?1 AND session_id IS NULL)
		AND NOT EXISTS (SELECT 1 FROM sessions WHERE native_id = ?1)`, nativeID)
}

// ClaimConversation gives a conversation to a session, unless it has or had one.
func (tx *Tx) ClaimConversation(nativeID, sessionID string) error {
	return tx.exec(`INSERT OR IGNORE INTO conversations VALUES (?, ?, '{}')`, nativeID, sessionID)
}

// NoteConversation replaces the notes on a conversation that has a session.
func (tx *Tx) NoteConversation(nativeID, notes string) error {
	return tx.exec(`UPDATE conversations SET notes = ? WHERE native_id = ? AND session_id IS NOT NULL`, notes, nativeID)
}

// DisownConversation takes a conversation from its session, so that its files are read anew.
func (tx *Tx) DisownConversation(nativeID string) error {
	return tx.exec(`DELETE FROM conversations WHERE native_id = ?1;
		UPDATE transcripts SET size = 0, modified = 0, progress = '{}' WHERE native_id = ?1`, nativeID)
}

// AddProcessChange records one.
func (tx *Tx) AddProcessChange(c ProcessChange) error {
	return tx.exec(`INSERT INTO custody (native_id, session_id, since, grip) VALUES (?, ?, ?, ?)`,
		c.NativeID, c.SessionID, c.Since.UnixMicro(), int(c.State))
}

// ProcessChanges lists a conversation's changes, oldest first.
func (tx *Tx) ProcessChanges(nativeID string) ([]ProcessChange, error) {
	return all[ProcessChange](tx, `SELECT native_id, session_id, since, grip AS state FROM custody WHERE native_id = ? ORDER BY seq`, nativeID)
}

// Unassigned is a mirrored session that is in no project.
type Unassigned struct{ ID, Cwd string }

// UnassignedSessions lists them.
func (tx *Tx) UnassignedSessions() ([]Unassigned, error) {
	return all[Unassigned](tx, `SELECT id, doc ->> 'cwd' AS cwd FROM sessions WHERE project_id = '' AND source = 'terminal'`)
}

// MoveToProject files what a session has cost under a project, and has its entries indexed again with it.
func (tx *Tx) MoveToProject(sessionID, projectID string) error {
	return tx.exec(`UPDATE spend SET project_id = ?2 WHERE session_id = ?1;
		DELETE FROM search_cursors WHERE session_id = ?1`, sessionID, projectID)
}

// CountMirrored counts the sessions that are not archived and only ever ran in a terminal.
func (tx *Tx) CountMirrored() (int, error) {
	return one[int](tx, `SELECT count(*) FROM sessions WHERE NOT archived AND `+isMirrored)
}

// PromptBefore finds the last of the user's messages that is no later than a time, or returns ErrNotFound.
func (tx *Tx) PromptBefore(sessionID string, at time.Time) (int, error) {
	return one[int](tx, `SELECT idx FROM entries WHERE session_id = ? AND type = 'user' AND time <= ?
		ORDER BY idx DESC LIMIT 1`, sessionID, at.UnixMicro())
}

// UncountTools keeps the tool calls with from <= index < to out of the reports, since they are copies.
func (tx *Tx) UncountTools(sessionID string, from, to int) error {
	return tx.exec(`UPDATE entries SET tool = '' WHERE session_id = ? AND idx >= ? AND idx < ? AND tool != ''`, sessionID, from, to)
}

// CommandUnanswered reports whether the message at an index is a slash command, and the agent has said nothing since.
func (tx *Tx) CommandUnanswered(sessionID string, index int) (bool, error) {
	return one[bool](tx, `SELECT
		EXISTS (SELECT 1 FROM entries WHERE session_id = ?1 AND idx = ?2 AND ltrim(data ->> 'content') LIKE '/%') AND NOT
		EXISTS (SELECT 1 FROM entries WHERE session_id = ?1 AND idx > ?2 AND type NOT IN ('user', 'system'))`, sessionID, index)
}
