package mirror

import (
	"slices"

	"agentd/providers"
	"agentd/store"
)

// maxUnfiled is how many responses' names are held in memory, in about 4 MiB.
const maxUnfiled = 50_000

// responseOf names the response that an event gives a figure for, or returns "".
func responseOf(event providers.Event) string {
	spent, _ := event.(providers.Spent)
	return spent.Key
}

// verdict is what becomes of a response's figure.
type verdict int

const (
	fresh     verdict = iota
	counted           // in this session
	elsewhere         // in another session, or live
)

// countOnce leaves in the batch only the responses that nothing has counted yet, each with its
// full figure: a response's early lines may have only a part of it.
func (p *pass) countOnce(tx *store.Tx) error {
	if err := p.responses.CatchUp(tx); err != nil {
		return err
	}
	b := &p.batch
	b.recount = map[int64]providers.Spent{}
	full, verdicts := b.fullFigures(), map[string]verdict{}
	for i := range b.lines {
		l := &b.lines[i]
		for j, event := range l.events {
			key := responseOf(event)
			if l.uncosted && is[providers.Spent](event) {
				l.events[j] = nil
			}
			if key == "" || l.uncosted {
				continue
			}
			v, judged := verdicts[key]
			if !judged {
				var err error
				if v, err = p.judge(tx, full[key]); err != nil {
					return err
				}
			}
			l.events[j], verdicts[key], p.notes.Copying = nil, v, v == elsewhere
			if v == fresh {
				l.events[j], verdicts[key] = full[key], counted
			}
		}
		l.events = slices.DeleteFunc(l.events, func(e providers.Event) bool { return e == nil })
		l.copied = l.uncosted || p.notes.Copying
	}
	return nil
}

func (b *batch) fullFigures() map[string]providers.Spent {
	full := map[string]providers.Spent{}
	for _, l := range b.lines {
		for _, event := range l.events {
			if spent, ok := event.(providers.Spent); ok && spent.Usage.Tokens() >= full[spent.Key].Usage.Tokens() {
				full[spent.Key] = spent
			}
		}
	}
	return full
}

func (p *pass) judge(tx *store.Tx, spent providers.Spent) (verdict, error) {
	old, err := p.responses.Find(tx, spent.Key)
	switch known, err := found(err); {
	case err != nil:
		return fresh, err
	case known && old.SessionID != p.sessionID:
		return elsewhere, nil
	case known:
		if spent.Usage.Tokens() > old.Input+old.Output+old.CacheRead+old.CacheWrite {
			p.batch.recount[old.ID] = spent
		}
		return counted, nil
	}
	if own, err := tx.IsOwnResponse(spent.Key); err != nil || own {
		return elsewhere, err
	}
	return fresh, nil
}
