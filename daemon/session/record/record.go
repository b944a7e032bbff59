// Package record is what is stored of a session besides its entries, and the batch that changes it.
// The JSON names of its types are a stored format.
package record

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/providers"
	"agentd/store"
)

// Record is a session's row, decoded.
type Record struct {
	wire.Session
	State State
	Rev   int64 // counts the commits that clients can see
}

// State is what only the loop needs. It is stored as JSON, so its field names are a format.
type State struct {
	Epochs Epochs `json:"lineage"`
	Memory Memory `json:"memory,omitzero"`
	Undone []Span `json:"undone,omitempty"`

	Turn      *RunningTurn               `json:"turn,omitempty"`
	TurnUsage providers.Usage            `json:"turn_usage,omitzero"` // spent since the last turn_end
	Accrued   map[string]providers.Usage `json:"accrued,omitempty"`   // by model
	Ended     []TurnInfo                 `json:"ended,omitempty"`     // turns whose AfterTurn hooks have not finished
	Failure   string                     `json:"failure,omitempty"`   // why the last process failed

	Paused      bool `json:"paused,omitempty"`       // queued messages wait for the user, after a usage limit
	ModelChosen bool `json:"model_chosen,omitempty"` // the agent's own record may name a model that is not its default

	KeptSince time.Time `json:"kept_since,omitzero"` // retention counts from here at the earliest

	Noted Noted `json:"told,omitzero"`
}

// Epochs tells which cursors this database has issued. Revisions alone cannot: a restored
// backup, or a power cut, counts up again through numbers that a client has already seen.
// So each daemon writes under an epoch of its own, and notes where the one before it ended.
type Epochs struct {
	Epoch     string `json:"epoch"`
	PrevEpoch string `json:"prev_epoch,omitempty"`
	PrevRev   int64  `json:"prev_rev,omitempty"`
	Floor     int64  `json:"floor,omitempty"` // the revision at which the conversation was last emptied
}

// Cursor names the current revision, for a client that reconnects.
func (r *Record) Cursor() string {
	return r.State.Epochs.Epoch + "." + strconv.FormatInt(r.Rev, 10)
}

// RevisionOf returns the revision that a cursor stands for, if it is part of this record's past.
func (r *Record) RevisionOf(cursor string) (int64, bool) {
	epoch, number, _ := strings.Cut(cursor, ".")
	rev, err := strconv.ParseInt(number, 10, 64)
	l := r.State.Epochs
	known := epoch == l.Epoch && rev <= r.Rev || epoch == l.PrevEpoch && rev <= l.PrevRev
	return rev, err == nil && known && rev >= max(l.Floor, 1)
}

// AdvanceRevision starts the next revision, written by the daemon with the given boot id.
func (r *Record) AdvanceRevision(boot string) {
	l := &r.State.Epochs
	if epoch := boot + r.ID[:4]; l.Epoch != epoch {
		l.PrevEpoch, l.PrevRev, l.Epoch = l.Epoch, r.Rev, epoch
	}
	r.Rev++
}

// Head is the part of the row that changes with every entry.
func (r *Record) Head() store.SessionHead {
	return store.SessionHead{ID: r.ID, UpdatedAt: r.UpdatedAt, EntryCount: r.EntryCount, Rev: r.Rev, Activity: r.Activity}
}

// Doc encodes the session without its head, so that it is the same from one entry to the next.
func (r *Record) Doc() string {
	s := r.Session
	s.UpdatedAt, s.EntryCount, s.Activity = time.Time{}, 0, ""
	return wire.EncodeString(s)
}

// Row encodes the record, given its Doc.
func (r *Record) Row(doc string) store.Session {
	return store.Session{
		SessionHead: r.Head(), ProjectID: r.ProjectID, Branch: r.Branch, Agent: r.Agent, Status: string(r.Status),
		Source: r.Source, NativeID: r.NativeID, Archived: r.Archived, Pinned: r.Pinned, Ephemeral: r.Ephemeral,
		CreatedAt: r.CreatedAt, Doc: doc, State: wire.EncodeString(r.State),
	}
}

// FromRow decodes a row.
func FromRow(row store.Session) (Record, error) {
	r := Record{Rev: row.Rev}
	if err := errors.Join(wire.Decode([]byte(row.Doc), &r.Session), wire.Decode([]byte(row.State), &r.State)); err != nil {
		return r, fmt.Errorf("read session %s: %w", row.ID, err)
	}
	r.UpdatedAt, r.EntryCount, r.Activity = row.UpdatedAt, row.EntryCount, row.Activity
	r.Place = cmp.Or(r.Place, wire.Host)
	return r, nil
}

// Read loads a session, or refuses an unknown id.
func Read(tx *store.Tx, id string) (Record, error) {
	row, err := tx.Session(id)
	if errors.Is(err, store.ErrNotFound) {
		return Record{}, problem.UnknownSession.New("there is no session %q; `agentd ls` lists them", id)
	} else if err != nil {
		return Record{}, err
	}
	return FromRow(row)
}

// Memory is where an agent keeps this conversation itself.
type Memory struct {
	Agent string `json:"agent"`
	providers.Resume
	Lost string `json:"lost,omitempty"` // why the record cannot be resumed
}

// ReplayReason says why an agent cannot resume by itself, or "" if it can.
func ReplayReason(m Memory, agent string, alwaysReplay bool) string {
	switch {
	case alwaysReplay:
		return `the configuration says resume = "replay"`
	case m.Agent != "" && m.Agent != agent:
		return "the agent changed from " + m.Agent + " to " + agent
	case m.Lost != "":
		return m.Lost
	case m.NativeID == "":
		return "the agent has no record of its own"
	}
	return ""
}

// RunningTurn is a turn that has begun and not ended.
type RunningTurn struct {
	MessageID    string    `json:"message_id,omitempty"`
	Start        int       `json:"start"`
	StartedAt    time.Time `json:"started_at"`
	Interrupting bool      `json:"interrupting,omitempty"`
	Replays      bool      `json:"replays,omitempty"`    // it gives the agent the conversation so far
	Preface      bool      `json:"preface,omitempty"`    // the replay went first, and the message follows its reply
	ErrorCode    string    `json:"error_code,omitempty"` // of the main agent's last error
}

// TurnInfo is what a hook is told.
type TurnInfo struct {
	MessageID string            `json:"message_id,omitempty"` // the id of the user entry that begins it; empty if the agent did
	Start     int               `json:"start"`                // after the turn: the index of its first entry
	End       int               `json:"end"`                  // after the turn: the index of its turn_end
	Outcome   providers.Outcome `json:"outcome"`              // after the turn
}

// Noted is what the conversation has already said, so that it says each thing once.
type Noted struct {
	Agent         string `json:"agent,omitempty"`
	AgentVersion  string `json:"agent_version,omitempty"`
	DaemonVersion string `json:"daemon_version,omitempty"`
	UnlistedModel string `json:"unlisted_model,omitempty"`
	HeldBack      string `json:"held_back,omitempty"`

	Refused []string `json:"refused,omitempty"` // hosts
}

// Span is the entries with From <= index < To.
type Span struct {
	From int `json:"from"`
	To   int `json:"to"`
}

// Covers reports whether an index lies in any of the spans.
func Covers(spans []Span, index int) bool {
	return slices.ContainsFunc(spans, func(s Span) bool { return s.From <= index && index < s.To })
}

// Extend adds an index that lies after all spans.
func Extend(spans []Span, index int) []Span {
	if last := len(spans) - 1; last >= 0 && spans[last].To == index {
		spans[last].To++
		return spans
	}
	return append(spans, Span{index, index + 1})
}

// Timeline is which entries counted at some moment.
type Timeline struct {
	Floor  int64  `json:"floor,omitempty"`
	End    int    `json:"end"`
	Undone []Span `json:"undone,omitempty"`
	Memory Memory `json:"-"` // found anew, since the agent's own record may have grown
}

// Message is a prompt as it is stored.
type Message struct {
	wire.Message
	Attempt  string `json:"attempt,omitempty"` // the id that the agent was last given
	Attempts int    `json:"attempts,omitempty"`
	Replays  bool   `json:"replays,omitempty"` // this attempt carries the conversation too
}

// OpenMessages loads those that are queued, sent or failed, oldest first.
func OpenMessages(tx *store.Tx, id string) ([]*Message, error) {
	docs, err := tx.OpenMessages(id)
	messages := make([]*Message, len(docs))
	for i, doc := range docs {
		if err := wire.Decode(doc, &messages[i]); err != nil {
			return nil, err
		}
	}
	return messages, err
}

// InState matches the messages in a state.
func InState(state wire.MessageState) func(*Message) bool {
	return func(m *Message) bool { return m.State == state }
}

// NextMessage picks the message that can be sent now: during a turn one that steers it,
// and between turns the oldest, once the agent has read all that it was given.
func NextMessage(messages []*Message, inTurn bool) *Message {
	if !inTurn && slices.ContainsFunc(messages, InState(wire.MessageSent)) {
		return nil
	}
	for _, m := range messages {
		if m.State == wire.MessageQueued && (m.Steer || !inTurn) {
			return m
		}
	}
	return nil
}
