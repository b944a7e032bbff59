package store

// PutIntent records work that is about to begin, in place of any with the same kind and key.
func (tx *Tx) PutIntent(kind, key, doc string) error {
	return tx.exec(`REPLACE INTO intents VALUES (?, ?, ?)`, kind, key, doc)
}

// Intents lists the documents of a kind: that of one key, or with "" all.
func (tx *Tx) Intents(kind, key string) ([]string, error) {
	return all[string](tx, `SELECT doc FROM intents WHERE kind = ? AND ? IN ('', key)`, kind, key)
}

// DeleteIntent records that the work is finished, or taken back.
func (tx *Tx) DeleteIntent(kind, key string) error {
	return tx.exec(`DELETE FROM intents WHERE kind = ? AND key = ?`, kind, key)
}
