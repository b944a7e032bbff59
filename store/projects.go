package store

import "time"

// Project is a repository's row.
type Project struct {
	ID, Name, Path, CommonDir string
	Trusted, TrustAsked       bool
	TrustedCommands           string
	Network, Removed          bool
	CreatedAt                 time.Time
}

const projectColumns = `id, name, path, common_dir, trusted, trust_asked, trusted_commands, network, removed, created_at`

// PutProject adds or replaces a project's row.
func (tx *Tx) PutProject(p Project) error {
	return tx.exec(`INSERT INTO projects (`+projectColumns+`) VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10)
		ON CONFLICT (id) DO UPDATE SET name = ?2, path = ?3, common_dir = ?4, trusted = ?5, trust_asked = ?6, trusted_commands = ?7, network = ?8, removed = ?9`,
		p.ID, p.Name, p.Path, p.CommonDir, p.Trusted, p.TrustAsked, p.TrustedCommands, p.Network, p.Removed, p.CreatedAt.UnixMicro())
}

// Project returns one project's row, also a removed one's, or ErrNotFound.
func (tx *Tx) Project(id string) (Project, error) {
	return one[Project](tx, `SELECT `+projectColumns+` FROM projects WHERE id = ?`, id)
}

// ProjectOf is Project by the repository's shared git folder.
func (tx *Tx) ProjectOf(commonDir string) (Project, error) {
	return one[Project](tx, `SELECT `+projectColumns+` FROM projects WHERE common_dir = ?`, commonDir)
}

// Projects lists those that are not removed, oldest first.
func (tx *Tx) Projects() ([]Project, error) {
	return all[Project](tx, `SELECT `+projectColumns+` FROM projects WHERE NOT removed ORDER BY created_at`)
}

// AllProjects is Projects with the removed ones.
func (tx *Tx) AllProjects() ([]Project, error) {
	return all[Project](tx, `SELECT `+projectColumns+` FROM projects ORDER BY created_at`)
}

// BusySessionCount counts a project's sessions that are running, waiting or queued.
func (tx *Tx) BusySessionCount(projectID string) (int, error) {
	return one[int](tx, `SELECT count(*) FROM sessions WHERE project_id = ? AND `+isAwake+` AND status != 'idle'`, projectID)
}
