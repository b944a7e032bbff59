package store

import "time"

// Spend is tokens that one model used for a session.
type Spend struct {
	SessionID, ProjectID, Model          string
	Time                                 time.Time
	Input, Output, CacheRead, CacheWrite int64
	CostUSD                              *float64 // nil if unknown

	// A response that was read from a transcript has its name there, and the index that the next entry got.
	Key   string
	Index int
}

// AddSpend records usage.
func (tx *Tx) AddSpend(s Spend) error {
	return tx.exec(`INSERT INTO spend (session_id, project_id, time, model,
			input_tokens, output_tokens, cache_read_tokens, cache_write_tokens, cost_usd, key, idx)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, nullif(?, ''), ?)`,
		s.SessionID, s.ProjectID, s.Time.UnixMicro(), s.Model, s.Input, s.Output, s.CacheRead, s.CacheWrite, s.CostUSD, s.Key, s.Index)
}

// SpendOf returns the session, figures and index of a named response, or ErrNotFound.
func (tx *Tx) SpendOf(key string) (Spend, error) {
	return one(tx, func(row scanner) (s Spend, err error) {
		err = row.Scan(&s.Key, &s.SessionID, &s.Index, &s.Input, &s.Output, &s.CacheRead, &s.CacheWrite, &s.CostUSD)
		return s, err
	}, `SELECT key, session_id, idx, input_tokens, output_tokens, cache_read_tokens, cache_write_tokens, cost_usd
		FROM spend WHERE key = ?`, key)
}

// CorrectSpend replaces the figures of a named response.
func (tx *Tx) CorrectSpend(s Spend) error {
	return tx.exec(`UPDATE spend SET input_tokens = ?, output_tokens = ?, cache_read_tokens = ?, cache_write_tokens = ?, cost_usd = ?
		WHERE key = ?`, s.Input, s.Output, s.CacheRead, s.CacheWrite, s.CostUSD, s.Key)
}

// AddOwnResponse names a response that was counted live.
func (tx *Tx) AddOwnResponse(key string) error {
	return tx.exec(`INSERT OR IGNORE INTO own_responses VALUES (?)`, key)
}

// IsOwnResponse reports whether a response was counted live.
func (tx *Tx) IsOwnResponse(key string) (bool, error) {
	return one(tx, column[bool], `SELECT EXISTS (SELECT 1 FROM own_responses WHERE key = ?)`, key)
}

// TurnEndFrom returns the index, anchor and data of the first turn_end from an index on, or ErrNotFound.
func (tx *Tx) TurnEndFrom(session string, index int) (Entry, error) {
	return one(tx, func(row scanner) (e Entry, err error) {
		err = row.Scan(&e.Index, &e.Anchor, &e.Data)
		return e, err
	}, `SELECT idx, anchor, data FROM entries WHERE session_id = ? AND idx >= ? AND type = 'turn_end' ORDER BY idx LIMIT 1`, session, index)
}
