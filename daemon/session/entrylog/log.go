// Package entrylog writes a session's entries: it adds, grows, folds, cuts and undoes them.
// Each entry is encoded once, for the store and for every subscriber. Only a session's loop uses a Log.
package entrylog

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"agentd/daemon/session/record"
	"agentd/daemon/wire"
	"agentd/patch"
	"agentd/providers"
	"agentd/store"
)

const (
	// recentKeys is how far back, in entries, a repeated id still replaces the first.
	recentKeys = 512
	// ActivityLimit is the most bytes in a line that says what an agent does.
	ActivityLimit = 120
	// AskedEvent is the kind of event that a new approval request adds.
	AskedEvent = "approval_asked"
)

// Log changes the entries of one session, and adds each change to a batch.
type Log struct {
	rec   *record.Record
	batch *record.Batch
	open  map[string]*openEntry
	keys  map[string]int // the indexes of recent entries that a repeat replaces
}

// New returns a log with no open entries. It keeps both pointers.
func New(rec *record.Record, batch *record.Batch) Log {
	return Log{rec: rec, batch: batch, open: map[string]*openEntry{}, keys: map[string]int{}}
}

// Settled reports whether no entry grows or waits for an answer.
func (l *Log) Settled() bool { return len(l.open) == 0 }

// Request returns an approval request that waits, or nil, and whether it has been put at all lately.
func (l *Log) Request(id string) (waiting *providers.Entry, known bool) {
	if open := l.open[ApprovalKey(id)]; open != nil {
		return &open.entry, true
	}
	_, known = l.keys[ApprovalKey(id)]
	return nil, known
}

// Requests lists the approval requests that wait, oldest first.
func (l *Log) Requests() (waiting []*providers.Entry) {
	for _, open := range l.open {
		if !open.growing() {
			waiting = append(waiting, &open.entry)
		}
	}
	slices.SortFunc(waiting, func(x, y *providers.Entry) int { return x.Index - y.Index })
	return waiting
}

// openEntry is an entry that still grows, or waits for an answer.
type openEntry struct {
	entry providers.Entry
	text  strings.Builder
}

func (o *openEntry) growing() bool { return o.entry.Type != providers.ApprovalRequest }

// keyOf names an entry by its own id if it has one, and otherwise by the provider's key.
func keyOf(key string, e providers.Entry) string {
	switch {
	case e.Type == providers.ApprovalRequest:
		return ApprovalKey(e.RequestID)
	case e.ToolUseID != "" && (e.Type == providers.ToolUse || e.Type == providers.ToolResult):
		return string(e.Type) + ":" + e.ToolUseID
	}
	return key
}

// ApprovalKey is the key of an approval request's row.
func ApprovalKey(requestID string) string { return "approval:" + requestID }

// Path is where an entry lies in a stream's document.
func Path(index int) string { return "/entries/" + strconv.Itoa(index) }

// Add appends an entry and returns its index.
func (l *Log) Add(e providers.Entry) int { return l.AddAnchored(e, nil) }

// AddAnchored is Add, with the point in the agent's own record from which a rewind could resume there.
func (l *Log) AddAnchored(e providers.Entry, anchor []byte) int {
	l.place(&e)
	l.write(e, store.Entry{Anchor: anchor})
	return e.Index
}

// Note appends a system entry.
func (l *Log) Note(code, text string) {
	l.Add(providers.Entry{Type: providers.System, Code: code, Content: text})
}

// place gives a new entry its index and time.
func (l *Log) place(e *providers.Entry) {
	e.Index = l.rec.EntryCount
	l.rec.EntryCount++
	if e.Time.IsZero() {
		e.Time = store.Now()
	}
	if e.Undone { // as an import brings it
		l.rec.State.Undone = record.Extend(l.rec.State.Undone, e.Index)
	}
	if e.Time.After(l.rec.UpdatedAt) {
		l.rec.UpdatedAt = e.Time.UTC().Truncate(time.Microsecond)
	}
}

// Put adds a whole entry, or replaces the one with the same key.
func (l *Log) Put(key string, e providers.Entry) {
	key = keyOf(key, e)
	open := l.open[key]
	index, seen := l.keys[key]
	switch {
	case e.Type == providers.ApprovalRequest && (seen || open != nil):
		return // asked again, as a CLI may after a reconnect
	case open != nil:
		e.Index, e.Time = open.entry.Index, open.entry.Time
		delete(l.open, key)
	case seen:
		e.Index, e.Time = index, cmp.Or(e.Time, store.Now())
	default:
		l.place(&e)
	}
	row := store.Entry{Replaces: open != nil || seen}
	switch {
	case e.Type == providers.ApprovalRequest && e.Decision == "":
		row.Key, row.Phase = key, store.Asking
		l.open[key] = &openEntry{entry: e}
		l.batch.AddEvent(l.rec.ID, AskedEvent, e.Index)
	case keyOf("", e) != "": // a provider's own key ends with the growth, so that it may use it again
		row.Key = key
		l.remember(key, e.Index)
	}
	l.write(e, row)
}

func (l *Log) remember(key string, index int) {
	l.keys[key] = index
	if len(l.keys) > 2*recentKeys {
		maps.DeleteFunc(l.keys, func(_ string, index int) bool { return index < l.rec.EntryCount-recentKeys })
	}
}

// write encodes a whole entry once, for the store and for every subscriber.
func (l *Log) write(e providers.Entry, row store.Entry) {
	e.Input, e.Chunks, e.Truncated = validInput(e), nil, false
	cut := cutEntry(e)
	row.Data = encodeEntry(cut, false)
	if cut.Truncated {
		e.Undone = false
		row.Whole = encodeEntry(e, false)
	}
	l.saveEntry(e, row)
	l.batch.Ops.Add(Path(e.Index), row.Data)
	l.rec.Activity = cmp.Or(activityOf(e), l.rec.Activity)
}

func (l *Log) saveEntry(e providers.Entry, row store.Entry) {
	row.Index, row.Time, row.Type = e.Index, e.Time, string(e.Type)
	row.Size = len(e.Content)
	if e.Type == providers.ToolUse || e.Type == providers.ToolResult {
		row.Tool, row.Size = e.Tool, len(e.Input)+len(e.Output)
	}
	l.batch.Save(func(tx *store.Tx) error {
		row.Rev = l.rec.Rev
		return tx.PutEntry(l.rec.ID, row)
	})
}

// Grow appends text to an entry, at a cost that does not depend on how much it has.
func (l *Log) Grow(key string, e providers.Entry, text string) {
	key = keyOf(key, e)
	if _, settled := l.keys[key]; settled || text == "" {
		return
	}
	open := l.open[key]
	isNew := open == nil
	if isNew {
		l.place(&e)
		open = &openEntry{entry: e}
		l.open[key] = open
		l.rec.Activity = cmp.Or(activityOf(e), l.rec.Activity)
	}
	shown, wasCut := "", open.entry.Truncated
	if !wasCut {
		shown = Prefix(text, fieldLimit-open.text.Len())
		open.entry.Truncated = len(shown) < len(text)
	}
	if isNew || open.entry.Truncated != wasCut {
		l.saveEntry(open.entry, store.Entry{Key: key, Phase: store.Growing, Data: encodeEntry(open.entry, true), Replaces: !isNew})
	}
	l.publishGrowth(open.entry, shown, isNew, wasCut)
	l.saveChunk(open, shown, true)
	l.saveChunk(open, text[len(shown):], false)
}

func (l *Log) publishGrowth(e providers.Entry, shown string, isNew, wasCut bool) {
	path := Path(e.Index)
	if isNew {
		e.Chunks = []string{shown}
		l.batch.Ops.Add(path, encodeEntry(e, true))
		return
	}
	if shown != "" {
		l.batch.Ops.Add(path+"/chunks/-", patch.AppendString(nil, shown))
	}
	if e.Truncated != wasCut {
		l.batch.Ops.Add(path+"/truncated", []byte("true"))
	}
}

func (l *Log) saveChunk(open *openEntry, text string, shown bool) {
	if text == "" {
		return
	}
	chunk := store.Chunk{Index: open.entry.Index, Start: open.text.Len(), Shown: shown, JSON: patch.AppendString(nil, text)}
	open.text.WriteString(text)
	l.batch.Save(func(tx *store.Tx) error { return tx.AddChunk(l.rec.ID, chunk) })
}

// fold ends a growing entry with the text that it has.
func (l *Log) fold(key string) {
	open := l.open[key]
	if open == nil || !open.growing() {
		return
	}
	e := open.entry
	if e.Type == providers.ToolResult {
		e.Output = open.text.String()
	} else {
		e.Content = open.text.String()
	}
	l.Put(key, e)
}

// Settle records the decision on an approval request that still waits.
func (l *Log) Settle(requestID string, answer providers.Answer) {
	key := ApprovalKey(requestID)
	open := l.open[key]
	if open == nil {
		return
	}
	delete(l.open, key)
	e := open.entry
	e.Decision, e.Message, e.Answers, e.Plan = answer.Decision, answer.Message, shownAnswers(e, answer), cmp.Or(answer.Plan, e.Plan)
	l.remember(key, e.Index)
	l.write(e, store.Entry{Key: key, Replaces: true})
}

// Close folds or withdraws the open entries that match, or with nil all, oldest first.
func (l *Log) Close(match func(providers.Entry) bool) {
	byIndex := func(x, y string) int { return l.open[x].entry.Index - l.open[y].entry.Index }
	for _, key := range slices.SortedFunc(maps.Keys(l.open), byIndex) {
		switch open := l.open[key]; {
		case match != nil && !match(open.entry):
		case open.growing():
			l.fold(key)
		default:
			l.Settle(open.entry.RequestID, providers.Answer{Decision: providers.Withdrawn})
		}
	}
}

// Load restores what the loop needs to go on in the middle of an entry.
func (l *Log) Load(tx *store.Tx) (err error) {
	if l.keys, err = tx.EntryKeys(l.rec.ID, l.rec.EntryCount-recentKeys); err != nil {
		return err
	}
	rows, err := tx.UnsettledEntries(l.rec.ID)
	if err != nil {
		return err
	}
	for _, row := range rows {
		whole, err := Whole(tx, l.rec.ID, row)
		if err != nil {
			return err
		}
		open := &openEntry{}
		if err := wire.Decode(whole, &open.entry); err != nil {
			return err
		}
		open.text.WriteString(strings.Join(open.entry.Chunks, ""))
		open.entry.Chunks, open.entry.Truncated = nil, open.text.Len() > fieldLimit
		l.open[row.Key] = open
		delete(l.keys, row.Key)
	}
	return nil
}

// activityOf says in a line what an entry shows the agent doing, or "" if it adds nothing.
func activityOf(e providers.Entry) string {
	switch e.Type {
	case providers.User, providers.Thinking:
		return "Thinking"
	case providers.Assistant:
		return cmp.Or(Headline(strings.TrimLeft(e.Content, "# \n"), ActivityLimit), "Writing")
	case providers.Error:
		return Headline(e.Content, ActivityLimit)
	case providers.ToolUse:
		return Headline(e.Tool+" "+Prefix(e.Summary, 2*ActivityLimit), ActivityLimit)
	case providers.ApprovalRequest:
		if e.Decision == "" && e.Kind == providers.ApprovePlan {
			return "Proposes a plan"
		}
		if e.Decision == "" && len(e.Questions) > 0 {
			return Headline(e.Questions[0].Question, ActivityLimit)
		}
	}
	return ""
}

// Fold ends a growing entry as a provider asks.
func (l *Log) Fold(e providers.Fold) {
	key := keyOf(e.Key, providers.Entry{Type: providers.ToolResult, ToolUseID: e.ToolUseID})
	if open := l.open[key]; open != nil && e.IsError {
		open.entry.IsError = true
	}
	l.fold(key)
}

// shownAnswers keeps the answer to a secret question out of the conversation.
func shownAnswers(request providers.Entry, answer providers.Answer) map[string][]string {
	shown := maps.Clone(answer.Answers)
	for _, question := range request.Questions {
		if question.Secret && shown[question.ID] != nil {
			shown[question.ID] = []string{"(hidden)"}
		}
	}
	return shown
}

// SetTimeline makes a timeline the present one. Rows are marked and never removed, so streams catch up as ever.
func (l *Log) SetTimeline(t record.Timeline) {
	var undone []record.Span
	for _, s := range append(slices.Clone(t.Undone), record.Span{From: t.End, To: l.rec.EntryCount}) {
		s.To = min(s.To, l.rec.EntryCount)
		if s.From < s.To {
			undone = append(undone, s)
		}
	}
	revived := l.rec.State.Undone
	l.batch.Save(func(tx *store.Tx) (err error) {
		for _, s := range revived {
			err = errors.Join(err, tx.MarkUndone(l.rec.ID, s.From, s.To, false, l.rec.Rev))
		}
		for _, s := range undone {
			err = errors.Join(err, tx.MarkUndone(l.rec.ID, s.From, s.To, true, l.rec.Rev))
		}
		return err
	})
	l.rec.State.Undone, l.rec.State.Memory, l.rec.Context = undone, t.Memory, nil
	clear(l.keys)
	l.batch.Reread, l.batch.Sync = true, true
}

// Retract undoes the entry of a message that no agent has read, if it has one, so that no replay repeats it.
func (l *Log) Retract(m *record.Message) {
	if m.Index == nil {
		return
	}
	entry := record.Span{From: *m.Index, To: *m.Index + 1}
	l.batch.Save(func(tx *store.Tx) error { return tx.MarkUndone(l.rec.ID, entry.From, entry.To, true, l.rec.Rev) })
	m.Index, l.rec.State.Undone, l.batch.Reread = nil, append(l.rec.State.Undone, entry), true
}
