package view

import (
	"context"
	"errors"
	"slices"
	"time"

	"agentd/daemon/session/record"
	"agentd/daemon/session/run"
	"agentd/daemon/wire"
	"agentd/daemon/wire/problem"
	"agentd/providers"
	"agentd/store"
)

// ReasonOutage is the reason of a stopped entry when the process went down with agentd or the machine.
const ReasonOutage = "outage"

// turnWindow is how many entries LastTurn reads. What explains the end of a turn is written close to it.
const turnWindow = 100

// TurnResult is how a turn ended.
type TurnResult struct {
	Index   int // of its turn_end entry
	At      time.Time
	Outcome providers.Outcome
	Reply   string          // the last thing that the agent said
	Error   providers.Entry // the last error entry, if there is one
	Notes   []string        // the codes of its last system entries
	Outage  bool            // its process went down with agentd or the machine
}

// LastTurn reads the last turn that ended at or shortly before an entry. If there is none, At is zero.
func (v *Reader) LastTurn(ctx context.Context, id string, index int) (TurnResult, error) {
	entries, err := v.ReadEntries(ctx, id, Window{Before: new(index + 1), Limit: turnWindow})
	return resultOf(entries), err
}

func resultOf(entries []providers.Entry) (end TurnResult) {
	for _, e := range slices.Backward(entries) {
		found := !end.At.IsZero()
		switch {
		case e.Undone || e.ParentID != "":
		case e.Type == providers.TurnEnd && found:
			return end
		case e.Type == providers.TurnEnd:
			end.Index, end.At, end.Outcome = e.Index, e.Time, e.Outcome
		case !found:
			end.Outage = e.Type == providers.System && e.Reason == ReasonOutage // it follows the turn_end directly
		case e.Type == providers.Assistant && end.Reply == "":
			end.Reply = e.Content
		case e.Type == providers.Error && end.Error.Type == "":
			end.Error = e
		case e.Type == providers.System:
			end.Notes = append(end.Notes, e.Code)
		}
	}
	return end
}

// HasUnnamedTurn reports whether a session's agent may be writing a conversation that it has not named yet: its
// process has just started, or it was given a command such as /clear. A new transcript may then be that agent's.
func HasUnnamedTurn(tx *store.Tx, id string) (bool, error) {
	r, err := record.Read(tx, id)
	if err != nil {
		return false, problem.Ignore(err) // it was deleted
	}
	return isUnnamed(tx, r)
}

// AnyUnnamedTurn is HasUnnamedTurn for all sessions, in turns that had begun by a time.
func AnyUnnamedTurn(tx *store.Tx, by time.Time) (bool, error) {
	awake, err := tx.AwakeSessions()
	for _, row := range awake {
		r, err := record.FromRow(row)
		if err != nil {
			return false, err
		}
		if r.State.Turn == nil || r.State.Turn.StartedAt.After(by) {
			continue
		}
		if unnamed, err := isUnnamed(tx, r); unnamed || err != nil {
			return unnamed, err
		}
	}
	return false, err
}

func isUnnamed(tx *store.Tx, r record.Record) (bool, error) {
	if r.State.Turn == nil || r.Ephemeral { // an ephemeral agent writes no transcript
		return false, nil
	}
	row, err := tx.Run(r.ID)
	if errors.Is(err, store.ErrNotFound) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	var saved struct {
		Recorded run.Activity `json:"custody"`
	}
	if err := wire.Decode([]byte(row.State), &saved); err != nil || saved.Recorded.NativeID == "" {
		return true, err
	}
	return tx.CommandUnanswered(r.ID, r.State.Turn.Start)
}

// TurnOf says how far the turn that a message began has come, or with no message all of a session's work.
func (v *Reader) TurnOf(ctx context.Context, id, messageID string) (turn wire.Turn, err error) {
	// Messages come first: one that has left the queue is in any conversation that is read later.
	messages, err := v.Messages(ctx, id)
	var message wire.Message
	if err == nil && messageID != "" {
		message, err = v.Message(ctx, id, messageID)
	}
	if err != nil {
		return turn, err
	}
	s, err := v.Get(ctx, id)
	from := max(s.EntryCount-wire.RecentEntries, 0)
	if message.Index != nil {
		from = *message.Index
	}
	turn.MessageID = messageID
	for index := from; index < s.EntryCount && err == nil; index++ {
		var entry providers.Entry
		entry, err = v.ReadEntry(ctx, id, index)
		turn.Note(entry)
		if entry.Type == providers.TurnEnd && entry.ParentID == "" && message.Index != nil {
			break
		}
	}
	waiting := map[string]wire.Message{}
	for _, message := range messages {
		waiting[message.ID] = message
	}
	turn.Judge(s, waiting, false)
	return turn, err
}
