package client

import (
	"context"
	"iter"
	"net/http"
	"slices"

	"agentd/daemon/wire/route"
	"agentd/providers"
)

const entriesPerPage = 1000

// Entries yields the entries of a session with from <= index < to, a page at a time.
func (c *Client) Entries(ctx context.Context, sessionID string, from, to int) iter.Seq2[providers.Entry, error] {
	return func(yield func(providers.Entry, error) bool) {
		for from < to {
			query := route.EntryQuery{ID: sessionID, After: route.Int(from - 1), Limit: min(to-from, entriesPerPage)}
			page, err := List(ctx, c, route.ListEntries, query)
			if err != nil {
				yield(providers.Entry{}, err)
				return
			}
			if len(page) == 0 {
				return
			}
			for _, entry := range page {
				if !yield(entry, nil) {
					return
				}
				from = entry.Index + 1
			}
		}
	}
}

// Entry reads one entry, uncut.
func (c *Client) Entry(ctx context.Context, sessionID string, index int) (providers.Entry, error) {
	return Call(ctx, c, route.GetEntry, route.EntryPath{ID: sessionID, Index: index})
}

// Unsettled reports whether an entry still grows, or waits for an answer.
func Unsettled(entry providers.Entry) bool {
	return entry.Chunks != nil || entry.Type == providers.ApprovalRequest && entry.Decision == ""
}

// progress is what a reader has been given.
type progress struct {
	next      int          // no entry from here on was given
	unsettled map[int]bool // these were, and will change
	// The last entry of a type that is never replaced. If it is gone, so is the conversation.
	landmark *providers.Entry
}

func (p *progress) note(entry *providers.Entry) {
	if entry == nil {
		return
	}
	p.next = max(p.next, entry.Index+1)
	delete(p.unsettled, entry.Index)
	if Unsettled(*entry) {
		if p.unsettled == nil {
			p.unsettled = map[int]bool{}
		}
		p.unsettled[entry.Index] = true
	}
	if entry.Type == providers.User || entry.Type == providers.TurnEnd {
		p.landmark = entry
	}
}

// fillGap turns a snapshot's window into all that the reader lacks, and nothing that it has.
func (f *follower) fillGap(ctx context.Context, window []Change) (changes []Change, restarted bool, err error) {
	seen := f.seen
	if restarted, err = f.restarted(ctx); err != nil {
		return nil, false, err
	} else if restarted {
		seen = progress{}
	}

	inWindow := map[int]bool{}
	for _, change := range window {
		inWindow[change.Index] = true
	}
	changes = slices.DeleteFunc(window, func(change Change) bool {
		return change.Index < seen.next && !seen.unsettled[change.Index] && !Unsettled(*change.Entry)
	})

	gapEnd := f.session.EntryCount
	for inWindow[gapEnd-1] {
		gapEnd--
	}
	spans := [][2]int{{seen.next, gapEnd}}
	for index := range seen.unsettled {
		spans = append(spans, [2]int{index, index + 1})
	}
	for _, span := range spans {
		for entry, err := range f.client.Entries(ctx, f.id, span[0], span[1]) {
			if err != nil {
				return nil, false, err
			}
			if !inWindow[entry.Index] {
				changes = append(changes, Change{Index: entry.Index, Entry: &entry})
			}
		}
	}
	f.seen = seen
	return changes, restarted, nil
}

func (f *follower) restarted(ctx context.Context) (bool, error) {
	if f.session.EntryCount < f.seen.next {
		return true, nil
	}
	landmark := f.seen.landmark
	if landmark == nil {
		return false, nil
	}
	now, err := f.client.Entry(ctx, f.id, landmark.Index)
	if Status(err) == http.StatusNotFound {
		return true, nil
	}
	return now.Type != landmark.Type || now.ID != landmark.ID || !now.Time.Equal(landmark.Time), err
}
