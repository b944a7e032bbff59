package store

import (
	"errors"

	"github.com/klauspost/compress/s2"
)

// Transcript is how far one file of an agent's own conversation has been read.
type Transcript struct {
	NativeID, Key string
	Borrowed      bool
	Agent, Path   string
	Stamp         FileStamp // the file when it was last read to its end
	Cursor        int64
	State         string
}

// FileStamp tells that a file has changed. Modified is in nanoseconds.
type FileStamp struct{ Size, Modified int64 }

const transcriptColumns = `native_id, key, borrowed, agent, path, size, modified, cursor, state`

func scanTranscript(row scanner) (t Transcript, err error) {
	err = row.Scan(&t.NativeID, &t.Key, &t.Borrowed, &t.Agent, &t.Path, &t.Stamp.Size, &t.Stamp.Modified, &t.Cursor, &t.State)
	return t, err
}

// AddTranscript adds a file, unless it is known.
func (tx *Tx) AddTranscript(t Transcript) error {
	return tx.exec(`INSERT OR IGNORE INTO transcripts VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)`,
		t.NativeID, t.Key, t.Borrowed, t.Agent, t.Path, t.Stamp.Size, t.Stamp.Modified, t.Cursor, t.State)
}

// AdvanceTranscript stores a file's stamp, cursor and state, unless its session was deleted.
func (tx *Tx) AdvanceTranscript(t Transcript) error {
	return tx.exec(`UPDATE transcripts SET size = ?3, modified = ?4, cursor = ?5,
			state = iif(EXISTS (SELECT 1 FROM conversations WHERE native_id = ?1 AND session_id IS NULL), '{}', ?6)
		WHERE native_id = ?1 AND key = ?2`, t.NativeID, t.Key, t.Stamp.Size, t.Stamp.Modified, t.Cursor, t.State)
}

// MoveTranscript records where a file is now.
func (tx *Tx) MoveTranscript(key, agent, path string) error {
	return tx.exec(`UPDATE transcripts SET agent = ?, path = ? WHERE key = ? AND NOT borrowed`, agent, path, key)
}

// Transcript returns a file's row in its own conversation, or ErrNotFound.
func (tx *Tx) Transcript(key string) (Transcript, error) {
	return one(tx, scanTranscript, `SELECT `+transcriptColumns+` FROM transcripts WHERE key = ? AND NOT borrowed`, key)
}

// Transcripts lists the files of a conversation.
func (tx *Tx) Transcripts(nativeID string) ([]Transcript, error) {
	return all(tx, scanTranscript, `SELECT `+transcriptColumns+` FROM transcripts WHERE native_id = ? ORDER BY key`, nativeID)
}

// TranscriptStamps maps the path of every file to its stamp.
func (tx *Tx) TranscriptStamps() (map[string]FileStamp, error) {
	stamps := map[string]FileStamp{}
	err := tx.each(func(row scanner) error {
		var path string
		var stamp FileStamp
		err := row.Scan(&path, &stamp.Size, &stamp.Modified)
		stamps[path] = stamp
		return err
	}, `SELECT path, size, modified FROM transcripts WHERE NOT borrowed`)
	return stamps, err
}

// Packed is compressed bytes. Pack them before a write, which holds up all others.
type Packed []byte

// Pack compresses data.
func Pack(data []byte) Packed { return s2.EncodeBetter(nil, data) }

// Unpack returns what was packed.
func (p Packed) Unpack() ([]byte, error) { return s2.Decode(nil, p) }

// Block is the transcript lines of one commit, which gave the entries with From <= index < To.
type Block struct {
	NativeID     string
	From, To     int
	Marks, Lines Packed
}

// AddBlock adds a block to the session that has its conversation now, if any.
func (tx *Tx) AddBlock(b Block) error {
	return tx.exec(`INSERT INTO transcript_blocks (session_id, native_id, from_idx, to_idx, marks, lines)
		SELECT session_id, ?1, ?2, ?3, ?4, ?5 FROM conversations WHERE native_id = ?1 AND session_id IS NOT NULL`,
		b.NativeID, b.From, b.To, []byte(b.Marks), []byte(b.Lines))
}

// BlockOf returns the block that gave an entry, or ErrNotFound.
func (tx *Tx) BlockOf(sessionID string, index int) (Block, error) {
	return one(tx, func(row scanner) (b Block, err error) {
		err = row.Scan(&b.NativeID, &b.From, &b.To, (*[]byte)(&b.Marks), (*[]byte)(&b.Lines))
		return b, err
	}, `SELECT native_id, from_idx, to_idx, marks, lines FROM transcript_blocks
		WHERE session_id = ?1 AND to_idx > ?2 AND from_idx <= ?2 ORDER BY to_idx LIMIT 1`, sessionID, index)
}

// EachBlockMarks visits the marks of a conversation's blocks in a session, oldest first.
func (tx *Tx) EachBlockMarks(sessionID, nativeID string, visit func(Packed) error) error {
	return tx.each(func(row scanner) error {
		marks, err := column[[]byte](row)
		return errors.Join(err, visit(marks))
	}, `SELECT marks FROM transcript_blocks WHERE id IN (SELECT id FROM transcript_blocks WHERE session_id = ?)
		AND native_id = ? ORDER BY id`, sessionID, nativeID)
}
