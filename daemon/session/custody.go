package session

import (
	"os"
	"time"

	"agentd/daemon/wire"
	"agentd/store"
)

// An agent writes a transcript whoever drives it. So a session records when its own process
// had a conversation, and the mirror takes from the transcript only what was said at other times.

// processRecord is what was last recorded of a run.
type processRecord struct {
	NativeID string             `json:"native_id"`
	State    store.ProcessState `json:"grip"`
}

// recordProcessState adds to the batch that the process became busy or idle.
func (a *actor) recordProcessState() {
	r := a.run
	next := processRecord{r.NativeID, store.ProcessIdle}
	if a.atWork() || r.Recording {
		next.State = store.ProcessBusy
	}
	switch {
	case r.NativeID == "" || next == r.Recorded:
	case next.State == store.ProcessIdle:
		a.saveProcessState(next, r.quietSince())
	case a.state.Turn != nil:
		a.saveProcessState(next, a.state.Turn.StartedAt)
	default:
		a.saveProcessState(next, now())
	}
}

// identified claims the conversation that the agent names. All of a new one is
// agentd's own, the history that a fork copies too.
func (a *actor) identified(nativeID string) {
	r := a.run
	if nativeID == r.NativeID || nativeID == "" {
		return
	}
	a.recordProcessGone()
	since := time.Unix(0, 0)
	if r.NativeID == "" && nativeID == a.state.Memory.NativeID {
		since = r.StartedAt
	}
	r.NativeID = nativeID
	a.save(func(tx *store.Tx) error { return tx.ClaimConversation(nativeID, a.id) })
	a.saveProcessState(processRecord{nativeID, store.ProcessBusy}, since)
}

func (a *actor) recordProcessGone() {
	r := a.run
	if r.Recorded.State == store.ProcessBusy {
		a.saveProcessState(processRecord{r.NativeID, store.ProcessIdle}, r.quietSince())
	}
	if r.Recorded.State == store.ProcessIdle {
		a.saveProcessState(processRecord{r.NativeID, store.NoProcess}, now())
	}
}

func (a *actor) saveProcessState(c processRecord, since time.Time) {
	if c.State == store.ProcessBusy {
		since = since.Truncate(time.Millisecond) // a transcript's times are no finer
	}
	a.run.Recorded, a.run.dirty = c, true
	a.save(func(tx *store.Tx) error {
		return tx.AddProcessChange(store.ProcessChange{NativeID: c.NativeID, SessionID: a.id, Since: since, State: c.State})
	})
}

// quietSince is when the agent stopped working, which was long ago if no daemon was there to see it.
func (r *run) quietSince() time.Time {
	const lastWrites = 250 * time.Millisecond // to its transcript, after those to its output
	if r.process == nil {
		return now()
	}
	info, err := os.Stat(r.process.Output())
	if err == nil && r.found != nil && r.found.Size() == info.Size() {
		info = r.found // reserving and freeing its space have moved its time since
	}
	if err == nil && time.Since(info.ModTime()) > lastWrites {
		return info.ModTime().Add(lastWrites)
	}
	return now()
}

// Opening is a turn whose agent may be writing a conversation that it has not named yet:
// its process has just started, or it was given a command such as /clear.
type Opening struct {
	SessionID string
	Since     time.Time
}

// Openings lists those turns. Until one is past that point, its conversation may be unclaimed.
func Openings(tx *store.Tx) (openings []Opening, err error) {
	awake, err := tx.AwakeSessions()
	for _, row := range awake {
		r, err := recordOf(row)
		if err != nil {
			return nil, err
		}
		if r.state.Turn == nil || r.Ephemeral { // an ephemeral agent writes no transcript
			continue
		}
		if open, err := isOpening(tx, r); err != nil {
			return nil, err
		} else if open {
			openings = append(openings, Opening{r.ID, r.state.Turn.StartedAt})
		}
	}
	return openings, err
}

func isOpening(tx *store.Tx, r record) (bool, error) {
	row, err := tx.Run(r.ID)
	if err != nil {
		return false, ignore(err, store.ErrNotFound)
	}
	var run struct {
		Recorded processRecord `json:"custody"`
	}
	if err := wire.Decode([]byte(row.State), &run); err != nil || run.Recorded.NativeID == "" {
		return true, err
	}
	return tx.CommandUnanswered(r.ID, r.state.Turn.Start)
}
