package store

import "time"

// PullRow is the row of a pull request, without its comments.
type PullRow struct {
	ID, ProjectID, Branch string
	Live                  bool
	UpdatedAt             time.Time
	Doc                   string
}

// PutPull adds or replaces one.
func (tx *Tx) PutPull(p PullRow) error {
	return tx.exec(`INSERT INTO pull_requests (id, project_id, branch, live, updated_at, doc) VALUES (?1, ?2, ?3, ?4, ?5, ?6)
		ON CONFLICT (id) DO UPDATE SET live = ?4, updated_at = ?5, doc = ?6`, p.ID, p.ProjectID, p.Branch, p.Live, p.UpdatedAt.UnixMicro(), p.Doc)
}

// Pull returns one pull request's document, or ErrNotFound, as it does while its project is removed.
func (tx *Tx) Pull(id string) (string, error) {
	return one[string](tx, `SELECT doc FROM pull_requests JOIN projects ON projects.id = project_id WHERE pull_requests.id = ? AND NOT removed`, id)
}

// LastPull returns the document of a branch's latest, or ErrNotFound.
func (tx *Tx) LastPull(projectID, branch string) (string, error) {
	return one[string](tx, `SELECT doc FROM pull_requests WHERE project_id = ? AND branch = ? ORDER BY seq DESC LIMIT 1`, projectID, branch)
}

// Pulls lists those that are live or have changed since a time, newest first: a project's, or with "" all.
func (tx *Tx) Pulls(projectID string, since time.Time) ([]string, error) {
	return all[string](tx, `SELECT doc FROM pull_requests JOIN projects ON projects.id = project_id
		WHERE NOT removed AND ? IN ('', project_id) AND (live OR updated_at >= ?) ORDER BY seq DESC`, projectID, since.UnixMicro())
}

// DeletePull removes one.
func (tx *Tx) DeletePull(id string) error {
	return tx.exec(`DELETE FROM pull_requests WHERE id = ?`, id)
}

// PullComments returns the document of a pull request's comments, or ErrNotFound.
func (tx *Tx) PullComments(id string) (string, error) {
	return one[string](tx, `SELECT comments FROM pull_requests WHERE id = ?`, id)
}

// PutPullComments replaces it.
func (tx *Tx) PutPullComments(id, doc string) error {
	return tx.exec(`UPDATE pull_requests SET comments = ?2 WHERE id = ?1 AND comments != ?2`, id, doc)
}
