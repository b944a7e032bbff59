package session

import (
	"os"
	"time"

	"agentd/daemon/wire"
	"agentd/store"
)

// An agent writes a transcript whoever drives it. So a session records when its own process
// had a conversation, and the mirror takes from the transcript only what was said at other times.

// custody is what was last recorded of a run.
type custody struct {
	NativeID string     `json:"native_id"`
	Grip     store.Grip `json:"grip"`
}

// noteCustody adds a change in what the run holds to the batch.
func (a *actor) noteCustody() {
	r := a.run
	next := custody{r.NativeID, store.Holding}
	if a.atWork() || r.Recording {
		next.Grip = store.Driving
	}
	switch {
	case r.NativeID == "" || next == r.Custody:
	case next.Grip == store.Holding:
		a.hold(next, r.quietSince())
	case a.state.Turn != nil:
		a.hold(next, a.state.Turn.StartedAt)
	default:
		a.hold(next, now())
	}
}

// identified takes custody of the conversation that the agent names. All of a new one is
// agentd's own, the history that a fork copies too.
func (a *actor) identified(nativeID string) {
	r := a.run
	if nativeID == r.NativeID || nativeID == "" {
		return
	}
	a.releaseCustody()
	since := time.Unix(0, 0)
	if r.NativeID == "" && nativeID == a.state.Memory.NativeID {
		since = r.StartedAt
	}
	r.NativeID = nativeID
	a.save(func(tx *store.Tx) error { return tx.ClaimConversation(nativeID, a.id) })
	a.hold(custody{nativeID, store.Driving}, since)
}

func (a *actor) releaseCustody() {
	r := a.run
	if r.Custody.Grip == store.Driving {
		a.hold(custody{r.NativeID, store.Holding}, r.quietSince())
	}
	if r.Custody.Grip == store.Holding {
		a.hold(custody{r.NativeID, store.Released}, now())
	}
}

func (a *actor) hold(c custody, since time.Time) {
	if c.Grip == store.Driving {
		since = since.Truncate(time.Millisecond) // a transcript's times are no finer
	}
	a.run.Custody, a.run.dirty = c, true
	a.save(func(tx *store.Tx) error {
		return tx.AddCustody(store.Custody{NativeID: c.NativeID, SessionID: a.id, Since: since, Grip: c.Grip})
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

// Openings lists those turns. Until one is past that point, its custody may be unrecorded.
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
	var run struct{ Custody custody }
	if err := wire.Decode([]byte(row.State), &run); err != nil || run.Custody.NativeID == "" {
		return true, err
	}
	return tx.CommandUnanswered(r.ID, r.state.Turn.Start)
}
