package store

import "time"

// Token is an issued token, known only by the hash of its secret.
type Token struct {
	ID, Hash, Name, ProjectID string
	CreatedAt                 time.Time
}

// AddToken stores a token.
func (tx *Tx) AddToken(t Token) error {
	return tx.exec(`INSERT INTO tokens VALUES (?, ?, ?, ?, ?)`, t.ID, t.Hash, t.Name, t.ProjectID, t.CreatedAt.UnixMicro())
}

// Tokens lists every token, oldest first.
func (tx *Tx) Tokens() ([]Token, error) {
	return all[Token](tx, `SELECT id, hash, name, project_id, created_at FROM tokens ORDER BY rowid`)
}

// DeleteToken forgets a token, if there is one with that id.
func (tx *Tx) DeleteToken(id string) error { return tx.exec(`DELETE FROM tokens WHERE id = ?`, id) }

// DeleteTokens forgets every token.
func (tx *Tx) DeleteTokens() error { return tx.exec(`DELETE FROM tokens`) }
