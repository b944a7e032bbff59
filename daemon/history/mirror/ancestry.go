package mirror

import (
	"context"
	"slices"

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
			index, err := store.Get(ctx, p.Store, func(tx *store.Tx) (int, error) { return tx.PromptBefore(p.sessionID, base.timeOf(l.Time)) })
			if known, err := found(err); !known {
				return nil, err
			}
			return &index, nil
		}
	}
}
