package store

import (
	"math"
	"time"
)

// UsageFilter selects what was spent. Zero fields select all.
type UsageFilter struct {
	ProjectID, SessionID string
	Since, Until         time.Time
}

func (f UsageFilter) args() []any {
	from, to := int64(math.MinInt64), int64(math.MaxInt64)
	if !f.Since.IsZero() {
		from = f.Since.UnixMicro()
	}
	if !f.Until.IsZero() {
		to = f.Until.UnixMicro()
	}
	return []any{from, to, f.ProjectID, f.SessionID}
}

// SpendGroup is a way to sum what was spent.
type SpendGroup string

// The groups. A quarter of an hour lies within one day in every time zone; its key counts from 1970.
const (
	ByQuarterHour SpendGroup = "time / 900000000"
	ByProject     SpendGroup = "project_id"
	BySession     SpendGroup = "session_id"
	ByModel       SpendGroup = "model"
)

// SpendSum is what one group spent.
type SpendSum struct {
	Key                                  string
	Input, Output, CacheRead, CacheWrite int64
	PricedUSD                            float64
	UnpricedTokens                       int64
}

// SumSpend sums what was spent, by group.
func (tx *Tx) SumSpend(group SpendGroup, f UsageFilter) ([]SpendSum, error) {
	ofSession := `?4 = ''`
	if f.SessionID != "" {
		ofSession = `session_id = ?4`
	}
	return all[SpendSum](tx, `SELECT `+string(group)+` AS key, sum(input_tokens) AS input, sum(output_tokens) AS output,
			sum(cache_read_tokens) AS cache_read, sum(cache_write_tokens) AS cache_write, total(cost_usd) AS priced_usd,
			sum(iif(cost_usd IS NULL, input_tokens + output_tokens + cache_read_tokens + cache_write_tokens, 0)) AS unpriced_tokens
		FROM spend WHERE time >= ?1 AND time < ?2 AND ?3 IN ('', project_id) AND `+ofSession+` GROUP BY 1`, f.args()...)
}

// ToolSum is how much one tool was used.
type ToolSum struct {
	Tool        string
	Calls       int64
	InputBytes  int64
	OutputBytes int64
}

// SumTools counts the tool calls in the conversations that are stored, the most used first.
func (tx *Tx) SumTools(f UsageFilter) ([]ToolSum, error) {
	return all[ToolSum](tx, `SELECT tool, sum(type = 'tool_use') AS calls,
			sum(iif(type = 'tool_use', size, 0)) AS input_bytes, sum(iif(type = 'tool_result', size, 0)) AS output_bytes
		FROM sessions s CROSS JOIN entries e ON e.session_id = s.id
		WHERE s.updated_at >= ?1 AND ?3 IN ('', s.project_id) AND ?4 IN ('', s.id) AND e.time >= ?1 AND e.time < ?2 AND tool != ''
		GROUP BY tool ORDER BY 2 DESC, 1`, f.args()...)
}

// SessionTitle returns a session's title, or ErrNotFound.
func (tx *Tx) SessionTitle(id string) (string, error) {
	return one[string](tx, `SELECT doc ->> 'title' FROM sessions WHERE id = ?`, id)
}

// Setting returns a value that the user set at run time, or ErrNotFound.
func (tx *Tx) Setting(name string) (string, error) {
	return one[string](tx, `SELECT value FROM settings WHERE name = ?`, name)
}

// PutSetting stores a value that the user set at run time.
func (tx *Tx) PutSetting(name, value string) error {
	return tx.exec(`INSERT OR REPLACE INTO settings VALUES (?, ?)`, name, value)
}

// DeleteSettings removes the settings whose names begin with prefix, but for one.
func (tx *Tx) DeleteSettings(prefix, except string) error {
	return tx.exec(`DELETE FROM settings WHERE instr(name, ?) = 1 AND name != ?`, prefix, except)
}

// HasBudgetNotice reports whether a session was given a notice.
func (tx *Tx) HasBudgetNotice(session, notice string) (bool, error) {
	return one[bool](tx, `SELECT count(*) FROM budget_notices WHERE session_id = ? AND notice = ?`, session, notice)
}

// AddBudgetNotice records that a session was given a notice.
func (tx *Tx) AddBudgetNotice(session, notice string) error {
	return tx.exec(`INSERT OR IGNORE INTO budget_notices VALUES (?, ?)`, session, notice)
}

// BudgetNotices lists those of a session's notices that begin with a prefix.
func (tx *Tx) BudgetNotices(session, prefix string) ([]string, error) {
	return all[string](tx, `SELECT notice FROM budget_notices WHERE session_id = ? AND instr(notice, ?) = 1`, session, prefix)
}

// DeleteBudgetNotices forgets those of a session's notices that begin with a prefix.
func (tx *Tx) DeleteBudgetNotices(session, prefix string) error {
	return tx.exec(`DELETE FROM budget_notices WHERE session_id = ? AND instr(notice, ?) = 1`, session, prefix)
}

// SessionsWithBudgetNotice lists the sessions that have a notice which begins with a prefix.
func (tx *Tx) SessionsWithBudgetNotice(prefix string) ([]string, error) {
	return all[string](tx, `SELECT DISTINCT session_id FROM budget_notices WHERE instr(notice, ?) = 1`, prefix)
}
