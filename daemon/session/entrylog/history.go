package entrylog

import (
	"bytes"
	"slices"

	"agentd/daemon/session/record"
	"agentd/daemon/wire"
	"agentd/providers"
	"agentd/store"
)

const (
	historyPage = 500
	// historyBytes is more than any replay can hold, so reading further back is of no use.
	historyBytes = 4 << 20
)

// History reads what a replay may draw on: all that was said since the last /clear and not undone, as far
// back as could matter, and the first request. It leaves out messages that no agent has read.
func (l *Log) History(tx *store.Tx, pending []*record.Message) ([]providers.Entry, error) {
	unread := map[int]bool{}
	for _, m := range pending {
		if m.Index != nil {
			unread[*m.Index] = true
		}
	}
	var (
		newestFirst  []providers.Entry
		firstRequest *store.Entry
		talk, tools  int
		blocked      bool // by a hook: the next message up
	)
	budgets := map[providers.EntryType]*int{ // a replay leaves out every other type
		providers.User: &talk, providers.Assistant: &talk,
		providers.ToolUse: &tools, providers.ToolResult: &tools, providers.ApprovalRequest: &tools,
	}
	keep := func(row store.Entry) error {
		e, err := replayable(tx, l.rec.ID, row)
		if e != nil {
			newestFirst = append(newestFirst, *e)
		}
		return err
	}
pages:
	for end := l.rec.EntryCount; end > 0; end -= historyPage {
		rows, err := tx.Entries(l.rec.ID, end-historyPage, end)
		if err != nil {
			return nil, err
		}
		for _, row := range slices.Backward(rows) {
			used := budgets[providers.EntryType(row.Type)]
			switch {
			case unread[row.Index] || record.Covers(l.rec.State.Undone, row.Index):
			case used == nil && hasCode(row, providers.CodeCleared):
				break pages
			case used == nil:
				blocked = blocked || hasCode(row, providers.CodeBlocked)
			case blocked && row.Type == string(providers.User):
				blocked = false
			case *used < historyBytes:
				*used += len(row.Data)
				if err := keep(row); err != nil {
					return nil, err
				}
			case row.Type == string(providers.User):
				firstRequest = &row
			}
		}
	}
	var err error
	if firstRequest != nil {
		err = keep(*firstRequest)
	}
	slices.Reverse(newestFirst)
	return newestFirst, err
}

func hasCode(row store.Entry, code string) bool {
	return bytes.Contains(row.Data, []byte(`"code":"`+code+`"`)) // inside a text, the quotes would be escaped
}

// replayable decodes a row. What was said is replayed whole, and tool traffic is cut anyway.
func replayable(tx *store.Tx, id string, row store.Entry) (e *providers.Entry, err error) {
	data := row.Data
	if row.Type == string(providers.User) || row.Type == string(providers.Assistant) {
		if data, err = Whole(tx, id, row); err != nil {
			return nil, err
		}
	}
	if err := wire.Decode(data, &e); err != nil || e.Code != "" { // a code marks agentd's own doing, not the agent's
		return nil, err
	}
	for i := range e.Images {
		e.Images[i].Data = ""
	}
	return e, nil
}
