package store

import (
	"strings"
	"time"
	"unicode"
)

// Session is a session's row: the columns that queries filter on, and two JSON documents.
type Session struct {
	SessionHead
	ProjectID, Branch, Agent, Status, Source, NativeID string
	Archived, Pinned, Ephemeral                        bool
	CreatedAt                                          time.Time
	Doc, State                                         string
}

// SessionHead is the part of the row that changes with almost every batch.
type SessionHead struct {
	ID         string
	UpdatedAt  time.Time
	EntryCount int
	Rev        int64
	Activity   string
}

// SessionFilter selects sessions. Zero fields select all.
type SessionFilter struct {
	ProjectID, Branch, Agent, Status, Source, NativeID, IDPrefix string

	Title         string // words that its title has, in any case
	Archived      *bool
	Mirrored      *bool     // it only ever ran in a terminal, and is neither awake nor pinned
	Since         time.Time // active at or after
	Until         time.Time // begun before
	ByActivity    bool      // otherwise by creation; newest first either way
	Limit, Offset int
}

const sessionColumns = `id, project_id, branch, agent, status, source, native_id, archived, pinned, ephemeral,
	created_at, updated_at, entry_count, rev, activity, doc, state`

const (
	isAwake    = `status NOT IN ('dormant', 'error')`
	isOwn      = `(source = 'agentd' OR doc ->> 'adopted')`
	isMirrored = `(status = 'dormant' AND NOT pinned AND ` + isOwn + ` IS NOT TRUE)`
)

// PutSession adds or replaces a session's row.
func (tx *Tx) PutSession(s Session) error {
	return tx.exec(`INSERT INTO sessions (`+sessionColumns+`)
		VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15, ?16, ?17)
		ON CONFLICT (id) DO UPDATE SET project_id = ?2, branch = ?3, agent = ?4, status = ?5, source = ?6,
			native_id = ?7, archived = ?8, pinned = ?9, ephemeral = ?10, created_at = ?11, updated_at = ?12,
			entry_count = ?13, rev = ?14, activity = ?15, doc = ?16, state = ?17`,
		s.ID, s.ProjectID, s.Branch, s.Agent, s.Status, s.Source, s.NativeID, s.Archived, s.Pinned, s.Ephemeral,
		s.CreatedAt.UnixMicro(), s.UpdatedAt.UnixMicro(), s.EntryCount, s.Rev, s.Activity, s.Doc, s.State)
}

// PutSessionHead changes only the head of a session's row.
func (tx *Tx) PutSessionHead(h SessionHead) error {
	return tx.exec(`UPDATE sessions SET updated_at = ?, entry_count = ?, rev = ?, activity = ? WHERE id = ?`,
		h.UpdatedAt.UnixMicro(), h.EntryCount, h.Rev, h.Activity, h.ID)
}

// PutSessionRev changes only the revision, which touches no index.
func (tx *Tx) PutSessionRev(id string, rev int64) error {
	return tx.exec(`UPDATE sessions SET rev = ? WHERE id = ?`, rev, id)
}

// Session returns one session's row, or ErrNotFound.
func (tx *Tx) Session(id string) (Session, error) {
	return one[Session](tx, `SELECT `+sessionColumns+` FROM sessions WHERE id = ?`, id)
}

// anyCase is the pattern for texts that hold a word. LIKE would know the cases of ASCII alone.
func anyCase(word string) string {
	var pattern strings.Builder
	for _, r := range word {
		if lower, upper := unicode.ToLower(r), unicode.ToUpper(r); lower != upper || r == '?' || r == '[' {
			pattern.WriteString(string([]rune{'[', r, lower, upper, ']'}))
		} else {
			pattern.WriteRune(r)
		}
	}
	return "*" + pattern.String() + "*"
}

// Sessions lists the sessions that match.
func (tx *Tx) Sessions(f SessionFilter) ([]Session, error) {
	conditions, args := []string{"TRUE"}, []any{}
	where := func(applies bool, condition string, values ...any) {
		if applies {
			conditions, args = append(conditions, condition), append(args, values...)
		}
	}
	where(f.ProjectID != "", "project_id = ?", f.ProjectID)
	where(f.Branch != "", "branch = ?", f.Branch)
	where(f.Agent != "", "agent = ?", f.Agent)
	where(f.Status != "", "status = ?", f.Status)
	where(f.Source != "", "source = ?", f.Source)
	where(f.NativeID != "", "native_id = ?", f.NativeID)
	where(f.IDPrefix != "", "id >= ? AND id < ?", f.IDPrefix, f.IDPrefix+"\x7f")
	where(f.Archived != nil, "archived = ?", f.Archived)
	where(f.Mirrored != nil, isMirrored+" = ?", f.Mirrored)
	where(!f.Since.IsZero(), "updated_at >= ?", f.Since.UnixMicro())
	where(!f.Until.IsZero(), "created_at < ?", f.Until.UnixMicro())
	for word := range strings.FieldsSeq(strings.NewReplacer(`"`, " ", "*", " ").Replace(f.Title)) {
		where(true, "doc ->> 'title' GLOB ?", anyCase(word))
	}
	order := "created_at"
	if f.ByActivity {
		order = "updated_at"
	}
	const noLimit = -1
	if f.Limit == 0 {
		f.Limit = noLimit
	}
	return all[Session](tx, `SELECT `+sessionColumns+` FROM sessions WHERE `+strings.Join(conditions, " AND ")+
		` ORDER BY `+order+` DESC, rowid DESC LIMIT ? OFFSET ?`, append(args, f.Limit, f.Offset)...)
}

const selectAwakeIDs = `SELECT id FROM sessions INDEXED BY sessions_awake WHERE ` + isAwake + `
	UNION SELECT id FROM sessions INDEXED BY sessions_owed WHERE state ->> 'ended' IS NOT NULL
	UNION SELECT session_id FROM runs`

// AwakeSessionIDs lists the sessions that have a process, a message to send or a turn to follow up, without reading the others.
func (tx *Tx) AwakeSessionIDs() ([]string, error) {
	return all[string](tx, selectAwakeIDs)
}

// AwakeSessions lists the sessions that are neither dormant nor failed.
func (tx *Tx) AwakeSessions() ([]Session, error) {
	return all[Session](tx, `SELECT `+sessionColumns+` FROM sessions INDEXED BY sessions_awake WHERE `+isAwake)
}

// CurrentSessions lists those that are awake or pinned, and the most recent others that agentd has run.
func (tx *Tx) CurrentSessions(recent int) ([]Session, error) {
	return all[Session](tx, `SELECT `+sessionColumns+` FROM sessions WHERE NOT archived AND id IN (
		SELECT id FROM sessions WHERE `+isAwake+`
		UNION SELECT id FROM sessions WHERE pinned
		UNION SELECT * FROM (SELECT id FROM sessions WHERE `+isOwn+` AND NOT archived ORDER BY updated_at DESC LIMIT ?))`, recent)
}

// DeleteSession removes a session with all that refers to it, except what it cost.
func (tx *Tx) DeleteSession(id string) error {
	return tx.exec(`DELETE FROM grants WHERE scope_id = ?1;
		DELETE FROM sessions WHERE id = ?1`, id)
}

// MoveConversation hands one session's entries, and what they cost, to another that has none.
func (tx *Tx) MoveConversation(from, to string) error {
	err := tx.exec(`UPDATE custody SET session_id = ?1
		WHERE session_id = ?2 AND native_id IN (SELECT native_id FROM conversations WHERE session_id = ?2)`, to, from)
	if err != nil {
		return err
	}
	for _, table := range []string{"entries", "entry_parts", "spend", "budget_notices", "conversations", "transcript_blocks"} {
		if err := tx.exec(`UPDATE `+table+` SET session_id = ? WHERE session_id = ?`, to, from); err != nil {
			return err
		}
	}
	return nil
}
