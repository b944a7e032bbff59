package session

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/providers"
	"agentd/store"
)

// record is a session's row.
type record struct {
	wire.Session
	state state
	rev   int64 // counts the commits that clients can see
}

// state is what only the loop needs. It is stored as JSON, so its field names are a format.
type state struct {
	Lineage lineage `json:"lineage"`
	Memory  memory  `json:"memory,omitzero"`
	Undone  []span  `json:"undone,omitempty"`

	Turn      *turn                      `json:"turn,omitempty"`
	TurnUsage providers.Usage            `json:"turn_usage,omitzero"` // spent since the last turn_end
	Accrued   map[string]providers.Usage `json:"accrued,omitempty"`   // by model
	Ended     []Turn                     `json:"ended,omitempty"`     // turns whose AfterTurn hooks have not finished
	Failure   string                     `json:"failure,omitempty"`   // why the last process failed

	Paused      bool `json:"paused,omitempty"`       // queued messages wait for the user; see pauseQueue
	ModelChosen bool `json:"model_chosen,omitempty"` // the agent's own record may name a model that is not its default

	KeptSince time.Time `json:"kept_since,omitzero"` // retention counts from here at the earliest

	Told told `json:"told,omitzero"`
}

// lineage tells which cursors this database has issued. Revisions alone cannot: a restored
// backup, or a power cut, counts up again through numbers that a client has already seen.
// So each daemon writes under an epoch of its own, and notes where the one before it ended.
type lineage struct {
	Epoch     string `json:"epoch"`
	PrevEpoch string `json:"prev_epoch,omitempty"`
	PrevRev   int64  `json:"prev_rev,omitempty"`
	Floor     int64  `json:"floor,omitempty"` // the revision at which the conversation was last emptied
}

func (r *record) cursor() string {
	return r.state.Lineage.Epoch + "." + strconv.FormatInt(r.rev, 10)
}

// revisionOf returns the revision that a cursor stands for, if it is part of this record's past.
func (r *record) revisionOf(cursor string) (int64, bool) {
	epoch, number, _ := strings.Cut(cursor, ".")
	rev, err := strconv.ParseInt(number, 10, 64)
	l := r.state.Lineage
	known := epoch == l.Epoch && rev <= r.rev || epoch == l.PrevEpoch && rev <= l.PrevRev
	return rev, err == nil && known && rev >= max(l.Floor, 1)
}

// advanceRevision starts the next revision, written by the daemon with the given boot id.
func (r *record) advanceRevision(boot string) {
	l := &r.state.Lineage
	if epoch := boot + r.ID[:4]; l.Epoch != epoch {
		l.PrevEpoch, l.PrevRev, l.Epoch = l.Epoch, r.rev, epoch
	}
	r.rev++
}

func (r *record) head() store.SessionHead {
	return store.SessionHead{ID: r.ID, UpdatedAt: r.UpdatedAt, EntryCount: r.EntryCount, Rev: r.rev, Activity: r.Activity}
}

// doc encodes the session without its head, so that it is the same from one entry to the next.
func (r *record) doc() string {
	s := r.Session
	s.UpdatedAt, s.EntryCount, s.Activity = time.Time{}, 0, ""
	return wire.EncodeString(s)
}

func (r *record) row(doc string) store.Session {
	return store.Session{
		SessionHead: r.head(), ProjectID: r.ProjectID, Branch: r.Branch, Agent: r.Agent, Status: string(r.Status),
		Source: r.Source, NativeID: r.NativeID, Archived: r.Archived, Pinned: r.Pinned, Ephemeral: r.Ephemeral,
		CreatedAt: r.CreatedAt, Doc: doc, State: wire.EncodeString(r.state),
	}
}

func recordOf(row store.Session) (record, error) {
	r := record{rev: row.Rev}
	if err := errors.Join(wire.Decode([]byte(row.Doc), &r.Session), wire.Decode([]byte(row.State), &r.state)); err != nil {
		return r, fmt.Errorf("read session %s: %w", row.ID, err)
	}
	r.UpdatedAt, r.EntryCount, r.Activity = row.UpdatedAt, row.EntryCount, row.Activity
	return r, nil
}

func readRecord(tx *store.Tx, id string) (record, error) {
	row, err := tx.Session(id)
	if errors.Is(err, store.ErrNotFound) {
		return record{}, notFound(id)
	} else if err != nil {
		return record{}, err
	}
	return recordOf(row)
}

func notFound(id string) error {
	return problem.UnknownSession.New("there is no session %q; `agentd ls` lists them", id)
}

// now is as exact as the store is.
func now() time.Time { return time.Now().UTC().Truncate(time.Microsecond) }
