package store

// Grant is a rule that the user allowed, in the words of one protocol.
type Grant struct{ Protocol, Rule string }

// AddGrant stores a grant for a session or a project.
func (tx *Tx) AddGrant(scope string, g Grant) error {
	return tx.exec(`INSERT OR IGNORE INTO grants VALUES (?, ?, ?)`, scope, g.Protocol, g.Rule)
}

// Grants lists the grants of a session or a project.
func (tx *Tx) Grants(scope string) ([]Grant, error) {
	return all(tx, func(row scanner) (g Grant, err error) {
		err = row.Scan(&g.Protocol, &g.Rule)
		return g, err
	}, `SELECT protocol, rule FROM grants WHERE scope_id = ? ORDER BY protocol, rule`, scope)
}

// GrantedRules lists the rules that apply to a session, its project's included.
func (tx *Tx) GrantedRules(session, project, protocol string) ([]string, error) {
	return all(tx, column[string], `SELECT DISTINCT rule FROM grants WHERE scope_id IN (?, ?) AND protocol = ? ORDER BY rule`,
		session, project, protocol)
}

// DeleteGrants takes back all grants of a session or a project.
func (tx *Tx) DeleteGrants(scope string) error {
	return tx.exec(`DELETE FROM grants WHERE scope_id = ?`, scope)
}
