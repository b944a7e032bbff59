package store

// PutMessage adds a message at the end of the queue, or changes it in place.
func (tx *Tx) PutMessage(session, id, state string, doc []byte) error {
	return tx.exec(`INSERT INTO messages (session_id, id, state, doc) VALUES (?1, ?2, ?3, ?4)
		ON CONFLICT (session_id, id) DO UPDATE SET state = ?3, doc = ?4`, session, id, state, string(doc))
}

// Message returns a message in any state, or ErrNotFound.
func (tx *Tx) Message(session, id string) ([]byte, error) {
	return one[[]byte](tx, `SELECT doc FROM messages WHERE session_id = ? AND id = ?`, session, id)
}

// OpenMessages returns those that are neither delivered nor withdrawn, oldest first.
func (tx *Tx) OpenMessages(session string) ([][]byte, error) {
	return all[[]byte](tx, `SELECT doc FROM messages INDEXED BY messages_open
		WHERE session_id = ? AND state IN ('queued', 'sent', 'failed') ORDER BY seq`, session)
}

// PutMessageImages keeps a message's images until it is delivered.
func (tx *Tx) PutMessageImages(session, id string, images []byte) error {
	return tx.exec(`INSERT OR REPLACE INTO message_images VALUES (?, ?, ?)`, session, id, string(images))
}

// MessageImages returns what PutMessageImages kept, or ErrNotFound.
func (tx *Tx) MessageImages(session, id string) ([]byte, error) {
	return one[[]byte](tx, `SELECT images FROM message_images WHERE session_id = ? AND message_id = ?`, session, id)
}

// DeleteMessageImages drops what PutMessageImages kept.
func (tx *Tx) DeleteMessageImages(session, id string) error {
	return tx.exec(`DELETE FROM message_images WHERE session_id = ? AND message_id = ?`, session, id)
}
