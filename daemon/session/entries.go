package session

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"agentd/daemon/wire"
	"agentd/patch"
	"agentd/providers"
	"agentd/store"
)

const (
	// recentKeys is how far back, in entries, a repeated id still replaces the first.
	recentKeys    = 512
	activityLimit = 120
)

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
		return approvalKey(e.RequestID)
	case e.ToolUseID != "" && (e.Type == providers.ToolUse || e.Type == providers.ToolResult):
		return string(e.Type) + ":" + e.ToolUseID
	}
	return key
}

func approvalKey(requestID string) string { return "approval:" + requestID }

func entryPath(index int) string { return "/entries/" + strconv.Itoa(index) }

// add appends an entry and returns its index.
func (a *actor) add(e providers.Entry) int {
	a.place(&e)
	a.write(e, store.Entry{})
	return e.Index
}

func (a *actor) note(code, text string) {
	a.add(providers.Entry{Type: providers.System, Code: code, Content: text})
}

// place gives a new entry its index and time.
func (a *actor) place(e *providers.Entry) {
	e.Index = a.EntryCount
	a.EntryCount++
	if e.Time.IsZero() {
		e.Time = now()
	}
	if e.Undone { // as an import brings it
		a.state.Undone = extend(a.state.Undone, e.Index)
	}
	if e.Time.After(a.UpdatedAt) {
		a.UpdatedAt = e.Time.UTC().Truncate(time.Microsecond)
	}
}

// put adds a whole entry, or replaces the one with the same key.
func (a *actor) put(key string, e providers.Entry) {
	key = keyOf(key, e)
	open := a.open[key]
	index, seen := a.keys[key]
	switch {
	case e.Type == providers.ApprovalRequest && (seen || open != nil):
		return // asked again, as a CLI may after a reconnect
	case open != nil:
		e.Index, e.Time = open.entry.Index, open.entry.Time
		delete(a.open, key)
	case seen:
		e.Index, e.Time = index, cmp.Or(e.Time, now())
	default:
		a.place(&e)
	}
	row := store.Entry{Replaces: open != nil || seen}
	switch {
	case e.Type == providers.ApprovalRequest && e.Decision == "":
		row.Key, row.Phase = key, store.Asking
		a.open[key] = &openEntry{entry: e}
		a.announce(ApprovalAsked, e.Index)
	case keyOf("", e) != "": // a provider's own key ends with the growth, so that it may use it again
		row.Key = key
		a.remember(key, e.Index)
	}
	a.write(e, row)
}

func (a *actor) remember(key string, index int) {
	a.keys[key] = index
	if len(a.keys) > 2*recentKeys {
		maps.DeleteFunc(a.keys, func(_ string, index int) bool { return index < a.EntryCount-recentKeys })
	}
}

// write encodes a whole entry once, for the store and for every subscriber.
func (a *actor) write(e providers.Entry, row store.Entry) {
	e.Input, e.Chunks, e.Truncated = soundInput(e), nil, false
	cut := cutEntry(e)
	row.Data = encodeEntry(cut, false)
	if cut.Truncated {
		e.Undone = false
		row.Whole = encodeEntry(e, false)
	}
	a.saveEntry(e, row)
	a.batch.ops.Add(entryPath(e.Index), row.Data)
	a.Activity = cmp.Or(activityOf(e), a.Activity)
}

func (a *actor) saveEntry(e providers.Entry, row store.Entry) {
	row.Index, row.Time, row.Type = e.Index, e.Time, string(e.Type)
	if e.Type == providers.ToolUse || e.Type == providers.ToolResult {
		row.Tool, row.Size = e.Tool, len(e.Input)+len(e.Output)
	}
	a.save(func(tx *store.Tx) error {
		row.Rev = a.rev
		return tx.PutEntry(a.ID, row)
	})
}

// grow appends text to an entry, at a cost that does not depend on how much it has.
func (a *actor) grow(key string, e providers.Entry, text string) {
	key = keyOf(key, e)
	if _, settled := a.keys[key]; settled || text == "" {
		return
	}
	open := a.open[key]
	isNew := open == nil
	if isNew {
		a.place(&e)
		open = &openEntry{entry: e}
		a.open[key] = open
		a.Activity = cmp.Or(activityOf(e), a.Activity)
	}
	shown, wasCut := "", open.entry.Truncated
	if !wasCut {
		shown = prefix(text, fieldLimit-open.text.Len())
		open.entry.Truncated = len(shown) < len(text)
	}
	if isNew || open.entry.Truncated != wasCut {
		a.saveEntry(open.entry, store.Entry{Key: key, Phase: store.Growing, Data: encodeEntry(open.entry, true), Replaces: !isNew})
	}
	a.publishGrowth(open.entry, shown, isNew, wasCut)
	a.saveChunk(open, shown, true)
	a.saveChunk(open, text[len(shown):], false)
}

func (a *actor) publishGrowth(e providers.Entry, shown string, isNew, wasCut bool) {
	path := entryPath(e.Index)
	if isNew {
		e.Chunks = []string{shown}
		a.batch.ops.Add(path, encodeEntry(e, true))
		return
	}
	if shown != "" {
		a.batch.ops.Add(path+"/chunks/-", patch.AppendString(nil, shown))
	}
	if e.Truncated != wasCut {
		a.batch.ops.Add(path+"/truncated", []byte("true"))
	}
}

func (a *actor) saveChunk(open *openEntry, text string, shown bool) {
	if text == "" {
		return
	}
	chunk := store.Chunk{Index: open.entry.Index, Start: open.text.Len(), Shown: shown, JSON: patch.AppendString(nil, text)}
	open.text.WriteString(text)
	a.save(func(tx *store.Tx) error { return tx.AddChunk(a.ID, chunk) })
}

// fold ends a growing entry with the text that it has.
func (a *actor) fold(key string) {
	open := a.open[key]
	if open == nil || !open.growing() {
		return
	}
	e := open.entry
	if e.Type == providers.ToolResult {
		e.Output = open.text.String()
	} else {
		e.Content = open.text.String()
	}
	a.put(key, e)
}

// settle records the decision on an approval request that still waits.
func (a *actor) settle(requestID string, answer providers.Answer) {
	key := approvalKey(requestID)
	open := a.open[key]
	if open == nil {
		return
	}
	delete(a.open, key)
	e := open.entry
	e.Decision, e.Message, e.Answers, e.Plan = answer.Decision, answer.Message, shownAnswers(e, answer), cmp.Or(answer.Plan, e.Plan)
	a.remember(key, e.Index)
	a.write(e, store.Entry{Key: key, Replaces: true})
}

// closeEntries folds or withdraws the open entries that match, oldest first.
func (a *actor) closeEntries(match func(providers.Entry) bool) {
	byIndex := func(x, y string) int { return a.open[x].entry.Index - a.open[y].entry.Index }
	for _, key := range slices.SortedFunc(maps.Keys(a.open), byIndex) {
		switch open := a.open[key]; {
		case !match(open.entry):
		case open.growing():
			a.fold(key)
		default:
			a.settle(open.entry.RequestID, providers.Answer{Decision: providers.Withdrawn})
		}
	}
}

func anyEntry(providers.Entry) bool { return true }

// loadEntries restores what the loop needs to go on in the middle of an entry.
func (a *actor) loadEntries(tx *store.Tx) (err error) {
	if a.keys, err = tx.EntryKeys(a.ID, a.EntryCount-recentKeys); err != nil {
		return err
	}
	rows, err := tx.UnsettledEntries(a.ID)
	if err != nil {
		return err
	}
	a.open = map[string]*openEntry{}
	for _, row := range rows {
		whole, err := wholeEntry(tx, a.ID, row)
		if err != nil {
			return err
		}
		open := &openEntry{}
		if err := wire.Decode(whole, &open.entry); err != nil {
			return err
		}
		open.text.WriteString(strings.Join(open.entry.Chunks, ""))
		open.entry.Chunks, open.entry.Truncated = nil, open.text.Len() > fieldLimit
		a.open[row.Key] = open
		delete(a.keys, row.Key)
	}
	return nil
}

// activityOf says in a line what an entry shows the agent doing, or "" if it adds nothing.
func activityOf(e providers.Entry) string {
	switch e.Type {
	case providers.User, providers.Thinking:
		return "Thinking"
	case providers.Assistant:
		return cmp.Or(headline(strings.TrimLeft(e.Content, "# \n"), activityLimit), "Writing")
	case providers.Error:
		return headline(e.Content, activityLimit)
	case providers.ToolUse:
		return headline(e.Tool+" "+prefix(e.Summary, 2*activityLimit), activityLimit)
	case providers.ApprovalRequest:
		if e.Decision == "" && e.Kind == providers.ApprovePlan {
			return "Proposes a plan"
		}
		if e.Decision == "" && len(e.Questions) > 0 {
			return headline(e.Questions[0].Question, activityLimit)
		}
	}
	return ""
}
