package store

// Event is something that happened in a session, kept until every follower has seen it.
type Event struct {
	Seq       int64
	SessionID string
	Kind      string
	Index     int
}

// AddEvent appends an event.
func (tx *Tx) AddEvent(e Event) error {
	return tx.exec(`INSERT INTO events (session_id, kind, idx) VALUES (?, ?, ?)`, e.SessionID, e.Kind, e.Index)
}

// AddFollower starts a new follower at the end of the events, and leaves a known one where it is.
func (tx *Tx) AddFollower(follower string) error {
	return tx.exec(`INSERT OR IGNORE INTO event_cursors SELECT ?, coalesce(max(seq), 0) FROM events`, follower)
}

// DeleteFollower keeps no more events for a follower.
func (tx *Tx) DeleteFollower(follower string) error {
	return tx.exec(`DELETE FROM event_cursors WHERE follower = ?`, follower)
}

// UnseenEvents returns the next events for a follower.
func (tx *Tx) UnseenEvents(follower string, limit int) ([]Event, error) {
	return all[Event](tx, `SELECT seq, session_id, kind, idx AS "index" FROM events
		WHERE seq > (SELECT seq FROM event_cursors WHERE follower = ?) ORDER BY seq LIMIT ?`, follower, limit)
}

// MarkEventSeen moves a follower on, and drops the events that all followers have seen.
func (tx *Tx) MarkEventSeen(follower string, seq int64) error {
	return tx.exec(`UPDATE event_cursors SET seq = ?2 WHERE follower = ?1;
		DELETE FROM events WHERE seq <= (SELECT min(seq) FROM event_cursors)`, follower, seq)
}
