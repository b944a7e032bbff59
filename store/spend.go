package store

import "time"

// Spend is tokens that one model used for a session.
type Spend struct {
	SessionID, ProjectID, Model          string
	Time                                 time.Time
	Input, Output, CacheRead, CacheWrite int64
	CostUSD                              *float64 // nil if unknown
}

// AddSpend records usage.
func (tx *Tx) AddSpend(s Spend) error {
	return tx.exec(`INSERT INTO spend (session_id, project_id, time, model,
			input_tokens, output_tokens, cache_read_tokens, cache_write_tokens, cost_usd) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)`,
		s.SessionID, s.ProjectID, s.Time.UnixMicro(), s.Model, s.Input, s.Output, s.CacheRead, s.CacheWrite, s.CostUSD)
}
