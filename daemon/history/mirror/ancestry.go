package mirror

import (
	"context"
	"slices"
	"time"

	"agentd/providers"
	"agentd/store"
)

// A fork or a revert may begin a file that only points at the history which it goes on from.

// ancestor is the start of another conversation's file, which a fork has yet to take in.
type ancestor struct {
	Key      string   `json:"key"`
	Until    int64    `json:"until"`
	Progress progress `json:"progress,omitzero"`
}

func (p *pass) ownRow(key string) (store.Transcript, bool) {
	if i := slices.IndexFunc(p.rows, func(row store.Transcript) bool { return row.Key == key }); i >= 0 {
		return p.rows[i], true
	}
	return store.Transcript{}, false
}

// ancestry lists what a fork goes on from, oldest first.
func (p *pass) ancestry(tx *store.Tx) (chain []*ancestor, err error) {
	var base providers.Base
	for _, row := range p.rows {
		if facts := factsOf(row); facts.SubAgent == "" && facts.Base.Key != "" {
			if _, own := p.ownRow(facts.Base.Key); !own {
				base = facts.Base
			}
		}
	}
	for base.Key != "" && !slices.ContainsFunc(chain, func(a *ancestor) bool { return a.Key == base.Key }) {
		row, err := tx.Transcript(base.Key)
		if known, err := found(err); !known || p.isExcluded(row) {
			return chain, err
		}
		chain = slices.Insert(chain, 0, &ancestor{Key: base.Key, Until: base.Offset})
		base = factsOf(row).Base
	}
	return chain, nil
}

func (p *pass) openAncestors(ctx context.Context) error {
	var readable []*ancestor
	for _, a := range p.notes.Ancestors {
		row, err := store.Get(ctx, p.Store, func(tx *store.Tx) (store.Transcript, error) { return tx.Transcript(a.Key) })
		if err != nil {
			return err
		}
		if s := p.openRow(row, a.Progress); s != nil {
			s.ancestor, readable, p.sources = a, append(readable, a), append(p.sources, s)
		}
	}
	p.notes.Ancestors = readable
	return nil
}

// reverts reports whether a source's next line is the first after a revert in a terminal.
func (p *pass) reverts(s *source) bool {
	if s.Begun || s.ancestor != nil || s.facts.SubAgent != "" {
		return false
	}
	_, own := p.ownRow(s.facts.Base.Key)
	return own && p.author(*s.head, p.notes.Terminal) == ""
}

// undoneBy finds the entry of the first prompt that a revert leaves out, or returns nil.
func (p *pass) undoneBy(ctx context.Context, revert *source) (*int, error) {
	if p.rewinds(revert) {
		return p.rewoundBy(ctx, revert)
	}
	row, _ := p.ownRow(revert.facts.Base.Key)
	base := p.openRow(row, progress{})
	if base == nil {
		return nil, nil
	}
	defer base.close()
	for {
		l, more, err := base.read()
		if !more {
			return nil, err
		}
		if base.Cursor > revert.facts.Base.Offset && slices.ContainsFunc(l.Events, isPrompt) {
			return p.promptAt(ctx, base.timeOf(l.Time))
		}
	}
}

func (p *pass) promptAt(ctx context.Context, at time.Time) (*int, error) {
	index, err := store.Get(ctx, p.Store, func(tx *store.Tx) (int, error) { return tx.PromptBefore(p.sessionID, at) })
	if known, err := found(err); !known {
		return nil, err
	}
	return &index, nil
}

// rewinds reports whether a source's next line is a terminal's prompt that goes on from an earlier point of the same file.
func (p *pass) rewinds(s *source) bool {
	l := *s.head
	return l.Branches && s.ancestor == nil && !p.seen[l.ID] && slices.ContainsFunc(l.Events, isPrompt) && p.author(l, p.notes.Terminal) == ""
}

// rewoundBy finds the entry of the first prompt after that point, or returns nil.
func (p *pass) rewoundBy(ctx context.Context, s *source) (*int, error) {
	past := p.openRow(s.row, progress{})
	if past == nil {
		return nil, nil
	}
	defer past.close()
	var first time.Time
	read := map[string]bool{}
	for after := false; ; {
		l, more, err := past.read()
		repeated := read[l.ID]
		read[l.ID] = true
		switch {
		case !more:
			return nil, err
		case l.ID == s.head.ID && (first.IsZero() || past.Cursor < s.Cursor): // or it is a copy of this line
			return nil, nil
		case l.ID == s.head.ID:
			return p.promptAt(ctx, first)
		case l.ID == s.head.ParentID || slices.ContainsFunc(l.Events, isCompaction): // which links lines anew, and drops none
			after, first = l.ID == s.head.ParentID, time.Time{}
		case after && !repeated && first.IsZero() && slices.ContainsFunc(l.Events, isPrompt):
			first = past.timeOf(l.Time)
		}
	}
}

func isCompaction(event providers.Event) bool {
	put, ok := event.(providers.Put)
	return ok && put.Entry.Code == providers.CodeCompacted
}
