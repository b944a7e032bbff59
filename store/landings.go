package store

// PutLanding adds or replaces a landing's row.
func (tx *Tx) PutLanding(id, projectID string, live bool, doc string) error {
	return tx.exec(`INSERT INTO landings (id, project_id, live, doc) VALUES (?1, ?2, ?3, ?4) ON CONFLICT (id) DO UPDATE SET live = ?3, doc = ?4`, id, projectID, live, doc)
}

// Landing returns one landing's document, or ErrNotFound.
func (tx *Tx) Landing(id string) (string, error) {
	return one[string](tx, `SELECT doc FROM landings WHERE id = ?`, id)
}

// LiveLandings lists those that have something left to do, oldest first: a project's, or with "" all.
func (tx *Tx) LiveLandings(projectID string) ([]string, error) {
	return all[string](tx, `SELECT doc FROM landings WHERE live AND ? IN ('', project_id) ORDER BY seq`, projectID)
}

// Landings lists a project's live landings and its newest others, oldest first.
func (tx *Tx) Landings(projectID string, ended int) ([]string, error) {
	return all[string](tx, `SELECT doc FROM landings WHERE project_id = ?1 AND (live OR seq IN (
		SELECT seq FROM landings WHERE project_id = ?1 AND NOT live ORDER BY seq DESC LIMIT ?2)) ORDER BY seq`, projectID, ended)
}

// CheckRow is the row of one run of a check.
type CheckRow struct {
	ID, ProjectID string
	Tree, Command string // the tree is "" if the run says nothing of any
	Doc           string
}

// AddCheck adds a check's row.
func (tx *Tx) AddCheck(c CheckRow) error {
	return tx.exec(`INSERT INTO checks (id, project_id, tree, command, doc) VALUES (?, ?, ?, ?, ?)`, c.ID, c.ProjectID, c.Tree, c.Command, c.Doc)
}

// Check returns one check's document, or ErrNotFound.
func (tx *Tx) Check(id string) (string, error) {
	return one[string](tx, `SELECT doc FROM checks WHERE id = ?`, id)
}

// LastCheck returns the document of the latest run of a command on a tree, in a place or with none in any. Or ErrNotFound.
func (tx *Tx) LastCheck(projectID, tree, command, place string) (string, error) {
	return one[string](tx, `SELECT doc FROM checks WHERE project_id = ? AND tree = ? AND command = ?
		AND ? IN ('', coalesce(doc ->> 'place', 'host')) ORDER BY seq DESC LIMIT 1`, projectID, tree, command, place)
}

// DeleteOldChecks removes all but a project's newest checks, and returns the ids of those that it removed.
func (tx *Tx) DeleteOldChecks(projectID string, keep int) ([]string, error) {
	return all[string](tx, `DELETE FROM checks WHERE project_id = ?1 AND seq <= (
		SELECT seq FROM checks WHERE project_id = ?1 ORDER BY seq DESC LIMIT 1 OFFSET ?2) RETURNING id`, projectID, keep)
}
