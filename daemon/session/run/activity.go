package run

import (
	"os"
	"time"

	"agentd/daemon/session/record"
	"agentd/store"
)

// An agent writes a transcript whoever drives it. So a session records when its own process
// had a conversation, and the mirror takes from the transcript only what was said at other times.

// Activity is what was last recorded of a run.
type Activity struct {
	NativeID string             `json:"native_id"`
	State    store.ProcessState `json:"grip"`
}

// RecordActivity adds to the batch that the process became busy or idle.
func (r *Run) RecordActivity(b *record.Batch, atWork bool, running *record.RunningTurn) {
	next := Activity{r.NativeID, store.ProcessIdle}
	if atWork || r.Recording {
		next.State = store.ProcessBusy
	}
	switch {
	case r.NativeID == "" || next == r.Recorded:
	case next.State == store.ProcessIdle:
		r.saveActivity(b, next, r.quietSince())
	case running != nil:
		r.saveActivity(b, next, running.StartedAt)
	default:
		r.saveActivity(b, next, store.Now())
	}
}

// Claim gives the session the conversation that its agent has named. In a new one, every line
// counts as agentd's own, whatever its time: a fork copies older lines.
func (r *Run) Claim(b *record.Batch, nativeID, resumedID string) {
	if nativeID == r.NativeID || nativeID == "" {
		return
	}
	r.RecordGone(b)
	since := time.Unix(0, 0)
	if r.NativeID == "" && nativeID == resumedID {
		since = r.StartedAt
	}
	r.NativeID = nativeID
	b.Save(func(tx *store.Tx) error { return tx.ClaimConversation(nativeID, r.SessionID) })
	r.saveActivity(b, Activity{nativeID, store.ProcessBusy}, since)
}

// RecordGone adds to the batch that the process has left its conversation.
func (r *Run) RecordGone(b *record.Batch) {
	if r.Recorded.State == store.ProcessBusy {
		r.saveActivity(b, Activity{r.NativeID, store.ProcessIdle}, r.quietSince())
	}
	if r.Recorded.State == store.ProcessIdle {
		r.saveActivity(b, Activity{r.NativeID, store.NoProcess}, store.Now())
	}
}

func (r *Run) saveActivity(b *record.Batch, c Activity, since time.Time) {
	if c.State == store.ProcessBusy {
		since = since.Truncate(time.Millisecond) // a transcript's times are no finer
	}
	r.Recorded, r.Dirty = c, true
	b.Save(func(tx *store.Tx) error {
		return tx.AddProcessChange(store.ProcessChange{NativeID: c.NativeID, SessionID: r.SessionID, Since: since, State: c.State})
	})
}

// quietSince is when the agent stopped working, which was long ago if no daemon was there to see it.
func (r *Run) quietSince() time.Time {
	const lastWrites = 250 * time.Millisecond // to its transcript, after those to its output
	if r.Process == nil {
		return store.Now()
	}
	info, err := os.Stat(r.Process.Output())
	if err == nil && r.found != nil && r.found.Size() == info.Size() {
		info = r.found // reserving and freeing its space have moved its time since
	}
	if err == nil && time.Since(info.ModTime()) > lastWrites {
		return info.ModTime().Add(lastWrites)
	}
	return store.Now()
}
