package store

import "time"

// HandoffKey names one version of a handoff.
type HandoffKey struct {
	ProjectID, Branch string
	Version           int
}

// PutHandoff adds a version, or replaces its document.
func (tx *Tx) PutHandoff(k HandoffKey, doc string) error {
	return tx.exec(`INSERT INTO handoffs VALUES (?1, ?2, ?3, ?4, NULL) ON CONFLICT DO UPDATE SET doc = ?4`, k.ProjectID, k.Branch, k.Version, doc)
}

// HandoffVersions lists a handoff's documents from k.Version down, or with version 0 from the newest.
func (tx *Tx) HandoffVersions(k HandoffKey, limit int) ([]string, error) {
	return all[string](tx, `SELECT doc FROM handoffs WHERE project_id = ?1 AND branch = ?2 AND (?3 = 0 OR version <= ?3)
		ORDER BY version DESC LIMIT ?4`, k.ProjectID, k.Branch, k.Version, limit)
}

// Handoffs lists the newest document of each handoff of one project, or with "" of all that are not removed.
func (tx *Tx) Handoffs(projectID string) ([]string, error) {
	return all[string](tx, `SELECT doc FROM handoffs JOIN (
			SELECT project_id, branch, max(version) AS version FROM handoffs JOIN projects ON id = project_id
			WHERE NOT removed AND ? IN ('', id) GROUP BY project_id, branch
		) USING (project_id, branch, version) ORDER BY project_id, branch`, projectID)
}

// PutHandoffScreenshot attaches a picture to a version.
func (tx *Tx) PutHandoffScreenshot(k HandoffKey, png []byte) error {
	return tx.exec(`UPDATE handoffs SET screenshot = ? WHERE project_id = ? AND branch = ? AND version = ?`, png, k.ProjectID, k.Branch, k.Version)
}

// HandoffScreenshot returns a version's picture, or ErrNotFound.
func (tx *Tx) HandoffScreenshot(k HandoffKey) ([]byte, error) {
	return one[[]byte](tx, `SELECT screenshot FROM handoffs WHERE project_id = ? AND branch = ? AND version = ? AND screenshot IS NOT NULL`,
		k.ProjectID, k.Branch, k.Version)
}

// AddRecord stores what an agent wants kept.
func (tx *Tx) AddRecord(id, projectID, agentID string, createdAt time.Time, doc string) error {
	return tx.exec(`INSERT INTO records VALUES (?, ?, ?, ?, ?)`, id, projectID, agentID, createdAt.UnixMicro(), doc)
}

// Record returns one record's document, or ErrNotFound.
func (tx *Tx) Record(id string) (string, error) {
	return one[string](tx, `SELECT doc FROM records WHERE id = ?`, id)
}

// DeleteRecord removes one record.
func (tx *Tx) DeleteRecord(id string) error { return tx.exec(`DELETE FROM records WHERE id = ?`, id) }

// HistoryFilter selects a page of a project's records, and perhaps of its sessions too.
type HistoryFilter struct {
	ProjectID     string
	AgentID       string // empty for all
	Since         time.Time
	Sessions      bool
	Limit, Offset int
}

// HistoryRow is a record with its document, or a session, which has none here.
type HistoryRow struct{ ID, Doc string }

// History lists what matches, newest first.
func (tx *Tx) History(f HistoryFilter) ([]HistoryRow, error) {
	return all[HistoryRow](tx, `SELECT id, coalesce((SELECT doc FROM records WHERE records.id = page.id), '') AS doc FROM (
			SELECT id, created_at FROM records WHERE project_id = ?1 AND ?2 IN ('', agent_id) AND created_at >= ?3
			UNION ALL
			SELECT id, created_at FROM sessions WHERE ?4 AND project_id = ?1 AND ?2 IN ('', agent) AND created_at >= ?3 AND NOT ephemeral
			ORDER BY created_at DESC, id LIMIT ?5 OFFSET ?6
		) AS page ORDER BY created_at DESC, id`, f.ProjectID, f.AgentID, f.Since.UnixMicro(), f.Sessions, f.Limit, f.Offset)
}

// SearchRecords lists the documents whose content or tags hold every word of a JSON list, newest first. Only ASCII letters match in either case.
func (tx *Tx) SearchRecords(projectID, words string, limit, offset int) ([]string, error) {
	return all[string](tx, `SELECT doc FROM records WHERE project_id = ? AND NOT EXISTS (
			SELECT 1 FROM json_each(?) WHERE NOT instr(lower((doc ->> 'content') || (doc ->> 'tags')), lower(value))
		) ORDER BY created_at DESC LIMIT ? OFFSET ?`, projectID, words, limit, offset)
}
