package session

import (
	"context"
	"slices"
	"time"

	"agentd/providers"
)

// ReasonOutage is the reason of a stopped entry when the process went down with agentd or the machine.
const ReasonOutage = "outage"

// endingWindow is how many entries Ending reads. What explains the end of a turn is written close to it.
const endingWindow = 100

// Ending is how a turn ended.
type Ending struct {
	Index   int // of its turn_end entry
	At      time.Time
	Outcome providers.Outcome
	Reply   string          // the last thing that the agent said
	Error   providers.Entry // the last error entry, if there is one
	Notes   []string        // the codes of its last system entries
	Outage  bool            // its process went down with agentd or the machine
}

// Ending reads the last turn that ended at or shortly before an entry. If there is none, At is zero.
func (m *Manager) Ending(ctx context.Context, id string, index int) (Ending, error) {
	entries, err := m.ReadEntries(ctx, id, Window{Before: new(index + 1), Limit: endingWindow})
	return endingOf(entries), err
}

func endingOf(entries []providers.Entry) (end Ending) {
	for _, e := range slices.Backward(entries) {
		found := !end.At.IsZero()
		switch {
		case e.Undone || e.ParentID != "":
		case e.Type == providers.TurnEnd && found:
			return end
		case e.Type == providers.TurnEnd:
			end.Index, end.At, end.Outcome = e.Index, e.Time, e.Outcome
		case !found:
			end.Outage = e.Code == CodeStopped && e.Reason == ReasonOutage // it follows the turn_end directly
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
