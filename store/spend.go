package store

import "time"

// Spend is tokens that one model used for a session.
type Spend struct {
	ID                                   int64
	SessionID, ProjectID, Model          string
	Time                                 time.Time
	Input, Output, CacheRead, CacheWrite int64
	CostUSD                              *float64 // nil if unknown
	LongCacheWrite                       int64    // the part of CacheWrite that is kept for an hour or more
	Fast                                 bool

	// A response that was read from a transcript has its name there, and the index that the next entry got.
	Key   string
	Index int
}

// AddSpend records usage.
func (tx *Tx) AddSpend(s Spend) error {
	return tx.exec(`INSERT INTO spend (session_id, project_id, time, model,
			input_tokens, output_tokens, cache_read_tokens, cache_write_tokens, cost_usd, key, idx, long_cache_write_tokens, fast)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, nullif(?, ''), ?, ?, ?)`,
		s.SessionID, s.ProjectID, s.Time.UnixMicro(), s.Model, s.Input, s.Output, s.CacheRead, s.CacheWrite, s.CostUSD, s.Key, s.Index,
		s.LongCacheWrite, s.Fast)
}

const selectSpend = `SELECT id, session_id, model, time, input_tokens AS input, output_tokens AS output,
	cache_read_tokens AS cache_read, cache_write_tokens AS cache_write, long_cache_write_tokens AS long_cache_write,
	cost_usd, fast, coalesce(key, '') AS key, coalesce(idx, 0) AS "index" FROM spend `

// Spend returns one row, or ErrNotFound.
func (tx *Tx) Spend(id int64) (Spend, error) {
	return one[Spend](tx, selectSpend+`WHERE id = ?`, id)
}

// SessionSpend lists what a session has spent, in the order of its entries.
func (tx *Tx) SessionSpend(session string) ([]Spend, error) {
	return all[Spend](tx, selectSpend+`WHERE session_id = ? ORDER BY idx`, session)
}

// EachUnpriced visits what was spent at an unknown cost.
func (tx *Tx) EachUnpriced(visit func(Spend)) error {
	return each(tx, func(s Spend) error {
		visit(s)
		return nil
	}, selectSpend+`WHERE cost_usd IS NULL`)
}

// PriceSpend stores the costs of rows that still have none.
func (tx *Tx) PriceSpend(rows []Spend) error {
	for _, s := range rows {
		if err := tx.exec(`UPDATE spend SET cost_usd = ? WHERE id = ? AND cost_usd IS NULL`, s.CostUSD, s.ID); err != nil {
			return err
		}
	}
	return nil
}

// CorrectSpend replaces the figures of a row.
func (tx *Tx) CorrectSpend(s Spend) error {
	return tx.exec(`UPDATE spend SET input_tokens = ?, output_tokens = ?, cache_read_tokens = ?, cache_write_tokens = ?, cost_usd = ?,
		long_cache_write_tokens = ?, fast = ? WHERE id = ?`, s.Input, s.Output, s.CacheRead, s.CacheWrite, s.CostUSD, s.LongCacheWrite, s.Fast, s.ID)
}

// AddOwnResponse names a response that was counted live.
func (tx *Tx) AddOwnResponse(key string) error {
	return tx.exec(`INSERT OR IGNORE INTO own_responses VALUES (?)`, key)
}

// IsOwnResponse reports whether a response was counted live.
func (tx *Tx) IsOwnResponse(key string) (bool, error) {
	return one[bool](tx, `SELECT EXISTS (SELECT 1 FROM own_responses WHERE key = ?)`, key)
}

const selectTurnEnds = `SELECT idx AS "index", anchor, data FROM entries WHERE session_id = ? AND idx >= ? AND type = 'turn_end' ORDER BY idx`

// TurnEndFrom returns the index, anchor and data of the first turn_end from an index on, or ErrNotFound.
func (tx *Tx) TurnEndFrom(session string, index int) (Entry, error) {
	return one[Entry](tx, selectTurnEnds+` LIMIT 1`, session, index)
}

// TurnEnds returns those of every turn_end.
func (tx *Tx) TurnEnds(session string) ([]Entry, error) {
	return all[Entry](tx, selectTurnEnds, session, 0)
}
