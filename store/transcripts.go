package store

// Transcript is one file of an agent's own conversation, and how far it has been read.
type Transcript struct {
	Key, NativeID   string
	Agent, Path     string
	FileStamp              // the file when it was last read to its end
	Facts, Progress string // JSON
}

// FileStamp tells that a file has changed. Modified is in nanoseconds.
type FileStamp struct{ Size, Modified int64 }

const selectTranscripts = `SELECT key, native_id, agent, path, facts, size, modified, progress FROM transcripts `

// PlaceTranscript adds a file, or records where it is now and what it is. Its progress stays.
func (tx *Tx) PlaceTranscript(t Transcript) error {
	return tx.exec(`INSERT INTO transcripts VALUES (?1, ?2, ?3, ?4, ?5, 0, 0, '{}')
		ON CONFLICT (key) DO UPDATE SET native_id = ?2, agent = ?3, path = ?4, facts = ?5`, t.Key, t.NativeID, t.Agent, t.Path, t.Facts)
}

// AdvanceTranscript stores a file's stamp and, unless its session was deleted, its progress.
func (tx *Tx) AdvanceTranscript(t Transcript) error {
	return tx.exec(`UPDATE transcripts SET size = ?3, modified = ?4,
			progress = iif(EXISTS (SELECT 1 FROM conversations WHERE native_id = ?1 AND session_id IS NULL), '{}', ?5)
		WHERE key = ?2`, t.NativeID, t.Key, t.Size, t.Modified, t.Progress)
}

// Transcript returns a file's row, or ErrNotFound.
func (tx *Tx) Transcript(key string) (Transcript, error) {
	return one[Transcript](tx, selectTranscripts+`WHERE key = ?`, key)
}

// Transcripts lists the files of a conversation.
func (tx *Tx) Transcripts(nativeID string) ([]Transcript, error) {
	return all[Transcript](tx, selectTranscripts+`WHERE native_id = ? ORDER BY key`, nativeID)
}

// TranscriptStamps maps the path of every file to its stamp.
func (tx *Tx) TranscriptStamps() (map[string]FileStamp, error) {
	stamps := map[string]FileStamp{}
	err := each(tx, func(t Transcript) error {
		stamps[t.Path] = t.FileStamp
		return nil
	}, `SELECT path, size, modified FROM transcripts`)
	return stamps, err
}

// Block is the transcript lines of one commit, which gave the entries with From <= index < To.
type Block struct {
	NativeID     string
	From, To     int
	Marks, Lines Packed
}

// AddBlock adds a block to a session.
func (tx *Tx) AddBlock(sessionID string, b Block) error {
	return tx.exec(`INSERT INTO transcript_blocks (session_id, native_id, from_idx, to_idx, marks, lines) VALUES (?, ?, ?, ?, ?, ?)`,
		sessionID, b.NativeID, b.From, b.To, []byte(b.Marks), []byte(b.Lines))
}

// BlockOf returns the block that gave an entry, or ErrNotFound.
func (tx *Tx) BlockOf(sessionID string, index int) (Block, error) {
	return one[Block](tx, `SELECT native_id, from_idx AS "from", to_idx AS "to", CAST(marks AS BLOB) AS marks, CAST(lines AS BLOB) AS lines
		FROM transcript_blocks WHERE session_id = ?1 AND to_idx > ?2 AND from_idx <= ?2 ORDER BY to_idx LIMIT 1`, sessionID, index)
}

// EachBlockMarks visits the marks of a conversation's blocks in a session, oldest first.
func (tx *Tx) EachBlockMarks(sessionID, nativeID string, visit func(Packed) error) error {
	return each(tx, visit, `SELECT CAST(marks AS BLOB) FROM transcript_blocks
		WHERE id IN (SELECT id FROM transcript_blocks WHERE session_id = ?) AND native_id = ? ORDER BY id`, sessionID, nativeID)
}
