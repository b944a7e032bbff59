package store

import "time"

// Grant is a rule that the user allowed.
type Grant struct {
	ID        string
	ScopeID   string // a session or a project
	Protocol  string // empty for every agent
	Rule      string
	CreatedAt time.Time
}

const grantColumns = `id, scope_id, protocol, rule, created_at`

// AddGrant stores a rule for a session or a project, unless it is there, and returns its grant.
func (tx *Tx) AddGrant(scope, rule string, at time.Time) (Grant, error) {
	return one[Grant](tx, `INSERT INTO grants (scope_id, protocol, rule, created_at) VALUES (?, '', ?, ?)
		ON CONFLICT (scope_id, protocol, rule) DO UPDATE SET rule = rule RETURNING `+grantColumns, scope, rule, at.UnixMicro())
}

// ProjectGrants lists the grants of a project and of its sessions, oldest first.
func (tx *Tx) ProjectGrants(project string) ([]Grant, error) {
	return all[Grant](tx, `SELECT `+grantColumns+` FROM grants WHERE scope_id = ?1
		OR EXISTS (SELECT 1 FROM sessions s WHERE s.id = scope_id AND s.project_id = ?1) ORDER BY created_at, rule`, project)
}

// GrantCount counts the grants of a session or a project.
func (tx *Tx) GrantCount(scope string) (int, error) {
	return one[int](tx, `SELECT count(*) FROM grants WHERE scope_id = ?`, scope)
}

// GrantedRules lists the rules that apply to a session, its project's included.
func (tx *Tx) GrantedRules(session, project, protocol string) ([]string, error) {
	return all[string](tx, `SELECT DISTINCT rule FROM grants WHERE scope_id IN (?, ?) AND protocol IN ('', ?) ORDER BY rule`,
		session, project, protocol)
}

// DeleteGrant takes back a grant, or returns ErrNotFound.
func (tx *Tx) DeleteGrant(id string) error {
	_, err := one[string](tx, `DELETE FROM grants WHERE id = ? RETURNING id`, id)
	return err
}

// DeleteGrants takes back all grants of a session or a project.
func (tx *Tx) DeleteGrants(scope string) error {
	return tx.exec(`DELETE FROM grants WHERE scope_id = ?`, scope)
}
