package store

// Run is how far a session has come with its agent's process.
type Run struct {
	ID       string
	Cursor   int64 // bytes of the agent's output that are in the conversation
	InputEnd int64 // the size of the agent's input once Outbox is written
	State    string
	Outbox   []byte
}

// PutRun adds or replaces a session's run.
func (tx *Tx) PutRun(session string, r Run) error {
	return tx.exec(`INSERT INTO runs VALUES (?1, ?2, ?3, ?4, ?5, ?6)
		ON CONFLICT (session_id) DO UPDATE SET id = ?2, cursor = ?3, input_end = ?4, state = ?5, outbox = ?6`,
		session, r.ID, r.Cursor, r.InputEnd, r.State, r.Outbox)
}

// Run returns a session's run, or ErrNotFound.
func (tx *Tx) Run(session string) (Run, error) {
	return one[Run](tx, `SELECT id, cursor, input_end, state, outbox FROM runs WHERE session_id = ?`, session)
}

// RunIDs lists the runs that are not closed.
func (tx *Tx) RunIDs() ([]string, error) { return all[string](tx, `SELECT id FROM runs`) }

// DeleteRun closes a session's run.
func (tx *Tx) DeleteRun(session string) error {
	return tx.exec(`DELETE FROM runs WHERE session_id = ?`, session)
}
