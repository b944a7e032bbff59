package store

import "time"

// IdleSessions lists, oldest first, those that are neither awake nor pinned and were last active before a time.
// With checkpointed, it lists only those that have checkpoints.
func (tx *Tx) IdleSessions(before time.Time, checkpointed bool) ([]string, error) {
	return all[string](tx, `SELECT id FROM sessions WHERE updated_at < ? AND NOT pinned AND NOT `+isAwake+`
		AND (NOT ? OR id IN (SELECT session_id FROM turn_checkpoints UNION SELECT session_id FROM rewinds))
		ORDER BY updated_at`, before.UnixMicro(), checkpointed)
}

// IdleEphemeral lists the ephemeral sessions that are not awake, and were last active before a time.
func (tx *Tx) IdleEphemeral(before time.Time) ([]string, error) {
	return all[string](tx, `SELECT id FROM sessions WHERE ephemeral AND updated_at < ? AND NOT pinned AND NOT `+isAwake, before.UnixMicro())
}
