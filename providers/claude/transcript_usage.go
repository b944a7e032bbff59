package claude

import (
	"cmp"
	"fmt"
	"slices"

	"agentd/providers"
	"agentd/providers/internal/wire"
)

// responseLines is what tells the further lines of the last response from the first of the next.
// The message's id would do, but a gateway may give the same one to all.
type responseLines struct {
	ID        string `json:"id,omitempty"`
	RequestID string `json:"request_id,omitempty"`
	First     string `json:"first,omitempty"`    // the first line
	Prompted  bool   `json:"prompted,omitempty"` // the user has spoken since
	Answered  bool   `json:"answered,omitempty"` // a tool has, which may also come between two calls of one response
}

// nameResponse returns a name for a line's response that no other has, and that a copy of the line gets too.
func (d *decoder) nameResponse(l *storedLine) string {
	id, last, line := l.Message.ID, d.Lines, cmp.Or(l.UUID, l.Timestamp)
	if last.ID == "" {
		last.ID = d.Response // all that an earlier version kept
	}
	sameID := id != "" && id == last.ID
	if sameID && (line != "" && line == last.First || d.continues(l)) {
		d.Lines.Prompted, d.Lines.Answered = false, false
		return d.Response
	}
	d.Lines = responseLines{ID: id, RequestID: l.RequestID, First: line}
	switch {
	case id == "":
		return line
	case wire.LooksUnique(id) && !sameID:
		return id
	}
	return id + "/" + line
}

func (d *decoder) continues(l *storedLine) bool {
	switch last := d.Lines; {
	case l.RequestID != "" && last.RequestID != "":
		return l.RequestID == last.RequestID && (!last.Prompted || wire.LooksUnique(l.RequestID))
	case last.Prompted:
		return false
	case !last.Answered:
		return true
	}
	before, now := d.Usage.prompt(), l.Message.Usage.prompt()
	calls := slices.ContainsFunc(l.Message.Content, func(b block) bool { return b.Type == "tool_use" })
	return (before == now || before == 0 || now == 0) && (calls || l.Message.StopReason != "end_turn")
}

// count reports a response's usage, which each of its lines repeats or corrects.
func (d *decoder) count(r *providers.Record, l *storedLine, response string) {
	msg := &l.Message
	requests := msg.Usage.requests(msg.Model, l.AdvisorModel)
	repeats := response == d.Response && slices.Equal(requests, d.Usage.requests(msg.Model, l.AdvisorModel))
	d.Response, d.Usage = response, msg.Usage
	if repeats || msg.Model == syntheticModel {
		return
	}
	for i, spent := range requests {
		spent.Key, spent.Time = response, d.Now
		if i > 0 && response != "" {
			spent.Key = fmt.Sprint(response, "#", i)
		}
		if spent.Usage.Tokens() > 0 {
			r.Emit(spent)
		}
	}
	if !r.Sidechain && requests[0].Usage.Tokens() > 0 {
		d.Known.Model = modelName(msg.Model)
		r.Emit(providers.ContextFill{Used: msg.Usage.prompt()})
	}
}
